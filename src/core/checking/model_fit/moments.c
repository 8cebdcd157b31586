#include "core/checking/model_fit/moments.h"

#include <math.h>

#include "core/base/vector.h"

static double
inner_product(const double *x, const double *y, const double *shares, int n)
{
	double sum = 0;

	for (int k = 0; k < n; k++)
		sum += shares[k] * x[k] * y[k];
	return sum;
}

/* The rank, and then an indicator of each observed category from the third, by Gram and Schmidt. */
static void
build_features(IrtHost *host, double *counts, IrtFeatures *features)
{
	const int n = features->item->n_categories;
	const double total = irt_sum(counts, (size_t) n);
	double *basis = IRT_NEW(host, double, (size_t) n *n);
	int n_seen = 0;

	for (int k = 0; k < n; k++)
	{
		basis[k] = 1;
		basis[n + k] = k;
		if (counts[k] > 0 && n_seen++ >= 2)
			basis[(n_seen - 1) * n + k] = 1;
		counts[k] /= total;
	}
	for (int f = 1; f < n_seen; f++)
	{
		double *row = basis + (size_t) f * n;

		for (const double *earlier = basis; earlier < row; earlier += n)
			irt_add_scaled(row, -inner_product(row, earlier, counts, n), earlier, (size_t) n);

		const double length = sqrt(inner_product(row, row, counts, n));

		for (int k = 0; k < n; k++)
			row[k] /= length;
	}
	features->n = n_seen - 1;
	features->values = basis + n;
}

static void
find_items(IrtHost *host, IrtGroupAnswers *answers)
{
	const IrtModel *model = answers->cohort->model;
	const IrtBooklets *booklets = answers->booklets;
	size_t *first = IRT_NEW(host, size_t, model->n_group_items + 1);

	for (int e = 0; e < model->n_group_items; e++)
		first[e + 1] = first[e] + model->group_items[e].item.n_categories;

	double *counts = IRT_NEW(host, double, first[model->n_group_items]);

	for (int i = booklets->first[answers->first_booklet]; i < booklets->first[answers->end_booklet];
		 i++)
	{
		const IrtPerson person = irt_cohort_person(host, answers->cohort, booklets->patterns[i]);
		const double weight = irt_cohort_weight(answers->cohort, booklets->patterns[i]);

		for (int a = 0; a < person.n_answers; a++)
			counts[first[person.answers[a].group_item] + person.answers[a].category] += weight;
	}
	for (int e = 0; e < model->n_group_items; e++)
	{
		IrtFeatures features = {.group_item = e, .item = &model->group_items[e].item};

		if (irt_max(counts + first[e], first[e + 1] - first[e]) > 0)
			build_features(host, counts + first[e], &features);
		answers->item_of[e] = features.n > 0 ? answers->n_items : -1;
		if (features.n > 0)
			answers->items[answers->n_items++] = features;
	}
}

/* Sums over persons, in which item i has its features in the columns from first[i]. */
static IrtPairs
sum_features(IrtHost *host, const IrtGroupAnswers *answers, const int *first)
{
	const IrtBooklets *booklets = answers->booklets;
	IrtPairs pairs = irt_pairs_new(host, first[answers->n_items]);
	int *columns = IRT_NEW_RAW(host, int, first[answers->n_items]);
	double *values = IRT_NEW_RAW(host, double, first[answers->n_items]);

	for (int p = booklets->first[answers->first_booklet]; p < booklets->first[answers->end_booklet];
		 p++)
	{
		const IrtPerson person = irt_cohort_person(host, answers->cohort, booklets->patterns[p]);
		int n = 0;

		for (int a = 0; a < person.n_answers; a++)
		{
			const int i = answers->item_of[person.answers[a].group_item];

			for (int f = 0; i >= 0 && f < first[i + 1] - first[i]; f++, n++)
			{
				columns[n] = first[i] + f;
				values[n] = answers->items[i].values[f * answers->items[i].item->n_categories +
													 person.answers[a].category];
			}
		}
		irt_pairs_add(&pairs, columns, values, n,
					  irt_cohort_weight(answers->cohort, booklets->patterns[p]));
	}
	irt_pairs_finish(&pairs);
	return pairs;
}

IrtGroupAnswers
irt_group_answers(IrtHost *host, const IrtCohort *cohort, const IrtBooklets *booklets, int booklet)
{
	IrtGroupAnswers answers = {.cohort = cohort,
							   .booklets = booklets,
							   .group = irt_booklet_person(host, cohort, booklets, booklet).group,
							   .first_booklet = booklet,
							   .end_booklet = booklet,
							   .items = IRT_NEW(host, IrtFeatures, cohort->model->n_items),
							   .item_of = IRT_NEW(host, int, cohort->model->n_group_items)};

	while (answers.end_booklet < booklets->n &&
		   irt_booklet_person(host, cohort, booklets, answers.end_booklet).group == answers.group)
		answers.end_booklet++;
	find_items(host, &answers);

	int *first = IRT_NEW(host, int, answers.n_items + 1);

	for (int i = 0; i <= answers.n_items; i++)
		first[i] = i;
	answers.pairs = sum_features(host, &answers, first);
	return answers;
}

/* How many of an item's features enter moments of this order. M2: Maydeu-Olivares and Joe (2006).
 * M2*: Cai and Hansen (2013). C2: Cai and Monroe (2014). */
static int
features_used(const IrtFeatures *features, IrtModelFitMethod method, int order)
{
	const bool all = method == IRT_MODEL_FIT_M2 || (method == IRT_MODEL_FIT_C2 && order == 1) ||
					 !irt_family_is_ordered(features->item->family);

	return all ? features->n : 1;
}

/* How many moments the items j <= i have together, where j = i stands for i alone. */
static int
slot_size(const IrtGroupAnswers *answers, IrtModelFitMethod method, int i, int j)
{
	if (irt_pairs_weight(&answers->pairs, i, j) < IRT_MOMENT_PERSONS)
		return 0;
	return i == j ? features_used(&answers->items[i], method, 1)
				  : features_used(&answers->items[i], method, 2) *
						features_used(&answers->items[j], method, 2);
}

double
irt_count_moments(const IrtGroupAnswers *answers, IrtModelFitMethod method)
{
	double n = 0;

	for (int i = 0; i < answers->n_items; i++)
		for (int j = 0; j <= i; j++)
			n += slot_size(answers, method, i, j);
	return n;
}

/* slot_of is items x items. */
static void
find_overlaps(IrtHost *host, const IrtGroupAnswers *answers, const int *slot_of,
			  IrtMomentList *list)
{
	const IrtBooklets *booklets = answers->booklets;
	IrtCrossProducts products = irt_products_new(host, answers->pairs.complete ? 0 : list->n_slots);
	int *slots = IRT_NEW_RAW(host, int, list->n_slots),
		*taken = IRT_NEW_RAW(host, int, answers->n_items);
	double *ones = IRT_NEW_RAW(host, double, list->n_slots);

	for (int s = 0; s < list->n_slots; s++)
		ones[s] = 1;
	for (int b = answers->first_booklet; b < answers->end_booklet; b++)
	{
		const IrtPerson person = irt_booklet_person(host, answers->cohort, booklets, b);
		double weight = 0;
		int n_taken = 0, n = 0;

		host->poll(host);
		for (int a = 0; a < person.n_answers; a++)
			if (answers->item_of[person.answers[a].group_item] >= 0)
				taken[n_taken++] = answers->item_of[person.answers[a].group_item];
		for (int p = booklets->first[b]; n_taken > 0 && p < booklets->first[b + 1]; p++)
			weight += irt_cohort_variance_weight(answers->cohort, booklets->patterns[p]);
		list->variance_weight += weight;
		if (answers->pairs.complete)
			continue;
		for (int i = 0; i < n_taken; i++)
			for (int j = 0; j <= i; j++)
				if (slot_of[taken[i] * answers->n_items + taken[j]] >= 0)
					slots[n++] = slot_of[taken[i] * answers->n_items + taken[j]];
		irt_products_add(&products, slots, ones, n, weight);
	}
	irt_products_finish(&products);
	list->overlaps = answers->pairs.complete ? NULL : products.sums;
}

IrtMomentList
irt_list_moments(IrtHost *host, const IrtGroupAnswers *answers, IrtModelFitMethod method)
{
	const int n = answers->n_items;
	IrtMomentList list = {
		.moments = IRT_NEW(host, IrtMoment, (size_t) irt_count_moments(answers, method))};
	int *first = IRT_NEW(host, int, n + 1), *slot_of = IRT_NEW_RAW(host, int, (size_t) n *n);

	for (int i = 0; i < n; i++)
		first[i + 1] = first[i] + features_used(&answers->items[i], method, 2);

	const IrtCrossProducts products =
		first[n] == n ? answers->pairs.products : sum_features(host, answers, first).products;

	for (int i = 0; i < n; i++)
		for (int j = 0; j <= i; j++)
		{
			const int size = slot_size(answers, method, i, j),
					  width = i == j ? 1 : first[j + 1] - first[j];

			slot_of[i * n + j] = size > 0 ? list.n_slots++ : -1;
			for (int m = 0; m < size; m++)
			{
				IrtMoment *moment = &list.moments[list.n++];

				*moment = (IrtMoment){.items = {i, i == j ? -1 : j},
									  .features = {m / width, m % width},
									  .slot = slot_of[i * n + j],
									  .n = irt_pairs_weight(&answers->pairs, i, j)};
				if (i != j)
					moment->observed = products.sums[(size_t) (first[i] + m / width) * products.n +
													 first[j] + m % width] /
									   moment->n;
			}
		}
	find_overlaps(host, answers, slot_of, &list);
	return list;
}
