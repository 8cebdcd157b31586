/*
 * Runs libFuzzer inside a backend, on the text or the binary input of one type. What is accepted
 * must print and read back unchanged, and then goes through the queries of fuzz.uses (uses.sql).
 *
 * An error is a fair answer. A fault is a sanitizer's report, an internal error, a NaN, a false
 * column named "holds", or work that ignores a cancel. Each is logged with its input.
 */
#include "pg/host.h"

#include <math.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "access/xact.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "storage/ipc.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/resowner.h"

#include "core/chunks/request.h"

#define MOST_USES 100
#define TICK_MICROSECONDS 250000 /* of CPU time, after which a step is cancelled */
#define MOST_TICKS 40

/* NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name */
int LLVMFuzzerRunDriver(int *argc, char ***argv, int (*test)(const uint8_t *bytes, size_t size));

typedef struct Use
{
	const char *query;
	SPIPlanPtr plan;
	long n_answered;
	bool faulted;
} Use;

/* libFuzzer's callback has no argument of ours. */
static struct
{
	Oid type; /* bytea for a chunk request */
	bool binary;
	int n_uses, uses_per_input;
	int cpu_seconds; /* 0 leaves the end to libFuzzer, whose own limit is on wall time */
	Use reading, uses[MOST_USES];
	MemoryContext context;
	const uint8_t *bytes;
	size_t size;
	Datum value;
	long n_inputs, n_cancelled;
} run;

static volatile sig_atomic_t ticks;

static void
on_tick(int number)
{
	if (++ticks > MOST_TICKS)
		abort();
	if (ticks > 1)
		QueryCancelPending = InterruptPending = true;
}

/* ---- Ways in and out */

static bytea *
new_bytea(const void *bytes, size_t size)
{
	return (bytea *) cstring_to_text_with_len(bytes, (int) size);
}

static Datum
from_binary(Oid type, const void *bytes, size_t size)
{
	StringInfoData message = {
		.data = palloc(size + 1), .len = (int) size, .maxlen = (int) size + 1};
	Oid function, parameter;

	memcpy(message.data, bytes, size);
	message.data[size] = '\0';
	getTypeBinaryInputInfo(type, &function, &parameter);
	return OidReceiveFunctionCall(function, &message, parameter, -1);
}

static Datum
from_text(Oid type, char *string)
{
	Oid function, parameter;

	getTypeInputInfo(type, &function, &parameter);
	return OidInputFunctionCall(function, string, parameter, -1);
}

static bytea *
to_binary(Oid type, Datum value)
{
	Oid function;
	bool varlena;

	getTypeBinaryOutputInfo(type, &function, &varlena);
	return OidSendFunctionCall(function, value);
}

static char *
to_text(Oid type, Datum value)
{
	Oid function;
	bool varlena;

	getTypeOutputInfo(type, &function, &varlena);
	return OidOutputFunctionCall(function, value);
}

/* For a type written in base 64, an input without the prefix is the bytes to be written so. */
static char *
input_as_text(void)
{
	const char *name = format_type_be(run.type);
	char *string = palloc0(run.size + 1);

	memcpy(string, run.bytes, run.size);
	if (strcmp(name, "irt_item") == 0 || strcmp(name, "irt_model") == 0 ||
		strcmp(name, "irt_pattern") == 0 || strncmp(string, "irt", 3) == 0)
		return pg_client_to_server(string, (int) strlen(string));

	char *next = TextDatumGetCString(
		DirectFunctionCall2(binary_encode, PointerGetDatum(new_bytea(run.bytes, run.size)),
							CStringGetTextDatum("base64")));

	string = psprintf("%s:1:%s", name, next);
	next = string;
	for (const char *c = string; *c; c++)
		if (*c != '\n')
			*next++ = *c;
	*next = '\0';
	return string;
}

/* ---- What must hold */

static void
require_same(Oid type, const bytea *sent, Datum again, const char *form)
{
	if (!DatumGetBool(DirectFunctionCall2(byteaeq, PointerGetDatum(sent),
										  PointerGetDatum(to_binary(type, again)))))
		elog(ERROR, "its %s form reads back as another value", form);
}

static void
require_round_trips(Oid type, Datum value)
{
	const MemoryContext context = CurrentMemoryContext;

	PG_TRY();
	{
		const bytea *sent = to_binary(type, value);

		require_same(type, sent, from_binary(type, VARDATA(sent), VARSIZE(sent) - VARHDRSZ),
					 "binary");
		require_same(type, sent, from_text(type, to_text(type, value)), "text");
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(context);

		const ErrorData *error = CopyErrorData();

		if (error->sqlerrcode == ERRCODE_QUERY_CANCELED)
			PG_RE_THROW();
		FlushErrorState();
		elog(ERROR, "%s does not survive a round trip: %s", format_type_be(type), error->message);
	}
	PG_END_TRY();
}

static bool
has_nan(Oid type, Datum value)
{
	if (type != FLOAT8ARRAYOID)
		return type == FLOAT8OID && isnan(DatumGetFloat8(value));

	ArrayIterator elements = array_create_iterator(DatumGetArrayTypeP(value), 0, NULL);

	for (bool null; array_iterate(elements, &value, &null);)
		if (!null && isnan(DatumGetFloat8(value)))
			return true;
	return false;
}

static void
check_row(HeapTuple row, TupleDesc columns)
{
	for (int i = 1; i <= columns->natts; i++)
	{
		const char *name = NameStr(TupleDescAttr(columns, i - 1)->attname);
		const Oid type = SPI_gettypeid(columns, i);
		bool null;
		const Datum value = SPI_getbinval(row, columns, i, &null);

		if (strcmp(name, "holds") == 0 && (null || !DatumGetBool(value)))
			elog(ERROR, "the property does not hold");
		if (!null && has_nan(type, value))
			elog(ERROR, "%s is NaN", name);
		if (!null && type >= FirstNormalObjectId)
			require_round_trips(type, value);
	}
}

/* ---- Steps */

static void
read_input(const Use *use)
{
	if (run.type == BYTEAOID)
	{
		IrtHost host;
		IrtRequest request;

		pg_host_init(&host);
		pg_host_check(&host, irt_request_decode(&host, run.bytes, run.size, &request));
		run.value = PointerGetDatum(new_bytea(run.bytes, run.size));
		return;
	}
	run.value = run.binary ? from_binary(run.type, run.bytes, run.size)
						   : from_text(run.type, input_as_text());
	require_round_trips(run.type, run.value);
}

static void
use_value(const Use *use)
{
	SPI_execute_plan(use->plan, &run.value, NULL, true, 0);
	MemoryContextSwitchTo(run.context);
	for (uint64 i = 0; i < SPI_processed; i++)
		check_row(SPI_tuptable->vals[i], SPI_tuptable->tupdesc);
	SPI_freetuptable(SPI_tuptable);
}

static void
note_error(Use *use, const ErrorData *error)
{
	run.n_cancelled += error->sqlerrcode == ERRCODE_QUERY_CANCELED;
	if (error->sqlerrcode != ERRCODE_INTERNAL_ERROR || use->faulted)
		return;
	use->faulted = true;
	(void) fprintf(stderr, "FAULT: %s\n  in: %s\n  input: %s\n", error->message, use->query,
				   to_text(BYTEAOID, PointerGetDatum(new_bytea(run.bytes, run.size))));
}

/* True if the step raised no error. */
static bool
attempt(void (*step)(const Use *use), Use *use)
{
	const ResourceOwner owner = CurrentResourceOwner;
	const long before = use->n_answered;

	BeginInternalSubTransaction(NULL);
	MemoryContextSwitchTo(run.context);
	ticks = 0;
	QueryCancelPending = false;
	PG_TRY();
	{
		step(use);
		use->n_answered++;
	}
	PG_CATCH();
	{
		HOLD_INTERRUPTS();
		MemoryContextSwitchTo(run.context);

		const ErrorData *error = CopyErrorData();

		FlushErrorState();
		note_error(use, error);
		RESUME_INTERRUPTS();
	}
	PG_END_TRY();
	RollbackAndReleaseCurrentSubTransaction();
	MemoryContextSwitchTo(run.context);
	CurrentResourceOwner = owner;
	return use->n_answered > before;
}

/* ---- The run */

/* A query that never answers tests nothing. */
static void
print_counts(void)
{
	long n_answered = 0;

	for (const Use *use = run.uses; use < run.uses + run.n_uses; use++)
	{
		n_answered += use->n_answered;
		if (use->n_answered == 0 && run.uses_per_input >= run.n_uses)
			(void) fprintf(stderr, "FAULT: no input got an answer\n  in: %s\n", use->query);
	}
	(void) fprintf(stderr,
				   "COUNTS: %ld CPU seconds, %ld inputs, %ld accepted, %ld queries answered, "
				   "%ld cancelled\n",
				   (long) (clock() / CLOCKS_PER_SEC), run.n_inputs, run.reading.n_answered,
				   n_answered, run.n_cancelled);
}

static int
test_input(const uint8_t *bytes, size_t size)
{
	if (run.cpu_seconds > 0 && clock() / CLOCKS_PER_SEC >= run.cpu_seconds)
	{
		print_counts();
		shmem_exit(0);
		_exit(0);
	}
	run.bytes = bytes;
	run.size = size;
	run.n_inputs++;
	if (attempt(read_input, &run.reading))
	{
		const uint64_t first = irt_hash_bytes(bytes, size) % run.n_uses;

		for (int i = 0; i < Min(run.uses_per_input, run.n_uses); i++)
			attempt(use_value, &run.uses[(first + i) % run.n_uses]);
	}
	MemoryContextReset(run.context);
	return 0;
}

static void
prepare_uses(void)
{
	Oid argument = OIDOID;
	Datum type = ObjectIdGetDatum(run.type);

	SPI_execute_with_args("SELECT query FROM fuzz.uses WHERE type = $1 ORDER BY id", 1, &argument,
						  &type, NULL, true, MOST_USES);
	run.reading.query = "input";
	run.n_uses = (int) SPI_processed;

	const SPITupleTable *rows = SPI_tuptable;

	for (int i = 0; i < run.n_uses; i++)
	{
		Use *use = &run.uses[i];

		use->query = SPI_getvalue(rows->vals[i], rows->tupdesc, 1);
		use->plan = SPI_prepare_cursor(use->query, 1, &run.type, CURSOR_OPT_GENERIC_PLAN);
		SPI_keepplan(use->plan);
	}
}

/* (type, binary, uses_per_input, cpu_seconds, libFuzzer's command line). It ends the process. */
PG_FUNCTION_INFO_V1(irt_fuzz);
Datum
irt_fuzz(PG_FUNCTION_ARGS)
{
	const struct timeval tick = {.tv_usec = TICK_MICROSECONDS};
	Datum *words;
	int argc;

	deconstruct_array(PG_GETARG_ARRAYTYPE_P(4), TEXTOID, -1, false, TYPALIGN_INT, &words, NULL,
					  &argc);

	char **argv = palloc0((argc + 1) * sizeof(char *));

	for (int i = 0; i < argc; i++)
		argv[i] = TextDatumGetCString(words[i]);
	run.type = PG_GETARG_OID(0);
	run.binary = PG_GETARG_BOOL(1);
	run.uses_per_input = PG_GETARG_INT32(2);
	run.cpu_seconds = PG_GETARG_INT32(3);
	run.context = AllocSetContextCreate(CurrentMemoryContext, "fuzz", ALLOCSET_DEFAULT_SIZES);
	SPI_connect();
	prepare_uses();
	(void) atexit(print_counts);
	pqsignal(SIGPROF, on_tick);
	setitimer(ITIMER_PROF, &(struct itimerval){.it_interval = tick, .it_value = tick}, NULL);
	PG_RETURN_INT32(LLVMFuzzerRunDriver(&argc, &argv, test_input));
}
