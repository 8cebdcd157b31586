/* irt_simulate(), irt_simulate_data() and irt_simulate_at() */
#include "pg/model/model.h"

#include "access/htup_details.h"
#include "funcapi.h"
#include "miscadmin.h"

#include "core/simulation/simulate.h"
#include "pg/arguments.h"
#include "pg/entry.h"
#include "pg/loading/data.h"
#include "pg/keys.h"
#include "pg/curves/arguments.h"
#include "pg/rows.h"

/* The integer that stands for a category: its code, or its rank if the item has labels or
 * fractions. */
static int32
response_of(const IrtItem *item, int category)
{
	const double points = irt_item_has_fractions(item) ? category : irt_item_points(item, category);

	if (fabs(points) > PG_INT32_MAX)
		ereport(ERROR, (errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
						errmsg("the category code %.0f is out of range for type integer", points)));
	return (int32) points;
}

typedef struct Stream
{
	IrtHost host;
	IrtSimulator *simulator;
	Datum *item_names;
	Datum **labels;     /* by item and category */
	int64 first_person; /* of the block */
	int64 end_person;   /* one past the last of all */
	int n_persons;      /* in the block */
	int person, item;   /* the next row's, in the block */
	ArrayType *thetas;  /* reused for every person; NULL with one factor */
} Stream;

static const double *
read_covariates(FunctionCallInfo fcinfo, int argument, const IrtModel *model)
{
	const PgDoubles covariates = pg_arg_doubles(fcinfo, argument, "covariates");

	if (covariates.values && covariates.n != model->n_covariates)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("the model has %d covariates, but %d were given",
							   model->n_covariates, covariates.n)));
	return covariates.values;
}

static Stream *
open_stream(FunctionCallInfo fcinfo)
{
	Stream *stream = palloc0(sizeof(Stream));
	const int n_persons = pg_arg_int(fcinfo, 1, "n_persons", 0, PG_INT32_MAX);
	const int64 seed = DatumGetInt64(pg_arg_value(fcinfo, 2, "seed"));

	stream->first_person =
		pg_arg_int(fcinfo, 5, "first_person", 0, PG_INT32_MAX - Max(n_persons - 1, 0));
	stream->end_person = stream->first_person + n_persons;
	pg_host_init(&stream->host);

	const IrtModel *model =
		pg_get_model(&stream->host, PointerGetDatum(PG_DETOAST_DATUM_COPY(PG_GETARG_DATUM(0))));
	IrtSimulator *simulator =
		irt_simulator_new(&stream->host, model, pg_arg_population(fcinfo, 3, model),
						  read_covariates(fcinfo, 4, model), seed, n_persons);

	pg_host_check(&stream->host, simulator != NULL);
	stream->simulator = simulator;
	stream->item_names = palloc(simulator->form.n_items * sizeof(Datum));
	stream->labels = palloc(simulator->form.n_items * sizeof(Datum *));
	for (int j = 0; j < simulator->form.n_items; j++)
	{
		const IrtItem *item = simulator->form.items[j];

		stream->item_names[j] = pg_key_to_text(model->keys[simulator->form.keys[j]]);
		stream->labels[j] = palloc(item->n_categories * sizeof(Datum));
		for (int k = 0; k < item->n_categories; k++)
			stream->labels[j][k] = pg_key_to_text(item->categories[k]);
	}
	if (model->n_factors > 1)
		stream->thetas =
			DatumGetArrayTypeP(pg_doubles_datum(simulator->latent.mean, model->n_factors));
	return stream;
}

/* Draws a new block if the last is used up. False at the end. */
static bool
has_row(Stream *stream)
{
	if (stream->person < stream->n_persons)
		return true;
	CHECK_FOR_INTERRUPTS();
	stream->first_person += stream->n_persons;
	stream->n_persons = (int) Min(IRT_SIMULATED_BLOCK, stream->end_person - stream->first_person);
	stream->person = 0;
	if (stream->n_persons == 0 || stream->simulator->form.n_items == 0)
		return false;
	irt_simulate_block(stream->simulator, stream->first_person, stream->n_persons);
	return true;
}

static HeapTuple
take_row(Stream *stream, TupleDesc description)
{
	const IrtSimulator *simulator = stream->simulator;
	const IrtModel *model = simulator->form.model;
	const int person = stream->person, j = stream->item;
	const int category = simulator->categories[(size_t) person * simulator->form.n_items + j];
	const double *theta = simulator->thetas + (size_t) person * model->n_factors;
	Datum values[] = {Int32GetDatum(stream->first_person + person),
					  stream->item_names[j],
					  Int32GetDatum(response_of(simulator->form.items[j], category)),
					  Float8GetDatum(theta[0]),
					  stream->labels[j][category],
					  PointerGetDatum(stream->thetas)};
	bool nulls[] = {false, false, false, false, false, !stream->thetas};

	if (stream->thetas)
		memcpy(ARR_DATA_PTR(stream->thetas), theta, model->n_factors * sizeof(double));
	if (++stream->item == simulator->form.n_items)
	{
		stream->item = 0;
		stream->person++;
	}
	return heap_form_tuple(description, values, nulls);
}

PG_FUNCTION_INFO_V1(irt_simulate);
Datum
irt_simulate(PG_FUNCTION_ARGS)
{
	if (pg_any_null(fcinfo, 2))
		return pg_no_result(fcinfo);
	if (SRF_IS_FIRSTCALL())
	{
		FuncCallContext *first = SRF_FIRSTCALL_INIT();
		MemoryContext caller = MemoryContextSwitchTo(first->multi_call_memory_ctx);

		get_call_result_type(fcinfo, NULL, &first->tuple_desc);
		BlessTupleDesc(first->tuple_desc);
		first->user_fctx = open_stream(fcinfo);
		MemoryContextSwitchTo(caller);
	}

	FuncCallContext *call = SRF_PERCALL_SETUP();

	if (!has_row(call->user_fctx))
		SRF_RETURN_DONE(call);
	SRF_RETURN_NEXT(call, HeapTupleGetDatum(take_row(call->user_fctx, call->tuple_desc)));
}

PG_MEMOIZED_ENTRY(irt_simulate_data, 2)
{
	const Stream *stream = open_stream(fcinfo);
	const IrtModel *model = stream->simulator->form.model;
	const int group = stream->simulator->form.group;
	const double *covariates = read_covariates(fcinfo, 4, model);
	const IrtAttributes attributes = {.weight = 1,
									  .group = model->grouped ? &model->groups[group] : NULL,
									  .n_covariates = covariates ? model->n_covariates : 0,
									  .covariates = covariates};
	IrtBuilder builder = {.host = host};
	IrtData data;

	if (stream->end_person == stream->first_person || stream->simulator->form.n_items == 0)
		PG_RETURN_NULL();
	pg_host_check(host, irt_simulate_into(&builder, stream->simulator, stream->first_person,
										  stream->end_person - stream->first_person, &attributes) &&
							irt_builder_finish(host, &builder, &data));
	return pg_data_datum(host, &data);
}

PG_ENTRY(irt_simulate_at, 2)
{
	const IrtKey person = pg_arg_key(fcinfo, 2, "person");
	const int64 seed = DatumGetInt64(pg_arg_value(fcinfo, 3, "seed"));
	PgRows rows;
	const IrtModel *model = pg_cached_model(fcinfo, 0)->model;
	const double *theta = pg_arg_theta(host, fcinfo, 1, model->n_factors);
	IrtSimulator *simulator =
		irt_simulator_new(host, model, pg_arg_group(fcinfo, 4, model), NULL, seed, 1);

	pg_host_check(host, simulator != NULL);
	irt_simulate_person(simulator, person, theta);
	pg_rows_begin(&rows, fcinfo);
	for (int j = 0; j < simulator->form.n_items; j++)
	{
		const IrtItem *item = simulator->form.items[j];

		pg_rows_key(&rows, model->keys[simulator->form.keys[j]]);
		pg_rows_int(&rows, response_of(item, simulator->categories[j]));
		pg_rows_key(&rows, item->categories[simulator->categories[j]]);
		pg_rows_end_row(&rows);
	}
	PG_RETURN_VOID();
}
