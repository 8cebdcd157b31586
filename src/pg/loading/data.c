#include "pg/loading/data.h"

#include "core/data/store.h"
#include "pg/opaque.h"
#include "pg/rows.h"
#include "pg/entry.h"

static const PgOpaqueType data_type = {
	.name = "irt_data",
	.prefix = "irt_data:" CppAsString2(IRT_DATA_VERSION) ":",
	.hint = "Make irt_data with irt_responses or irt_collect.",
	.validate = irt_data_validate,
};

const IrtData *
pg_get_data(IrtHost *host, Datum datum)
{
	const struct varlena *stored = PG_DETOAST_DATUM_PACKED(datum);
	IrtData *data = IRT_NEW(host, IrtData, 1);

	pg_host_check(host, irt_data_read(host, VARDATA_ANY(stored), VARSIZE_ANY_EXHDR(stored), data));
	return data;
}

Datum
pg_data_datum(IrtHost *host, const IrtData *data)
{
	IrtWriter head = {.host = host};

	pg_host_check(host, irt_data_write_head(&head, data));
	return pg_opaque_datum(&head, data->bytes, data->offsets[data->n_patterns]);
}

PG_OPAQUE_IO(irt_data, data_type)

PG_MEMOIZED_ENTRY(irt_data_summary, 1)
{
	PgRows rows;
	const IrtData *data = pg_get_data(host, PG_GETARG_DATUM(0));
	double total_weight = 0;

	for (int pattern = 0; pattern < data->n_patterns; pattern++)
		total_weight += irt_data_weight(data, pattern);
	pg_rows_begin(&rows, fcinfo);
	pg_rows_int(&rows, data->n_persons);
	pg_rows_int(&rows, data->n_items);
	pg_rows_int(&rows, data->n_responses);
	pg_rows_int(&rows, data->n_patterns);
	pg_rows_int(&rows, data->n_groups);
	pg_rows_int(&rows, data->n_covariates);
	pg_rows_double(&rows, total_weight);
	pg_rows_end_row(&rows);
	PG_RETURN_VOID();
}
