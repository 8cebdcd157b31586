#include "core/fitting/directions.h"

#include <math.h>

#include "core/base/random.h"
#include "core/fitting/synchronize.h"
#include "core/likelihood/associations.h"

/* Scores for each category. Two unrelated vectors of 32 have a cosine of 0.7 once in 200,000. */
#define SCORES_IF_COMPLETE IRT_LANES
#define SCORES_IF_INCOMPLETE IRT_MOST_SCORES

/*
 * Passes end once the items' vectors turn by less than this on average, as 1 - cosine. Where a few
 * items link two forms that is too soon, so passes also go on until all clearly associated items
 * are joined by cosines that cannot be chance.
 */
#define SETTLED 0.01
#define SURE_COSINE 0.8
#define MOST_PASSES 64

/* Answers to each item that are worth reading: they show a correlation of 0.15 at z = 3. */
#define ENOUGH_ANSWERS 400

/* The share of its own score that an item keeps, as a typical communality. It stops two items from
 * swapping their scores for ever. */
#define OWN_SHARE 0.25

/* Scores shrink as if so many more persons had shown no association. */
#define SHRINKAGE 3.0

/* An item with asymptotes or few answers is turned only on evidence of this many errors. */
#define CLEAR_Z 2.5
#define FEW_ANSWERS 20

/* With many times these items, a clear association takes a larger z. */
#define MANY_ITEMS 200.0

/* From a total to the trait, for a reliability of 0.7. And the most that an item may explain. */
#define DISATTENUATION 1.2
#define MOST_EXPLAINED 0.6

typedef struct Scaling
{
	IrtHost *host;
	IrtModel *model;
	const int *first; /* of each group item's categories */
	const int *parts; /* by group item, as are the main factors */
	const int *factors;
	size_t width;
	double *scores;     /* by category: the mean total of those who chose it, in SDs of the total */
	double *directions; /* by group item: the unit vector along which its scores lie */
	IrtStats stats;
} Scaling;

static double *
scores_of(const Scaling *scaling, int e, int category)
{
	return scaling->scores + (size_t) (scaling->first[e] + category) * scaling->width;
}

static const double *
choices_of(const Scaling *scaling, int e)
{
	return scaling->stats.choices + scaling->first[e];
}

static double
normalize(double *vector, size_t width)
{
	const double length = sqrt(irt_dot(vector, vector, width));

	for (size_t j = 0; length > 0 && j < width; j++)
		vector[j] /= length;
	return length;
}

/* An item's ranks, with mean 0 and variance 1 under these weights; all 0 if they do not vary. */
static void
standardize_ranks(const double *weights, int n, double *ranks)
{
	double total = 0, sum = 0, squares = 0;

	for (int k = 0; k < n; k++)
	{
		total += weights[k];
		sum += weights[k] * k;
	}
	for (int k = 0; total > 0 && k < n; k++)
		squares += weights[k] * (k - sum / total) * (k - sum / total);
	for (int k = 0; k < n; k++)
		ranks[k] = squares > 1e-12 * total ? (k - sum / total) / sqrt(squares / total) : 0;
}

/* Random scores, about centred on the starting model's probabilities. */
static void
scatter(const Scaling *scaling, int e)
{
	const IrtModel *model = scaling->model;
	const IrtItem *item = &model->group_items[e].item;
	const double eta = irt_item_eta(item, irt_latent_mean(model, model->reference_group));
	IrtRandom random = irt_random_seed((uint64_t) e);
	double p[IRT_MAX_CATEGORIES], vector[IRT_MOST_SCORES];

	irt_item_probabilities(item, &eta, 1, p, 1);
	for (int k = 0; k < item->n_categories; k++)
	{
		for (size_t j = 0; j < scaling->width; j++)
			vector[j] = irt_random_uniform(&random) - 0.5;
		for (int other = 0; other < item->n_categories; other++)
			irt_add_scaled(scores_of(scaling, e, other),
						   irt_family_is_ordered(item->family)
							   ? (other >= k) - irt_sum(p + k, (size_t) (item->n_categories - k))
							   : (other == k) - p[k],
						   vector, scaling->width);
	}
}

/* Replaces the sums of totals by centred sums without most of the item's own part. */
static void
centre_totals(const Scaling *scaling, int e, double *totals, double n)
{
	const size_t width = scaling->width;
	const int n_categories = scaling->first[e + 1] - scaling->first[e];
	const double *choices = choices_of(scaling, e);
	double sum[IRT_MOST_SCORES] = {0};

	for (int k = 0; k < n_categories; k++)
	{
		irt_add_scaled(totals + k * width, (OWN_SHARE - 1) * choices[k], scores_of(scaling, e, k),
					   width);
		irt_add_scaled(sum, 1, totals + k * width, width);
	}
	for (int k = 0; k < n_categories; k++)
		irt_add_scaled(totals + k * width, -choices[k] / n, sum, width);
}

/* The first principal axis of a nominal item's scores, by the power method. */
static void
find_principal_axis(const Scaling *scaling, int e, double *axis)
{
	const size_t width = scaling->width;

	axis[0] += irt_dot(axis, axis, width) == 0;
	for (int round = 0; round < 4; round++)
	{
		double next[IRT_MOST_SCORES] = {0};

		for (int k = 0; k < scaling->first[e + 1] - scaling->first[e]; k++)
			irt_add_scaled(
				next, choices_of(scaling, e)[k] * irt_dot(scores_of(scaling, e, k), axis, width),
				scores_of(scaling, e, k), width);
		normalize(memcpy(axis, next, width * sizeof(double)), width);
	}
}

/* Takes a group item's scores from the last pass, and returns how far its direction turned. */
static double
update_scores(const Scaling *scaling, int e, double n)
{
	const IrtItem *item = &scaling->model->group_items[e].item;
	const size_t width = scaling->width, n_categories = (size_t) item->n_categories;
	const double *choices = choices_of(scaling, e);
	const double squares = irt_sum(scaling->stats.squares + scaling->first[e], n_categories);
	double *totals = scaling->stats.totals + scaling->first[e] * width;
	double *direction = scaling->directions + e * width, before[IRT_MOST_SCORES];
	double ranks[IRT_MAX_CATEGORIES];

	if (!(squares > 0))
		return 0;

	const double sd = sqrt(squares / n);

	centre_totals(scaling, e, totals, n);
	memcpy(before, direction, width * sizeof(double));
	memset(scores_of(scaling, e, 0), 0, n_categories * width * sizeof(double));
	if (irt_family_is_ordered(item->family))
	{
		standardize_ranks(choices, item->n_categories, ranks);
		memset(direction, 0, width * sizeof(double));
		for (size_t k = 0; k < n_categories; k++)
			irt_add_scaled(direction, ranks[k] / sd / (n + SHRINKAGE), totals + k * width, width);
		for (int k = 0; k < item->n_categories; k++)
			irt_add_scaled(scores_of(scaling, e, k), ranks[k], direction, width);
		normalize(direction, width);
	}
	else
	{
		for (int k = 0; k < item->n_categories; k++)
			irt_add_scaled(scores_of(scaling, e, k), 1 / sd / (choices[k] + SHRINKAGE),
						   totals + k * width, width);
		find_principal_axis(scaling, e, direction);
	}
	/* An item whose answers are all alike has no direction, and so nothing to settle. */
	return irt_dot(direction, direction, width) - fabs(irt_dot(before, direction, width));
}

static double
answers_read(const Scaling *scaling, int e)
{
	return irt_sum(choices_of(scaling, e), (size_t) (scaling->first[e + 1] - scaling->first[e]));
}

/* Where the categories lie on the trait, and the share of its variance that this explains. */
static double
find_positions(const Scaling *scaling, int e, double *positions)
{
	double explained = 0;

	for (int k = 0; k < scaling->first[e + 1] - scaling->first[e]; k++)
	{
		positions[k] = irt_dot(scores_of(scaling, e, k), scaling->directions + e * scaling->width,
							   scaling->width);
		explained += choices_of(scaling, e)[k] * positions[k] * positions[k];
	}
	return explained / (answers_read(scaling, e) + SHRINKAGE);
}

/* Items of different parts or factors say nothing about each other's direction. */
static int
class_of(const Scaling *scaling, int e)
{
	return scaling->parts[e] * scaling->model->n_factors + scaling->factors[e];
}

/* Makes the directions agree within each class, and returns the weakest cosine that this rests on.
 */
static double
synchronize(const Scaling *scaling)
{
	const IrtMark mark = irt_mark(scaling->host);
	const int n = scaling->model->n_group_items;
	IrtSignless *vectors = IRT_NEW_RAW(scaling->host, IrtSignless, n);
	double positions[IRT_MAX_CATEGORIES] = {0};

	/* The strength is the square of a z. */
	for (int e = 0; e < n; e++)
		vectors[e] =
			(IrtSignless){scaling->directions + e * scaling->width, class_of(scaling, e),
						  answers_read(scaling, e) * find_positions(scaling, e, positions)};

	/* Among thousands of thin items some look clear by chance, and no pass would ever join them. */
	const double clear = fmax(CLEAR_Z * CLEAR_Z, 4 * log(n / MANY_ITEMS));
	const double weakest = irt_synchronize(scaling->host, vectors, n, (int) scaling->width, clear);

	irt_release(scaling->host, mark);
	return weakest;
}

/* The share of the patterns that gives every item enough answers. */
static double
sample_fraction(const IrtObjective *objective)
{
	const IrtModel *model = objective->model;
	const IrtMargins *margins = objective->source->margins;
	double rarest = INFINITY;

	/* Where a few patterns stand for many persons, a sample of patterns is not one of persons. */
	if (2 * margins->n_patterns <= margins->n_persons || margins->unusual_weight != 0)
		return 1;
	for (int e = 0; e < model->n_group_items; e++)
		rarest = fmin(rarest, model->group_items[e].n);
	return fmin(1, ENOUGH_ANSWERS / rarest);
}

static bool
average_reciprocally(const IrtObjective *objective, Scaling *scaling)
{
	const IrtModel *model = scaling->model;
	const IrtRequest request = {.question = IRT_ASK_ASSOCIATIONS,
								.model = model,
								.map = irt_map_new(scaling->host, model),
								.fraction = sample_fraction(objective),
								.scores = scaling->scores,
								.n_scores = (int) scaling->width};

	scaling->stats = irt_stats_new(scaling->host, &request);
	if (!objective->source->prepare(objective->source, scaling->host, &request))
		return false;
	for (int e = 0; e < model->n_group_items; e++)
		scatter(scaling, e);
	for (int pass = 0; pass < MOST_PASSES; pass++)
	{
		double turn = 0, total = 0;

		if (!objective->source->answer(objective->source, scaling->host, &request, &scaling->stats))
			return false;
		irt_stats_scale(&scaling->stats, objective->weight_scale);
		for (int e = 0; e < model->n_group_items; e++)
		{
			const double n = answers_read(scaling, e);

			turn += n * update_scores(scaling, e, n);
			total += n;
		}
		if (turn <= SETTLED * total &&
			(synchronize(scaling) >= SURE_COSINE || irt_is_complete(objective)))
			return true;
	}
	synchronize(scaling);
	return true;
}

/* ---- From scores to starting values */

/* The correlation of an item's positions with the order that its parameters give, times n. */
static double
agreement(const Scaling *scaling, int e, int factor)
{
	const IrtItem *item = &scaling->model->group_items[e].item;
	const double *choices = choices_of(scaling, e);
	double positions[IRT_MAX_CATEGORIES] = {0}, ranks[IRT_MAX_CATEGORIES], sum = 0;

	find_positions(scaling, e, positions);
	standardize_ranks(choices, item->n_categories, ranks);
	for (int k = 0; k < item->n_categories; k++)
		sum += choices[k] * positions[k] *
			   (irt_family_is_ordered(item->family) ? ranks[k] : irt_item_scoring(item, k));
	return item->parameters[factor] < 0 ? -sum : sum;
}

/* The same with the item's commonest option in the place of the highest. */
static double
agreement_of_commonest(const Scaling *scaling, int e)
{
	const double *choices = choices_of(scaling, e);
	double positions[IRT_MAX_CATEGORIES] = {0};
	int commonest = 0;

	find_positions(scaling, e, positions);
	for (int k = 1; k < scaling->first[e + 1] - scaling->first[e]; k++)
		commonest = choices[k] > choices[commonest] ? k : commonest;
	return choices[commonest] * positions[commonest];
}

/* How an item's direction is set. The first kind that a part has decides which way it points. */
typedef enum Kind
{
	GIVEN, /* by fixed or shared slopes */
	BY_SIGN,
	BY_SCORING,
	WITHOUT_DIRECTION
} Kind;

static Kind
kind_of(const IrtGroupItem *group_item, int factor)
{
	const IrtItem *item = &group_item->item;
	const int scoring = irt_item_find(item, IRT_SCORING, 1),
			  parameter = scoring >= 0 ? scoring : factor;

	if (scoring < 0 && !irt_family_is_monotone(item->family))
		return WITHOUT_DIRECTION;
	/* Items that only a rule ties each find a direction, and start from the mean of those. */
	if (irt_parameter_fixed(group_item, parameter) ||
		(group_item->constraints && group_item->constraints[parameter].n > 0 &&
		 (irt_family_restriction(item->family, IRT_SLOPE) == IRT_SHARED ||
		  group_item->constraints[parameter].offset != 0)))
		return GIVEN;
	return scoring >= 0 ? BY_SCORING : BY_SIGN;
}

/* Makes the directions of each class point the way that its items say. */
static void
point_forwards(const Scaling *scaling)
{
	const IrtModel *model = scaling->model;
	const int n = model->n_group_items;
	double(*votes)[WITHOUT_DIRECTION + 1] =
		irt_alloc(scaling->host, (size_t) n * model->n_factors, sizeof *votes);

	for (int e = 0; e < n; e++)
	{
		const Kind kind = kind_of(&model->group_items[e], scaling->factors[e]);

		votes[class_of(scaling, e)][kind] += kind == BY_SCORING
												 ? agreement_of_commonest(scaling, e)
												 : agreement(scaling, e, scaling->factors[e]);
	}
	for (int e = 0; e < n; e++)
	{
		const double *vote = votes[class_of(scaling, e)];
		int kind = GIVEN;

		while (kind < BY_SCORING && vote[kind] == 0)
			kind++;
		for (size_t j = 0; vote[kind] < 0 && j < scaling->width; j++)
			scaling->directions[e * scaling->width + j] *= -1;
	}
}

/* Negates an item's slopes if the data say so. Its curves stay as they were at the mean. */
static bool
start_sign(const Scaling *scaling, int e, int factor)
{
	IrtGroupItem *group_item = &scaling->model->group_items[e];
	IrtItem *item = &group_item->item;
	const double *mean = irt_latent_mean(scaling->model, scaling->model->reference_group);
	const double n = answers_read(scaling, e), before = irt_item_eta(item, mean);
	const bool wary = n < FEW_ANSWERS || irt_family_has(item->family, IRT_GUESSING);

	if (agreement(scaling, e, factor) >= (wary ? -CLEAR_Z * sqrt(n) : 0))
		return false;
	for (int f = 0; f < item->n_factors; f++)
		item->parameters[f] *= group_item->fixed[f] ? 1 : -1;
	irt_item_shift(item, before - irt_item_eta(item, mean));
	return true;
}

/* Normal traits of one variance within the options give a nominal model, as in discriminant
 * analysis. */
static void
start_scoring(const Scaling *scaling, int e)
{
	const IrtModel *model = scaling->model;
	IrtItem *item = &model->group_items[e].item;
	const double *mean = irt_latent_mean(model, model->reference_group);
	const double *choices = choices_of(scaling, e);
	const double sd = sqrt(
		irt_quadratic_form(mean + item->n_factors, item->parameters, (size_t) item->n_factors));
	double at[IRT_MAX_CATEGORIES] = {0};
	const double explained = find_positions(scaling, e, at) * DISATTENUATION * DISATTENUATION;
	const double rate = DISATTENUATION / (1 - fmin(explained, MOST_EXPLAINED));

	for (int k = 1; k < item->n_categories; k++)
	{
		item->parameters[irt_item_find(item, IRT_SCORING, k)] = rate * (at[k] - at[0]) / sd;
		item->parameters[irt_item_find(item, IRT_INTERCEPT, k)] =
			log((choices[k] + 0.5) / (choices[0] + 0.5)) -
			rate * DISATTENUATION * (at[k] * at[k] - at[0] * at[0]) / 2;
	}
	irt_item_shift(item, -irt_item_eta(item, mean));
}

bool
irt_is_complete(const IrtObjective *objective)
{
	return irt_margins_complete(objective->source->margins) &&
		   objective->model->n_group_items == objective->model->n_items;
}

bool
irt_start_directions(const IrtObjective *objective, const int *parts, double *turned)
{
	IrtHost *host = objective->host;
	IrtModel *model = objective->model;
	const IrtMark mark = irt_mark(host);
	const int n = model->n_group_items, *factors = irt_main_factors(host, model);
	Scaling scaling = {.host = host,
					   .model = model,
					   .first = irt_first_categories(host, model),
					   .parts = parts,
					   .factors = factors,
					   .width =
						   irt_is_complete(objective) ? SCORES_IF_COMPLETE : SCORES_IF_INCOMPLETE};
	double total = 0;
	bool any = false;

	*turned = 0;
	for (int e = 0; e < n; e++)
	{
		const Kind kind = kind_of(&model->group_items[e], factors[e]);

		any |= kind == BY_SIGN || kind == BY_SCORING;
		total += model->group_items[e].n;
	}
	if (any)
	{
		scaling.scores = IRT_NEW(host, double, scaling.first[n] * scaling.width);
		scaling.directions = IRT_NEW(host, double, n *scaling.width);
		if (!average_reciprocally(objective, &scaling))
			return false;
		point_forwards(&scaling);
	}
	for (int e = 0; any && e < n; e++)
	{
		const Kind kind = kind_of(&model->group_items[e], factors[e]);

		if (kind == BY_SCORING)
			start_scoring(&scaling, e);
		else if (kind == BY_SIGN && start_sign(&scaling, e, factors[e]))
			*turned += model->group_items[e].n / total;
	}
	irt_release(host, mark);
	return true;
}
