#include "core/checking/item_fit/item_fit.h"

#include <math.h>

#include "core/base/distributions.h"
#include "core/base/false_discovery.h"
#include "core/base/vector.h"
#include "core/checking/item_fit/density.h"
#include "core/checking/item_fit/mean_squares.h"
#include "core/checking/item_fit/sum_score_fit.h"

/* How the persons at hand stand to those whom the model was fitted to. */
typedef struct Origin
{
	const IrtParameterMap *map; /* NULL for a bank */
	bool same_data;
} Origin;

static Origin
origin_of(IrtHost *host, const IrtCohort *cohort)
{
	if (!cohort->model->fit)
		return (Origin){0};
	return (Origin){irt_map_new(host, cohort->model), irt_cohort_is_of_fit(host, cohort)};
}

/* The share of those behind a group item's estimates that are at hand, if it is their data. */
static double
share_at_hand(const IrtPosteriors *posteriors, int e)
{
	const IrtCohort *cohort = posteriors->cohort;
	const IrtGroupItem *group_item = &cohort->model->group_items[e];

	return cohort->options.one_group && group_item->group == IRT_ALL_GROUPS
			   ? fmin(1, posteriors->lines[e].n / group_item->n + 1e-7)
			   : 1;
}

/* One group among several takes shared parameters as known, so that its own departure shows. */
static IrtCalibration
calibration_of(const IrtPosteriors *posteriors, const Origin *origin, int e)
{
	const double n_then = posteriors->cohort->model->group_items[e].n;

	if (origin->same_data && share_at_hand(posteriors, e) == 1)
		return (IrtCalibration){.map = origin->map, .same_persons = true};
	if (origin->same_data || !origin->map || n_then == 0)
		return (IrtCalibration){0};
	return (IrtCalibration){.map = origin->map,
							.persons_ratio = posteriors->lines[e].variance_weight / n_then};
}

static void
add_chi2(IrtItemChi2 *total, IrtItemChi2 part, double n_estimated)
{
	total->n += part.n;
	if (part.df <= n_estimated)
		return;
	total->value += part.value;
	total->df += part.df - n_estimated;
}

static void
add_excess(IrtExcess *total, IrtExcess part)
{
	total->value += part.value;
	total->variance += part.variance;
}

/* Sets the sizes of the residuals under the model as it stands, and returns the tests by key. */
static IrtLatentFit *
test_latent(IrtHost *host, IrtPosteriors *posteriors, const Origin *origin, IrtMeanSquares **sizes)
{
	const IrtModel *model = posteriors->cohort->model;
	const double **tilts = irt_estimate_tilts(host, posteriors);
	IrtLatentFit *by_key = IRT_NEW(host, IrtLatentFit, model->n_items);

	if (tilts)
	{
		irt_posteriors_pass(host, posteriors, NULL, NULL);
		*sizes = irt_mean_squares(host, posteriors);
		posteriors->tilts = tilts;
	}

	const IrtAnswerSample *sample = irt_sample_answers(host, posteriors);

	if (!tilts)
		*sizes = irt_mean_squares(host, posteriors);
	for (int e = 0; e < model->n_group_items; e++)
	{
		if (posteriors->lines[e].n == 0)
			continue;

		const IrtCalibration calibration = calibration_of(posteriors, origin, e);
		const IrtLatentFit part = irt_latent_fit(host, posteriors, sample, e, &calibration);
		IrtLatentFit *total = &by_key[model->group_items[e].key];

		add_chi2(&total->chi2, part.chi2, 0);
		add_excess(&total->infit, part.infit);
		add_excess(&total->outfit, part.outfit);
	}
	return by_key;
}

/* Why sum scores cannot be used, or NULL. */
static const char *
against_sum_scores(IrtHost *host, const IrtCohort *cohort)
{
	if (cohort->sampling)
		return "S-X2 is not valid under sampling weights; use method => 'latent'";
	if (cohort->model->n_covariates > 0)
		return "S-X2 is not valid under a latent regression; use method => 'latent'";
	if (irt_cohort_design(host, cohort) == IRT_DESIGN_ROUTED)
		return "S-X2 is not valid where answers chose the items given; use method => 'latent'";
	return NULL;
}

/* Whether some group has more than one booklet. */
static bool
has_several_forms(IrtHost *host, const IrtCohort *cohort, const IrtBooklets *booklets)
{
	for (int b = 1; b < booklets->n; b++)
		if (irt_booklet_person(host, cohort, booklets, b - 1).group ==
			irt_booklet_person(host, cohort, booklets, b).group)
			return true;
	return false;
}

/* The degrees of freedom that S-X2 gives up for a group item's estimates, as mirt counts them. */
static double
count_estimated(const IrtPosteriors *posteriors, const Origin *origin, int e)
{
	const IrtModel *model = posteriors->cohort->model;

	if (!origin->same_data)
		return 0;

	const int *first = origin->map->first_free;

	/* A lone population's free variance stands for the common slope. */
	const int n_latent = model->n_groups == 1 && model->n_factors == 1
							 ? first[origin->map->n_blocks] - first[model->n_group_items]
							 : 0;

	return floor((first[e + 1] - first[e] + n_latent) * share_at_hand(posteriors, e));
}

/* S-X2 by group item; NULL after an error. */
static const IrtItemChi2 *
test_sum_scores(IrtHost *host, const IrtCohort *cohort, const IrtBooklets *booklets)
{
	IrtItemChi2 *parts = IRT_NEW(host, IrtItemChi2, cohort->model->n_group_items);

	for (int b = 0; b < booklets->n; b++)
		if ((booklets->n == 1 || booklets->weights[b] >= IRT_BOOKLET_PERSONS) &&
			!irt_sum_score_fit(host, cohort, booklets, b, parts))
			return NULL;
	return parts;
}

/* Puts S-X2 in the place of each key's latent test. */
static void
use_sum_scores(const IrtPosteriors *posteriors, const Origin *origin, const IrtItemChi2 *parts,
			   IrtLatentFit *by_key)
{
	const IrtModel *model = posteriors->cohort->model;

	for (int i = 0; i < model->n_items; i++)
		by_key[i].chi2 = (IrtItemChi2){0};
	for (int e = 0; e < model->n_group_items; e++)
		add_chi2(&by_key[model->group_items[e].key].chi2, parts[e],
				 count_estimated(posteriors, origin, e));
}

static void
set_test(IrtItemChi2 chi2, IrtItemFit *fit)
{
	if (fit->reason)
		return;
	if (chi2.n == 0)
		fit->reason = "no booklet that holds it has enough persons; use method => 'latent'";
	else if (chi2.df < 1)
		fit->reason = "too few items, or expected answers, to leave a degree of freedom";
	else
	{
		fit->s_x2 = chi2.value;
		fit->df = chi2.df;
		fit->p = irt_chi2_upper(chi2.value, chi2.df);
		fit->rmsea = sqrt(fmax(0, chi2.value - chi2.df) / (chi2.df * (chi2.n - 1)));
		if (isnan(fit->infit_z) || isnan(fit->outfit_z))
			fit->reason = "the model leaves a mean square no variance, so it has no z";
	}
}

static IrtItemFit
describe(const IrtMeanSquares *sizes, const IrtLatentFit *test, bool at_eap)
{
	return (IrtItemFit){
		.s_x2 = NAN,
		.df = NAN,
		.p = NAN,
		.rmsea = NAN,
		.infit = 1 + sizes->infit.value / fmax(sizes->variances, sizes->n * IRT_LEAST_PROBABILITY),
		.outfit = 1 + sizes->outfit.value / sizes->n,
		.infit_z = irt_mean_square_z(at_eap ? sizes->infit : test->infit, sizes->variances),
		.outfit_z = irt_mean_square_z(at_eap ? sizes->outfit : test->outfit, sizes->n),
		.rmsd = sqrt(sizes->squared_deviations / sizes->n),
		.md = sizes->deviations / sizes->n,
		.n = sizes->n};
}

/* A posterior leans towards its own answer, so this understates a reversal. */
static void
find_reversals(const IrtItemNodes *line, size_t width, IrtReversal surest[2])
{
	const int n = line->item->n_categories;
	double mean = 0, variance = 0;

	if (line->n == 0 || n < 3 || !irt_family_is_monotone(line->item->family))
		return;
	for (size_t q = 0; q < width; q++)
		mean += irt_line_total(line, width, q) * line->nodes[q] / line->n;
	for (size_t q = 0; q < width; q++)
		variance += irt_line_total(line, width, q) * pow(line->nodes[q] - mean, 2) / line->n;
	for (size_t end = 0; end < 2; end++)
	{
		const double *lower = line->counts + end * (n - 2) * width, *upper = lower + width;
		const double n_lower = irt_sum(lower, width), n_upper = irt_sum(upper, width);
		const double gap = (irt_dot(lower, line->nodes, width) / n_lower -
							irt_dot(upper, line->nodes, width) / n_upper) /
						   copysign(sqrt(variance), line->eta_per_unit);
		const double z = gap / sqrt((1 / n_lower + 1 / n_upper) * line->variance_weight / line->n);

		if (isfinite(z) && (!surest[end].code || z > surest[end].z))
			surest[end] = (IrtReversal){&line->item->categories[end * (n - 1)], gap, z};
	}
}

static void
adjust(IrtHost *host, IrtItemFit *fits, int n)
{
	double *p = IRT_NEW_RAW(host, double, n);

	for (int i = 0; i < n; i++)
		p[i] = fits[i].p;
	irt_adjust_false_discovery(host, p, n);
	for (int i = 0; i < n; i++)
		fits[i].p_adjusted = p[i];
}

IrtItemFit *
irt_check_item_fit(IrtHost *host, const IrtModel *model, const IrtData *data,
				   const IrtCheckOptions *options, IrtItemFitMethod method)
{
	IrtItemFit *fits = IRT_NEW(host, IrtItemFit, model->n_items);
	const IrtMark mark = irt_mark(host);
	IrtCohort cohort;
	const IrtItemChi2 *by_sums = NULL;
	const char *name = "latent", *no_test = NULL;

	if (!irt_cohort_open(host, model, data, options, true, &cohort) ||
		!irt_cohort_score(host, &cohort))
		return NULL;
	/* These tables are the largest, so a test that has no room for them fails before the rest. */
	if (method == IRT_ITEM_FIT_SUM_SCORE)
	{
		const IrtBooklets booklets = irt_booklets(host, &cohort, cohort.modelled);

		name = has_several_forms(host, &cohort, &booklets) ? "booklets" : "sum_score";
		no_test = against_sum_scores(host, &cohort);
		if (!no_test && !(by_sums = test_sum_scores(host, &cohort, &booklets)))
			return NULL;
	}

	const Origin origin = origin_of(host, &cohort);
	IrtPosteriors posteriors = irt_posteriors_new(host, &cohort);
	IrtMeanSquares *sizes;
	IrtLatentFit *tests = test_latent(host, &posteriors, &origin, &sizes);

	if (cohort.options.at_eap)
		irt_mean_squares_at_eap(host, &cohort, sizes);
	if (by_sums)
		use_sum_scores(&posteriors, &origin, by_sums, tests);
	for (int i = 0; i < model->n_items; i++)
	{
		fits[i] = describe(&sizes[i], &tests[i], cohort.options.at_eap);
		fits[i].method = name;
		fits[i].reason = sizes[i].n > 0 ? no_test : "nobody answered it";
		set_test(tests[i].chi2, &fits[i]);
		if (data->clusters.n > 0 && sizes[i].n > 0)
		{
			fits[i].p = fits[i].infit_z = fits[i].outfit_z = NAN;
			fits[i].reason = IRT_CLUSTERED_REASON;
		}
	}
	for (int e = 0; e < model->n_group_items; e++)
		find_reversals(&posteriors.lines[e], posteriors.width,
					   fits[model->group_items[e].key].reversals);
	adjust(host, fits, model->n_items);
	irt_release(host, mark);
	return fits;
}
