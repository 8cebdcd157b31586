/* irt_dif_mh(), irt_dif_logistic() and irt_dif_irt() */
#include "pg/loading/data.h"

#include <math.h>

#include "core/dif/dif.h"
#include "pg/arguments.h"
#include "pg/entry.h"
#include "pg/model/model.h"
#include "pg/rows.h"

/* The arguments that all three take, from `first` on: anchors, purify, reference_group, weights. */
static IrtDifOptions
read_options(IrtHost *host, FunctionCallInfo fcinfo, int first)
{
	IrtDifOptions options = {0};

	if (pg_arg_given(fcinfo, first + 1))
		options.purify = PG_GETARG_BOOL(first + 1) ? IRT_PURIFY_YES : IRT_PURIFY_NO;
	options.anchors.keys = pg_arg_keys(fcinfo, first, "anchors", &options.anchors.n);
	if (options.anchors.keys && options.anchors.n == 0)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("anchors is empty"),
						errhint("Leave it out to have the anchors found.")));
	if (!PG_ARGISNULL(first + 2))
		options.reference_group =
			IRT_COPY(host, IrtKey, (IrtKey[]){pg_arg_key(fcinfo, first + 2, "reference_group")}, 1);
	options.weighting = pg_arg_weights(fcinfo, first + 3);
	return options;
}

static void
put_mantel(PgRows *rows, const IrtDifRow *row)
{
	pg_rows_double(rows, row->test.chi2);
	pg_rows_double(rows, row->test.p);
	pg_rows_double(rows, row->test.p_adjusted);
	pg_rows_double(rows, row->mantel.odds_ratio);
	pg_rows_double(rows, row->mantel.lower);
	pg_rows_double(rows, row->mantel.upper);
	pg_rows_double(rows, row->mantel.ets_delta);
	pg_rows_text(rows, row->mantel.ets_class);
	pg_rows_double(rows, row->mantel.smd);
	pg_rows_double(rows, row->mantel.effect_size);
}

static void
put_logistic(PgRows *rows, const IrtDifRow *row)
{
	const IrtDifLogistic *logistic = &row->logistic;

	pg_rows_double(rows, logistic->uniform.chi2);
	pg_rows_double(rows, logistic->uniform.p);
	pg_rows_double(rows, logistic->nonuniform.chi2);
	pg_rows_double(rows, logistic->nonuniform.p);
	pg_rows_double(rows, row->test.chi2);
	pg_rows_double(rows, row->test.p);
	pg_rows_double(rows, row->test.p_adjusted);
	pg_rows_double(rows, logistic->uniform.p_adjusted);
	pg_rows_double(rows, logistic->nonuniform.p_adjusted);
	pg_rows_double(rows, logistic->beta_group);
	pg_rows_double(rows, logistic->beta_interaction);
	pg_rows_double(rows, logistic->uniform_r2);
	pg_rows_double(rows, logistic->nonuniform_r2);
	pg_rows_double(rows, logistic->delta_r2);
	pg_rows_text(rows, logistic->effect_class);
}

static void
put_model_test(PgRows *rows, const IrtDifRow *row)
{
	pg_rows_double(rows, row->test.chi2);
	pg_rows_whole(rows, row->test.df > 0 ? (double) row->test.df : NAN);
	pg_rows_double(rows, row->test.p);
	pg_rows_double(rows, row->test.p_adjusted);
	pg_rows_double(rows, row->expected.signed_difference);
	pg_rows_double(rows, row->expected.unsigned_difference);
	pg_rows_double(rows, row->expected.effect_size);
	pg_rows_double(rows, row->expected.test_signed_difference);
	pg_rows_double(rows, row->expected.test_unsigned_difference);
}

static void
put_rows(PgRows *rows, const IrtData *data, const IrtDif *dif,
		 void (*put_statistics)(PgRows *rows, const IrtDifRow *row))
{
	for (const IrtDifRow *row = dif->rows; row < dif->rows + dif->n_rows; row++)
	{
		pg_rows_key(rows, data->items[row->item]);
		put_statistics(rows, row);
		pg_rows_key(rows, data->groups[row->group]);
		pg_rows_key(rows, data->groups[dif->reference_group]);
		pg_rows_double(rows, row->n_focal);
		pg_rows_double(rows, row->n_reference);
		pg_rows_bool(rows, row->anchor);
		pg_rows_text(rows, row->method);
		pg_rows_text(rows, row->matching);
		pg_rows_text(rows, row->purification);
		pg_rows_whole(rows, row->rounds > 0 ? (double) row->rounds : NAN);
		pg_rows_text(rows, row->reason);
		pg_rows_double(rows, row->joint_p);
		pg_rows_double(rows, row->joint_p_adjusted);
		if (put_statistics == put_model_test)
			pg_rows_text(rows, row->expected.effect_class);
		pg_rows_end_row(rows);
	}
}

static Datum
match_and_test(FunctionCallInfo fcinfo, IrtHost *host,
			   bool (*analyse)(IrtHost *, const IrtData *, const IrtDifOptions *, IrtDif *),
			   void (*put_statistics)(PgRows *rows, const IrtDifRow *row))
{
	IrtDifOptions options = read_options(host, fcinfo, 1);
	const IrtData *data = pg_get_data(host, PG_GETARG_DATUM(0));
	PgRows rows;
	IrtDif dif;

	options.matching =
		(IrtDifMatching) pg_arg_choice(fcinfo, 5, "matching", irt_dif_matching_names);
	pg_host_check(host, analyse(host, data, &options, &dif));
	pg_rows_begin(&rows, fcinfo);
	put_rows(&rows, data, &dif, put_statistics);
	PG_RETURN_VOID();
}

PG_MEMOIZED_ENTRY(irt_dif_mh, 1)
{
	return match_and_test(fcinfo, host, irt_dif_mantel, put_mantel);
}

PG_MEMOIZED_ENTRY(irt_dif_logistic, 1)
{
	return match_and_test(fcinfo, host, irt_dif_regression, put_logistic);
}

PG_MEMOIZED_ENTRY(irt_dif_irt, 2)
{
	static const char *const method_names[] = {"lr", "wald", NULL};
	const IrtDifIrtMethod method = pg_arg_choice(fcinfo, 2, "method", method_names);
	IrtDifOptions options = read_options(host, fcinfo, 3);
	const IrtModel *model = pg_get_model(host, PG_GETARG_DATUM(0));
	const IrtData *data = pg_get_data(host, PG_GETARG_DATUM(1));
	PgRows rows;
	IrtDif dif;

	options.keep_families = !pg_arg_bool(fcinfo, 7, "widen");
	pg_host_check(host, irt_dif_model(host, model, data, method, &options, &dif));
	pg_rows_begin(&rows, fcinfo);
	put_rows(&rows, data, &dif, put_model_test);
	PG_RETURN_VOID();
}
