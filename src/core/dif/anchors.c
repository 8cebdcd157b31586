#include "core/dif/anchors.h"

#include <math.h>

#include "core/base/distributions.h"
#include "core/base/sort.h"
#include "core/dif/mantel.h"

/*
 * An anchor costs its chi-square, and dropping it has a price. That starts at the 10% point: at the
 * 5% point more biased items stay in, and small samples lose power (test/calibration/dif.sql).
 */
#define LOWEST_PRICE 2.71
#define HIGHEST_PRICE 9.0

/* The mean and variance of what dropping gains, for a fair item: of max(chi-square - 2.71, 0). */
#define FAIR_GAIN 0.168
#define FAIR_GAIN_VARIANCE 0.563

/* The SDs of that gain which make a first round worth it (one fair test in ten), and later ones. */
#define FIRST_ROUND_SDS 1.3
#define LATER_ROUND_SDS 1.0

/* Nonuniform DIF counts against an anchor from its 0.1% point. */
#define NONUNIFORM_CHI2 10.83

#define MOST_STARTS 24
#define STEPS_PER_START 4

/* Fewer items that go together are a dependent pair or a testlet, and their tests stand. */
#define FEWEST_OF_A_TRAIT 3
#define LEAST_SHARE_OF_A_TRAIT 0.2

/* What an item says of the distance between the groups, beyond what the present anchors say. */
typedef struct Evidence
{
	int item;
	double shift; /* on theta */
	double precision;
	double nonuniform; /* a chi-square, or 0 */
	double cost;       /* as an anchor, at the centre last tried */
	bool kept;
} Evidence;

typedef struct Search
{
	IrtDifPair *pair;
	IrtStrataTest *test;
	const IrtLatentScore *score;
	double price;
	bool *candidates; /* by item */
	int n;
	Evidence *evidence; /* of the candidates and the other anchors, where they have any */
	double *costs;      /* scratch */
} Search;

/* Mantel's statistic on points that follow theta, and its trend over the strata. */
static void
weigh_item(void *context, int item, const IrtStrata *strata)
{
	Search *search = context;
	const IrtDifPair *pair = search->pair;
	IrtStrata scored = *strata;
	double deviation = 0, trend = 0, variance = 0, first = 0, second = 0;

	if (search->test && pair->tested[item])
		irt_strata_test(pair, search->test, item, strata);
	if (strata->n_categories < 2 || !(search->candidates[item] || pair->anchors[item]))
		return;
	scored.points = IRT_NEW(pair->host, double, strata->n_categories);
	for (int k = 0; k < strata->n_categories; k++)
		scored.points[k] = irt_latent_points(search->score, strata->cells[k]);
	for (int s = 0; s < strata->n_strata; s++)
	{
		const IrtMantelStratum part = irt_mantel_stratum(&scored, s);

		deviation += part.deviation;
		trend += part.deviation * strata->scores[s];
		variance += part.variance;
		first += part.variance * strata->scores[s];
		second += part.variance * strata->scores[s] * strata->scores[s];
	}
	if (!(variance > 1e-9))
		return;

	const double spread = second - first * first / variance;
	const double nonuniform =
		spread > 1e-9 * second ? pow(trend - deviation * first / variance, 2) / spread : 0;
	const double effect =
		strata->answers ? fmax(irt_mantel_cluster_variance(&scored) / variance, 1) : 1;

	search->evidence[search->n++] =
		(Evidence){item, deviation / variance, variance / effect,
				   nonuniform / effect > NONUNIFORM_CHI2 ? nonuniform / effect : 0};
}

/* Takes out of each item's evidence its own part in the matching score. */
static void
allow_for_matching(Search *search)
{
	const bool *anchors = search->pair->anchors;
	double total = 0;

	for (int e = 0; e < search->n; e++)
		total += anchors[search->evidence[e].item] ? search->evidence[e].precision : 0;
	for (Evidence *e = search->evidence; total > 0 && e < search->evidence + search->n; e++)
	{
		const double own =
			fmin(e->precision / (total + (anchors[e->item] ? 0 : e->precision)), 0.5);

		e->shift *= anchors[e->item] ? 1 - own : 1;
		e->precision /= 1 - own;
	}
}

static double
centre_of_kept(const Search *search)
{
	double sum = 0, precision = 0;

	for (const Evidence *e = search->evidence; e < search->evidence + search->n; e++)
	{
		sum += e->kept ? e->precision * e->shift : 0;
		precision += e->kept ? e->precision : 0;
	}
	return precision > 0 ? sum / precision : 0;
}

/* Sets each item's cost at a centre, and returns the total for the items now kept. */
static double
cost_at(Search *search, double centre)
{
	double total = 0;

	for (Evidence *e = search->evidence; e < search->evidence + search->n; e++)
	{
		e->cost = e->precision * pow(e->shift - centre, 2) + e->nonuniform;
		total += e->kept ? e->cost : search->price;
	}
	return total;
}

/* Keeps the items that are worth their price at a centre, and a majority whatever it costs. */
static void
keep_near(Search *search, double centre)
{
	cost_at(search, centre);
	for (int e = 0; e < search->n; e++)
		search->costs[e] = search->evidence[e].cost;
	qsort(search->costs, (size_t) search->n, sizeof(double), irt_ascending_doubles);

	const double dearest = fmax(search->price, search->costs[search->n / 2]);

	for (Evidence *e = search->evidence; e < search->evidence + search->n; e++)
		e->kept = e->cost <= dearest || !search->candidates[e->item];
}

/* The concentration steps of Rousseeuw and Van Driessen (2006). Returns the total cost. */
static double
settle(Search *search, double centre)
{
	for (int step = 0; step < STEPS_PER_START; step++)
	{
		keep_near(search, centre);
		centre = centre_of_kept(search);
	}
	return cost_at(search, centre);
}

/* Leaves the cheapest set kept, of those found from some items' shifts, and returns its cost. */
static double
keep_cheapest(Search *search)
{
	const int n_starts = IRT_MIN(search->n, MOST_STARTS);
	double starts[MOST_STARTS], least = INFINITY, best = 0;

	for (int e = 0; e < search->n; e++)
		search->costs[e] = search->evidence[e].shift;
	qsort(search->costs, (size_t) search->n, sizeof(double), irt_ascending_doubles);
	for (int s = 0; s < n_starts; s++)
		starts[s] = search->costs[(int) ((s + 0.5) * search->n / n_starts)];
	for (int s = 0; s < n_starts; s++)
	{
		const double cost = settle(search, starts[s]);

		search->pair->host->poll(search->pair->host);
		if (cost < least)
		{
			least = cost;
			best = starts[s];
		}
	}
	return settle(search, best);
}

/*
 * Where the dropped items lie far out, one that is near the centre is more likely fair, and
 * dropping it would only unsettle the others' tests. The line is then drawn halfway to the typical
 * one.
 */
static void
set_price(Search *search)
{
	int n = 0;

	search->price = LOWEST_PRICE;
	keep_cheapest(search);
	for (const Evidence *e = search->evidence; e < search->evidence + search->n; e++)
		if (!e->kept)
			search->costs[n++] = e->cost;
	qsort(search->costs, (size_t) n, sizeof(double), irt_ascending_doubles);
	if (n > 0)
		search->price = fmin(fmax(search->costs[n / 2] / 4, LOWEST_PRICE), HIGHEST_PRICE);
}

/* Whether the cheapest set beats the present anchors by more than chance, or drops a sure one. */
static bool
worth_another_round(Search *search)
{
	const IrtDifPair *pair = search->pair;
	const double sure = pow(irt_normal_quantile(IRT_DIF_LEVEL / 2 / search->n), 2);
	const double sd = sqrt(search->n * FAIR_GAIN_VARIANCE);

	set_price(search);
	for (int e = 0; e < search->n; e++)
		search->evidence[e].kept = pair->anchors[search->evidence[e].item];

	const double present = cost_at(search, centre_of_kept(search));
	const double gain = present - keep_cheapest(search);

	for (const Evidence *e = search->evidence; e < search->evidence + search->n; e++)
		if (pair->rounds == 1 && !e->kept && e->cost > sure)
			return true;
	return gain > (pair->rounds == 1 ? search->n * FAIR_GAIN + FIRST_ROUND_SDS * sd
									 : LATER_ROUND_SDS * sd);
}

/*
 * Looks at the items that disagree with the centre. If they are half of all, no data can tell which
 * half has DIF. If those on one side share a trait, the groups may simply differ on it.
 */
static void
judge_outcome(Search *search)
{
	IrtDifPair *pair = search->pair;
	const int n_items = pair->data->n_items;
	const double centre = centre_of_kept(search);
	bool *sides = IRT_NEW(pair->host, bool, 2 * n_items);
	int n_beside[2] = {0};

	for (const Evidence *e = search->evidence; e < search->evidence + search->n; e++)
		if (irt_chi2_upper(e->cost, 1) < IRT_DIF_LEVEL)
		{
			sides[(e->shift > centre) * n_items + e->item] = true;
			n_beside[e->shift > centre]++;
		}

	const bool no_majority = 2 * (n_beside[0] + n_beside[1]) >= search->n;

	if (no_majority)
		pair->purification = "no_majority";
	for (int side = 0; side < 2; side++, sides += n_items)
		if (n_beside[side] >= fmax(FEWEST_OF_A_TRAIT, LEAST_SHARE_OF_A_TRAIT * search->n) &&
			irt_latent_share_a_trait(search->score, sides))
			for (int i = 0; i < n_items; i++)
				pair->apart[i] |= sides[i] || no_majority;
}

bool
irt_dif_find_anchors(IrtDifPair *pair, IrtStrataTest *test)
{
	IrtHost *host = pair->host;
	const int n_items = pair->data->n_items;
	IrtDifForms *forms = irt_dif_forms_new(pair);
	IrtMatchingModel matching = {0};
	Search search = {pair, test, .candidates = IRT_NEW(host, bool, n_items),
					 .evidence = IRT_NEW(host, Evidence, n_items),
					 .costs = IRT_NEW(host, double, n_items)};

	for (int i = 0; i < n_items; i++)
		search.candidates[i] = pair->anchors[i] && pair->tested[i];
	for (pair->rounds = 1;; pair->rounds++)
	{
		if (!irt_matching_model_fit(pair, pair->anchors, &matching))
			return false;
		search.score = irt_latent_score_new(pair, &matching);
		search.n = 0;
		irt_strata_visit(pair, search.score, forms, weigh_item, &search);
		allow_for_matching(&search);

		const bool again = search.n > 0 && worth_another_round(&search);

		pair->purification = again ? "not_converged" : "converged";
		if (!again || pair->rounds == IRT_DIF_MAX_ROUNDS)
			break;
		for (int e = 0; e < search.n; e++)
			pair->anchors[search.evidence[e].item] = search.evidence[e].kept;
	}
	if (search.n > 0)
		judge_outcome(&search);
	return true;
}
