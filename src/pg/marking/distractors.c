/* irt_distractors() */
#include "pg/marking/answer_key.h"

#include "core/marking/distractors.h"
#include "pg/arguments.h"
#include "pg/loading/data.h"
#include "pg/model/model.h"
#include "pg/rows.h"

PG_MEMOIZED_ENTRY(irt_distractors, 2)
{
	enum
	{
		DATA,
		KEY,
		BLANK,
		WEIGHTS,
		MODEL
	};
	const IrtDistractorRequest request = {
		.recoding = pg_arg_marking(host, fcinfo, KEY, BLANK),
		.model = PG_ARGISNULL(MODEL) ? NULL : pg_cached_model(fcinfo, MODEL)->model,
		.weighting = pg_arg_weights(fcinfo, WEIGHTS)};
	IrtDistractors result;
	PgRows rows;

	pg_host_check(host, irt_analyse_distractors(host, pg_get_data(host, PG_GETARG_DATUM(DATA)),
												&request, &result));
	pg_rows_begin(&rows, fcinfo);
	for (const IrtItemOptions *item = result.items; item < result.items + result.n_items; item++)
		for (const IrtOption *option = item->options; option < item->options + item->n_options;
			 option++)
		{
			pg_rows_key(&rows, item->item);
			pg_rows_key(&rows, option->value);
			pg_rows_bool(&rows, option->is_key);
			pg_rows_double(&rows, option->n);
			pg_rows_double(&rows, option->share);
			pg_rows_double(&rows, option->point_biserial);
			pg_rows_double(&rows, option->mean_theta);
			pg_rows_text(&rows, irt_option_flag_names[option->flag]);
			pg_rows_int(&rows, option->points);
			pg_rows_text(&rows, option->reason);
			pg_rows_end_row(&rows);
		}
	PG_RETURN_VOID();
}
