/*
 * Every answer is taken as a deviation from its item's mean, within the booklet if the design has
 * booklets. Sums of those can be pooled over different sets of items, and on complete data they
 * give the textbook values.
 */
#include "core/checking/classical.h"

#include <math.h>

#include "core/checking/keying.h"
#include "core/checking/persons/booklets.h"

/* A variance this far below its sum of squares is rounding error. */
#define CANCELLED 1e-12

/* An item is reversed only if its correlation with the rest is this many errors below 0. */
#define REVERSED_Z 3.0

#define ROUTED_REASON                                                                              \
	"the items given depend on the answers, as in an adaptive test, so sums do not compare"

/* Cronbach's (1951) alpha, as the share of the total's variance that products of items make up. */
typedef struct AlphaSums
{
	double common;
	double total;
} AlphaSums;

/* Over an item's persons who also answered another: x is its deviation, y the mean of the rest. */
typedef struct ItemSums
{
	double n, x, y, xx, yy, xy;
	AlphaSums without;
} ItemSums;

typedef struct Analysis
{
	IrtCohort cohort;
	bool *scored;   /* by item */
	double *points; /* by cell: above the item's lowest code */
	int *items;     /* one person's scored answers */
	double *answers;
	IrtBooklets booklets;
	bool within;    /* deviations are from the means of each booklet */
	double *means;  /* of the points, by item */
	bool *reversed; /* by item */
	ItemSums *sums;
	AlphaSums alpha;
	double squares;
} Analysis;

static bool
is_numeric(const IrtData *data, int item)
{
	return !data->values[data->first_cell[item + 1] - 1].text;
}

static void
add_to_alpha(AlphaSums *sums, int n_items, double total, double squares, double weight)
{
	if (n_items < 2)
		return;
	sums->common += weight * (total * total - squares) * n_items / (n_items - 1);
	sums->total += weight * total * total;
}

static int
read_points(IrtHost *host, const Analysis *analysis, int pattern)
{
	const IrtCohort *cohort = &analysis->cohort;
	const int n_cells = irt_cohort_cells(host, cohort, pattern);
	int n = 0;

	for (int i = 0; i < n_cells; i++)
	{
		analysis->items[n] = cohort->data->cell_item[cohort->cells[i]];
		analysis->answers[n] = analysis->points[cohort->cells[i]];
		n += analysis->scored[analysis->items[n]];
	}
	return n;
}

static void
add_person(Analysis *analysis, const double *means, int n, double weight)
{
	double *deviations = analysis->answers, total = 0, squares = 0;

	if (n < 2)
		return;
	for (int i = 0; i < n; i++)
	{
		deviations[i] -= means[analysis->items[i]];
		deviations[i] *= analysis->reversed[analysis->items[i]] ? -1 : 1;
		total += deviations[i];
		squares += deviations[i] * deviations[i];
	}
	add_to_alpha(&analysis->alpha, n, total, squares, weight);
	analysis->squares += weight * squares;

	const double per_other = 1.0 / (n - 1);

	for (int i = 0; i < n; i++)
	{
		ItemSums *sums = &analysis->sums[analysis->items[i]];
		const double x = deviations[i], y = (total - x) * per_other;

		sums->n += weight;
		sums->x += weight * x;
		sums->y += weight * y;
		sums->xx += weight * x * x;
		sums->yy += weight * y * y;
		sums->xy += weight * x * y;
		add_to_alpha(&sums->without, n - 1, total - x, squares - x * x, weight);
	}
}

/* Sets the means of a booklet's items. */
static void
find_means(IrtHost *host, const Analysis *analysis, const IrtBooklets *booklets, int b,
		   double *means)
{
	for (int n = read_points(host, analysis, booklets->patterns[booklets->first[b]]); n-- > 0;)
		means[analysis->items[n]] = 0;
	for (int i = booklets->first[b]; i < booklets->first[b + 1]; i++)
	{
		const double share =
			irt_cohort_weight(&analysis->cohort, booklets->patterns[i]) / booklets->weights[b];

		for (int n = read_points(host, analysis, booklets->patterns[i]); n-- > 0;)
			means[analysis->items[n]] += share * analysis->answers[n];
	}
}

/* Fills in n, mean, sd and shares, and returns each item's mean points. */
static double *
describe_items(IrtHost *host, const Analysis *analysis, IrtClassical *result)
{
	const IrtCohort *cohort = &analysis->cohort;
	const IrtData *data = cohort->data;
	double *means = IRT_NEW(host, double, data->n_items), *shares = result->shares;

	for (int p = cohort->first; p < cohort->end; p++)
	{
		const double weight = irt_cohort_weight(cohort, p);

		for (int n = irt_cohort_cells(host, cohort, p); n-- > 0;)
			shares[cohort->cells[n]] += weight;
	}
	for (int i = 0; i < data->n_items; i++)
	{
		IrtClassicalItem *item = &result->items[i];
		const int first = data->first_cell[i], end = data->first_cell[i + 1];
		double variance = 0;

		for (int cell = first; cell < end; cell++)
			item->n += shares[cell];
		for (int cell = first; cell < end; cell++)
		{
			shares[cell] /= item->n;
			means[i] += shares[cell] * analysis->points[cell];
		}
		for (int cell = first; cell < end; cell++)
			variance += shares[cell] * pow(analysis->points[cell] - means[i], 2);
		item->mean = is_numeric(data, i) ? irt_key_value(data->values[first]) + means[i] : NAN;
		item->sd =
			is_numeric(data, i) && item->n > 1 ? sqrt(variance * item->n / (item->n - 1)) : NAN;
	}
	return means;
}

static double
alpha_of(const AlphaSums *sums, double squares)
{
	return sums->total > CANCELLED * squares ? sums->common / sums->total : NAN;
}

static void
finish_item(const Analysis *analysis, int i, IrtClassicalItem *item)
{
	const ItemSums *sums = &analysis->sums[i];
	const double xx = sums->xx - sums->x * sums->x / sums->n,
				 yy = sums->yy - sums->y * sums->y / sums->n;
	const bool varies =
		item->sd > 0 && xx > CANCELLED * fmax(sums->xx, sums->n * item->sd * item->sd);
	const bool rest_varies = yy > CANCELLED * (sums->xx + sums->yy);

	item->item_rest =
		varies && rest_varies ? (sums->xy - sums->x * sums->y / sums->n) / sqrt(xx * yy) : NAN;
	item->alpha_without = alpha_of(&sums->without, sums->xx + sums->yy);
	item->reversed = analysis->reversed[i];
	item->item_rest *= item->reversed ? -1 : 1;
	item->reason = NULL;
	if (item->n == 0)
		item->reason = "nobody answered it";
	else if (!analysis->scored[i])
		item->reason = isnan(item->mean) ? "its responses are labels, not scores"
										 : "it is not part of the score";
	else if (sums->n == 0)
		item->reason = "nobody who answered it answered another item";
	else if (!varies)
		item->reason = "its responses do not vary";
	else if (!rest_varies)
		item->reason = "the score on the other items does not vary";
	else if (isnan(item->alpha_without))
		item->reason = "alpha needs two other items";
	else if (item->reversed)
		item->reason = "it runs against the other items, so alpha counts it reversed";
}

static void
analyse(IrtHost *host, Analysis *analysis, IrtClassical *result)
{
	const IrtBooklets *booklets = &analysis->booklets;
	const int n_items = analysis->cohort.data->n_items;
	double *means = IRT_COPY(host, double, analysis->means, n_items);

	analysis->sums = IRT_NEW(host, ItemSums, n_items);
	analysis->alpha = (AlphaSums){0};
	analysis->squares = 0;
	for (int b = 0; b < booklets->n; b++)
	{
		if (analysis->within)
			find_means(host, analysis, booklets, b, means);
		for (int i = booklets->first[b]; i < booklets->first[b + 1]; i++)
			add_person(analysis, means, read_points(host, analysis, booklets->patterns[i]),
					   irt_cohort_weight(&analysis->cohort, booklets->patterns[i]));
	}
	for (int i = 0; i < n_items; i++)
		finish_item(analysis, i, &result->items[i]);
	result->alpha = alpha_of(&analysis->alpha, analysis->squares);
	result->alpha_reason =
		isnan(result->alpha) ? "alpha needs two scored items and a sum score that varies" : NULL;
}

/* Analyses again with the reversed items turned round, if some item suggests that there are any. */
static void
reverse_items(IrtHost *host, Analysis *analysis, IrtClassical *result)
{
	const IrtData *data = analysis->cohort.data;
	const IrtClassicalItem *items = result->items;
	double *standardized = IRT_NEW(host, double, data->n_cells);
	bool suspect = false, doubtful = false;

	for (int cell = 0; cell < data->n_cells; cell++)
	{
		const int i = data->cell_item[cell];

		suspect |= items[i].item_rest < 0;
		if (!isnan(items[i].item_rest))
			standardized[cell] = (analysis->points[cell] - analysis->means[i]) / items[i].sd;
	}
	if (!suspect)
		return;
	irt_find_reversed(host, &analysis->cohort, standardized, analysis->reversed);
	analyse(host, analysis, result);
	for (int i = 0; i < data->n_items; i++)
		if (items[i].reversed && !(items[i].item_rest * sqrt(analysis->sums[i].n) < -REVERSED_Z))
		{
			analysis->reversed[i] = false;
			doubtful = true;
		}
	if (doubtful)
		analyse(host, analysis, result);
}

/* What is left describes those who were given each item. */
static void
withhold_sums(int n_items, IrtClassical *result)
{
	for (IrtClassicalItem *item = result->items; item < result->items + n_items; item++)
	{
		item->item_rest = item->alpha_without = NAN;
		item->reason = ROUTED_REASON;
	}
	result->alpha = NAN;
	result->alpha_reason = ROUTED_REASON;
	result->method = "routed";
}

void
irt_check_classical(IrtHost *host, const IrtData *data, const IrtCheckOptions *options,
					const bool *scored, IrtClassical *result)
{
	*result = (IrtClassical){.items = IRT_NEW(host, IrtClassicalItem, data->n_items),
							 .shares = IRT_NEW(host, double, data->n_cells)};

	const IrtMark mark = irt_mark(host);
	Analysis analysis = {.cohort = irt_cohort_of_data(host, data, options),
						 .scored = IRT_NEW(host, bool, data->n_items),
						 .points = IRT_NEW(host, double, data->n_cells),
						 .items = IRT_NEW_RAW(host, int, data->n_items),
						 .answers = IRT_NEW_RAW(host, double, data->n_items),
						 .reversed = IRT_NEW(host, bool, data->n_items)};

	for (int i = 0; i < data->n_items; i++)
	{
		analysis.scored[i] = is_numeric(data, i) && (!scored || scored[i]);
		for (int cell = data->first_cell[i]; is_numeric(data, i) && cell < data->first_cell[i + 1];
			 cell++)
			analysis.points[cell] =
				irt_key_distance(data->values[data->first_cell[i]], data->values[cell]);
	}
	analysis.means = describe_items(host, &analysis, result);
	if (irt_cohort_design(host, &analysis.cohort) == IRT_DESIGN_ROUTED)
		withhold_sums(data->n_items, result);
	else
	{
		analysis.booklets = irt_booklets(host, &analysis.cohort, analysis.scored);
		analysis.within =
			analysis.booklets.n > 1 && analysis.booklets.lightest >= IRT_BOOKLET_PERSONS;
		result->method = analysis.booklets.n <= 1 ? "complete"
						 : analysis.within        ? "booklets"
												  : "centered";
		analyse(host, &analysis, result);
		if (!analysis.cohort.options.as_coded)
			reverse_items(host, &analysis, result);
	}
	irt_release(host, mark);
}
