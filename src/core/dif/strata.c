#include "core/dif/strata.h"

#include <math.h>

#include "core/base/vector.h"

#define PATTERNS_PER_POLL 1024

/* The most sums that one pass over the data fills. More items take more passes. */
#define SUMS_PER_PASS 2000000

/* Past this, sum scores leave most persons alone in their stratum. */
#define HIGHEST_SUM_SCORE 10000

/* The odds of forms that the groups took unevenly settle in two or three passes. */
#define MOST_PASSES_FOR_FORMS 5

/* Two sums that one instruction adds to. */
typedef double Sums __attribute__((vector_size(2 * sizeof(double))));

typedef struct Matcher
{
	const IrtDifPair *pair;
	const IrtLatentScore *latent; /* NULL for the sum score */
	IrtDifForms *forms;           /* or NULL */
	bool sampled;
	double unit; /* the distance between neighbouring codes */
	int *points; /* by cell: how many units it is above the item's lowest */
	int n_anchors;
	int n_strata;
} Matcher;

/* The sums of a run of cells, by stratum, side and cell. */
typedef struct Pass
{
	int first_cell;
	int n_cells;
	Sums *weights; /* all of the weight, and the part of it that was expected to be focal */
	Sums *squares; /* under sampling weights: the squared weights, and the persons */

	/* With clusters, by item: its answers, with their places in the sums as tallies. */
	IrtTalliedAnswer **answers;
	int *n_answers;
} Pass;

/* Labels have no points. */
static void
assign_points(Matcher *matcher)
{
	const IrtData *data = matcher->pair->data;
	int64_t *above = IRT_NEW(matcher->pair->host, int64_t, data->n_cells),
			unit = 0; /* in quarters */

	for (int cell = 0; cell < data->n_cells; cell++)
	{
		const int item = data->cell_item[cell];

		if (!matcher->pair->unordered[item])
			above[cell] =
				(int64_t) (IRT_QUARTERS * irt_key_distance(data->values[data->first_cell[item]],
														   data->values[cell]));
		for (int64_t gap = above[cell]; gap > 0;)
		{
			const int64_t rest = unit % gap;

			unit = gap;
			gap = rest;
		}
	}
	for (int cell = 0; cell < data->n_cells; cell++)
		matcher->points[cell] = (int) (above[cell] / IRT_MAX(unit, 1));
	matcher->unit = (double) unit / IRT_QUARTERS;
}

static int
highest_sum_score(const Matcher *matcher)
{
	const IrtDifPair *pair = matcher->pair;
	int sum = 0, other = 0;

	for (int i = 0; i < pair->data->n_items; i++)
	{
		const int top = matcher->points[pair->data->first_cell[i + 1] - 1];

		sum += pair->anchors[i] ? top : 0;
		other = pair->anchors[i] ? other : IRT_MAX(other, top);
	}
	return sum + other;
}

static Matcher
new_matcher(const IrtDifPair *pair, const IrtLatentScore *latent, IrtDifForms *forms)
{
	Matcher matcher = {pair, latent, forms, irt_dif_linearized(pair->options, pair->data),
					   .points = IRT_NEW(pair->host, int, pair->data->n_cells)};

	assign_points(&matcher);
	for (int i = 0; i < pair->data->n_items; i++)
		matcher.n_anchors += pair->anchors[i];
	matcher.n_strata = latent ? IRT_LATENT_STRATA : highest_sum_score(&matcher) + 1;
	return matcher;
}

/* By item: the patterns that have it. */
static const int *
count_patterns(const IrtDifPair *pair)
{
	const IrtData *data = pair->data;
	int *cells = IRT_NEW(pair->host, int, data->n_items);
	int *n_patterns = IRT_NEW(pair->host, int, data->n_items);

	for (int p = 0; p < data->n_patterns; p++)
	{
		if (p % PATTERNS_PER_POLL == 0)
			pair->host->poll(pair->host);
		for (int n = irt_data_cells(data, p, cells); n-- > 0;)
			n_patterns[data->cell_item[cells[n]]]++;
	}
	return n_patterns;
}

/* An anchor that somebody did not answer, or -1. */
static int
find_incomplete(const IrtDifPair *pair)
{
	const IrtData *data = pair->data;

	if (irt_data_complete(pair->data))
		return -1;

	const int *n_patterns = count_patterns(pair);

	for (int i = 0; i < data->n_items; i++)
		if (pair->anchors[i] && n_patterns[i] < data->n_patterns)
			return i;
	return -1;
}

bool
irt_strata_require_sum_score(const IrtDifPair *pair)
{
	const int incomplete = find_incomplete(pair);
	const int highest = new_matcher(pair, NULL, NULL).n_strata - 1;

	if (incomplete >= 0)
		return IRT_FAIL(pair->host, IRT_BAD_DATA,
						"Leave out matching, or name anchors that everybody answered.",
						"sum scores are not comparable: some persons did not answer item \"%s\"",
						irt_key_text(pair->host, pair->data->items[incomplete]));
	return highest <= HIGHEST_SUM_SCORE ||
		   IRT_FAIL(pair->host, IRT_TOO_LARGE, "Leave out matching, or name fewer anchors.",
					"the sum score runs to %d points; the limit for matching on it is %d", highest,
					HIGHEST_SUM_SCORE);
}

/* A cell outside the pass goes to the spare place that ends each row. */
static size_t
place_of(const Pass *pass, int stratum, int side, int cell)
{
	const bool inside = cell >= pass->first_cell && cell < pass->first_cell + pass->n_cells;

	return ((size_t) stratum * 2 + side) * (pass->n_cells + 1) +
		   (inside ? cell - pass->first_cell : pass->n_cells);
}

/*
 * Each cell's place, in bytes from the start of the row for the anchors' score. An item that is not
 * an anchor adds its own points to a sum score. On the latent score it is placed apart.
 */
static const int *
find_offsets(const Matcher *matcher, const Pass *pass)
{
	const IrtData *data = matcher->pair->data;
	int *offsets = IRT_NEW(matcher->pair->host, int, data->n_cells);

	for (int cell = 0; cell < data->n_cells; cell++)
		offsets[cell] =
			(int) sizeof(Sums) *
			(int) (matcher->pair->anchors[data->cell_item[cell]] ? place_of(pass, 0, 0, cell)
				   : matcher->latent                             ? place_of(pass, 0, 0, -1)
									 : place_of(pass, matcher->points[cell], 0, cell));
	return offsets;
}

IRT_INLINE void
add_to_cells(Sums *row, const int *offsets, const int *cells, int n, Sums amount)
{
#pragma GCC unroll 4
	for (int c = 0; c < n; c++)
		*(Sums *) ((char *) row + offsets[cells[c]]) += amount;
}

static void
list_answer(const IrtData *data, const Pass *pass, int pattern, size_t place)
{
	const int column = (int) place % (pass->n_cells + 1);

	if (column == pass->n_cells)
		return;

	const int item = data->cell_item[pass->first_cell + column];

	pass->answers[item][pass->n_answers[item]++] = (IrtTalliedAnswer){pattern, (int) place};
}

/* Makes room for the answers to some items. */
static void
begin_lists(const IrtDifPair *pair, int first, int end, Pass *pass)
{
	const IrtData *data = pair->data;
	const int *n_patterns = count_patterns(pair);

	pass->n_answers = IRT_NEW(pair->host, int, data->n_items);
	pass->answers = IRT_NEW(pair->host, IrtTalliedAnswer *, data->n_items);
	for (int i = first; i < end; i++)
		pass->answers[i] = IRT_NEW_RAW(pair->host, IrtTalliedAnswer, n_patterns[i]);
}

/* The first standing has the person's stratum on the anchors, whichever the score. */
IRT_INLINE void
count_person(const Matcher *matcher, const Pass *pass, const int *offsets, int p,
			 const IrtPlacedPerson *person)
{
	const IrtDifPair *pair = matcher->pair;
	const IrtData *data = pair->data;
	const IrtStanding *places = person->standings;
	const int *cells = person->cells, n = person->n_cells;
	const int side = (p >= data->first_pattern[1]) != pair->reference;
	const double weight = irt_data_weight(data, p) * pair->weight_scale;
	const Sums squares = {weight * weight / data->counts[p], data->counts[p]};
	const size_t row = place_of(pass, places->stratum, side, pass->first_cell);

	if (matcher->forms)
		irt_dif_forms_add(matcher->forms, p, side, places->chance);
	add_to_cells(pass->weights + row, offsets, cells, n, (Sums){weight, weight * places->chance});
	if (matcher->sampled)
		add_to_cells(pass->squares + row, offsets, cells, n, squares);
	for (int c = 0; pass->answers && c < n; c++)
		list_answer(data, pass, p, row + offsets[cells[c]] / sizeof(Sums));
	for (const IrtStanding *other = places + 1; other < places + person->n_standings; other++)
	{
		const size_t at = place_of(pass, other->stratum, side, other->cell);

		pass->weights[at] += (Sums){weight, weight * other->chance};
		if (matcher->sampled)
			pass->squares[at] += squares;
		if (pass->answers)
			list_answer(data, pass, p, at);
	}
}

IRT_VECTORIZED static void
count_answers(const Matcher *matcher, const Pass *pass)
{
	const IrtDifPair *pair = matcher->pair;
	const IrtData *data = pair->data;
	const int *offsets = find_offsets(matcher, pass);
	int *anchor_points = IRT_NEW(pair->host, int, data->n_cells);
	IrtPlacedPerson persons[IRT_PLACED_AT_ONCE];

	for (int cell = 0; cell < data->n_cells; cell++)
		anchor_points[cell] = pair->anchors[data->cell_item[cell]] ? matcher->points[cell] : 0;
	for (int i = 0; i < IRT_PLACED_AT_ONCE; i++)
		persons[i] =
			(IrtPlacedPerson){.cells = IRT_NEW(pair->host, int, data->n_items),
							  .standings = IRT_NEW(pair->host, IrtStanding, data->n_items + 1),
							  .n_standings = 1};
	for (int first = 0; first < data->n_patterns; first += IRT_PLACED_AT_ONCE)
	{
		const int n = IRT_MIN(data->n_patterns - first, IRT_PLACED_AT_ONCE);

		if (first % PATTERNS_PER_POLL == 0)
			pair->host->poll(pair->host);
		for (int i = 0; i < n; i++)
		{
			IrtPlacedPerson *person = &persons[i];
			int sum = 0;

			person->n_cells = irt_data_cells(data, first + i, person->cells);
			person->odds = matcher->forms ? irt_dif_forms_odds(matcher->forms, first + i) : 1;
			for (int c = 0; !matcher->latent && c < person->n_cells; c++)
				sum += anchor_points[person->cells[c]];
			person->standings->stratum = sum;
		}
		if (matcher->latent)
			irt_place_persons(matcher->latent, persons, n);
		for (int i = 0; i < n; i++)
			count_person(matcher, pass, offsets, first + i, &persons[i]);
	}
}

/* The chance of being focal among a stratum's persons who are in some cells, kept off 0 and 1. */
static double
focal_chance(const Pass *pass, int stratum, const int *cells, int n)
{
	Sums sums = {0, 0};

	for (int k = 0; k < n; k++)
		for (int side = 0; side < 2; side++)
			sums += pass->weights[place_of(pass, stratum, side, cells[k])];
	return sums[0] > 0 ? fmin(fmax(sums[1] / sums[0], 1e-6), 1 - 1e-6) : 0.5;
}

/* On the latent score each answer is weighted, so that a fair item's are as likely in both groups.
 */
static void
add_stratum(const Matcher *matcher, const Pass *pass, int stratum, IrtStrata *strata)
{
	const double chance = focal_chance(pass, stratum, strata->cells, strata->n_categories);

	for (int k = 0; k < strata->n_categories; k++)
	{
		const double own = focal_chance(pass, stratum, strata->cells + k, 1);
		const double factors[2] = {(1 - chance) / (1 - own), chance / own};

		for (int side = 0; side < 2; side++)
		{
			const size_t at = place_of(pass, stratum, side, strata->cells[k]);
			const double factor = matcher->latent ? factors[side] : 1;
			const Sums squares = matcher->sampled ? pass->squares[at] : (Sums){0, 0};

			if (strata->factors)
				strata->factors[irt_strata_n_tallies(strata) +
								(size_t) side * strata->n_categories + k] = factor;
			irt_strata_tallies(strata, strata->n_strata, side)[k] = (IrtStratumCount){
				factor * pass->weights[at][0], factor * factor * squares[0], squares[1]};
		}
	}
	strata->scores[strata->n_strata++] =
		stratum * (matcher->latent ? irt_latent_stratum_width(matcher->latent) : matcher->unit);
}

/* Turns the places of an item's answers into its own tallies. */
static void
place_answers(const Matcher *matcher, const Pass *pass, int item, const bool *occupied,
			  IrtStrata *strata)
{
	IrtHost *host = matcher->pair->host;
	const int first = matcher->pair->data->first_cell[item], width = pass->n_cells + 1;
	int *rows = IRT_NEW(host, int, matcher->n_strata), categories[IRT_MAX_CATEGORIES] = {0};

	for (int s = 1; s < matcher->n_strata; s++)
		rows[s] = rows[s - 1] + 2 * occupied[s - 1];
	for (int k = 0; k < strata->n_categories; k++)
		categories[strata->cells[k] - first] = k;
	strata->n_answers = pass->n_answers[item];
	strata->answers = IRT_COPY(host, IrtTalliedAnswer, pass->answers[item], strata->n_answers);
	for (int a = 0; a < strata->n_answers; a++)
	{
		const int row = strata->answers[a].tally / width;
		const int cell = pass->first_cell + strata->answers[a].tally % width;

		strata->answers[a].tally =
			(rows[row / 2] + row % 2) * strata->n_categories + categories[cell - first];
	}
}

/* One item's part of the sums, without its empty strata and categories. */
static IrtStrata
extract(const Matcher *matcher, const Pass *pass, int item)
{
	IrtHost *host = matcher->pair->host;
	const int first = matcher->pair->data->first_cell[item];
	const int n = matcher->pair->data->first_cell[item + 1] - first;
	bool *occupied = IRT_NEW(host, bool, matcher->n_strata), *chosen = IRT_NEW(host, bool, n);
	IrtStrata strata = {
		.sampled = matcher->sampled,
		.latent = matcher->latent != NULL,
		.pair = matcher->pair,
		.factors = pass->answers ? IRT_NEW(host, double, (size_t) matcher->n_strata * 2 * n) : NULL,
		.scores = IRT_NEW_RAW(host, double, matcher->n_strata),
		.cells = IRT_NEW(host, int, n),
		.points = IRT_NEW(host, double, n),
		.tallies = IRT_NEW(host, IrtStratumCount, (size_t) matcher->n_strata * 2 * n)};

	if (matcher->n_anchors == matcher->pair->anchors[item])
		return strata;
	for (int row = 0; row < 2 * matcher->n_strata; row++)
		for (int k = 0; k < n; k++)
			if (pass->weights[place_of(pass, row / 2, row % 2, first + k)][0] > 0)
				occupied[row / 2] = chosen[k] = true;
	for (int k = 0; k < n; k++)
		if (chosen[k])
		{
			strata.cells[strata.n_categories] = first + k;
			strata.points[strata.n_categories++] = matcher->points[first + k] * matcher->unit;
		}
	for (int s = 0; s < matcher->n_strata; s++)
		if (occupied[s])
			add_stratum(matcher, pass, s, &strata);
	if (pass->answers)
		place_answers(matcher, pass, item, occupied, &strata);
	return strata;
}

/* Counts the cells of some items, again for as long as that changes the odds of the forms. */
static Pass
count_items(const Matcher *matcher, int first, int end)
{
	IrtHost *host = matcher->pair->host;
	const int *first_cell = matcher->pair->data->first_cell;
	const IrtMark mark = irt_mark(host);
	Pass pass = {first_cell[first], first_cell[end] - first_cell[first]};
	const size_t size = place_of(&pass, matcher->n_strata, 0, pass.first_cell);
	int n_passes = 0;

	do
	{
		irt_release(host, mark);
		pass.weights = IRT_NEW(host, Sums, size);
		pass.squares = IRT_NEW(host, Sums, matcher->sampled ? size : 0);
		if (matcher->pair->data->clusters.n > 0)
			begin_lists(matcher->pair, first, end, &pass);
		count_answers(matcher, &pass);
	} while (matcher->forms && irt_dif_forms_adjust(matcher->forms) &&
			 ++n_passes < MOST_PASSES_FOR_FORMS);
	return pass;
}

void
irt_strata_visit(const IrtDifPair *pair, const IrtLatentScore *latent, IrtDifForms *forms,
				 IrtStrataVisitor *visit, void *context)
{
	IrtHost *host = pair->host;
	const Matcher matcher = new_matcher(pair, latent, forms);
	const int *first_cell = pair->data->first_cell;
	const int n_items = pair->data->n_items, most_cells = SUMS_PER_PASS / (2 * matcher.n_strata);
	const IrtMark before_pass = irt_mark(host);

	for (int first = 0, end = 1; first < n_items; first = end++)
	{
		while (end < n_items && first_cell[end + 1] - first_cell[first] <= most_cells)
			end++;

		const Pass pass = count_items(&matcher, first, end);
		const IrtMark mark = irt_mark(host);

		for (int i = first; i < end; i++)
		{
			if (!pair->anchors[i] && !pair->tested[i])
				continue;

			const IrtStrata strata = extract(&matcher, &pass, i);

			host->poll(host);
			visit(context, i, &strata);
			irt_release(host, mark);
		}
		irt_release(host, before_pass);
	}
}

void
irt_strata_test(const IrtDifPair *pair, IrtStrataTest *test, int item, const IrtStrata *strata)
{
	IrtDifRow *row = &pair->rows[item];

	*row = irt_dif_blank_row;
	if (pair->design_df < 1)
		row->reason = IRT_DIF_FEW_CLUSTERS;
	else if (strata->n_categories >= 2)
		test(pair->host, strata, row);
	else
		row->reason = strata->n_categories == 0 ? IRT_DIF_NO_OTHER_ANCHOR : IRT_DIF_NO_OVERLAP;
}
