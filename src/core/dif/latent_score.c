#include "core/dif/latent_score.h"

#include <float.h>
#include <math.h>

#include "core/base/vector.h"
#include "core/latent/trait.h"

/* The nodes are this far apart, in SDs of both groups together. */
#define NODES 32
#define NODE_STEP 0.3

/* These keep every product of a likelihood, a prior and a probability a normal float. */
#define SMALLEST_EXPONENT (-40.0F)
#define LEAST_PRIOR 1e-9
#define LEAST_PROBABILITY 1e-6

/* Strata are a little wider than a point of a sum score. Finer ones give a steep item's answer
 * away, and lose power on short tests (test/calibration/dif.sql). */
#define STRATUM_TIMES_ANCHORS 5.0
#define NARROWEST_STRATUM 0.2
#define WIDEST_STRATUM 0.8

/*
 * A trait of their own needs this many standard errors, and this mean correlation of residuals:
 * about that of typical items on two factors that correlate 0.85.
 */
#define SHARED_TRAIT_Z 4.0
#define SHARED_TRAIT_CORRELATION 0.02

#define PATTERNS_PER_POLL 1024

/* A value at each node. Single precision is ample for matching, and twice as fast. */
typedef float Half __attribute__((vector_size(NODES / 2 * sizeof(float))));
typedef float Four __attribute__((vector_size(4 * sizeof(float))));
typedef union Row
{
	_Alignas(IrtLanes) float at[NODES];
	Half halves[2];
	Four fours[NODES / 4];
} Row;

typedef union FloatBits
{
	float value;
	int32_t bits;
} FloatBits;

/* Arrays of two are by side: the reference group, then the focal one. */
typedef struct Curves
{
	Row log_p[2];
	Row pooled;     /* the probability if the item were fair */
	Row to_fair[2]; /* the factor that gives a side's posterior the pooled curve */
} Curves;

struct IrtLatentScore
{
	Row position;  /* of each node, in strata */
	Row priors[2]; /* each adds up to its side's share of the persons */
	Row prior;     /* their sum */
	const IrtDifPair *pair;
	const IrtData *sample;
	double width;
	bool any_free;

	/*
	 * The answers to free items may have chosen a person's other items, so on incomplete data the
	 * chance of being focal must allow for them. On complete data that would only add noise.
	 */
	bool free_items_count;

	/* By cell, and 0 for an item that is neither an anchor nor tested: */
	Row *anchor_log_p; /* 0 for a free item too */
	bool *free;
	Curves *curves;
	double *points;
};

/* Lays the nodes over both groups, and returns their thetas. */
static const double *
lay_nodes(IrtLatentScore *score, const IrtModel *model, const double *shares)
{
	const IrtDifPair *pair = score->pair;
	double *thetas = IRT_NEW(pair->host, double, NODES), means[2], variances[2], n_anchors = 0;

	for (int side = 0; side < 2; side++)
		irt_population_along(model, side ^ pair->reference, (double[]){1}, &means[side],
							 &variances[side]);
	for (int i = 0; i < pair->data->n_items; i++)
		for (int group = 0; group < 2 && pair->anchors[i]; group++)
			n_anchors += irt_dif_answered(pair, group, i);
	n_anchors /= irt_margins_weight(pair->margins) * pair->weight_scale;

	const double sd = sqrt((variances[0] + variances[1]) / 2 + pow(means[1] - means[0], 2) / 4);
	const double width =
		fmin(fmax(STRATUM_TIMES_ANCHORS / n_anchors, NARROWEST_STRATUM), WIDEST_STRATUM);

	score->width = width * sd;
	for (int q = 0; q < NODES; q++)
	{
		const double z = (q - (NODES - 1) / 2.0) * NODE_STEP;

		thetas[q] = (means[0] + means[1]) / 2 + z * sd;
		score->position.at[q] = (float) (z / width + IRT_LATENT_STRATA / 2.0);
	}
	for (int side = 0; side < 2; side++)
	{
		const IrtTrait trait = irt_trait_population(model, side ^ pair->reference, 0);
		double density[NODES] = {0};

		irt_trait_add_log_kernel(&trait, thetas, NODES, density);
		irt_normalize_logs(density, NODES);
		for (int q = 0; q < NODES; q++)
			score->priors[side].at[q] = (float) fmax(shares[side] * density[q], LEAST_PRIOR);
	}
	for (int q = 0; q < NODES; q++)
		score->prior.at[q] = score->priors[0].at[q] + score->priors[1].at[q];
	return thetas;
}

/* The item of a cell as a side takes it; NULL if the fit set it aside. */
static const IrtItem *
item_of(const IrtDifPair *pair, const IrtModel *model, int side, int cell)
{
	const IrtKey key = pair->data->items[pair->data->cell_item[cell]];
	const int item = irt_key_find(model->keys, model->n_items, key);
	const int found = item < 0 ? -1 : irt_model_group_item(model, item, side ^ pair->reference);

	return found < 0 ? NULL : &model->group_items[found].item;
}

/* A side's probability of a cell at each node. */
static const double *
probabilities(const IrtLatentScore *score, const IrtModel *model, int side, int cell,
			  const double *thetas)
{
	const IrtData *data = score->pair->data;
	const IrtItem *item = item_of(score->pair, model, side, cell);
	double *p = IRT_NEW_RAW(score->pair->host, double, (size_t) item->n_categories *NODES);
	double etas[NODES];

	for (int q = 0; q < NODES; q++)
		etas[q] = irt_item_eta(item, &thetas[q]);
	irt_item_probabilities(item, etas, NODES, p, NODES);
	p += (size_t) irt_key_find(item->categories, item->n_categories, data->values[cell]) * NODES;
	for (int q = 0; q < NODES; q++)
		p[q] = fmax(p[q], LEAST_PROBABILITY);
	return p;
}

static void
tabulate_cell(IrtLatentScore *score, const IrtModel *model, int cell, const double *thetas,
			  const double *shares)
{
	const IrtMark mark = irt_mark(score->pair->host);
	const double *p[2] = {probabilities(score, model, 0, cell, thetas),
						  probabilities(score, model, 1, cell, thetas)};
	const int low = NODES / 2 - 3, high = NODES / 2 + 2;
	Curves *curves = &score->curves[cell];

	for (int q = 0; q < NODES; q++)
	{
		const double pooled = shares[0] * p[0][q] + shares[1] * p[1][q];

		curves->pooled.at[q] = (float) pooled;
		for (int side = 0; side < 2; side++)
		{
			curves->log_p[side].at[q] = logf((float) p[side][q]);
			curves->to_fair[side].at[q] =
				(float) (score->free_items_count ? pooled / p[side][q] : pooled);
		}
	}
	score->points[cell] =
		logf(curves->pooled.at[high] / curves->pooled.at[low]) / (thetas[high] - thetas[low]);
	score->free[cell] = !score->pair->anchors[score->pair->data->cell_item[cell]];
	score->any_free |= score->free[cell];
	if (!score->free[cell])
		score->anchor_log_p[cell] = curves->log_p[0];
	irt_release(score->pair->host, mark);
}

IrtLatentScore *
irt_latent_score_new(const IrtDifPair *pair, const IrtMatchingModel *matching)
{
	IrtHost *host = pair->host;
	const IrtData *data = pair->data;
	const double reference_share =
		irt_margins_products(pair->margins, pair->reference)[0] / irt_margins_weight(pair->margins);
	const double shares[2] = {reference_share, 1 - reference_share};
	IrtLatentScore *score = IRT_NEW(host, IrtLatentScore, 1);

	*score = (IrtLatentScore){.pair = pair,
							  .sample = matching->sample,
							  .free_items_count = !irt_data_complete(pair->data),
							  .anchor_log_p = IRT_NEW(host, Row, data->n_cells),
							  .free = IRT_NEW(host, bool, data->n_cells),
							  .curves = IRT_NEW(host, Curves, data->n_cells),
							  .points = IRT_NEW(host, double, data->n_cells)};

	const double *thetas = lay_nodes(score, matching->model, shares);

	for (int cell = 0; cell < data->n_cells; cell++)
		if ((pair->anchors[data->cell_item[cell]] || pair->tested[data->cell_item[cell]]) &&
			item_of(pair, matching->model, 0, cell) && item_of(pair, matching->model, 1, cell))
			tabulate_cell(score, matching->model, cell, thetas, shares);
	return score;
}

double
irt_latent_stratum_width(const IrtLatentScore *score)
{
	return score->width;
}

double
irt_latent_points(const IrtLatentScore *score, int cell)
{
	return score->points[cell];
}

/* These two fold a row in vector registers, which a plain reduction does not. */
IRT_INLINE float
highest(const Row *row)
{
	float most[4];

	IRT_SIMD
	for (int q = 0; q < 4; q++)
	{
		most[q] = row->at[q];
#pragma GCC unroll 8
		for (int next = 4; next < NODES; next += 4)
			most[q] = IRT_MAX(most[q], row->at[q + next]);
	}
	return IRT_MAX(IRT_MAX(most[0], most[1]), IRT_MAX(most[2], most[3]));
}

IRT_INLINE float
total(const Row *row)
{
	const Row half = {.halves = {row->halves[0] + row->halves[1]}};
	const Four sum = (half.fours[0] + half.fours[1]) + (half.fours[2] + half.fours[3]);

	return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}

IRT_INLINE void
multiply(const Row *one, const Row *other, Row *product)
{
	product->halves[0] = one->halves[0] * other->halves[0];
	product->halves[1] = one->halves[1] * other->halves[1];
}

/* exp(logs - offset), by irt_exp()'s method. Single precision needs only the sixth power. */
IRT_INLINE void
exponentiate(Row *logs, float offset)
{
	/* In one loop, GCC makes a branch of the bound, and then uses no vectors. */
	IRT_SIMD
	for (int q = 0; q < NODES; q++)
		logs->at[q] = IRT_MAX(logs->at[q] - offset, SMALLEST_EXPONENT);
	IRT_SIMD
	for (int q = 0; q < NODES; q++)
	{
		const float x = logs->at[q];
		const int k = (int) (x * (float) M_LOG2E - 0.5F);
		const float r = x - (float) k * (float) M_LN2, r2 = r * r;
		const float from_4 = 1.0F / 24 + r * (1.0F / 120) + r2 * (1.0F / 720);
		const FloatBits power = {.bits = (k + FLT_MAX_EXP - 1) << (FLT_MANT_DIG - 1)};

		logs->at[q] = (1 + r + r2 * (0.5F + r * (1.0F / 6) + r2 * from_4)) * power.value;
	}
}

/* The stratum is from the posterior `both`, and the chance from the masses of the two sides'. */
IRT_INLINE IrtStanding
place(const IrtLatentScore *score, const Row *both, const Row *sides, double odds, int cell)
{
	const double reference = total(&sides[0]), focal = odds * total(&sides[1]);
	Row moments;

	multiply(both, &score->position, &moments);

	const int stratum = (int) (total(&moments) / total(both));

	return (IrtStanding){cell, IRT_MIN(IRT_MAX(stratum, 0), IRT_LATENT_STRATA - 1),
						 focal / (reference + focal)};
}

/* The likelihood of all a person's answers on each side, from the log of the anchors'. */
IRT_INLINE void
add_free_items(const IrtLatentScore *score, const int *cells, int n_cells, const Row *anchors,
			   Row *sides)
{
	sides[0] = sides[1] = *anchors;
	for (int c = 0; c < n_cells; c++)
		for (int side = 0; side < 2 && score->free[cells[c]]; side++)
			IRT_SIMD
	for (int q = 0; q < NODES; q++)
		sides[side].at[q] += score->curves[cells[c]].log_p[side].at[q];

	const float offset = fmaxf(highest(&sides[0]), highest(&sides[1]));

	exponentiate(&sides[0], offset);
	exponentiate(&sides[1], offset);
}

IRT_INLINE void
sum_anchors(const IrtLatentScore *score, const int *cells, int n_cells, Row *sum)
{
	const Row *rows = score->anchor_log_p;
	Half low = {0}, high = {0};
	int c = 0;

#pragma GCC unroll 2
	for (; c + 2 <= n_cells; c += 2)
	{
		low += rows[cells[c]].halves[0] + rows[cells[c + 1]].halves[0];
		high += rows[cells[c]].halves[1] + rows[cells[c + 1]].halves[1];
	}
	sum->halves[0] = c < n_cells ? low + rows[cells[c]].halves[0] : low;
	sum->halves[1] = c < n_cells ? high + rows[cells[c]].halves[1] : high;
}

/* `anchors` is the anchors' likelihood. `all` is that of all answers on each side, or NULL. */
IRT_INLINE void
find_standings(const IrtLatentScore *score, const Row *anchors, const Row *all,
			   IrtPlacedPerson *person)
{
	const int *cells = person->cells;
	Row both, sides[2];
	int n = 0;

	multiply(all ? &all[0] : anchors, &score->priors[0], &sides[0]);
	multiply(all ? &all[1] : anchors, &score->priors[1], &sides[1]);
	multiply(anchors, &score->prior, &both);
	person->standings[n++] = place(score, &both, sides, person->odds, -1);
	for (int c = 0; score->any_free && c < person->n_cells; c++)
	{
		const Curves *curves = &score->curves[cells[c]];
		Row with_item, fair[2];

		if (!score->free[cells[c]])
			continue;
		multiply(&both, &curves->pooled, &with_item);
		multiply(&sides[0], &curves->to_fair[0], &fair[0]);
		multiply(&sides[1], &curves->to_fair[1], &fair[1]);
		person->standings[n++] = place(score, &with_item, fair, person->odds, cells[c]);
	}
	person->n_standings = n;
}

/* Each step waits for the one before, so it is taken for all persons, whose work can overlap. */
IRT_VECTORIZED void
irt_place_persons(const IrtLatentScore *score, IrtPlacedPerson *persons, int n_persons)
{
	const bool with_free = score->any_free && score->free_items_count;
	Row anchors[IRT_PLACED_AT_ONCE], all[IRT_PLACED_AT_ONCE][2];
	float peaks[IRT_PLACED_AT_ONCE];

	for (int i = 0; i < n_persons; i++)
		sum_anchors(score, persons[i].cells, persons[i].n_cells, &anchors[i]);
	for (int i = 0; with_free && i < n_persons; i++)
		add_free_items(score, persons[i].cells, persons[i].n_cells, &anchors[i], all[i]);
	for (int i = 0; i < n_persons; i++)
		peaks[i] = highest(&anchors[i]);
	for (int i = 0; i < n_persons; i++)
		exponentiate(&anchors[i], peaks[i]);
	for (int i = 0; i < n_persons; i++)
		find_standings(score, &anchors[i], with_free ? all[i] : NULL, &persons[i]);
}

/* Each cell's points less its item's expected points, on one side. */
static const Row *
residuals(const IrtLatentScore *score, int side)
{
	const IrtData *data = score->sample;
	Row *rows = IRT_NEW(score->pair->host, Row, data->n_cells);

	for (int i = 0; i < data->n_items; i++)
		for (int q = 0; q < NODES; q++)
		{
			double expected = 0;

			for (int cell = data->first_cell[i]; cell < data->first_cell[i + 1]; cell++)
				expected += score->points[cell] * expf(score->curves[cell].log_p[side].at[q]);
			for (int cell = data->first_cell[i]; cell < data->first_cell[i + 1]; cell++)
				rows[cell].at[q] = (float) (score->points[cell] - expected);
		}
	return rows;
}

/* Posterior means of the products of a person's residuals: over pairs of items, and their bound. */
typedef struct Products
{
	float cross;
	float bound;
} Products;

IRT_VECTORIZED static Products
residual_products(const IrtLatentScore *score, const bool *items, const Row *residual, int side,
				  const int *cells, int n_cells)
{
	Row posterior = {{0}}, sum = {{0}}, squares = {{0}};
	float mass = 0, cross = 0, own = 0;
	int n = 0;

	for (int c = 0; c < n_cells; c++)
	{
		const bool counted = items[score->sample->cell_item[cells[c]]];

		n += counted;
		IRT_SIMD
		for (int q = 0; q < NODES; q++)
		{
			const float away = (float) counted * residual[cells[c]].at[q];

			posterior.at[q] += score->curves[cells[c]].log_p[side].at[q];
			sum.at[q] += away;
			squares.at[q] += away * away;
		}
	}
	exponentiate(&posterior, highest(&posterior));
	for (int q = 0; q < NODES; q++)
	{
		const float weight = posterior.at[q] * score->priors[side].at[q];

		mass += weight;
		cross += weight * (sum.at[q] * sum.at[q] - squares.at[q]);
		own += weight * squares.at[q];
	}
	return (Products){cross / mass, (float) (n - 1) * own / mass};
}

/* The score test of a second factor that these items alone load on. */
bool
irt_latent_share_a_trait(const IrtLatentScore *score, const bool *items)
{
	const IrtDifPair *pair = score->pair;
	const IrtData *data = score->sample;
	const bool sampled = pair->options->weighting == IRT_SAMPLING_WEIGHTS;
	const Row *residual[2] = {residuals(score, 0), residuals(score, 1)};
	int *cells = IRT_NEW_RAW(pair->host, int, data->n_items);
	double cross = 0, variance = 0, bound = 0;

	for (int p = 0; p < data->n_patterns; p++)
	{
		const int side = (p >= data->first_pattern[1]) != pair->reference;
		const double weight = irt_data_weight(data, p);
		const Products products = residual_products(score, items, residual[side], side, cells,
													irt_data_cells(data, p, cells));

		if (p % PATTERNS_PER_POLL == 0)
			pair->host->poll(pair->host);
		cross += weight * products.cross;
		bound += weight * products.bound;
		variance +=
			weight * (sampled ? weight / data->counts[p] : 1) * products.cross * products.cross;
	}
	return cross > SHARED_TRAIT_Z * sqrt(variance) && cross > SHARED_TRAIT_CORRELATION * bound;
}
