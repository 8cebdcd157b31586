/*
 * The score test (Rao, 1948) of one more parameter that makes a cell's items harder, and the Newton
 * step towards its estimate.
 *
 * Making any set of answers easier has the score sum(x - E[x | theta]), averaged over the
 * posterior. Its observed information with another set is their common variance less the posterior
 * covariance of the two sums (Louis, 1982). The cell's row, its column and the whole table are
 * projected out, since the model estimates them. So a group's ability is never taken for bias.
 */
#include "core/facets/bias.h"

#include <math.h>

#include "core/base/distributions.h"
#include "core/base/false_discovery.h"
#include "core/base/vector.h"
#include "core/checking/persons/posteriors.h"

/* A set of answers with only this share of its information left is one of the others. */
#define DEPENDENT 1e-6

/* In the order in which they are projected out. */
enum
{
	WHOLE,
	ROW,
	COLUMN,
	CELL,
	N_SETS
};

typedef struct Sums
{
	double n;
	double variance_weight;
	double responses; /* in points, as is the next; the score is in ranks */
	double expected;
	double score;
	double information[N_SETS]; /* with itself, and with the sets that come before it */
	double of_margins;          /* of a cell: the information between its row and its column */
	int slot;                   /* its place among the present person's + 1, or 0 */
} Sums;

/* A set in which the present person has answers. */
typedef struct Slot
{
	Sums *sums;
	int index;
	double variance;
	double *expected; /* by node: the sum of the expected ranks, less its posterior mean */
} Slot;

typedef struct Job
{
	const IrtModel *model;
	const IrtPosteriors *posteriors;
	const int *places;
	const IrtDesignTerm *facet;
	const IrtDesignTerm *other; /* or NULL */
	int n_others;
	int data_group;
	double **moments; /* by group item and node: the rank's mean, its variance, expected points */
	Sums *sums[N_SETS];
	int n_slots[N_SETS];
	Slot *slots[N_SETS];
} Job;

static double *
item_moments(IrtHost *host, const IrtItemNodes *line, size_t width)
{
	double *means = IRT_NEW(host, double, 3 * width), *variances = means + width;
	double *points = variances + width;

	for (size_t q = 0; q < width; q++)
	{
		for (int k = 1; k < line->item->n_categories; k++)
			means[q] += k * line->p[k * width + q];
		for (int k = 0; k < line->item->n_categories; k++)
		{
			variances[q] += (k - means[q]) * (k - means[q]) * line->p[k * width + q];
			points[q] += irt_item_points(line->item, k) * line->p[k * width + q];
		}
	}
	return means;
}

static Slot *
slot_of(IrtHost *host, Job *job, int set, int index, size_t n_nodes)
{
	Sums *sums = &job->sums[set][index];

	if (!sums->slot)
	{
		job->slots[set][job->n_slots[set]] = (Slot){sums, index, 0, IRT_NEW(host, double, n_nodes)};
		sums->slot = ++job->n_slots[set];
	}
	return &job->slots[set][sums->slot - 1];
}

static void
add_answer(IrtHost *host, Job *job, const IrtVisit *visit, IrtAnswer answer)
{
	const IrtGroupItem *group_item = &job->model->group_items[answer.group_item];
	const int place = job->places[group_item->key];
	const int row = place < 0 ? IRT_NO_LEVEL : irt_term_level(job->facet, place);
	const int column = row >= 0 && job->other ? irt_term_level(job->other, place) : job->data_group;
	const int indexes[N_SETS] = {0, row, column,
								 row < 0 || column < 0 ? -1 : row * job->n_others + column};
	const IrtNodeWeights *window = visit->windows;
	const double *means = job->moments[answer.group_item] + window->first;
	const double mean = irt_dot(window->weights, means, window->n);
	const double variance = irt_dot(window->weights, means + job->posteriors->width, window->n);
	const double points = irt_dot(window->weights, means + 2 * job->posteriors->width, window->n);

	for (int set = 0; set < N_SETS; set++)
	{
		if (indexes[set] < 0 || (set == COLUMN && job->other && row < 0))
			continue;

		Slot *slot = slot_of(host, job, set, indexes[set], window->n);

		slot->variance += variance;
		for (size_t q = 0; q < window->n; q++)
			slot->expected[q] += means[q] - mean;
		slot->sums->n += visit->weight;
		slot->sums->variance_weight += visit->variance_weight;
		slot->sums->responses +=
			visit->weight * irt_item_points(&group_item->item, answer.category);
		slot->sums->expected += visit->weight * points;
		slot->sums->score += visit->weight * (answer.category - mean);
	}
}

/* `common` is the variance of the answers that both sets have. */
static double
information(const IrtVisit *visit, const Slot *a, const Slot *b, double common)
{
	for (size_t q = 0; q < visit->windows->n; q++)
		common -= visit->windows->weights[q] * a->expected[q] * b->expected[q];
	return visit->weight * common;
}

static void
add_pair(Job *job, const IrtVisit *visit, const Slot *row, const Slot *column)
{
	Sums *sums = &job->sums[CELL][row->index * job->n_others + column->index];
	const Slot *cell = sums->slot ? &job->slots[CELL][sums->slot - 1] : NULL;

	sums->of_margins += information(visit, row, column, cell ? cell->variance : 0);
	if (!cell)
		return;
	sums->information[ROW] += information(visit, cell, row, cell->variance);
	sums->information[COLUMN] += information(visit, cell, column, cell->variance);
}

static void
add_person(IrtHost *host, void *context, const IrtVisit *visit)
{
	Job *job = context;
	const IrtMark mark = irt_mark(host);

	for (int a = 0; a < visit->person.n_answers; a++)
		add_answer(host, job, visit, visit->person.answers[a]);
	for (int r = 0; r < job->n_slots[ROW]; r++)
		for (int c = 0; c < job->n_slots[COLUMN]; c++)
			add_pair(job, visit, &job->slots[ROW][r], &job->slots[COLUMN][c]);
	for (int set = N_SETS - 1; set >= 0; job->n_slots[set--] = 0)
		for (const Slot *slot = job->slots[set]; slot < job->slots[set] + job->n_slots[set]; slot++)
		{
			slot->sums->information[set] += information(visit, slot, slot, slot->variance);
			if (set != WHOLE)
				slot->sums->information[WHOLE] +=
					information(visit, slot, job->slots[WHOLE], slot->variance);
			slot->sums->slot = 0;
		}
	irt_release(host, mark);
}

/* Reads the persons whom the options choose. */
static bool
add_persons(IrtHost *host, Job *job, const IrtData *data, const IrtCheckOptions *options)
{
	const IrtMark mark = irt_mark(host);
	IrtCohort cohort;

	if (!irt_cohort_open(host, job->model, data, options, true, &cohort) ||
		!irt_cohort_score(host, &cohort))
		return false;

	const IrtPosteriors posteriors = irt_posteriors_new(host, &cohort);

	job->posteriors = &posteriors;
	job->data_group = options->group;
	for (int e = 0; e < job->model->n_group_items; e++)
		if (posteriors.lines[e].n > 0)
			job->moments[e] = item_moments(host, &posteriors.lines[e], posteriors.width);
	irt_posteriors_pass(host, &posteriors, add_person, job);
	job->posteriors = NULL;
	irt_release(host, mark);
	return true;
}

static IrtBias
test_cell(const Job *job, int index, double unit)
{
	const Sums *cell = &job->sums[CELL][index];
	const Sums *sets[N_SETS] = {job->sums[WHOLE], &job->sums[ROW][index / job->n_others],
								&job->sums[COLUMN][index % job->n_others], cell};
	double matrix[N_SETS][N_SETS], scores[N_SETS];

	for (int a = 0; a < N_SETS; a++)
	{
		scores[a] = sets[a]->score;
		for (int b = 0; b <= a; b++)
			matrix[a][b] = matrix[b][a] =
				a == COLUMN && b == ROW ? cell->of_margins : sets[a]->information[b];
	}
	for (int a = 0; a < CELL; a++)
		for (int b = a + 1; b < N_SETS && matrix[a][a] > DEPENDENT * fabs(sets[a]->information[a]);
			 b++)
		{
			const double share = matrix[b][a] / matrix[a][a];

			scores[b] -= share * scores[a];
			for (int c = a + 1; c < N_SETS; c++)
				matrix[b][c] -= share * matrix[a][c];
		}

	const double left = matrix[CELL][CELL];
	IrtBias bias = {cell->n, cell->responses / cell->n, cell->expected / cell->n, NAN, NAN, NAN};

	if (!(left > DEPENDENT * fabs(cell->information[CELL])))
		bias.reason = "the data cannot tell this pairing from its two main effects";
	else
	{
		bias.estimate = -unit * scores[CELL] / left;
		bias.se = fabs(unit) * sqrt(cell->variance_weight / cell->n / left);
		bias.p = 2 * irt_normal_cdf(-fabs(bias.estimate) / bias.se);
	}
	return bias;
}

static bool
choose_facets(IrtHost *host, const IrtData *data, IrtKey facet, const IrtKey *by, Job *job)
{
	const IrtItemDesign *design = irt_model_require_design(host, job->model);

	if (!design || !irt_model_require_one_factor(host, job->model, "the test of bias"))
		return false;

	const int t = irt_design_facet(host, design, facet, "facet");
	const int other = t >= 0 && by ? irt_design_facet(host, design, *by, "by_facet") : -1;

	if (t < 0 || (by && other < 0))
		return false;
	if (other == t)
		return IRT_FAIL(host, IRT_BAD_ARGUMENT, "Name another facet, or NULL for the groups.",
						"facet and by_facet are both \"%s\"", irt_key_text(host, facet));
	if (!by && !data->grouped)
		return IRT_FAIL(host, IRT_BAD_ARGUMENT,
						"Name a second facet, or pass group_id when collecting the data.",
						"by_facet is NULL, but the data has no groups");
	job->facet = &design->terms[t];
	job->other = by ? &design->terms[other] : NULL;
	job->n_others = by ? job->other->n_effects : data->n_groups;
	return (int64_t) job->facet->n_effects * job->n_others <= IRT_MAX_BIAS_CELLS ||
		   IRT_FAIL(host, IRT_TOO_LARGE, "Use coarser groups or levels.",
					"%d levels by %d make more than %d pairings", job->facet->n_effects,
					job->n_others, IRT_MAX_BIAS_CELLS);
}

bool
irt_test_bias(IrtHost *host, const IrtModel *model, const IrtData *data,
			  const IrtCheckOptions *options, IrtKey facet, const IrtKey *by, IrtBiasTable *table)
{
	Job job = {.model = model};

	if (!choose_facets(host, data, facet, by, &job))
		return false;

	const int n_cells = job.facet->n_effects * job.n_others;
	const int sizes[N_SETS] = {1, job.facet->n_effects, job.n_others, n_cells};
	const double unit = irt_theta_per_logit(model);
	IrtCheckOptions part = *options;
	double *p = IRT_NEW_RAW(host, double, n_cells);

	job.places = irt_design_places(host, model);
	job.moments = IRT_NEW(host, double *, model->n_group_items);
	for (int set = 0; set < N_SETS; set++)
	{
		job.sums[set] = IRT_NEW(host, Sums, sizes[set]);
		job.slots[set] = IRT_NEW_RAW(host, Slot, IRT_MIN(sizes[set], data->n_items));
	}
	part.one_group = !by;
	for (part.group = 0; part.group < (by ? 1 : data->n_groups); part.group++)
		if (!add_persons(host, &job, data, &part))
			return false;
	*table = (IrtBiasTable){{job.facet->n_effects, job.facet->levels},
							{job.n_others, by ? job.other->levels : data->groups},
							IRT_NEW(host, IrtBias, n_cells)};
	for (int c = 0; c < n_cells; c++)
	{
		table->cells[c] = job.sums[CELL][c].n > 0 ? test_cell(&job, c, unit) : (IrtBias){.p = NAN};
		p[c] = table->cells[c].p;
	}
	irt_adjust_false_discovery(host, p, n_cells);
	for (int c = 0; c < n_cells; c++)
		table->cells[c].p_adjusted = p[c];
	return true;
}
