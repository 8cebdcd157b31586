/* A model as rows: its summary, items, parameters and latent distribution. */
#include "pg/model/model.h"

#include <math.h>

#include "core/model/ties.h"
#include "core/data/covariates.h"
#include "pg/arguments.h"
#include "pg/entry.h"
#include "pg/model/item_list.h"
#include "pg/model/json_form.h"
#include "pg/rows.h"

static void
put_with_se(PgRows *rows, IrtEstimate estimate)
{
	pg_rows_double(rows, estimate.value);
	pg_rows_double(rows, estimate.se);
}

static void
put_with_limits(PgRows *rows, IrtEstimate estimate)
{
	put_with_se(rows, estimate);
	pg_rows_double(rows, estimate.lower);
	pg_rows_double(rows, estimate.upper);
	pg_rows_bool(rows, estimate.fixed);
}

#define N_FIT_COLUMNS 14

static void
put_fit(PgRows *rows, const IrtFitSummary *fit)
{
	pg_rows_int(rows, fit->n_parameters);
	pg_rows_double(rows, fit->loglik);
	pg_rows_double(rows, irt_fit_aic(fit));
	pg_rows_double(rows, irt_fit_bic(fit));
	pg_rows_bool(rows, fit->converged);
	pg_rows_int(rows, fit->iterations);
	pg_rows_bool(rows, fit->accepted);
	pg_rows_int(rows, fit->n_responses);
	pg_rows_double(rows, fit->log_prior);
	pg_rows_text(rows, pg_weighting_names[fit->weighting]);
	pg_rows_text(rows, fit->se_method);
	pg_rows_text(rows, fit->integration);
	pg_rows_int(rows, fit->n_nodes);
	pg_rows_double(rows, fit->integration_error);
}

#define N_COLUMNS_BEFORE_CONVERGED 7
#define N_COLUMNS_BEFORE_STATUS (N_FIT_COLUMNS + 7)

static Datum
summarize_failure(FunctionCallInfo fcinfo, const IrtFailure *failure)
{
	PgRows rows;

	pg_rows_begin(&rows, fcinfo);
	pg_rows_nulls(&rows, N_COLUMNS_BEFORE_CONVERGED);
	pg_rows_bool(&rows, false);
	pg_rows_nulls(&rows, N_COLUMNS_BEFORE_STATUS - N_COLUMNS_BEFORE_CONVERGED - 1);
	pg_rows_text(&rows, "failed");
	pg_rows_text(&rows, *failure->hint ? psprintf("%s. %s", failure->message, failure->hint)
									   : failure->message);
	pg_rows_end_row(&rows);
	PG_RETURN_VOID();
}

PG_MEMOIZED_ENTRY(irt_summary, 1)
{
	const PgCachedModel *cached = pg_cached_model_or_failure(fcinfo, 0);

	if (pg_cached_failure(cached))
		return summarize_failure(fcinfo, pg_cached_failure(cached));

	const IrtModel *model = cached->model;
	int n_flagged;
	const unsigned flags = irt_model_flags(model, &n_flagged);
	PgRows rows;

	pg_rows_begin(&rows, fcinfo);
	pg_rows_text(&rows, model->name);
	pg_rows_double(&rows, model->fit ? model->fit->n_persons : NAN);
	pg_rows_int(&rows, model->n_items + model->n_constant);
	if (model->fit)
		put_fit(&rows, model->fit);
	else
		pg_rows_nulls(&rows, N_FIT_COLUMNS);
	pg_rows_int(&rows, model->n_factors);
	pg_rows_int(&rows, model->n_groups);
	pg_rows_int(&rows, model->n_covariates);
	pg_rows_int(&rows, n_flagged);
	pg_rows_text(&rows, irt_flags_text(host, flags));
	pg_rows_null(&rows);
	pg_rows_end_row(&rows);
	PG_RETURN_VOID();
}

static void
put_item(PgRows *rows, IrtHost *host, const IrtModel *model, const IrtGroupItem *group_item)
{
	const IrtMark mark = irt_mark(host);
	const IrtItem *item = &group_item->item;
	const IrtItemSummary summary = irt_group_item_summary(host, group_item);

	pg_rows_key(rows, model->keys[group_item->key]);
	pg_rows_key_at(rows, model->groups, group_item->group);
	pg_rows_text(rows, item->family->name);
	pg_rows_double(rows, model->fit || group_item->n > 0 ? group_item->n : NAN);
	put_with_se(rows, summary.discrimination);
	put_with_se(rows, summary.difficulty);
	put_with_se(rows, summary.guessing);
	put_with_se(rows, summary.upper);
	pg_rows_doubles(rows, summary.thresholds, item->n_categories - 1);
	pg_rows_keys(rows, item->categories, item->n_categories);
	pg_rows_text(rows, irt_flags_text(host, irt_group_item_flags(model, group_item)));
	pg_rows_datum(rows, pg_item_datum(host, item));
	pg_rows_end_row(rows);
	irt_release(host, mark);
}

#define N_CLASSICAL_COLUMNS 10

static void
put_constant_item(PgRows *rows, IrtHost *host, const IrtConstantItem *item)
{
	pg_rows_key(rows, item->key);
	pg_rows_null(rows);
	pg_rows_text(rows, item->family->name);
	pg_rows_double(rows, item->n);
	pg_rows_nulls(rows, N_CLASSICAL_COLUMNS);
	pg_rows_text(rows, irt_flags_text(host, IRT_FLAG_CONSTANT));
	pg_rows_null(rows);
	pg_rows_end_row(rows);
}

PG_ENTRY(irt_items, 1)
{
	const IrtModel *model = pg_cached_model(fcinfo, 0)->model;
	PgRows rows;

	pg_rows_begin(&rows, fcinfo);
	for (int e = 0, c = 0; e < model->n_group_items || c < model->n_constant;)
		if (c == model->n_constant ||
			(e < model->n_group_items &&
			 irt_key_compare(model->keys[model->group_items[e].key], model->constant[c].key) < 0))
			put_item(&rows, host, model, &model->group_items[e++]);
		else
			put_constant_item(&rows, host, &model->constant[c++]);
	PG_RETURN_VOID();
}

/* Returns how many parameters there were, each with its place in `ties`. */
static int
put_parameters(PgRows *rows, IrtHost *host, const IrtModel *model, const IrtGroupItem *group_item,
			   const char *const *ties)
{
	const IrtMark mark = irt_mark(host);
	int n;
	const IrtItemParameter *parameters = irt_group_item_parameters(host, group_item, &n);

	for (const IrtItemParameter *parameter = parameters; parameter < parameters + n; parameter++)
	{
		/* With one factor it would repeat the slope. */
		if (model->n_factors == 1 && strcmp(parameter->name, "discrimination") == 0)
			continue;
		pg_rows_key(rows, model->keys[group_item->key]);
		pg_rows_key_at(rows, model->groups, group_item->group);
		pg_rows_text(rows, parameter->name);
		pg_rows_key_at(rows, model->factors, parameter->factor);
		pg_rows_key_at(rows, group_item->item.categories, parameter->category);
		put_with_limits(rows, irt_estimate_in(model, parameter->estimate));
		pg_rows_text(rows, ties ? ties[parameter - parameters] : NULL);
		pg_rows_end_row(rows);
	}
	irt_release(host, mark);
	return n;
}

PG_ENTRY(irt_parameters, 1)
{
	const IrtModel *model = pg_cached_model(fcinfo, 0)->model;
	PgRows rows;

	pg_rows_begin(&rows, fcinfo);

	const char **ties = irt_item_ties(host, model);

	for (int e = 0, done = 0; e < model->n_group_items; e++)
		done +=
			put_parameters(&rows, host, model, &model->group_items[e], ties ? ties + done : NULL);
	PG_RETURN_VOID();
}

PG_ENTRY(irt_latent, 1)
{
	const IrtModel *model = pg_cached_model(fcinfo, 0)->model;
	PgRows rows;
	int n;

	pg_rows_begin(&rows, fcinfo);

	IrtLatentParameter *parameters = irt_latent_parameters(host, model, &n);
	const char **ties = irt_latent_ties(host, model, parameters, n);

	for (const IrtLatentParameter *parameter = parameters; parameter < parameters + n; parameter++)
	{
		pg_rows_key_at(&rows, model->groups, parameter->group);
		pg_rows_text(&rows, parameter->name);
		pg_rows_key(&rows, model->factors[parameter->factor]);
		if (parameter->covariate >= 0)
			pg_rows_key(&rows, irt_term_name(model->terms, parameter->covariate));
		else
			pg_rows_key_at(&rows, model->factors, parameter->other_factor);
		put_with_limits(&rows, irt_estimate_in(model, parameter->estimate));
		pg_rows_text(&rows, ties ? ties[parameter - parameters] : NULL);
		pg_rows_end_row(&rows);
	}
	PG_RETURN_VOID();
}

PG_ENTRY(irt_item_by_key, 2)
{
	const IrtModel *model = pg_cached_model(fcinfo, 0)->model;
	const IrtKey key = pg_arg_key(fcinfo, 1, "key");
	const int group = pg_arg_group(fcinfo, 2, model);
	const int item = pg_listed_item(model, key, "key");

	if (item < 0)
		PG_RETURN_NULL();

	const int group_item = irt_model_group_item(model, item, group);

	if (group_item < 0 && group == IRT_ALL_GROUPS)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("item \"%s\" differs by group", pg_key_to_cstring(key)),
						errhint("Pass group_id.")));
	if (group_item < 0)
		PG_RETURN_NULL();
	return pg_item_datum(host, &model->group_items[group_item].item);
}

PG_MEMOIZED_ENTRY(irt_accept, 1)
{
	IrtModel *model = pg_get_model(host, PG_GETARG_DATUM(0));

	if (model->fit && !model->fit->converged)
		model->fit->accepted = true;
	return pg_model_datum(host, model);
}
