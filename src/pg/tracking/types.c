/* The stored values. A tracker starts with a digest of the rest, which input recomputes. */
#include "pg/tracking/tracking.h"

#include "pg/model/model.h"
#include "pg/opaque.h"

static const IrtTracker *
decode_tracker(IrtHost *host, const void *bytes, size_t size)
{
	const size_t skipped = Min(size, PG_MODEL_DIGEST_SIZE);

	return irt_tracker_decode(host, (const char *) bytes + skipped, size - skipped);
}

static bool
validate_tracker(IrtHost *host, const void *bytes, size_t size)
{
	return decode_tracker(host, bytes, size) != NULL;
}

static bool
validate_learner(IrtHost *host, const void *bytes, size_t size)
{
	IrtLearner learner;

	return irt_learner_decode(host, bytes, size, &learner);
}

static const PgOpaqueType attempts_type = {
	"irt_attempts", "irt_attempts:1:", "Make it with the aggregate irt_attempts.",
	irt_attempts_validate};
static const PgOpaqueType tracker_type = {
	"irt_tracker", "irt_tracker:1:", "Make it with irt_fit_tracker.", validate_tracker};
static const PgOpaqueType learner_type = {
	"irt_learner", "irt_learner:1:", "Make it with irt_learn.", validate_learner};

PG_OPAQUE_IO(irt_attempts, attempts_type)
PG_OPAQUE_IO(irt_learner, learner_type)

static Datum
with_digest(Datum tracker)
{
	char *digest = VARDATA(DatumGetPointer(tracker));

	pg_write_digest((const uint8 *) digest + PG_MODEL_DIGEST_SIZE,
					VARSIZE(DatumGetPointer(tracker)) - VARHDRSZ - PG_MODEL_DIGEST_SIZE, digest);
	/* The cache must not take it for a model that has the same bytes. */
	digest[0] ^= 1;
	return tracker;
}

PG_INPUT_ENTRY(irt_tracker_in)
{
	return with_digest(pg_opaque_in(host, &tracker_type, fcinfo));
}

PG_ENTRY(irt_tracker_out, 1)
{
	return pg_opaque_out(&tracker_type, fcinfo);
}

PG_ENTRY(irt_tracker_recv, 1)
{
	return with_digest(pg_opaque_recv(host, &tracker_type, fcinfo));
}

IrtAttempts
pg_get_attempts(IrtHost *host, Datum value)
{
	const struct varlena *stored = PG_DETOAST_DATUM_PACKED(value);
	IrtAttempts attempts;

	pg_host_check(
		host, irt_attempts_read(host, VARDATA_ANY(stored), VARSIZE_ANY_EXHDR(stored), &attempts));
	return attempts;
}

IrtLearner
pg_get_learner(IrtHost *host, NullableDatum value)
{
	IrtLearner learner = {.host = host};

	if (!value.isnull)
	{
		const struct varlena *stored = PG_DETOAST_DATUM_PACKED(value.value);

		pg_host_check(host, irt_learner_decode(host, VARDATA_ANY(stored), VARSIZE_ANY_EXHDR(stored),
											   &learner));
	}
	return learner;
}

static const void *
index_tracker(IrtHost *host, Datum value)
{
	const IrtTracker *tracker = decode_tracker(host, VARDATA(DatumGetPointer(value)),
											   VARSIZE(DatumGetPointer(value)) - VARHDRSZ);

	pg_host_check(host, tracker != NULL);
	return irt_index_tracker(host, tracker);
}

const IrtIndexedTracker *
pg_cached_tracker(FunctionCallInfo fcinfo)
{
	return pg_cached_value(fcinfo, 0, index_tracker)->value;
}

Datum
pg_attempts_datum(IrtHost *host, const IrtAttempts *attempts)
{
	IrtWriter head = {.host = host};

	irt_attempts_write_head(&head, attempts);
	return pg_opaque_datum(&head, attempts->bytes, attempts->size);
}

Datum
pg_tracker_datum(IrtHost *host, const IrtTracker *tracker)
{
	IrtWriter writer = {.host = host};

	irt_write_bytes(&writer, (char[PG_MODEL_DIGEST_SIZE]){0}, PG_MODEL_DIGEST_SIZE);
	irt_tracker_encode(&writer, tracker);
	pg_host_check(host, validate_tracker(host, writer.bytes, writer.size));
	return with_digest(pg_opaque_datum(&writer, NULL, 0));
}

Datum
pg_learner_datum(IrtHost *host, const IrtLearner *learner)
{
	IrtWriter writer = {.host = host};

	irt_learner_encode(&writer, learner);
	return pg_opaque_datum(&writer, NULL, 0);
}
