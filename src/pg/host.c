#include "pg/host.h"

#include <limits.h>
#include <unistd.h>

#include "access/parallel.h"
#include "fmgr.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "optimizer/cost.h"
#include "pgstat.h"
#include "utils/builtins.h"
#include "utils/guc.h"

#include "core/base/linalg.h"
#include "pg/planner.h"

PG_MODULE_MAGIC;

#define KILOBYTE ((size_t) 1024)

static int max_threads = 8;
static int max_memory_kb = 4 * 1024 * 1024;
static int n_processors; /* 0 until _PG_init has run */

/* Whether the session loaded an earlier version before an update. That one owns the settings. */
static bool settings_are_foreign;

static void
refuse_blas(void)
{
	ereport(
		ERROR,
		(errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"),
		 errdetail("Failed to map the 128 MB that a connection needs to fit or check models.")));
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the server's name */
PGDLLEXPORT void _PG_init(void);

void
_PG_init(void)
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
{
	/* The server calls this again when it loads irt.so, which is linked to this library. */
	if (n_processors > 0)
		return;
	n_processors = (int) Max(1, sysconf(_SC_NPROCESSORS_ONLN));
	pg_planner_install();
	irt_on_blas_without_memory = refuse_blas;
	settings_are_foreign = (GetConfigOptionFlags("irt.max_memory", true) & GUC_UNIT_KB) != 0;
	if (settings_are_foreign)
		return;
	DefineCustomIntVariable("irt.max_threads", "Most threads that one call may use.", NULL,
							&max_threads, max_threads, 1, 64, PGC_SUSET, 0, NULL, NULL, NULL);
	DefineCustomIntVariable("irt.max_memory", "Most working memory that one call may use.", NULL,
							&max_memory_kb, max_memory_kb, 1024, MAX_KILOBYTES, PGC_SUSET,
							GUC_UNIT_KB, NULL, NULL, NULL);
	EmitWarningsOnPlaceholders("irt");
}

static void *
allocate(IrtHost *host, size_t size)
{
	if (host->used + size > host->limit)
		ereport(ERROR,
				(errcode(ERRCODE_CONFIGURATION_LIMIT_EXCEEDED),
				 errmsg("this call needs more memory than irt.max_memory (%d kB)", max_memory_kb),
				 errhint("Raise irt.max_memory, or work on fewer items or persons.")));
	return MemoryContextAllocHuge(host->context, size);
}

static void
release(IrtHost *host, void *memory)
{
	pfree(memory);
}

static void
check_interrupts(IrtHost *host)
{
	CHECK_FOR_INTERRUPTS();
}

static void
report_progress(IrtHost *host, const char *state)
{
	pgstat_report_appname(state);
}

void
pg_host_init(IrtHost *host)
{
	if (settings_are_foreign)
	{
		max_threads = pg_strtoint32(GetConfigOption("irt.max_threads", false, false));
		max_memory_kb = pg_strtoint32(GetConfigOption("irt.max_memory", false, false));
	}

	const int allowed = Min(max_threads, n_processors);

	/* Field by field: this runs for every scored row, and the message buffer is large. */
	host->allocate = allocate;
	host->free = release;
	host->poll = check_interrupts;
	host->progress = NULL;
	host->context = CurrentMemoryContext;
	host->threads = IsParallelWorker() ? 1 : Min(max_parallel_workers_per_gather + 1, allowed);
	host->used = 0;
	host->limit = max_memory_kb * KILOBYTE;
	host->top = NULL;
	host->spares = NULL;
	host->room = NULL;
	host->n_room = 0;
	host->error.status = IRT_OK;
}

/* The core writes UTF-8, and may have cut it inside a character. */
static const char *
in_server_encoding(const char *text)
{
	const int length = pg_encoding_verifymbstr(PG_UTF8, text, (int) strlen(text));

	return pg_any_to_server(pnstrdup(text, length), length, PG_UTF8);
}

void
pg_host_raise(const IrtHost *host)
{
	static const int sqlstates[] = {
		[IRT_OK] = ERRCODE_INTERNAL_ERROR,
		[IRT_BAD_ARGUMENT] = ERRCODE_INVALID_PARAMETER_VALUE,
		[IRT_BAD_DATA] = ERRCODE_DATA_EXCEPTION,
		[IRT_DUPLICATE] = ERRCODE_CARDINALITY_VIOLATION,
		[IRT_UNKNOWN] = ERRCODE_UNDEFINED_OBJECT,
		[IRT_CORRUPT] = ERRCODE_INVALID_BINARY_REPRESENTATION,
		[IRT_TOO_LARGE] = ERRCODE_PROGRAM_LIMIT_EXCEEDED,
		[IRT_NOT_READY] = ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE,
		[IRT_UNSUPPORTED] = ERRCODE_FEATURE_NOT_SUPPORTED,
	};
	const IrtError *error = &host->error;

	if (error->status == IRT_OK)
		elog(ERROR, "irt failed without saying why");

	const char *message = in_server_encoding(error->message);
	const char *hint = error->hint ? in_server_encoding(error->hint) : NULL;

	ereport(ERROR, (errcode(sqlstates[error->status]), errmsg("%s", message),
					hint ? errhint("%s", hint) : 0));
}

void
pg_host_run_with_progress(IrtHost *host, bool (*job)(IrtHost *host, void *argument), void *argument)
{
	host->progress = report_progress;
	PG_TRY();
	{
		pg_host_check(host, job(host, argument));
	}
	PG_FINALLY();
	{
		host->progress = NULL;
		pgstat_report_appname(application_name);
	}
	PG_END_TRY();
}
