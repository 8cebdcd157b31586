/* Reporting from a model alone: sum scores, scales, ranks, the quality of cuts, and the digest. */
#include "pg/model/model.h"

#include <math.h>

#include "utils/builtins.h"

#include "core/curves/nesting.h"
#include "core/curves/true_score.h"
#include "core/model/along.h"
#include "core/reporting/classify.h"
#include "core/reporting/conversion_table.h"
#include "core/reporting/scale.h"
#include "pg/arguments.h"
#include "pg/entry.h"
#include "pg/curves/arguments.h"
#include "pg/rows.h"

/* `factor` follows group_id. */
static IrtForm
read_form(IrtHost *host, FunctionCallInfo fcinfo, int group_argument, const char *what)
{
	const IrtModel *model = pg_cached_model(fcinfo, 0)->model;
	IrtForm form;

	pg_host_check(host, irt_form_on_factor(host, model,
										   pg_arg_population(fcinfo, group_argument, model), false,
										   pg_arg_factor(fcinfo, group_argument + 1), what, &form));
	return form;
}

PG_MEMOIZED_ENTRY(irt_sum_scores, 1)
{
	IrtSumScores scores;
	PgRows rows;
	const IrtForm form = read_form(host, fcinfo, 1, "a table of sum scores");

	pg_host_check(host, irt_require_whole_sums(host, form.model) &&
							irt_form_sum_scores(host, &form, &scores));
	pg_rows_begin(&rows, fcinfo);
	for (const IrtSumScore *row = scores.rows; row < scores.rows + scores.scale.n_scores; row++)
	{
		pg_rows_sum_score(&rows, row->sum);
		pg_rows_double(&rows, row->theta);
		pg_rows_double(&rows, row->se);
		pg_rows_double(&rows, row->probability);
		pg_rows_double(&rows, row->rank);
		pg_rows_end_row(&rows);
	}
	PG_RETURN_VOID();
}

/* A slot for the curve of each group and factor. */
static void *
prepare_curves(IrtHost *host, const IrtModel *model)
{
	return IRT_NEW(host, IrtTrueScores *, (size_t) model->n_groups * model->n_factors);
}

static const IrtTrueScores *
cached_curve(IrtHost *host, PgCachedModel *cached, int group, const IrtKey *name)
{
	const IrtModel *model = cached->model;
	const int factor = irt_factor_named(host, model, name, "irt_inverse_expected");

	pg_host_check(host, factor >= 0);

	IrtTrueScores **curves = (IrtTrueScores **) pg_model_prepared(cached, prepare_curves) +
							 (size_t) factor * model->n_groups;

	if (group == IRT_ALL_GROUPS)
	{
		pg_host_check(host, model->n_factors > 1 ? irt_model_require_group(host, model, &group)
												 : irt_require_curve_group(host, model, group));
		group = model->reference_group;
	}
	if (!curves[group])
	{
		IrtForm form;

		/* Built apart and then copied, so that an error leaves nothing behind in the cache. */
		pg_host_check(host, irt_form_on_factor(host, model, group, false, name,
											   "irt_inverse_expected", &form) &&
								irt_require_whole_sums(host, model));

		IrtTrueScores *curve = irt_true_scores_new(host, &form);

		pg_host_check(host, curve != NULL);
		curve->form.items = NULL; /* only its making needs them */
		curve->form.nesting = IRT_COPY(&cached->host, IrtNesting, form.nesting, 1);
		curve->form.keys = IRT_COPY(&cached->host, int, form.keys, form.n_items);
		curves[group] = IRT_COPY(&cached->host, IrtTrueScores, curve, 1);
	}
	return curves[group];
}

PG_ENTRY(irt_inverse_expected, 2)
{
	double theta;

	PgCachedModel *cached = pg_cached_model(fcinfo, 0);
	const IrtTrueScores *curve = cached_curve(host, cached, pg_arg_group(fcinfo, 2, cached->model),
											  pg_arg_factor(fcinfo, 3));

	pg_host_check(host, irt_true_score_thetas(host, curve,
											  &(double){pg_arg_double(fcinfo, 1, "sum_score")}, 1,
											  &theta));
	PG_RETURN_FLOAT8(theta);
}

PG_ENTRY(irt_scale_score, 3)
{
	if (PG_ARGISNULL(6) || PG_ARGISNULL(7))
		PG_RETURN_NULL();

	const IrtScoreScale scale = {.mean = pg_arg_double(fcinfo, 1, "mean"),
								 .sd = pg_arg_positive(fcinfo, 2, "sd"),
								 .lowest = pg_arg_double_or(fcinfo, 3, "lowest", -INFINITY),
								 .highest = pg_arg_double_or(fcinfo, 4, "highest", INFINITY),
								 .step = PG_ARGISNULL(5) ? 0 : pg_arg_positive(fcinfo, 5, "step"),
								 .theta_mean = pg_arg_double(fcinfo, 6, "theta_mean"),
								 .theta_sd = pg_arg_positive(fcinfo, 7, "theta_sd")};
	double score;

	pg_host_check(host,
				  irt_score_on_scale(host, &scale, *pg_arg_theta(host, fcinfo, 0, 1), &score));
	PG_RETURN_FLOAT8(score);
}

PG_ENTRY(irt_percentile_rank, 2)
{
	const IrtModel *model = pg_cached_model(fcinfo, 0)->model;
	double rank;

	pg_host_check(host, irt_theta_rank(host, model, pg_arg_population(fcinfo, 2, model),
									   *pg_arg_theta(host, fcinfo, 1, 1), &rank));
	PG_RETURN_FLOAT8(rank);
}

PG_MEMOIZED_ENTRY(irt_classification, 2)
{
	static const char *const methods[] = {"sum_score", "theta", NULL};
	const IrtClassifier classifier = pg_arg_choice(fcinfo, 2, "method", methods);
	const PgDoubles cuts = pg_arg_doubles(fcinfo, 1, "cuts");
	PgRows rows;
	const IrtForm form = read_form(host, fcinfo, 3, "classification");

	pg_host_check(host, classifier == IRT_BY_THETA || irt_require_whole_sums(host, form.model));

	const IrtClassification *results = irt_classify(host, &form, cuts.values, cuts.n, classifier);

	pg_host_check(host, results != NULL);
	pg_rows_begin(&rows, fcinfo);
	for (int c = 0; c <= cuts.n; c++)
	{
		pg_rows_double(&rows, c < cuts.n ? cuts.values[c] : NAN);
		pg_rows_sum_score(&rows, results[c].sum_score);
		pg_rows_double(&rows, results[c].accuracy);
		pg_rows_double(&rows, results[c].too_high);
		pg_rows_double(&rows, results[c].too_low);
		pg_rows_double(&rows, results[c].consistency);
		pg_rows_double(&rows, results[c].kappa);
		pg_rows_end_row(&rows);
	}
	PG_RETURN_VOID();
}

PG_ENTRY(irt_digest, 1)
{
	char digits[2 * PG_MODEL_DIGEST_SIZE];

	hex_encode((const char *) pg_model_digest(pg_cached_model_or_failure(fcinfo, 0)),
			   PG_MODEL_DIGEST_SIZE, digits);
	PG_RETURN_TEXT_P(cstring_to_text_with_len(digits, sizeof digits));
}
