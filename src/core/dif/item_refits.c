#include "core/dif/item_refits.h"

#include <math.h>

#include "core/base/linalg.h"
#include "core/base/vector.h"
#include "core/checking/persons/posteriors.h"
#include "core/fitting/search/search.h"
#include "core/likelihood/pass.h"

/* Up to so many items, a fit for each costs little. */
#define SHORT_TEST 30

/* The most that holding the others may change a chi-square, as a share; see find_corrections(). */
#define LARGEST_CORRECTION 0.03

/* A step may expect so much log-likelihood for each answer, which is about a logit. */
#define LARGEST_GAIN 0.1

/* Four passes are usual. An estimate that takes this many is running off, or onto a bound. */
#define MOST_PASSES 20

/* One group's answers to an item. Tables are laid out as the line's. */
typedef struct Side
{
	const IrtItemNodes *line;
	const double *theta; /* the item's factor at the line's nodes */
	double *ratios;      /* of the new probabilities to the base fit's; NULL unless it is at work */
	double *counts;
	double gain; /* in log-likelihood, over the base fit */
} Side;

/* The parameters that one side has to itself, or that two share. */
typedef struct Climb
{
	int factor;
	Side *sides;
	int n_sides;
	IrtItem item;
	int n_own;
	double *jacobian;  /* of the item's parameters in its own free ones */
	double *moved;     /* in those, from the start */
	double *pull;      /* the prior's gradient at the start, */
	double *precision; /* and its curvature */
	bool converged;
} Climb;

typedef struct Refits
{
	IrtHost *host;
	const IrtFit *base;
	IrtPosteriors posteriors;
	double *scratch;
	double *pooled; /* the pooled prior's curvature, laid out as a source's information */
	Side *sides;    /* by item and group */
	Climb *climbs;  /* the same, but an item that is held equal has only the first */
} Refits;

/* The one factor that a group item loads on, or -1. */
static int
only_factor(const IrtGroupItem *group_item)
{
	int factor = -1, n = 0;

	for (int f = 0; f < group_item->item.n_factors; f++)
		if (irt_group_item_loads(group_item, f))
			factor = n++ == 0 ? f : -1;
	return factor;
}

/* What a group item's takers learn from it of its factor, on average. */
static double
mean_information(IrtHost *host, const IrtItemNodes *line, size_t width)
{
	const IrtMark mark = irt_mark(host);
	IrtItemMoments *moments = IRT_NEW_RAW(host, IrtItemMoments, width);
	double *etas = IRT_NEW(host, double, width), sum = 0;

	irt_add_scaled(etas, line->eta_per_unit, line->nodes, width);
	irt_item_moments(line->item, etas, (int) width, moments);
	for (size_t q = 0; q < width; q++)
		sum += irt_line_total(line, width, q) * moments[q].information;
	irt_release(host, mark);
	return sum * line->eta_per_unit * line->eta_per_unit / line->n;
}

/*
 * With the others held, an item is measured against a scale that all answers and the population
 * set. In a whole fit the anchors alone set it. So an anchor's chi-square is too small, and another
 * item's too large, by about its share of the anchors' information less its share of all. This
 * gives that difference by item, as a mean over its takers. It is exact for a linear model.
 */
static const double *
find_corrections(const Refits *refits, const bool *anchors)
{
	IrtHost *host = refits->host;
	const IrtCohort *cohort = refits->posteriors.cohort;
	const IrtModel *model = cohort->model;
	const IrtItemNodes *lines = refits->posteriors.lines;
	double *corrections = IRT_NEW(host, double, model->n_items);
	double *takers = IRT_NEW(host, double, model->n_items);
	double *information = IRT_NEW(host, double, model->n_group_items);
	int *factors = IRT_NEW(host, int, model->n_group_items);

	for (int e = 0; e < model->n_group_items; e++)
	{
		const int factor = only_factor(&model->group_items[e]);

		takers[model->group_items[e].key] += lines[e].n;
		factors[e] = IRT_MAX(factor, 0);
		if (factor >= 0 && lines[e].n > 0)
			information[e] = mean_information(host, &lines[e], refits->posteriors.width);
	}
	for (int p = cohort->first; p < cohort->end; p++)
	{
		const IrtPerson person = irt_cohort_person(host, cohort, p);
		const IrtAnswer *const end = person.answers + person.n_answers;
		const double *covariance = irt_latent_covariance(model, person.group);
		double of_anchors[IRT_MAX_FACTORS] = {0}, of_all[IRT_MAX_FACTORS] = {0};

		for (const IrtAnswer *answer = person.answers; answer < end; answer++)
		{
			const int e = answer->group_item;

			of_all[factors[e]] += information[e];
			of_anchors[factors[e]] += anchors[model->group_items[e].key] * information[e];
		}
		for (const IrtAnswer *answer = person.answers; answer < end; answer++)
		{
			const int e = answer->group_item, f = factors[e], item = model->group_items[e].key;
			const double own = information[e], prior = 1 / covariance[f * model->n_factors + f];

			corrections[item] +=
				irt_cohort_weight(cohort, p) / takers[item] *
				(own / (of_anchors[f] + !anchors[item] * own) - own / (of_all[f] + prior));
		}
	}
	return corrections;
}

static size_t
table_size(const Refits *refits, const IrtItem *item)
{
	return (size_t) item->n_categories * refits->posteriors.width;
}

/* Adds what some counts on a side's nodes say of the climb's own parameters, at an item's values.
 */
static void
derive(const Refits *refits, const Climb *climb, const Side *side, const double *counts,
	   double *gradient, double *information)
{
	IrtHost *host = refits->host;
	const size_t width = refits->posteriors.width;
	const int n = irt_item_n_parameters(&climb->item), n_own = climb->n_own;
	double *etas = IRT_NEW(host, double, width), *full = IRT_NEW(host, double, n);
	IrtCounts at = {(int) width, etas, .counts = counts, .stride = width};

	at.theta[climb->factor] = side->theta;
	irt_add_scaled(etas, climb->item.parameters[climb->factor], side->theta, width);
	irt_counts_derive(&climb->item, &at, refits->scratch, full, information);
	irt_multiply(1, n_own, n, 1, full, false, climb->jacobian, false, 1, gradient);
}

/* Adds a matrix over the item's parameters to one over the climb's own. */
static void
add_matrix(IrtHost *host, const Climb *climb, const double *full, double *own)
{
	const int n = irt_item_n_parameters(&climb->item), n_own = climb->n_own;
	double *half = IRT_NEW(host, double, (size_t) n *n_own);

	irt_multiply(n, n_own, n, 1, full, false, climb->jacobian, false, 0, half);
	irt_multiply(n_own, n_own, n, 1, climb->jacobian, true, half, false, 1, own);
}

/* From group item e, and with its prior. The base fit is a maximum, so there the prior's gradient
 * is the likelihood's, reversed. */
static void
begin_climb(const Refits *refits, Climb *climb, int e, Side *sides, int n_sides)
{
	IrtHost *host = refits->host;
	const IrtParameterMap *map = refits->base->map;
	const IrtSearch *search = refits->base->search;
	const IrtGroupItem *start = &refits->base->model->group_items[e];
	const Side *own = &sides[n_sides > 1 ? start->group : 0];
	const int n = irt_item_n_parameters(&start->item), first = map->first_free[e];
	const int n_own = map->first_free[e + 1] - first;

	*climb = (Climb){only_factor(start),
					 sides,
					 n_sides,
					 irt_item_copy(host, &start->item),
					 n_own,
					 .jacobian = IRT_NEW(host, double, (size_t) n *n_own),
					 .moved = IRT_NEW(host, double, n_own),
					 .pull = IRT_NEW(host, double, n_own),
					 .precision = IRT_NEW(host, double, (size_t) n_own *n_own)};
	for (int i = 0; i < n; i++)
	{
		const IrtMapRow *row = &map->rows[map->first_full[e] + i];

		for (int t = 0; t < row->n; t++)
			if (row->free[t] >= first && row->free[t] < first + n_own)
				climb->jacobian[i * n_own + row->free[t] - first] = row->weight[t];
	}

	const IrtMark mark = irt_mark(host);

	derive(refits, climb, own, own->line->counts, climb->pull, NULL);
	add_matrix(host, climb, refits->pooled + map->first_pair[e], climb->precision);
	for (int t = 0; t < n_own; t++)
	{
		climb->pull[t] *= -1;
		climb->precision[t * n_own + t] +=
			search->at.details->prior_curvature[first + t] /
			pow(irt_objective_jacobian(&search->objective, search->at.x, first + t), 2);
	}
	irt_release(host, mark);
}

/* Whether an item has one factor and finite estimates, and each group chose every category. */
static bool
is_regular(const IrtDifPair *pair, const IrtFit *base, int item, int place)
{
	const int first_cell = pair->data->first_cell[item];
	const int n_cells = pair->data->first_cell[item + 1] - first_cell;

	for (int g = 0; g < 2; g++)
	{
		const int e = irt_model_group_item(base->model, place, g);
		const IrtGroupItem *group_item = &base->model->group_items[e];

		if (group_item->regularized || only_factor(group_item) < 0 ||
			(group_item->group == IRT_ALL_GROUPS) != pair->anchors[item] ||
			group_item->item.n_categories != n_cells ||
			base->map->first_free[e + 1] == base->map->first_free[e])
			return false;
		for (int k = 0; k < n_cells; k++)
			if (irt_margins_counts(pair->margins, g)[first_cell + k] == 0)
				return false;
	}
	return true;
}

static void
begin_item(const Refits *refits, int item, bool anchor)
{
	const IrtModel *model = refits->base->model;
	const size_t width = refits->posteriors.width;
	Side *sides = refits->sides + 2 * item;

	for (int g = 0; g < 2; g++)
	{
		const int e = irt_model_group_item(model, item, g);
		const IrtItemNodes *line = &refits->posteriors.lines[e];
		const double slope = line->item->parameters[only_factor(&model->group_items[e])];
		double *theta = IRT_NEW(refits->host, double, width);

		irt_add_scaled(theta, slope * line->eta_per_unit < 0 ? -1 : 1, line->nodes, width);
		sides[g] =
			(Side){line, theta, IRT_NEW_RAW(refits->host, double, table_size(refits, line->item)),
				   IRT_NEW_RAW(refits->host, double, table_size(refits, line->item))};
	}
	for (int g = 0; g < 1 + anchor; g++)
		begin_climb(refits, &refits->climbs[2 * item + g],
					irt_model_group_item(model, item, model->reference_group), sides + g,
					2 - anchor);
}

/* Readies a side for a pass at the climb's values. */
static void
tabulate(const Refits *refits, const Climb *climb, Side *side)
{
	const size_t width = refits->posteriors.width, size = table_size(refits, &climb->item);

	/* The counts hold the etas for now. */
	for (size_t q = 0; q < width; q++)
		side->counts[q] = climb->item.parameters[climb->factor] * side->theta[q];
	irt_item_evaluate(&climb->item, side->counts, (int) width,
					  &(IrtItemValues){.stride = width, .log_p = side->ratios});
	irt_add_scaled(side->ratios, -1, side->line->log_p, size);
	irt_exp(side->ratios, size);
	memset(side->counts, 0, size * sizeof(double));
	side->gain = 0;
}

/* The counts still lack their factor of the ratios. */
IRT_VECTORIZED static void
add_answers(IrtHost *host, void *context, const IrtVisit *visit)
{
	const Refits *refits = context;
	const IrtGroupItem *group_items = refits->base->model->group_items;

	for (int a = 0; a < visit->person.n_answers; a++)
	{
		const IrtAnswer answer = visit->person.answers[a];
		const IrtNodeWeights window = visit->windows[a];
		const size_t at = answer.category * refits->posteriors.width + window.first;
		Side *side = &refits->sides[2 * group_items[answer.group_item].key + visit->person.group];

		if (!side->ratios)
			continue;

		const double ratio = irt_dot(window.weights, side->ratios + at, window.n);

		side->gain += visit->weight * log(ratio);
		irt_add_scaled(side->counts + at, visit->weight / ratio, window.weights, window.n);
	}
}

/* A step of Fisher's scoring on the counts (Lange, 1995). False if there is none left to take. */
static bool
take_step(const Refits *refits, Climb *climb)
{
	IrtHost *host = refits->host;
	const int n = irt_item_n_parameters(&climb->item), n_own = climb->n_own;
	double *gradient = IRT_COPY(host, double, climb->pull, n_own);
	double *curvature = IRT_COPY(host, double, climb->precision, (size_t) n_own *n_own);
	double *information = IRT_NEW(host, double, (size_t) n *n), answers = 0;

	irt_multiply(1, n_own, n_own, -1, climb->moved, false, climb->precision, false, 1, gradient);
	for (const Side *side = climb->sides; side < climb->sides + climb->n_sides; side++)
	{
		for (size_t i = 0; i < table_size(refits, &climb->item); i++)
			side->counts[i] *= side->ratios[i];
		derive(refits, climb, side, side->counts, gradient, information);
		answers += irt_sum(side->counts, table_size(refits, &climb->item));
	}
	add_matrix(host, climb, information, curvature);
	if (!irt_cholesky(curvature, n_own))
		return false;

	double *step = IRT_COPY(host, double, gradient, n_own);
	const double *from = IRT_COPY(host, double, climb->item.parameters, n);

	irt_cholesky_solve(curvature, n_own, step, 1);

	const double gain = irt_dot(gradient, step, (size_t) n_own) / 2;

	climb->converged = gain < IRT_DIF_TOLERANCE;
	if (climb->converged || !isfinite(gain))
		return false;

	double length = fmin(1, sqrt(LARGEST_GAIN * answers / gain));

	for (;; length /= 2)
	{
		irt_multiply(n, 1, n_own, length, climb->jacobian, false, step, false, 1,
					 memcpy(climb->item.parameters, from, n * sizeof(double)));
		if (length == 0 || irt_item_admissible(&climb->item))
			break;
	}
	irt_add_scaled(climb->moved, length, step, (size_t) n_own);
	return true;
}

static bool
is_climbing(const Climb *climb)
{
	return climb->sides && climb->sides->ratios;
}

static void
climb_together(Refits *refits)
{
	IrtHost *host = refits->host;
	Climb *const end = refits->climbs + 2 * refits->base->model->n_items;
	const IrtMark mark = irt_mark(host);

	for (int pass = 0; pass < MOST_PASSES; pass++)
	{
		int n_sides = 0;

		for (const Climb *climb = refits->climbs; climb < end; climb++)
			for (int s = 0; is_climbing(climb) && s < climb->n_sides; s++, n_sides++)
				tabulate(refits, climb, &climb->sides[s]);
		if (n_sides == 0)
			return;
		irt_posteriors_pass(host, &refits->posteriors, add_answers, refits);
		for (Climb *climb = refits->climbs; climb < end; climb++)
		{
			host->poll(host);
			if (is_climbing(climb) && !take_step(refits, climb))
				for (int s = 0; s < climb->n_sides; s++)
					climb->sides[s].ratios = NULL;
			irt_release(host, mark);
		}
	}
}

static IrtItemRefit
result_of(const Refits *refits, int item, bool anchor, double correction)
{
	const Side *sides = refits->sides + 2 * item;
	const Climb *climbs = refits->climbs + 2 * item;
	const double chi2 = 2 * (sides[0].gain + sides[1].gain);

	if (!climbs[0].converged || !climbs[anchor].converged || !isfinite(chi2))
		return (IrtItemRefit){0};
	return anchor ? (IrtItemRefit){true, chi2 / (1 - correction), {climbs[0].item, climbs[1].item}}
				  : (IrtItemRefit){true,
								   -chi2 * (1 - correction),
								   {*sides[0].line->item, *sides[1].line->item}};
}

const IrtItemRefit *
irt_dif_refit_items(const IrtDifPair *pair, const IrtFit *base)
{
	IrtHost *host = pair->host;
	const IrtModel *model = base->model;
	IrtItemRefit *results = IRT_NEW(host, IrtItemRefit, model->n_items);
	bool *anchors = IRT_NEW(host, bool, model->n_items);
	bool *wanted = IRT_NEW(host, bool, model->n_items);
	IrtCohort cohort;

	/* The search's priors are on the scale of centred covariates, which is not the model's. */
	if (model->n_items <= SHORT_TEST || !model->fit->converged ||
		(model->n_covariates > 0 && model->fit->log_prior != 0))
		return results;
	for (int place = 0; place < model->n_items; place++)
	{
		const int item = irt_key_find(pair->data->items, pair->data->n_items, model->keys[place]);

		anchors[place] = pair->anchors[item];
		wanted[place] = pair->tested[item] && is_regular(pair, base, item, place);
	}
	if (!irt_cohort_open(host, model, pair->data, NULL, false, &cohort) ||
		!irt_cohort_score(host, &cohort))
		return NULL;

	Refits refits = {host,
					 base,
					 irt_posteriors_new(host, &cohort),
					 irt_counts_scratch(host, model),
					 IRT_NEW(host, double, base->map->first_pair[model->n_group_items]),
					 IRT_NEW(host, Side, 2 * model->n_items),
					 IRT_NEW(host, Climb, 2 * model->n_items)};

	if (base->search->objective.pooling)
		irt_pooling_add(base->search->objective.pooling, base->map,
						&(IrtStats){.information = refits.pooled});
	irt_posteriors_pass(host, &refits.posteriors, NULL, NULL);

	const double *corrections = find_corrections(&refits, anchors);

	for (int i = 0; i < model->n_items; i++)
		if (wanted[i] && corrections[i] <= LARGEST_CORRECTION)
			begin_item(&refits, i, anchors[i]);
	climb_together(&refits);
	for (int i = 0; i < model->n_items; i++)
		results[i] = result_of(&refits, i, anchors[i], corrections[i]);
	return results;
}
