/*
 * A random walk over one form, by the method of Metropolis and others (1953).
 *
 * Few choices of passages can meet the exact counts of several facets, and branching finds them
 * slowly. A walk may break rules at a penalty, and takes a hundred steps in the time of one node.
 * It only proposes forms, and the solver checks them. For two forms it remembers the good ones
 * that it has passed, until two of them share nothing.
 */
#include "core/assembly/choices.h"
#include "core/base/vector.h"

/* Steps go by log odds. The gap to the relaxation's bound is this much, and more for each place. */
#define GAP_ODDS 4.0
#define GAP_ODDS_A_PLACE 0.4
#define PENALTY 1.5          /* for each item by which a rule is broken */
#define SHORTFALL_WEIGHT 0.5 /* of a point's information below the best score, against a loss */
#define SELDOM 0.01
#define REQUIRED_PROFIT 1e4

#define MOST_LEADERS_OF_SEVERAL 14 /* forms with more would hardly ever share nothing */

/* Sums are whole numbers, in which an item is ONE. These limits keep them within 32 bits. */
#define ONE 1024.0
#define MAX_TERM 4e6
#define MAX_SUMS 128
#define MAX_LEADERS 200
#define MAX_ODDS_OF_SCORE 1e4

#define LANES 16
#define STEPS_A_ROUND 65536
#define MAX_REMEMBERED 2048
#define KEY_BITS 16
#define N_THRESHOLDS 1024

typedef struct Walk
{
	IrtFormSearch *search;
	int which[2];
	int n_forms;
	double score;     /* to beat */
	double per_score; /* in a sum of information */

	IrtChoices all;
	int *leaders;   /* by choice; the number of units for the first */
	int32_t *gains; /* by choice, in penalties: the profit that its draws leave out */

	/* A form's sums are its information at each point, and then those of the rules. */
	int width;
	int32_t *terms; /* choices x width */
	int32_t sums[MAX_SUMS], low[MAX_SUMS], high[MAX_SUMS];
	int32_t thresholds[N_THRESHOLDS]; /* quantiles of the rise in the penalty that is accepted */

	/* A linear hash of the sums that must be exact, so that one choice can be found to mend all. */
	uint64_t *keys;   /* by choice */
	uint64_t lacking; /* what the form's key is short of */
	int *by_key;      /* by the top bits of a key: a choice that has them, or else the first */

	int n_places;
	int *held;     /* by place: a choice */
	int *place_of; /* by leader; -1 if it is not held */

	int *remembered; /* MAX_REMEMBERED x places */
	uint64_t *hashes;
	int n_remembered;

	double n_forms_met, n_exact; /* and how many of those had their exact sums right */
} Walk;

static bool
is_summed(const IrtPool *pool, const IrtPoolRule *rule)
{
	return !rule->lazy && !pool->waived[rule->part];
}

static int32_t
fixed_point(double x)
{
	return (int32_t) lrint(fmax(fmin(x * ONE, MAX_TERM), -MAX_TERM));
}

/* The range allows for the rounding of every term. */
static void
write_sum(Walk *walk, int index, const double *by_unit, double scale, IrtRange range)
{
	const uint64_t weight = range.low == range.high ? irt_random_bits(&walk->search->random) : 0;

	walk->lacking += weight * (uint64_t) fixed_point(range.low);
	for (int c = 0; c < walk->all.n; c++)
	{
		const IrtItemSet units = walk->all.choices[c];
		double sum = 0;

		for (int i = 0; i < units.n; i++)
			sum += by_unit[units.items[i]];
		walk->terms[c * walk->width + index] = fixed_point(scale * sum);
		walk->keys[c] += weight * (uint64_t) fixed_point(scale * sum);
	}
	walk->low[index] = fixed_point(range.low) - walk->n_places / 2;
	walk->high[index] =
		isinf(range.high) ? INT32_MAX / 2 : fixed_point(range.high) + walk->n_places / 2;
	walk->search->host->poll(walk->search->host);
}

static void
write_sums(Walk *walk)
{
	const IrtPool *pool = walk->search->pool;
	double *by_unit = IRT_NEW_RAW(walk->search->host, double, pool->n_units);
	int n = 0;

	for (; n < pool->n_points; n++)
		write_sum(walk, n, pool->information + (size_t) n * pool->n_units,
				  walk->per_score / pool->target[walk->which[0] * pool->n_points + n],
				  (IrtRange){walk->score * walk->per_score, INFINITY});
	for (const IrtPoolRule *rule = pool->rules; rule < pool->rules + pool->n_rules; rule++)
	{
		if (!is_summed(pool, rule))
			continue;
		memset(by_unit, 0, (size_t) pool->n_units * sizeof(double));
		for (int i = 0; i < rule->n; i++)
			by_unit[rule->units[i]] = rule->values[i];
		write_sum(walk, n++, by_unit, 1, irt_rule_range(rule, walk->which[0]));
	}
}

/* The penalty with one choice in place of another. */
IRT_INLINE int32_t
penalty_after(const Walk *walk, int in, int out)
{
	const int32_t *plus = walk->terms + in * walk->width, *minus = walk->terms + out * walk->width;
	int32_t total = 0;

	for (int k = 0; k < (walk->width & -LANES); k++)
	{
		const int32_t sum = walk->sums[k] + plus[k] - minus[k];
		const int32_t excess = IRT_MAX(walk->low[k] - sum, sum - walk->high[k]);

		total += IRT_MAX(excess, 0);
	}
	return total;
}

static void
propose(Walk *walk, const int *const *forms)
{
	IrtFormSearch *search = walk->search;
	const IrtMark mark = irt_mark(search->host);
	IrtSubproblem subproblem = irt_subproblem_new(search->host, &search->forms, walk->n_forms);

	for (int b = 0; b < walk->n_forms; b++)
	{
		IrtBlock *block = irt_add_form_block(&subproblem, walk->which[b], 0);

		for (int p = 0; p < walk->n_places; p++)
			if (forms[b][p] > 0)
				block->counts[walk->leaders[forms[b][p]]] = 1;
	}
	walk->score = irt_try_leaders(search, &subproblem);
	irt_release(search->host, mark);
}

static bool
shares_a_leader(const Walk *walk, const int *other)
{
	for (const int *choice = other; choice < other + walk->n_places; choice++)
		if (*choice > 0 && walk->place_of[walk->leaders[*choice]] >= 0 &&
			!walk->search->pool->units[walk->leaders[*choice]].required)
			return true;
	return false;
}

/* The solver chooses a passage's units again, so forms with the same leaders count as one. */
static void
consider_form(Walk *walk)
{
	const int n = IRT_MIN(walk->n_remembered, MAX_REMEMBERED);
	const int next = walk->n_remembered % MAX_REMEMBERED;
	uint64_t hash = 0;

	for (int p = 0; p < walk->n_places; p++)
		hash += irt_mix((uint64_t) walk->leaders[walk->held[p]]);
	walk->search->work += n + 20.0 * walk->n_places;
	for (int i = 0; i < n; i++)
		if (walk->hashes[i] == hash)
			return;
	if (walk->n_forms == 1)
		propose(walk, (const int *[]){walk->held});
	for (int i = 0; walk->n_forms == 2 && i < n; i++)
		if (!shares_a_leader(walk, walk->remembered + i * walk->n_places))
			propose(walk, (const int *[]){walk->held, walk->remembered + i * walk->n_places});
	memcpy(walk->remembered + next * walk->n_places, walk->held,
		   (size_t) walk->n_places * sizeof(int));
	walk->hashes[next] = hash;
	walk->n_remembered++;
}

/* Whether the form keeps the rules and has a better score. */
static bool
is_candidate(const Walk *walk)
{
	const int32_t to_beat = fixed_point(walk->score * walk->per_score);
	int32_t penalty = penalty_after(walk, 0, 0);

	for (int k = 0; k < walk->search->pool->n_points; k++)
	{
		if (walk->sums[k] <= to_beat)
			return false;
		penalty -= IRT_MAX(walk->low[k] - walk->sums[k], 0);
	}
	return penalty == 0;
}

IRT_INLINE void
put(Walk *walk, int place, int in)
{
	const int out = walk->held[place];
	const int32_t *plus = walk->terms + in * walk->width, *minus = walk->terms + out * walk->width;
	const int width = walk->width & -LANES;

	IRT_SIMD
	for (int k = 0; k < width; k++)
		walk->sums[k] += plus[k] - minus[k];
	walk->lacking -= walk->keys[in] - walk->keys[out];
	walk->place_of[walk->leaders[out]] = -1;
	walk->place_of[walk->leaders[in]] = place;
	walk->held[place] = in;
}

/* Considers the form if its exact sums are right, or else each one choice that makes them so. */
IRT_INLINE void
look_around(Walk *walk)
{
	walk->n_forms_met++;
	walk->n_exact += walk->lacking == 0;
	if (walk->lacking == 0 && is_candidate(walk))
		consider_form(walk);
	for (int place = 0; place < walk->n_places && walk->lacking != 0; place++)
	{
		const int out = walk->held[place];
		const uint64_t key = walk->lacking + walk->keys[out];
		const int in = walk->by_key[key >> (64 - KEY_BITS)];

		if (walk->keys[in] != key || (in > 0 && walk->leaders[in] != walk->leaders[out] &&
									  walk->place_of[walk->leaders[in]] >= 0))
			continue;
		put(walk, place, in);
		if (is_candidate(walk))
			consider_form(walk);
		put(walk, place, out);
	}
}

IRT_VECTORIZED static void
take_steps(Walk *walk)
{
	IrtRandom random = irt_random_seed(irt_random_bits(&walk->search->random));
	int32_t penalty = penalty_after(walk, 0, 0);

	for (int n = 0; n < STEPS_A_ROUND; n++)
	{
		const uint64_t bits = irt_random_bits(&random);
		const int in = walk->all.draws[bits % IRT_CHOICE_DRAWS];
		const int own = in ? walk->place_of[walk->leaders[in]] : -1;
		const int any = (int) (((bits >> 32) * (uint64_t) walk->n_places) >> 32);
		const int place = own < 0 ? any : own, out = walk->held[place];
		const int32_t after = penalty_after(walk, in, out);

		if ((after - penalty + walk->gains[out] - walk->gains[in] >
			 walk->thresholds[(bits >> 16) % N_THRESHOLDS]) |
			(in == out))
			continue;
		penalty = after;
		put(walk, place, in);
		look_around(walk);
		walk->search->work += 100 + 5 * walk->n_places;
	}
	walk->search->work += STEPS_A_ROUND * (10 + walk->width / 4.0);
}

/* Two forms are to share the leaders that gain, so those are worth nothing to either. */
static void
draw_choices(Walk *walk, double odds_per_score)
{
	IrtFormSearch *search = walk->search;
	const IrtPool *pool = search->pool;
	const IrtFormClass *class = &search->root.classes[search->root.class_of[walk->which[0]]];
	double *profits = IRT_NEW_RAW(search->host, double, pool->n_units);
	int sizes[2] = {0};

	for (int u = 0; u < pool->n_units; u++)
		profits[u] = pool->units[u].required ? REQUIRED_PROFIT
											 : class->profits[u] * pool->n_forms * odds_per_score;
	for (int b = 0; b < walk->n_forms; b++)
	{
		sizes[b] = search->forms.forms[walk->which[b]].n;
		irt_form_empty(&search->forms, walk->which[b]);
	}
	walk->all = irt_draw_choices(search, profits);
	for (int b = 0; b < walk->n_forms; b++)
		irt_form_fill(&search->forms, walk->which[b], sizes[b]);

	walk->leaders = IRT_NEW_RAW(search->host, int, walk->all.n);
	walk->gains = IRT_NEW(search->host, int32_t, walk->all.n);
	walk->leaders[0] = pool->n_units;
	for (int c = 1; c < walk->all.n; c++)
	{
		const int leader = walk->leaders[c] = walk->all.choices[c].items[0];

		if (walk->n_forms == 1 || pool->units[leader].required)
			walk->gains[c] = fixed_point(fmax(profits[leader], 0) / PENALTY);
	}
}

static int
count_sums(const IrtPool *pool)
{
	int n = pool->n_points;

	for (int r = 0; r < pool->n_rules; r++)
		n += is_summed(pool, &pool->rules[r]);
	return n;
}

static int
count_leaders(const IrtPool *pool, const IrtFormUnits *form)
{
	int n = 0;

	for (int i = 0; i < form->n; i++)
		n += pool->units[form->units[i]].leader == form->units[i];
	return n;
}

bool
irt_walk_suits(const IrtFormSearch *search)
{
	const IrtPool *pool = search->pool;

	return irt_pool_maximizes(pool) && count_sums(pool) <= MAX_SUMS &&
		   count_leaders(pool, &search->forms.forms[0]) <=
			   (pool->n_forms == 1 ? MAX_LEADERS : MOST_LEADERS_OF_SEVERAL);
}

/* A few places are spare, so that the number of leaders can change. */
static Walk
new_walk(IrtFormSearch *search, int worst)
{
	const IrtPool *pool = search->pool;
	const IrtFormUnits *form = &search->forms.forms[worst];
	Walk walk = {search,
				 {worst},
				 1,
				 form->score,
				 .width = (count_sums(pool) + LANES - 1) / LANES * LANES,
				 .n_places = IRT_MIN(count_leaders(pool, form), MAX_LEADERS) * 11 / 10 + 1};

	if (pool->n_forms > 1 && pool->max_uses == 1)
	{
		walk.which[1] = irt_other_form(search, worst);
		walk.n_forms += search->root.class_of[walk.which[1]] == search->root.class_of[worst];
	}
	return walk;
}

bool
irt_walk_forms(IrtFormSearch *search, int worst, double work)
{
	IrtHost *host = search->host;
	const IrtPool *pool = search->pool;
	const IrtMark mark = irt_mark(host);
	Walk walk = new_walk(search, worst);
	const double odds_per_score =
		fmin((GAP_ODDS + GAP_ODDS_A_PLACE * walk.n_places) / (search->root.bound - walk.score),
			 MAX_ODDS_OF_SCORE / walk.score);

	walk.per_score = SHORTFALL_WEIGHT * odds_per_score / PENALTY;
	draw_choices(&walk, odds_per_score);
	walk.terms = IRT_NEW(host, int32_t, walk.all.n * walk.width);
	walk.keys = IRT_NEW(host, uint64_t, walk.all.n);
	walk.by_key = IRT_NEW(host, int, 1 << KEY_BITS);
	walk.held = IRT_NEW(host, int, walk.n_places);
	walk.place_of = IRT_NEW_RAW(host, int, pool->n_units + 1);
	walk.remembered = IRT_NEW_RAW(host, int, (size_t) MAX_REMEMBERED *walk.n_places);
	walk.hashes = IRT_NEW_RAW(host, uint64_t, MAX_REMEMBERED);
	memset(walk.place_of, -1, ((size_t) pool->n_units + 1) * sizeof(int));
	for (int i = 0; i < N_THRESHOLDS; i++)
		walk.thresholds[i] = fixed_point(-log((i + 0.5) / N_THRESHOLDS) / PENALTY);
	write_sums(&walk);
	for (int c = 1; c < walk.all.n; c++)
		walk.by_key[walk.keys[c] >> (64 - KEY_BITS)] = c;
	for (const double end = search->work + work; search->work < end; host->poll(host))
		take_steps(&walk);
	irt_release(host, mark);
	return walk.n_exact < SELDOM * walk.n_forms_met;
}
