/* Adds totals. */
#include <math.h>

#include "core/chunks/totals.h"
#include "core/data/covariates.h"
#include "core/likelihood/source.h"

bool
irt_totals_check_size(IrtHost *host, size_t n_sums)
{
	return n_sums <= IRT_MAX_TOTALS ||
		   IRT_FAIL(host, IRT_TOO_LARGE, "Use se => 'auto' or 'none', or fewer items or groups.",
					"the statistics would hold %zu numbers; the limit for chunks is %d", n_sums,
					IRT_MAX_TOTALS);
}

/* ---- Margins, which are matched by key */

/* Two ascending lists of keys, walked together. */
typedef struct Merge
{
	const IrtKey *keys[2];
	int next[2];
	int end[2];
} Merge;

/* The next key of either list, and its position in each: -1 where it is absent. */
static bool
next_key(Merge *merge, IrtKey *key, int positions[2])
{
	const bool left = merge->next[0] < merge->end[0], right = merge->next[1] < merge->end[1];
	const int order = left && right ? irt_key_compare(merge->keys[0][merge->next[0]],
													  merge->keys[1][merge->next[1]])
									: right - left;

	if (!left && !right)
		return false;
	positions[0] = order <= 0 ? merge->next[0]++ : -1;
	positions[1] = order >= 0 ? merge->next[1]++ : -1;
	*key = merge->keys[order > 0][positions[order > 0]];
	return true;
}

/* One of two sets of margins, and where its cells and groups are in their total. */
typedef struct Part
{
	const IrtMargins *margins;
	const IrtSum *sums;
	int *cells;
	int *groups;
	int *columns; /* of (1, covariates) */
} Part;

/* Appends the values of an item, which is at these positions in the parts. */
static void
merge_values(const Part parts[2], const int items[2], IrtKey *values, int *n_cells)
{
	Merge merge = {.keys = {parts[0].margins->values, parts[1].margins->values}};
	int cells[2];

	for (int side = 0; side < 2; side++)
		if (items[side] >= 0)
		{
			merge.next[side] = parts[side].margins->first_cell[items[side]];
			merge.end[side] = parts[side].margins->first_cell[items[side] + 1];
		}
	for (; next_key(&merge, &values[*n_cells], cells); ++*n_cells)
		for (int side = 0; side < 2; side++)
			if (cells[side] >= 0)
				parts[side].cells[cells[side]] = *n_cells;
}

static bool
merge_items(IrtHost *host, const Part parts[2], IrtMargins *total)
{
	const IrtMargins *a = parts[0].margins, *b = parts[1].margins;
	IrtKey *items = IRT_NEW_RAW(host, IrtKey, a->n_items + b->n_items);
	IrtKey *values = IRT_NEW_RAW(host, IrtKey, a->n_cells + b->n_cells);
	int *first_cell = IRT_NEW(host, int, a->n_items + b->n_items + 1);
	Merge merge = {.keys = {a->items, b->items}, .end = {a->n_items, b->n_items}};
	int n = 0, positions[2];

	for (; next_key(&merge, &items[n], positions); n++)
	{
		merge_values(parts, positions, values, &total->n_cells);
		first_cell[n + 1] = total->n_cells;
		if (first_cell[n + 1] - first_cell[n] > IRT_MAX_CATEGORIES)
			return IRT_FAIL(host, IRT_TOO_LARGE, "Recode its responses into fewer categories.",
							"item \"%s\" has more than %d different responses in the chunks",
							irt_key_text(host, items[n]), IRT_MAX_CATEGORIES);
	}
	total->n_items = n;
	total->items = items;
	total->values = values;
	total->first_cell = first_cell;
	return n <= IRT_MAX_ITEMS ||
		   IRT_FAIL(host, IRT_TOO_LARGE, "Split the items into several models.",
					"the chunks have more than %d items", IRT_MAX_ITEMS);
}

static bool
merge_groups(IrtHost *host, const Part parts[2], IrtMargins *total)
{
	const IrtMargins *a = parts[0].margins, *b = parts[1].margins;
	IrtKey *groups = IRT_NEW_RAW(host, IrtKey, a->n_groups + b->n_groups);
	Merge merge = {.keys = {a->groups, b->groups}, .end = {a->n_groups, b->n_groups}};
	int positions[2];

	if (a->grouped != b->grouped)
		return IRT_FAIL(host, IRT_BAD_DATA, "Pass group_id for every chunk, or for none.",
						"some chunks have groups and others have none");
	for (; next_key(&merge, &groups[total->n_groups], positions); total->n_groups++)
		for (int side = 0; side < 2; side++)
			if (positions[side] >= 0)
				parts[side].groups[positions[side]] = total->n_groups;
	total->grouped = a->grouped;
	total->groups = groups;
	return total->n_groups <= IRT_MAX_GROUPS ||
		   IRT_FAIL(host, IRT_TOO_LARGE, "Join small groups, or use covariates.",
					"the chunks have more than %d groups", IRT_MAX_GROUPS);
}

static bool
merge_covariates(IrtHost *host, const Part parts[2], IrtMargins *total)
{
	static const char hint[] = "Collect the same covariates in every chunk.";
	const IrtMargins *a = parts[0].margins, *b = parts[1].margins;
	IrtKey *terms = IRT_NEW_RAW(host, IrtKey, a->n_covariates + b->n_covariates);
	Merge merge = {.keys = {a->terms, b->terms}, .end = {a->n_covariates, b->n_covariates}};
	int positions[2];

	if (!a->terms != !b->terms)
		return IRT_FAIL(host, IRT_BAD_DATA, hint,
						"some chunks have named covariates and others do not");
	if (!a->terms && a->n_covariates != b->n_covariates)
		return IRT_FAIL(
			host, IRT_BAD_DATA, hint, "some chunks have %d covariates and others have %d",
			IRT_MIN(a->n_covariates, b->n_covariates), IRT_MAX(a->n_covariates, b->n_covariates));
	if (!a->terms)
	{
		total->n_covariates = a->n_covariates;
		for (int c = 1; c <= a->n_covariates; c++)
			parts[0].columns[c] = parts[1].columns[c] = c;
		return true;
	}
	for (; next_key(&merge, &terms[total->n_covariates], positions); total->n_covariates++)
		for (int side = 0; side < 2; side++)
			if (positions[side] >= 0)
				parts[side].columns[1 + positions[side]] = 1 + total->n_covariates;
	total->terms = terms;
	return irt_terms_require_same_variables(host, a->terms, a->n_covariates, b->terms,
											b->n_covariates, hint) &&
		   irt_terms_check_count(host, terms, total->n_covariates);
}

static void
add_part(const Part *part, const IrtMargins *total, IrtSum *sums)
{
	const size_t width = 1 + (size_t) total->n_covariates;
	const IrtSum *next = part->sums;

	for (int g = 0; g < part->margins->n_groups; g++)
	{
		IrtSum *counts = sums + (size_t) part->groups[g] * total->n_cells;

		for (int cell = 0; cell < part->margins->n_cells; cell++)
			counts[part->cells[cell]] = irt_sum_plus(&counts[part->cells[cell]], next++);
	}
	for (int g = 0; g < part->margins->n_groups; g++)
	{
		IrtSum *products =
			sums + (size_t) total->n_groups * total->n_cells + part->groups[g] * width * width;

		for (int i = 0; i <= part->margins->n_covariates; i++)
			for (int j = 0; j <= part->margins->n_covariates; j++)
			{
				IrtSum *product = products + part->columns[i] * width + part->columns[j];

				*product = irt_sum_plus(product, next++);
			}
	}
}

static Part
part_of(IrtHost *host, const IrtTotals *totals)
{
	return (Part){&totals->margins, totals->sums, IRT_NEW(host, int, totals->margins.n_cells),
				  IRT_NEW(host, int, totals->margins.n_groups),
				  IRT_NEW(host, int, 1 + totals->margins.n_covariates)};
}

static bool
add_margins(IrtHost *host, const IrtTotals *a, const IrtTotals *b, IrtTotals *total)
{
	const Part parts[2] = {part_of(host, a), part_of(host, b)};
	IrtMargins *margins = &total->margins;

	margins->unusual_weight = fmax(a->margins.unusual_weight, b->margins.unusual_weight);
	margins->longest = IRT_MAX(a->margins.longest, b->margins.longest);
	margins->digest = a->margins.digest + b->margins.digest;
	if (!merge_covariates(host, parts, margins) ||
		!irt_clusters_merge(host, &a->margins.clusters, &b->margins.clusters, &margins->clusters) ||
		!merge_items(host, parts, margins) || !merge_groups(host, parts, margins) ||
		!irt_totals_check_size(host, irt_margins_n_sums(margins)))
		return false;
	total->n_sums = irt_margins_n_sums(margins);

	IrtSum *sums = IRT_NEW(host, IrtSum, total->n_sums);

	add_part(&parts[0], margins, sums);
	add_part(&parts[1], margins, sums);
	total->sums = sums;
	return true;
}

/* ---- Answers, which are matched by position */

static void
add_links(IrtHost *host, const IrtTotals *a, const IrtTotals *b, IrtSum *sums)
{
	const int n = (int) a->n_sums;
	int *links = IRT_NEW_RAW(host, int, n);

	for (int e = 0; e < n; e++)
		links[e] = (int) irt_sum_value(&a->sums[e]);
	for (int e = 0; e < n; e++)
		irt_links_join(links, e, (int) irt_sum_value(&b->sums[e]));
	for (int e = 0; e < n; e++)
		sums[e] = irt_sum_of(irt_links_root(links, e));
}

static void
add_answers(IrtHost *host, const IrtTotals *a, const IrtTotals *b, IrtTotals *total)
{
	IrtSum *sums = IRT_NEW_RAW(host, IrtSum, a->n_sums);

	if (a->kind == IRT_TOTALS_LINKS)
		add_links(host, a, b, sums);
	else
		for (size_t i = 0; i < a->n_sums; i++)
			sums[i] = irt_sum_plus(&a->sums[i], &b->sums[i]);
	total->n_sums = a->n_sums;
	total->sums = sums;
}

/* ---- Either */

static bool
merge_samples(IrtHost *host, const IrtTotals *a, const IrtTotals *b, IrtTotals *total)
{
	uint64_t *sample = IRT_NEW_RAW(host, uint64_t, a->n_sampled + b->n_sampled);
	const uint64_t *left = a->sampled_persons, *right = b->sampled_persons;

	for (int i = 0, j = 0, n = 0; n < a->n_sampled + b->n_sampled; n++)
	{
		if (i < a->n_sampled && j < b->n_sampled && left[i] == right[j])
			return IRT_FAIL(host, IRT_DUPLICATE,
							"A chunk must hold whole persons: group the answers by a function of "
							"the person key, and give different persons different keys.",
							"a person is in more than one chunk");
		sample[n] =
			j == b->n_sampled || (i < a->n_sampled && left[i] < right[j]) ? left[i++] : right[j++];
	}
	total->n_sampled = IRT_MIN(a->n_sampled + b->n_sampled, IRT_MAX_TOTAL_SAMPLE);
	total->sampled_persons = sample;
	return true;
}

bool
irt_totals_add(IrtHost *host, const IrtTotals *a, const IrtTotals *b, IrtTotals *total)
{
	if (a->kind != b->kind || a->subject != b->subject ||
		(a->kind != IRT_TOTALS_MARGINS && a->n_sums != b->n_sums))
		return IRT_FAIL(host, IRT_BAD_ARGUMENT, "Add up each model's statistics separately.",
						"statistics for different models cannot be added");
	if (a->n_chunks + b->n_chunks > IRT_MAX_TERMS)
		return IRT_FAIL(host, IRT_TOO_LARGE, "Put more persons in each chunk.",
						"there are more than %d chunks", IRT_MAX_TERMS);
	*total =
		(IrtTotals){.kind = a->kind,
					.subject = a->subject,
					.n_chunks = a->n_chunks + b->n_chunks,
					.margins = {.n_persons = a->margins.n_persons + b->margins.n_persons,
								.n_patterns = a->margins.n_patterns + b->margins.n_patterns,
								.n_responses = a->margins.n_responses + b->margins.n_responses},
					.weight = irt_sum_plus(&a->weight, &b->weight),
					.loglik = irt_sum_plus(&a->loglik, &b->loglik)};
	if (!merge_samples(host, a, b, total))
		return false;
	if (a->kind == IRT_TOTALS_MARGINS)
		return add_margins(host, a, b, total);
	add_answers(host, a, b, total);
	return true;
}
