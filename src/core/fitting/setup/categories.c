/* Decides each item's categories, by value, and refuses codes that cannot be answers. */
#include <math.h>

#include "core/base/vector.h"
#include "core/data/spelling.h"
#include "core/fitting/setup/scales.h"

/* A binary item shows that its pair of codes is real if each has this share of its answers. */
#define FIRM_SHARE 0.05

/* With more codes than this out of step, they are not a few words for "missing". */
#define MOST_STRAYS 4

/* A column in which so many persons all differ holds their names. */
#define LEAST_NAMES 20

#define CODES_SHOWN 12

static const char declare[] =
	"If it is a real category, declare the codes with the categories option.";

IrtKeyList
irt_setup_observed(const IrtSetup *setup, int item)
{
	const int *cells = setup->margins->first_cell + item;

	return (IrtKeyList){cells[1] - cells[0], setup->margins->values + cells[0]};
}

double
irt_setup_answers(const IrtSetup *setup, int item, const IrtKey *value)
{
	const IrtKeyList values = irt_setup_observed(setup, item);
	const double *totals = setup->totals + setup->margins->first_cell[item];

	if (!value)
		return irt_sum(totals, (size_t) values.n) * setup->weight_scale;

	const int found = irt_key_find(values.keys, values.n, *value);

	return found < 0 ? 0 : totals[found] * setup->weight_scale;
}

static const char *
list_text(IrtHost *host, const IrtKey *keys, int n)
{
	const char *text = irt_key_text(host, keys[0]);

	for (int i = 1; i < IRT_MIN(n - 1, CODES_SHOWN); i++)
		text = irt_format(host, "%s, %s", text, irt_key_text(host, keys[i]));
	return n == 1 ? text
				  : irt_format(host, n - 1 > CODES_SHOWN ? "%s, ... and %s" : "%s and %s", text,
							   irt_key_text(host, keys[n - 1]));
}

static bool
refuse_with(const IrtSetup *setup, int item, IrtKey value, const char *reason, const char *advice,
			const char *otherwise)
{
	IrtHost *host = setup->host;

	return IRT_FAIL(host, IRT_BAD_DATA, irt_format(host, "%s %s", advice, otherwise),
					"item \"%s\" has the response %s, but %s",
					irt_key_text(host, setup->margins->items[item]),
					irt_response_literal(host, value), reason);
}

/* The hint begins with what the value most likely is, and ends with `otherwise`. */
static bool
refuse_response(const IrtSetup *setup, int item, IrtKey value, const char *reason,
				const char *otherwise)
{
	IrtHost *host = setup->host;
	const char *text = irt_response_literal(host, value);
	const char *advice = irt_spelling_advice(host, setup->margins->items[item], value);

	if (!advice)
		advice = irt_key_is_fraction(value)
					 ? "If that is an imputed or averaged answer, round it or leave it out."
					 : irt_format(host, "If %s means \"missing\", pass NULLIF(response, %s).", text,
								  text);
	return refuse_with(setup, item, value, reason, advice, otherwise);
}

/* Whether an item has two or more codes past its categories, with no gap before them. */
static bool
runs_past(IrtKeyList values, IrtKeyList categories)
{
	const IrtKey *end = values.keys + values.n;
	int n_outside = 0;

	for (const IrtKey *value = values.keys; value < end; value++)
	{
		if (value->text || (value > values.keys && irt_key_distance(value[-1], *value) > 1))
			return false;
		n_outside += irt_key_find(categories.keys, categories.n, *value) < 0;
	}
	return n_outside > 1;
}

static bool
take_categories(IrtSetup *setup, int item, IrtKeyList categories, const char *whose)
{
	IrtHost *host = setup->host;
	const IrtKeyList values = irt_setup_observed(setup, item);
	const char *otherwise = setup->items[item].anchor
								? "If it is a real category, take the item out of the fixed model."
								: "If it is a real category, add it to the categories option.";

	setup->items[item].n_categories = categories.n;
	setup->items[item].categories = categories.keys;
	for (int v = 0; v < values.n; v++)
		if (irt_key_find(categories.keys, categories.n, values.keys[v]) < 0)
			return refuse_with(
				setup, item, values.keys[v],
				irt_format(host, "its %s categories are %s", whose,
						   list_text(host, categories.keys, categories.n)),
				runs_past(values, categories)
					? irt_format(host, "Its responses %s are on another scale, so recode them.",
								 list_text(host, values.keys, values.n))
					: irt_unknown_response_advice(host, setup->margins->items[item], values.keys[v],
												  values.keys[0], categories),
				otherwise);
	return true;
}

static bool
take_declared(IrtSetup *setup, int item, IrtKeyList declared)
{
	IrtHost *host = setup->host;
	const IrtFamily *family = setup->items[item].family;
	IrtKey *codes = IRT_COPY(host, IrtKey, declared.keys, declared.n);
	const IrtKeyList values = irt_setup_observed(setup, item);

	/* A list of categories may come as text. */
	for (int k = 0; k < declared.n; k++)
		if (irt_family_is_ordered(family) ||
			irt_key_find(values.keys, values.n, irt_key_as_fraction(codes[k])) >= 0)
			codes[k] = irt_key_as_fraction(codes[k]);

	const int n = irt_keys_sort_unique(codes, declared.n);

	if (n < 2 || n > irt_family_most_categories(family) ||
		(codes[n - 1].text && irt_family_is_ordered(family)))
		return IRT_FAIL(
			host, n > IRT_MAX_CATEGORIES ? IRT_TOO_LARGE : IRT_BAD_ARGUMENT,
			irt_format(host,
					   "A binary item takes two integer codes, an ordered one from 2 to "
					   "%d, and only nrm takes labels.",
					   IRT_MAX_CATEGORIES),
			"the %s item \"%s\" cannot have the categories %s", family->name,
			irt_key_text(host, setup->margins->items[item]), list_text(host, codes, n));
	for (int k = 2; irt_family_has_one_intercept(family) && k < n; k++)
		if (irt_key_distance(codes[k - 1], codes[k]) != irt_key_distance(codes[0], codes[1]))
			return IRT_FAIL(host, IRT_BAD_ARGUMENT,
							"List every possible code, also those that nobody got.",
							"the categories %s of the %s item \"%s\" are not evenly spaced",
							list_text(host, codes, n), family->name,
							irt_key_text(host, setup->margins->items[item]));
	return take_categories(setup, item, (IrtKeyList){n, codes}, "declared");
}

/* Any label may be an option, so this refuses those that are more likely an accident of a file. */
static bool
take_options(IrtSetup *setup, int item)
{
	IrtHost *host = setup->host;
	const IrtKeyList values = irt_setup_observed(setup, item);
	const IrtKey key = setup->margins->items[item];

	if (values.n >= LEAST_NAMES && irt_setup_answers(setup, item, NULL) == values.n)
		return IRT_FAIL(host, IRT_BAD_DATA, "If the column is not an item, name it in skip.",
						"no two of the %d responses to item \"%s\" are the same", values.n,
						irt_key_text(host, key));
	for (int v = 0; v < values.n; v++)
	{
		const IrtSpelling spelling = irt_spelling(key, values.keys[v]);

		if (spelling == IRT_SPELLS_MISSING || spelling == IRT_SPELLS_HEADER ||
			spelling == IRT_SPELLS_PADDED || (spelling == IRT_SPELLS_COMMA && !values.keys[0].text))
			return refuse_response(setup, item, values.keys[v], "that does not look like an option",
								   declare);
		for (int other = 0; other < v; other++)
			if (irt_spelled_alike(values.keys[other], values.keys[v]))
				return IRT_FAIL(
					host, IRT_BAD_DATA,
					"If they are one option, pass upper(response). If they are two, "
					"declare the labels with the categories option.",
					"item \"%s\" has the responses %s and %s, which differ only in case",
					irt_key_text(host, key), irt_response_literal(host, values.keys[other]),
					irt_response_literal(host, values.keys[v]));
	}
	return take_categories(setup, item, values, "own");
}

/* ---- The scale of an ordered family */

static int
first_user(const IrtScale *scale, IrtKey code)
{
	const IrtSpan *span = scale->spans;

	while (span + 1 < scale->spans + scale->n_spans &&
		   irt_setup_answers(scale->setup, span->item, &code) == 0)
		span++;
	return span->item;
}

static bool
refuse_code(const IrtScale *scale, IrtKey code, const char *reason, IrtKeyList others)
{
	IrtHost *host = scale->setup->host;

	return refuse_response(scale->setup, first_user(scale, code), code,
						   irt_format(host, "that is %s the %s items' codes %s", reason,
									  scale->family->name, list_text(host, others.keys, others.n)),
						   declare);
}

/* The commonest label says most about the cause. */
static bool
refuse_labels(const IrtScale *scale)
{
	IrtHost *host = scale->setup->host;
	int worst = scale->n_codes - 1, n_labels = 0;

	for (int code = worst; code >= 0 && scale->codes[code].text; code--, n_labels++)
		worst = scale->counts[code] > scale->counts[worst] ? code : worst;

	const IrtKey label = scale->codes[worst];
	const int item = first_user(scale, label);
	const IrtKey key = scale->setup->margins->items[item];
	const char *advice = irt_spelling_advice(host, key, label);
	const char *reason = irt_format(host, "a %s item takes numbers", scale->family->name);

	if (!advice && n_labels == 1)
		return refuse_response(
			scale->setup, item, label, reason,
			"Only nrm takes labels; for the other models, turn them into codes.");
	return IRT_FAIL(host, IRT_BAD_DATA,
					advice
						? advice
						: "Turn the labels into scores or ordered codes, or fit them as they are "
						  "with nrm. If the column is not an item, leave it out.",
					"item \"%s\" has the response %s, but %s", irt_key_text(host, key),
					irt_response_literal(host, label), reason);
}

static bool
check_two_values(const IrtScale *scale, int item)
{
	static const char more[] =
		"For more categories, use grm, gpcm or nrm, as the model or in item_models.";
	const IrtSetup *setup = scale->setup;
	const IrtKeyList values = irt_setup_observed(setup, item);

	if (values.n <= 2)
		return true;

	const IrtKeyList usual = irt_scale_main_run(scale, 2);
	const IrtKeyList run = irt_scale_main_run(scale, scale->n_codes);
	const IrtKey top = values.keys[values.n - 1];
	int stray = values.n - 1;

	if (values.n > 2 + MOST_STRAYS || (run.n == scale->n_codes && irt_key_value(run.keys[0]) >= 0 &&
									   irt_setup_answers(setup, item, &top) >=
										   FIRM_SHARE * irt_setup_answers(setup, item, NULL) &&
									   irt_setup_answers(setup, item, &top) >= IRT_FIRM_ANSWERS))
		return IRT_FAIL(
			setup->host, IRT_BAD_DATA,
			irt_format(setup->host, "%s If the column is not an item, leave it out.", more),
			"item \"%s\" has the responses %s, but a %s item takes two values",
			irt_key_text(setup->host, setup->margins->items[item]),
			list_text(setup->host, values.keys, values.n), scale->family->name);
	while (irt_key_find(usual.keys, usual.n, values.keys[stray]) >= 0)
		stray--;
	return refuse_response(setup, item, values.keys[stray],
						   irt_format(setup->host, "a %s item takes two values (%s here)",
									  scale->family->name,
									  list_text(setup->host, usual.keys, usual.n)),
						   more);
}

static bool
check_spacing(const IrtScale *scale)
{
	IrtHost *host = scale->setup->host;
	const IrtKeyList run = irt_scale_main_run(scale, IRT_MAX_CATEGORIES + 1);
	const int n = scale->n_codes;

	/* One imputed mean among whole codes would make those seem out of step. */
	for (int k = 0; run.n < n && k < n; k++)
		if (irt_key_is_fraction(scale->codes[k]) &&
			scale->counts[k] < FIRM_SHARE * irt_sum(scale->counts, (size_t) n) / n)
			return refuse_code(scale, scale->codes[k], "a rare fraction among",
							   (IrtKeyList){n, scale->codes});
	if (run.n > IRT_MAX_CATEGORIES || n - run.n > MOST_STRAYS)
		return IRT_FAIL(
			host, run.n > IRT_MAX_CATEGORIES ? IRT_TOO_LARGE : IRT_BAD_DATA,
			"Put a measurement into a few bands, as with width_bucket(). Leave out a column that "
			"is not an item. If the items have scales of their own, declare them with the "
			"categories option.",
			"the %s items use %d codes (%s), %s", scale->family->name, n,
			list_text(host, scale->codes, n),
			run.n > IRT_MAX_CATEGORIES ? irt_format(host, "but the limit is %d", IRT_MAX_CATEGORIES)
									   : "which are not evenly spaced");
	return run.n == n ||
		   refuse_code(scale, scale->codes[run.keys + run.n < scale->codes + n ? n - 1 : 0],
					   "out of step with", run);
}

/* A code that lies far from the others is a stray. Any other shows a scale that does not fit. */
static bool
refuse_range(const IrtScale *scale, int code)
{
	IrtHost *host = scale->setup->host;
	const IrtKey *codes = scale->codes, value = codes[code];
	const char *reason = irt_format(host, "a %s item takes the codes 0 to %d", scale->family->name,
									IRT_MAX_CATEGORIES - 1);
	const char *coding = "irt_code() puts any bounded score in that range.";
	const IrtKeyList run = irt_scale_main_run(scale, scale->n_codes);
	const bool stray = value.number < 0
						   ? run.n == 1 || run.keys[1].number >= 0
						   : code == 0 || irt_key_value(value) > 2 * irt_key_value(codes[code - 1]);

	if (stray && !irt_key_is_fraction(value))
		return refuse_response(scale->setup, first_user(scale, value), value, reason, coding);
	return refuse_with(scale->setup, first_user(scale, value), value, reason,
					   irt_format(host, "The responses run from %s to %s.",
								  irt_key_text(host, codes[0]),
								  irt_key_text(host, codes[scale->n_codes - 1])),
					   coding);
}

/* The longest list of a scale's fixed items whose codes do not count from 0, if there are any. */
static IrtKeyList
declared_range(const IrtScale *scale)
{
	IrtKeyList longest = {0};

	for (const IrtSpan *span = scale->spans; span < scale->spans + scale->n_spans; span++)
	{
		const IrtItemSetup *item = &scale->setup->items[span->item];
		const int n = item->n_categories;

		if (item->anchor && n > longest.n &&
			(irt_key_value(item->categories[0]) != 0 ||
			 irt_key_value(item->categories[n - 1]) != n - 1))
			longest = (IrtKeyList){n, item->categories};
	}
	return longest;
}

/*
 * Counts and bounded scores run from 0 to a top that their items share, whichever codes are seen,
 * unless an item's counts show a lower one. Scores in the upper half of irt_code()'s range are
 * taken to have all of it. Beside fixed items with other codes, new items have those.
 */
static bool
take_range(IrtSetup *setup, const IrtScale *scale)
{
	const IrtKey *codes = scale->codes, highest = codes[scale->n_codes - 1];
	const bool bounded = irt_family_has(scale->family, IRT_SPACING);
	const IrtKeyList declared = declared_range(scale);

	for (int s = 0; declared.n > 0 && s < scale->n_spans; s++)
		if (!setup->items[scale->spans[s].item].anchor &&
			!take_categories(setup, scale->spans[s].item, declared, "inherited"))
			return false;
	if (declared.n > 0)
		return true;
	for (int code = 0; code < scale->n_codes; code++)
		if (codes[code].number < 0 || codes[code].number >= IRT_MAX_CATEGORIES)
			return refuse_range(scale, code);
	if (!bounded && scale->n_codes > 2 && highest.number > 2 * codes[scale->n_codes - 2].number + 1)
		return refuse_code(scale, highest, "far above", (IrtKeyList){scale->n_codes - 1, codes});

	const int n = bounded && 2 * highest.number >= IRT_MAX_CATEGORIES ? IRT_MAX_CATEGORIES
																	  : (int) highest.number + 1;
	IrtKey *range = IRT_NEW_RAW(setup->host, IrtKey, n);

	for (int k = 0; k < n; k++)
		range[k] = irt_key_integer(k);

	const int *tops = irt_scale_tops(scale, n - 1);

	for (int s = 0; s < scale->n_spans; s++)
		if (!setup->items[scale->spans[s].item].anchor)
			take_categories(setup, scale->spans[s].item, (IrtKeyList){tops[s] + 1, range}, "own");
	return true;
}

static bool
infer_categories(IrtSetup *setup, const IrtFamily *family)
{
	const bool binary = irt_family_most_categories(family) == 2;
	IrtScale scale = irt_scale_survey(setup, family, !binary);

	/* Fixed items that are on another scale say nothing about this one. */
	if (irt_scale_main_run(&scale, IRT_MAX_CATEGORIES).n < scale.n_codes && setup->options->fixed &&
		!irt_family_has_one_intercept(family))
		scale = irt_scale_survey(setup, family, false);
	if (scale.codes[scale.n_codes - 1].text)
		return refuse_labels(&scale);
	if (irt_family_has_one_intercept(family))
		return take_range(setup, &scale);
	for (int s = 0; binary && s < scale.n_spans; s++)
		if (!check_two_values(&scale, scale.spans[s].item))
			return false;
	if (!check_spacing(&scale))
		return false;
	for (int end = 0; !binary && end < 2; end++)
		if (irt_scale_end_is_stray(&scale, end))
			return refuse_code(&scale, scale.codes[end ? scale.n_codes - 1 : 0], "far rarer than",
							   (IrtKeyList){scale.n_codes - 1, scale.codes + !end});
	if (!binary)
		irt_scale_widen(&scale);
	for (const IrtSpan *span = scale.spans; span < scale.spans + scale.n_spans; span++)
		if (!setup->items[span->item].anchor)
			take_categories(setup, span->item,
							binary ? irt_setup_observed(setup, span->item)
								   : (IrtKeyList){span->ends[1] - span->ends[0] + 1,
												  scale.codes + span->ends[0]},
							"own");
	return true;
}

/* ---- The pairs of codes of binary items */

typedef struct Pair
{
	const IrtKey *codes;
	double answers;
	bool firm; /* the user gave it, or an item has plenty of both codes */
} Pair;

static bool
is_binary(const IrtItemSetup *item)
{
	return irt_family_most_categories(item->family) == 2;
}

static bool
holds(const Pair *pair, const IrtItemSetup *item)
{
	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): every item has categories by now */
	return irt_key_find(pair->codes, 2, item->categories[0]) >= 0 &&
		   irt_key_find(pair->codes, 2, item->categories[item->n_categories - 1]) >= 0;
}

static bool
is_firm(const IrtSetup *setup, int i)
{
	const IrtItemSetup *item = &setup->items[i];
	const IrtKey *codes = item->categories;
	const double rarer =
		fmin(irt_setup_answers(setup, i, &codes[0]), irt_setup_answers(setup, i, &codes[1]));

	/* A negative code and 0 are a missing answer and a wrong one, however many there are. */
	return codes != irt_setup_observed(setup, i).keys ||
		   (codes[1].number != 0 &&
			rarer >= fmax(IRT_FIRM_ANSWERS, FIRM_SHARE * irt_setup_answers(setup, i, NULL)));
}

/* Returns how many different pairs there are. The one with most answers is first, and firm. */
static int
survey_pairs(const IrtSetup *setup, Pair *pairs)
{
	int n = 0;

	for (int i = 0; i < setup->margins->n_items; i++)
	{
		const IrtItemSetup *item = &setup->items[i];
		int p = 0;

		if (!is_binary(item) || item->n_categories != 2)
			continue;
		setup->host->poll(setup->host);
		while (p < n && !holds(&pairs[p], item))
			p++;
		n += p == n;

		const Pair pair = {item->categories, pairs[p].answers + irt_setup_answers(setup, i, NULL),
						   pairs[p].firm || is_firm(setup, i)};
		const int place = pair.answers > pairs[0].answers ? 0 : p;

		pairs[p] = pairs[place];
		pairs[place] = pair;
	}
	pairs[0].firm = true;
	return n;
}

/*
 * An item with few answers may show a stray code and only one real one. Taking those two as its
 * categories could make the wrong answer the right one.
 */
static bool
check_pairs(const IrtSetup *setup)
{
	Pair *pairs = IRT_NEW(setup->host, Pair, setup->margins->n_items);
	const int n = survey_pairs(setup, pairs);

	for (int i = 0; n > 0 && i < setup->margins->n_items; i++)
	{
		const IrtItemSetup *item = &setup->items[i];
		bool known = !is_binary(item);

		for (int p = 0; !known && p < n; p++)
			known = pairs[p].firm && holds(&pairs[p], item);
		if (!known)
			return refuse_response(
				setup, i,
				item->categories[irt_key_find(pairs[0].codes, 2, item->categories[0]) >= 0],
				irt_format(setup->host, "the other binary items are coded %s",
						   list_text(setup->host, pairs[0].codes, 2)),
				declare);
	}
	return true;
}

bool
irt_setup_categories(IrtSetup *setup)
{
	const int n_items = setup->margins->n_items;
	const IrtKeyList for_all = setup->options->categories;
	bool all_binary = true;

	for (int i = 0; i < n_items; i++)
		all_binary &= is_binary(&setup->items[i]);
	for (int i = 0; i < n_items; i++)
	{
		IrtItemSetup *item = &setup->items[i];
		bool ok = true;

		item->constant = !item->anchor && irt_setup_observed(setup, i).n == 1;
		if (item->anchor)
			ok = take_categories(
				setup, i,
				(IrtKeyList){item->anchor->item.n_categories, item->anchor->item.categories},
				"fixed");
		else if (item->declared.n > 0)
			ok = take_declared(setup, i, item->declared);
		/* In a hybrid, a longer list for all items is meant for those that can take it. */
		else if (for_all.n > 0 && (!is_binary(item) || for_all.n <= 2 || all_binary))
			ok = take_declared(setup, i, for_all);
		else if (!irt_family_is_ordered(item->family))
			ok = take_options(setup, i);
		if (!ok)
			return false;
	}
	for (int i = 0; i < n_items; i++)
		if (!setup->items[i].categories && !infer_categories(setup, setup->items[i].family))
			return false;
	return check_pairs(setup);
}
