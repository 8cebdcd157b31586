#include "core/marking/distractors.h"

#include <math.h>

#include "core/base/distributions.h"
#include "core/base/sort.h"
#include "core/base/vector.h"
#include "core/data/spelling.h"
#include "core/marking/tally.h"

/*
 * The chance of each flag on an item whose options say nothing about ability. A sound item's is far
 * lower: see the study `miskeys`.
 */
#define MISKEY_LEVEL 0.05
#define ATTRACTIVE_LEVEL 0.01

/* A key works if its choosers are abler than the rest, by a one-sided test at 5%. */
#define WORKING_KEY_SES 1.645

#define PERSONS_PER_BIN 100.0
#define FEWEST_BINS 3

const char *const irt_option_flag_names[] = {NULL, "miskey", "attractive", "unchosen"};

/* The cells that are one option, such as "b" and "B". */
typedef struct Choice
{
	IrtOption option;
	double sums[N_SUMS];
	double bins[NARROW_BINS];
} Choice;

/* `choices` is zeroed, with room for the key's options and the item's cells. */
static int
gather_choices(const IrtOptionTally *tally, int item, const IrtItemKey *entry, Choice *choices)
{
	const IrtData *data = tally->data;
	int64_t most = 0;
	int n = 0;

	for (int k = 0; k < entry->n_options; k++)
		most = IRT_MAX(most, entry->options[k].points);
	for (const IrtKeyedOption *listed = entry->options; n < entry->n_options; listed++, n++)
		choices[n].option =
			(IrtOption){listed->value, listed->points, most > 0 && listed->points == most};
	for (int c = data->first_cell[item]; c < data->first_cell[item + 1]; c++)
	{
		int k = irt_find_option(entry, data->values[c]);

		if (tally->recoded[c].marking != IRT_MARKED)
			continue;
		for (int other = entry->n_options; k < 0 && other < n; other++)
			if (irt_spelled_alike(choices[other].option.value, data->values[c]))
				k = other;
		if (k < 0)
			choices[k = n++].option.value = data->values[c];
		irt_add_scaled(choices[k].sums, 1, tally->sums[c], N_SUMS);
		if (tally->bins)
			irt_add_scaled(choices[k].bins, 1, tally->bins[c], NARROW_BINS);
	}
	qsort(choices, (size_t) n, sizeof *choices, irt_by_first_key);
	return n;
}

/* The variance of the sum at `first`, whose squares follow it; 0 if only rounding is left. */
static double
variance_of(const double *sums, int first)
{
	const double square = sums[first + 1] / sums[WEIGHT];
	const double variance = square - pow(sums[first] / sums[WEIGHT], 2);

	return variance > 1e-12 * square ? variance : 0;
}

static void
describe(Choice *choice, const double *all, const char *no_thetas)
{
	IrtOption *option = &choice->option;
	const double *sums = choice->sums, variance = variance_of(all, REST_SUM);

	option->n = sums[WEIGHT];
	option->share = sums[WEIGHT] / all[WEIGHT];
	option->mean_theta = no_thetas ? NAN : sums[THETA] / sums[WEIGHT];
	option->reason = option->n == 0       ? "nobody chose it"
					 : option->share >= 1 ? "everybody chose it"
					 : variance == 0      ? "the score on the other items does not vary"
										  : NULL;
	option->point_biserial = option->reason
								 ? NAN
								 : (sums[REST_SUM] / sums[WEIGHT] - all[REST_SUM] / all[WEIGHT]) *
									   sqrt(option->share / (1 - option->share) / variance);
	if (no_thetas)
		option->reason = no_thetas;
}

/* By how many standard errors some persons are abler than others; 0 if either are none. */
static double
lead(const double *some, const double *others, double variance)
{
	if (!(some[WEIGHT] > 0 && others[WEIGHT] > 0 && variance > 0))
		return 0;
	return (some[REST_THETA] / some[WEIGHT] - others[REST_THETA] / others[WEIGHT]) /
		   sqrt(variance * (some[VARIANCE_WEIGHT] / pow(some[WEIGHT], 2) +
							others[VARIANCE_WEIGHT] / pow(others[WEIGHT], 2)));
}

static double
lead_over_rest(const double *some, const double *all, double variance)
{
	double others[N_SUMS];

	memcpy(others, all, sizeof others);
	irt_add_scaled(others, -1, some, N_SUMS);
	return lead(some, others, variance);
}

/*
 * An option is the likely key if its choosers are clearly abler than the key's, or if it is
 * attractive while the key does not work. Each level is shared among the options (Bonferroni).
 */
static void
flag(Choice *choices, int n, const double *all)
{
	const double variance = variance_of(all, REST_THETA);
	double right[N_SUMS] = {0};
	int n_rivals = 0;
	Choice *best = NULL;

	for (const Choice *choice = choices; choice < choices + n; choice++)
		if (choice->option.is_key)
			irt_add_scaled(right, 1, choice->sums, N_SUMS);
		else
			n_rivals += choice->option.n > 0;

	const double miskey = -irt_normal_quantile(MISKEY_LEVEL / IRT_MAX(n_rivals, 1));
	const double attractive = -irt_normal_quantile(ATTRACTIVE_LEVEL / IRT_MAX(n_rivals, 1));
	const bool key_works = lead_over_rest(right, all, variance) > WORKING_KEY_SES;
	double best_lead = 0;

	for (Choice *choice = choices; choice < choices + n; choice++)
	{
		const double over_others = lead_over_rest(choice->sums, all, variance);
		const double needed = over_others > attractive && !key_works ? 0 : miskey;

		if (choice->option.is_key)
			choice->option.flag = right[WEIGHT] == 0 ? IRT_OPTION_UNCHOSEN : IRT_OPTION_FINE;
		else if (choice->option.points <= 0 && over_others > attractive)
			choice->option.flag = IRT_OPTION_ATTRACTIVE;
		if (!choice->option.is_key && over_others > best_lead &&
			lead(choice->sums, right, variance) > needed)
		{
			best = choice;
			best_lead = over_others;
		}
	}
	if (best)
		best->option.flag = IRT_OPTION_MISKEY;
}

/* A narrow bin goes to the wide one that holds its middle person. */
static void
set_curves(IrtHost *host, const Choice *choices, const double *bin_thetas, IrtItemOptions *item)
{
	double narrow[NARROW_BINS] = {0}, wide[IRT_MOST_OPTION_BINS] = {0}, below = 0;

	item->thetas = IRT_NEW(host, double, (size_t) IRT_MOST_OPTION_BINS *(item->n_options + 1));
	for (int k = 0; k < item->n_options; k++)
	{
		irt_add_scaled(narrow, 1, choices[k].bins, NARROW_BINS);
		item->options[k].curve = item->thetas + (size_t) (k + 1) * IRT_MOST_OPTION_BINS;
	}

	const double total = irt_sum(narrow, NARROW_BINS);
	const double n_wanted =
		floor(fmax(FEWEST_BINS, fmin(total / PERSONS_PER_BIN, IRT_MOST_OPTION_BINS)));

	for (int b = 0, latest = -1; b < NARROW_BINS; below += narrow[b++])
	{
		if (narrow[b] == 0)
			continue;

		const int place = (int) fmin(n_wanted * (below + narrow[b] / 2) / total, n_wanted - 1);

		item->n_bins += place > latest;
		latest = place;
		wide[item->n_bins - 1] += narrow[b];
		item->thetas[item->n_bins - 1] += bin_thetas[b];
		for (int k = 0; k < item->n_options; k++)
			item->options[k].curve[item->n_bins - 1] += choices[k].bins[b];
	}
	for (int row = 0; row <= item->n_options; row++)
		for (int b = 0; b < item->n_bins; b++)
			item->thetas[row * IRT_MOST_OPTION_BINS + b] /= wide[b];
}

static void
add_item(IrtHost *host, const IrtOptionTally *tally, int i, const IrtItemKey *entry,
		 Choice *choices, IrtDistractors *result)
{
	const int *first = tally->data->first_cell + i;
	double all[N_SUMS] = {0};

	memset(choices, 0, (size_t) (entry->n_options + first[1] - first[0]) * sizeof *choices);

	const int n = gather_choices(tally, i, entry, choices);

	for (int k = 0; k < n; k++)
		irt_add_scaled(all, 1, choices[k].sums, N_SUMS);
	if (all[WEIGHT] == 0)
		return;

	IrtItemOptions *item = &result->items[result->n_items++];

	*item = (IrtItemOptions){entry->item, n, IRT_NEW_RAW(host, IrtOption, n)};
	for (int k = 0; k < n; k++)
		describe(&choices[k], all, result->no_thetas);
	flag(choices, n, all);
	for (int k = 0; k < n; k++)
		item->options[k] = choices[k].option;
	if (tally->bins)
		set_curves(host, choices, tally->bin_thetas[i], item);
}

bool
irt_analyse_distractors(IrtHost *host, const IrtData *data, const IrtDistractorRequest *request,
						IrtDistractors *result)
{
	IrtOptionTally tally;

	if (!irt_tally_options(host, data, request, &tally))
		return false;

	Choice *choices = IRT_NEW_RAW(host, Choice, (size_t) 2 * IRT_MAX_CATEGORIES);

	*result =
		(IrtDistractors){0, IRT_NEW_RAW(host, IrtItemOptions, data->n_items), tally.no_thetas};
	for (int i = 0; i < data->n_items; i++)
	{
		const IrtItemKey *entry = irt_item_key(request->recoding.key, data->items[i]);

		host->poll(host);
		if (entry && entry->n_options > 0)
			add_item(host, &tally, i, entry, choices, result);
	}
	return result->n_items > 0 ||
		   IRT_FAIL(host, IRT_BAD_ARGUMENT,
					"Pass the answers as they were given, before any recoding.",
					"the key has options for none of the data's items");
}

const IrtItemOptions *
irt_options_of(const IrtDistractors *distractors, IrtKey item)
{
	return bsearch(&item, distractors->items, (size_t) distractors->n_items, sizeof(IrtItemOptions),
				   irt_by_first_key);
}
