#include "core/data/covariates.h"
#include "core/model/ties.h"

#include <math.h>
#include <stdlib.h>

#include "core/model/parameter_map.h"

/* Tied values differ by rounding alone. Among a million others, two are hardly ever this close. */
#define SAME_SHARE 1e-14

typedef struct Number
{
	const char *parameter;
	double value;
	int place;  /* in the result */
	IrtKey key; /* the item, or a latent parameter's factor */
	int group;
	int factor;
	const IrtKey *category;
} Number;

static bool
are_same(double a, double b)
{
	return fabs(a - b) <= SAME_SHARE * (1 + fabs(a));
}

static int
compare_numbers(const void *first, const void *second)
{
	const Number *a = first, *b = second;
	const int order = strcmp(a->parameter, b->parameter);

	return order ? order : (a->value > b->value) - (a->value < b->value);
}

static const char *
name_of(IrtHost *host, const IrtModel *model, const Number *number)
{
	const char *name = irt_key_text(host, number->key);

	if (number->category)
		name = irt_format(host, "%s category %s", name, irt_key_text(host, *number->category));
	if (number->factor >= 0 && model->n_factors > 1)
		name =
			irt_format(host, "%s on %s", name, irt_key_text(host, model->factors[number->factor]));
	if (number->group != IRT_ALL_GROUPS)
		name = irt_format(host, "%s in %s", name, irt_key_text(host, model->groups[number->group]));
	return name;
}

static const char **
name_ties(IrtHost *host, const IrtModel *model, Number *numbers, int n, int n_places)
{
	const char **names = IRT_NEW(host, const char *, n_places);

	qsort(numbers, (size_t) n, sizeof(Number), compare_numbers);
	for (int begin = 0, end; begin < n; begin = end)
	{
		const Number *first = &numbers[begin];

		for (end = begin + 1; end < n && strcmp(numbers[end].parameter, first->parameter) == 0 &&
							  are_same(numbers[end].value, first->value);
			 end++)
			first = numbers[end].place < first->place ? &numbers[end] : first;

		const char *name = end - begin > 1 ? name_of(host, model, first) : NULL;

		for (int i = begin; i < end; i++)
			names[numbers[i].place] = name;
	}
	return names;
}

const char **
irt_item_ties(IrtHost *host, const IrtModel *model)
{
	if (!irt_model_has_constraints(model))
		return NULL;

	const IrtModel *scattered = irt_map_scatter(host, irt_map_new(host, model), model);
	IrtItemParameter **parameters = IRT_NEW(host, IrtItemParameter *, model->n_group_items);
	int *sizes = IRT_NEW(host, int, model->n_group_items), n_places = 0, n = 0;

	for (int e = 0; e < model->n_group_items; n_places += sizes[e++])
	{
		host->poll(host);
		scattered->group_items[e].covariance = NULL;
		parameters[e] = irt_group_item_parameters(host, &scattered->group_items[e], &sizes[e]);
	}

	Number *numbers = IRT_NEW_RAW(host, Number, n_places);

	for (int e = 0, place = 0; e < model->n_group_items; e++)
		for (const IrtItemParameter *p = parameters[e]; p < parameters[e] + sizes[e]; p++, place++)
		{
			const IrtGroupItem *group_item = &model->group_items[e];
			const bool several = p->category >= 0 && group_item->item.n_categories > 2;

			if (!p->estimate.fixed && isfinite(p->estimate.value))
				numbers[n++] = (Number){p->name,
										p->estimate.value,
										place,
										model->keys[group_item->key],
										group_item->group,
										p->factor,
										several ? &group_item->item.categories[p->category] : NULL};
		}
	return name_ties(host, model, numbers, n, n_places);
}

const char **
irt_latent_ties(IrtHost *host, const IrtModel *model, IrtLatentParameter *parameters, int n_places)
{
	if (!model->latent_constraints || !model->latent_fixed)
		return NULL;

	const IrtLatentParameter *scattered = irt_latent_parameters(
		host, irt_map_scatter(host, irt_map_new(host, model), model), &n_places);
	Number *numbers = IRT_NEW_RAW(host, Number, n_places);
	int n = 0;

	for (int place = 0; place < n_places; place++)
	{
		IrtLatentParameter *p = &parameters[place];
		const double value = scattered[place].estimate.value;
		IrtKey key = model->factors[p->factor];

		if (p->other_factor >= 0 && are_same(value, p->estimate.value))
			p->estimate = (IrtEstimate){p->estimate.value, NAN, NAN, NAN, true};
		if (p->other_factor >= 0 || p->covariate >= 0)
		{
			const IrtKey term = p->covariate >= 0 ? irt_term_name(model->terms, p->covariate)
												  : model->factors[p->other_factor];
			const char *text =
				irt_format(host, "%s with %s", irt_key_text(host, key), irt_key_text(host, term));

			key = irt_key_from_text(text, strlen(text));
		}
		if (!p->estimate.fixed && isfinite(value))
			numbers[n++] = (Number){p->name, value, place, key, p->group, -1};
	}
	return name_ties(host, model, numbers, n, n_places);
}
