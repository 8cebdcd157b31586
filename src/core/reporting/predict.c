#include "core/reporting/predict.h"

#include <math.h>

#include "core/base/vector.h"

#define TILE 32

static int *
unanswered(IrtHost *host, const IrtModel *model, const IrtPerson *person, int *n)
{
	int *group_items = IRT_NEW_RAW(host, int, model->n_items);
	bool *answered = IRT_NEW(host, bool, model->n_group_items);

	for (int i = 0; i < person->n_answers; i++)
		answered[person->answers[i].group_item] = true;
	*n = 0;
	for (int e = 0; e < model->n_group_items; e++)
		if (!answered[e] && irt_group_item_serves(&model->group_items[e], person->group))
			group_items[(*n)++] = e;
	return group_items;
}

static IrtPrediction
of_group_item(const IrtModel *model, int e)
{
	const IrtGroupItem *group_item = &model->group_items[e];

	return (IrtPrediction){
		.key = model->keys[group_item->key], .n_items = 1, .items = &group_item->item};
}

/* An invalid person's group may be unknown, so any group's version of the item will do. */
static bool
find_named(IrtHost *host, const IrtModel *model, const IrtPerson *person, bool valid,
		   const IrtItemSample *sample, IrtKey key, IrtPrediction *row)
{
	const int item = irt_key_find(model->keys, model->n_items, key);
	const int e = item < 0 ? -1
				  : valid  ? irt_model_group_item(model, item, person->group)
						   : model->first_group_item[item];

	if (e < 0 && (item >= 0 || irt_model_constant(model, key) >= 0))
		return IRT_FAIL(host, IRT_UNKNOWN,
						"The fit set it aside, or the person's group never took it.",
						"item \"%s\" has no parameters to predict from", irt_key_text(host, key));
	*row = e >= 0 ? of_group_item(model, e)
				  : (IrtPrediction){
						.key = key, .unseen = true, .n_items = sample->n, .items = sample->items};
	return true;
}

static void
add_item(const IrtPosterior *posterior, const IrtItem *item, double share, double *probabilities)
{
	for (int first = 0; first < posterior->n_nodes; first += TILE)
	{
		const size_t n = (size_t) IRT_MIN(TILE, posterior->n_nodes - first);
		double eta[TILE], p[IRT_MAX_CATEGORIES * TILE];

		for (int q = 0; q < (int) n; q++)
			eta[q] = item->parameters[0] * (posterior->first + (first + q) * posterior->step);
		irt_item_probabilities(item, eta, (int) n, p, n);
		for (int k = 0; k < item->n_categories; k++)
			probabilities[k] += share * irt_dot(p + k * n, posterior->weights + first, n);
	}
}

static void
predict(IrtHost *host, const IrtPosterior *posterior, IrtPrediction *row)
{
	row->probabilities = IRT_NEW(host, double, row->items->n_categories);
	for (int i = 0; i < row->n_items; i++)
		add_item(posterior, &row->items[i], 1.0 / row->n_items, row->probabilities);
	row->expected = 0;
	for (int k = 0; k < row->items->n_categories; k++)
		row->expected += row->probabilities[k] * irt_item_points(row->items, k);
}

IrtPrediction *
irt_predict_items(IrtHost *host, IrtScorer *scorer, const IrtModel *model, const IrtPerson *person,
				  bool valid, const IrtItemSample *sample, const IrtKey *keys, int *n)
{
	const int *chosen = keys ? NULL : unanswered(host, model, person, n);
	IrtPrediction *rows = IRT_NEW(host, IrtPrediction, *n);
	IrtPosterior posterior;
	double steepest = 0;

	if (!irt_model_require_one_factor(host, model, "irt_predict"))
		return NULL;
	for (int i = 0; i < *n; i++)
	{
		if (!keys)
			rows[i] = of_group_item(model, chosen[i]);
		else if (!find_named(host, model, person, valid, sample, keys[i], &rows[i]))
			return NULL;
		rows[i].expected = NAN;
		for (const IrtItem *item = rows[i].items; item < rows[i].items + rows[i].n_items; item++)
			steepest = fmax(steepest, fabs(item->parameters[0]) * irt_item_total_steepness(item));
	}
	if (!valid)
		return rows;

	/* The nodes must be close enough for these items, as well as for the person's answers. */
	if (!irt_posterior(host, scorer, person, 2, 1 / steepest, &posterior))
		return NULL;
	for (int i = 0, first_unseen = -1; i < *n; i++)
		if (rows[i].unseen && first_unseen >= 0)
		{
			rows[i].probabilities = rows[first_unseen].probabilities;
			rows[i].expected = rows[first_unseen].expected;
		}
		else
		{
			predict(host, &posterior, &rows[i]);
			first_unseen = rows[i].unseen ? i : first_unseen;
		}
	return rows;
}
