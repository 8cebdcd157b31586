/* The limits here are held by test/calibration/categories.sql. */
#include "core/fitting/setup/scales.h"

#include <math.h>

/* An item with fewer answers says little about its own categories. */
#define FEW_ANSWERS 30

/* A stray code has less than this share of the answers expected: on the scale, and on each item. */
#define STRAY_ON_SCALE 0.002
#define STRAY_ON_ITEM 0.02

/* The shape of the gamma distribution by which items differ in how often a code is chosen. */
#define DISPERSION 4.0

/*
 * The odds on a shorter scale past which an item is held to it. They are even once other items have
 * shown that there is one, and higher for an item on its own. Items scored 0 or 1 have the last.
 */
#define LONE_ODDS 10.0
#define BINARY_ODDS 0.1

#define MIXTURE_STEPS 100

/* A count surely ends where so many answers are missing past it. */
#define SURELY_MISSING 12.0

/* A bounded score's counts fall as smoothly as a binomial's only over so many steps. */
#define FEWEST_STEPS 4

static IrtKeyList
codes_of(const IrtSetup *setup, int item)
{
	const IrtItemSetup *own = &setup->items[item];

	return own->anchor ? (IrtKeyList){own->n_categories, own->categories}
					   : irt_setup_observed(setup, item);
}

IrtScale
irt_scale_survey(const IrtSetup *setup, const IrtFamily *family, bool with_anchors)
{
	IrtHost *host = setup->host;
	IrtScale scale = {setup, family, .spans = IRT_NEW(host, IrtSpan, setup->margins->n_items)};
	size_t room = 0;

	for (int i = 0; i < setup->margins->n_items; i++)
		if (setup->items[i].family == family &&
			(setup->items[i].anchor ? with_anchors : !setup->items[i].categories))
		{
			scale.spans[scale.n_spans++].item = i;
			room += (size_t) codes_of(setup, i).n;
		}
	scale.codes = IRT_NEW_RAW(host, IrtKey, room);
	for (int s = 0; s < scale.n_spans; s++)
	{
		const IrtKeyList own = codes_of(setup, scale.spans[s].item);

		memcpy(scale.codes + scale.n_codes, own.keys, own.n * sizeof(IrtKey));
		scale.n_codes += own.n;
	}
	scale.n_codes = irt_keys_sort_unique(scale.codes, scale.n_codes);
	scale.counts = IRT_NEW(host, double, scale.n_codes);
	for (IrtSpan *span = scale.spans; span < scale.spans + scale.n_spans; span++)
	{
		const IrtKeyList own = codes_of(setup, span->item);

		for (int k = 0; k < own.n; k++)
		{
			span->ends[1] = irt_key_find(scale.codes, scale.n_codes, own.keys[k]);
			span->ends[0] = k == 0 ? span->ends[1] : span->ends[0];
			scale.counts[span->ends[1]] += irt_setup_answers(setup, span->item, &own.keys[k]);
		}
	}
	return scale;
}

/* That is the closest-spaced run that holds most answers. */
IrtKeyList
irt_scale_main_run(const IrtScale *scale, int longest)
{
	IrtKeyList best = {1, scale->codes};
	double best_merit = -1;

	for (int first = 0; first + 1 < scale->n_codes; first++)
	{
		const IrtKey *codes = scale->codes + first;
		const double step = irt_key_distance(codes[0], codes[1]);
		double count = scale->counts[first];
		int n = 1;

		for (; first + n < scale->n_codes && n < longest &&
			   irt_key_distance(codes[n - 1], codes[n]) == step;
			 n++)
			count += scale->counts[first + n];
		if (count / step > best_merit)
		{
			best_merit = count / step;
			best = (IrtKeyList){n, codes};
		}
	}
	return best;
}

/* The answers with a code, and with the two before it on the way to one end of the scale. */
typedef struct Tail
{
	double beyond;
	double edge;
	double inner;
} Tail;

static int
outward(int end)
{
	return end ? 1 : -1;
}

static Tail
tail_of(const IrtScale *scale, int item, int code, int end)
{
	double counts[3] = {0};

	for (int i = 0; i < 3 && code >= 0 && code < scale->n_codes; i++, code -= outward(end))
		counts[i] = irt_setup_answers(scale->setup, item, &scale->codes[code]);
	return (Tail){counts[0], counts[1], counts[2]};
}

static void
add_tail(Tail *sum, Tail tail, double weight)
{
	sum->beyond += weight * tail.beyond;
	sum->edge += weight * tail.edge;
	sum->inner += weight * tail.inner;
}

/* How the counts fall from the inner code to the edge. */
static double
decay(Tail tail)
{
	return (tail.edge + 0.5) / (tail.inner + 0.5);
}

/* The answers beyond the edge, were the counts to go on falling at that rate. */
static double
continued(Tail tail)
{
	return tail.edge * fmin(1, decay(tail));
}

bool
irt_scale_end_is_stray(const IrtScale *scale, int end)
{
	const int code = end ? scale->n_codes - 1 : 0;
	Tail all = {0};

	if (scale->n_codes < 3)
		return false;
	for (const IrtSpan *span = scale->spans; span < scale->spans + scale->n_spans; span++)
	{
		const Tail own = tail_of(scale, span->item, code, end);
		const bool telling = own.beyond >= IRT_FIRM_ANSWERS ||
							 irt_setup_answers(scale->setup, span->item, NULL) >= FEW_ANSWERS;

		if (span->ends[end] == code && (scale->setup->items[span->item].anchor ||
										(telling && own.beyond >= STRAY_ON_ITEM * continued(own))))
			return false;
		add_tail(&all, own, 1);
	}

	/* Few scales begin at -1, and many files use it for a missing answer. */
	const bool suspect = scale->codes[code].number == -1 && end == 0;

	return all.beyond < (suspect ? 10 : 1) * STRAY_ON_SCALE * continued(all);
}

/* An item whose answers stop just before some code. */
typedef struct Candidate
{
	IrtSpan *span;
	Tail tail;
	double p_short; /* that its scale stops there too */
} Candidate;

/*
 * The chance that nobody chose the code although the item has it. It would draw answers from the
 * edge as it does in the items that have it, and fewer if this item's counts fall faster.
 */
static double
chance_of_none(Tail own, Tail all)
{
	const double ratio = all.beyond < all.edge ? all.beyond / all.edge : 1;
	const double expected = own.edge * ratio * fmin(1, decay(own) / decay(all));

	return pow(1 + expected / DISPERSION, -DISPERSION);
}

/*
 * Several items that stop at one code are each other's evidence for a shorter scale. So this fits a
 * mixture by EM, from the sum of the n_with items that have the code. Returns how many are short.
 */
static double
weigh_candidates(Candidate *candidates, int n, Tail with, int n_with)
{
	Tail all = with;
	double share = 0.5, before = 1;

	for (int step = 0; step < MIXTURE_STEPS && fabs(share - before) > 1e-4; step++)
	{
		Tail next = with;
		double n_short = 0;

		for (Candidate *c = candidates; c < candidates + n; c++)
		{
			c->p_short = share / (share + (1 - share) * chance_of_none(c->tail, all));
			n_short += c->p_short;
			add_tail(&next, c->tail, 1 - c->p_short);
		}
		all = next;
		before = share;
		/* One more item with the code tips the balance towards one scale where counts cannot. */
		share = n_short / (n + n_with + 1);
	}
	return share * (n + n_with + 1);
}

/* Most items scored 0 or 1 are just that, so one grows only if nothing speaks against it. */
static double
odds_allowed(const IrtScale *scale, const IrtSpan *span, double others_short)
{
	if (scale->codes[span->ends[0]].number != 0 || span->ends[1] != span->ends[0] + 1 ||
		irt_key_value(scale->codes[span->ends[1]]) > 1 ||
		irt_family_restriction(scale->family, IRT_INTERCEPT) == IRT_SHARED_STEPS)
		return others_short >= 1 ? 1 : LONE_ODDS;
	return irt_setup_answers(scale->setup, span->item, NULL) < FEW_ANSWERS ? BINARY_ODDS : 0;
}

static void
offer_code(IrtScale *scale, int code, int end, Candidate *candidates)
{
	Tail with = {0};
	int n = 0, n_with = 0;

	for (IrtSpan *span = scale->spans; span < scale->spans + scale->n_spans; span++)
		if (span->ends[0] <= code && code <= span->ends[1])
		{
			add_tail(&with, tail_of(scale, span->item, code, end), 1);
			n_with++;
		}
		else if (span->ends[end] + outward(end) == code)
			candidates[n++] = (Candidate){span, tail_of(scale, span->item, code, end)};
	if (n == 0 || n_with == 0)
		return;

	const double n_short = weigh_candidates(candidates, n, with, n_with);

	for (const Candidate *c = candidates; 2 * n_short <= n + n_with && c < candidates + n; c++)
		if (!scale->setup->items[c->span->item].anchor &&
			c->p_short < odds_allowed(scale, c->span, n_short - c->p_short) * (1 - c->p_short))
			c->span->ends[end] = code;
}

void
irt_scale_widen(IrtScale *scale)
{
	IrtHost *host = scale->setup->host;
	Candidate *candidates = IRT_NEW_RAW(host, Candidate, scale->n_spans);

	for (int end = 0; end < 2; end++)
		for (int step = 1; step < scale->n_codes; step++)
		{
			host->poll(host);
			offer_code(scale, end ? step : scale->n_codes - 1 - step, end, candidates);
		}
}

/*
 * The fewest answers to expect just past an item's highest count, if it has `top` trials. In any
 * mixture of binomials the shares, each over its binomial coefficient, are log-convex.
 */
static double
least_beyond(const IrtScale *scale, const IrtSpan *span, int top)
{
	const double k = (double) scale->codes[span->ends[1]].number;
	const IrtKey before = irt_key_integer((int64_t) k - 1);
	const double edge = irt_setup_answers(scale->setup, span->item, &scale->codes[span->ends[1]]);
	const double inner = irt_setup_answers(scale->setup, span->item, &before);

	if (k < FEWEST_STEPS && irt_family_has(scale->family, IRT_SPACING))
		return 0;
	return continued((Tail){0, edge, inner}) * k * (top - k) / ((k + 1) * (top - k + 1));
}

/* Each item gets the likeliest of the tops that some surely have, weighed by how many do. */
const int *
irt_scale_tops(const IrtScale *scale, int top)
{
	int *tops = IRT_NEW_RAW(scale->setup->host, int, scale->n_spans);
	double n_sure[IRT_MAX_CATEGORIES] = {0}, missing[IRT_MAX_CATEGORIES] = {0};
	bool reached[IRT_MAX_CATEGORIES] = {0};
	int lower_top = 0;

	for (int s = 0; s < scale->n_spans; s++)
	{
		tops[s] = (int) scale->codes[scale->spans[s].ends[1]].number;
		missing[tops[s]] += least_beyond(scale, &scale->spans[s], top);
		reached[tops[s]] = true;
	}
	/* Items that stop at one count are each other's evidence, unless another stops at the next. */
	for (int s = 0; s < scale->n_spans; s++)
	{
		if (tops[s] < top && (scale->setup->items[scale->spans[s].item].anchor ||
							  (reached[tops[s] + 1] ? least_beyond(scale, &scale->spans[s], top)
													: missing[tops[s]]) >= SURELY_MISSING))
		{
			n_sure[tops[s]]++;
			lower_top = IRT_MAX(lower_top, tops[s]);
		}
	}
	n_sure[top] = 1;
	for (int s = 0; s < scale->n_spans; s++)
		n_sure[top] += tops[s] > lower_top;
	for (int s = 0; s < scale->n_spans; s++)
	{
		double best = -INFINITY;

		for (int candidate = tops[s]; candidate <= top; candidate++)
		{
			const double merit =
				n_sure[candidate] > 0
					? log(n_sure[candidate]) - least_beyond(scale, &scale->spans[s], candidate)
					: -INFINITY;

			tops[s] = merit > best ? candidate : tops[s];
			best = fmax(best, merit);
		}
	}
	return tops;
}
