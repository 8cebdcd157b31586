/*
 * The types irt_item and irt_model. Every way in decodes, validates and encodes afresh. The binary
 * form is the stored one without the digest.
 */
#include "pg/model/model.h"

#include "common/cryptohash.h"
#include "common/sha2.h"
#include "utils/builtins.h"

#include "core/model/codec.h"
#include "core/model/validate.h"
#include "pg/model/json_form.h"
#include "pg/entry.h"

IrtItem
pg_get_item(IrtHost *host, Datum value)
{
	const struct varlena *stored = PG_DETOAST_DATUM_PACKED(value);
	IrtItem item;

	pg_host_check(host,
				  irt_item_decode(host, VARDATA_ANY(stored), VARSIZE_ANY_EXHDR(stored), &item));
	return item;
}

static IrtModel *
decode_model(IrtHost *host, const char *bytes, size_t size)
{
	IrtModel *model = irt_model_decode(host, bytes, size);

	pg_host_check(host, model != NULL);
	return model;
}

static const char *
model_bytes(Datum value, size_t *size)
{
	const struct varlena *stored = PG_DETOAST_DATUM_PACKED(value);
	const size_t skipped = Min(VARSIZE_ANY_EXHDR(stored), PG_MODEL_DIGEST_SIZE);

	*size = VARSIZE_ANY_EXHDR(stored) - skipped;
	return VARDATA_ANY(stored) + skipped;
}

IrtModel *
pg_get_model(IrtHost *host, Datum value)
{
	size_t size;
	const char *bytes = model_bytes(value, &size);
	const IrtFailure *failure = irt_failure_decode(host, bytes, size);

	pg_host_check(host, !failure || irt_failure_refuse(host, failure));
	return decode_model(host, bytes, size);
}

const IrtFailure *
pg_get_failure(IrtHost *host, Datum value)
{
	size_t size;
	const char *bytes = model_bytes(value, &size);

	return irt_failure_decode(host, bytes, size);
}

static bytea *
new_value(size_t header_size, const void *bytes, size_t size)
{
	bytea *value = palloc(VARHDRSZ + header_size + size);

	SET_VARSIZE(value, VARHDRSZ + header_size + size);
	memcpy(VARDATA(value) + header_size, bytes, size);
	return value;
}

Datum
pg_item_datum(IrtHost *host, const IrtItem *item)
{
	const IrtMark mark = irt_mark(host);
	IrtWriter writer = {.host = host};

	pg_host_check(host, irt_item_validate(host, item));
	irt_item_encode(&writer, item);

	bytea *value = new_value(0, writer.bytes, writer.size);

	irt_release(host, mark);
	return PointerGetDatum(value);
}

/* Roles share a backend's cache, so nobody must be able to make a model pass for another. */
void
pg_write_digest(const uint8 *bytes, size_t size, char *digest)
{
	pg_cryptohash_ctx *hash = pg_cryptohash_create(PG_SHA256);
	uint8 whole[PG_SHA256_DIGEST_LENGTH];

	if (pg_cryptohash_init(hash) < 0 || pg_cryptohash_update(hash, bytes, size) < 0 ||
		pg_cryptohash_final(hash, whole, sizeof whole) < 0)
		elog(ERROR, "could not compute the SHA-256 digest of a value");
	pg_cryptohash_free(hash);
	memcpy(digest, whole, PG_MODEL_DIGEST_SIZE);
}

static Datum
with_digest(const IrtWriter *writer)
{
	bytea *value = new_value(PG_MODEL_DIGEST_SIZE, writer->bytes, writer->size);

	pg_write_digest(writer->bytes, writer->size, VARDATA(value));
	return PointerGetDatum(value);
}

Datum
pg_model_datum(IrtHost *host, const IrtModel *model)
{
	const IrtMark mark = irt_mark(host);
	IrtWriter writer = {.host = host};

	pg_host_check(host, irt_model_validate(host, model));
	irt_model_encode(&writer, model);

	const Datum value = with_digest(&writer);

	irt_release(host, mark);
	return value;
}

Datum
pg_failure_datum(IrtHost *host, const IrtFailure *failure)
{
	IrtWriter writer = {.host = host};

	pg_host_check(host, irt_failure_validate(host, failure));
	irt_failure_encode(&writer, failure);
	return with_digest(&writer);
}

static Datum
model_from_json(IrtHost *host, PgJson json)
{
	const PgJson failed = pg_json_field(json, "failed"), hint = pg_json_field(json, "hint");

	if (!pg_json_present(failed))
		return pg_model_datum(host, pg_model_from_json(host, json));
	pg_json_allow_fields(json, (const char *const[]){"failed", "hint", NULL});
	return pg_failure_datum(host, &(IrtFailure){pg_json_string(failed),
												pg_json_present(hint) ? pg_json_string(hint) : ""});
}

static char *
failure_to_json(const IrtFailure *failure)
{
	StringInfoData out;

	initStringInfo(&out);
	pg_json_open(&out, NULL, '{');
	pg_json_put_string(&out, "failed", failure->message);
	if (*failure->hint)
		pg_json_put_string(&out, "hint", failure->hint);
	pg_json_close(&out, '}');
	return pg_json_finish(&out);
}

static Datum
item_from_json(IrtHost *host, PgJson json)
{
	const IrtItem item = pg_item_from_json(host, json);

	return pg_item_datum(host, &item);
}

static const char *
take_message(StringInfo message, size_t *size)
{
	*size = (size_t) (message->len - message->cursor);
	message->cursor = message->len;
	return message->data + message->len - *size;
}

PG_INPUT_ENTRY(irt_item_in)
{
	return item_from_json(host, pg_json_parse(PG_GETARG_CSTRING(0), "irt_item"));
}

PG_ENTRY(irt_item_from_jsonb, 1)
{
	return item_from_json(host, pg_json_root(PG_GETARG_JSONB_P(0), "irt_item"));
}

PG_ENTRY(irt_item_out, 1)
{
	const IrtItem item = pg_get_item(host, PG_GETARG_DATUM(0));

	PG_RETURN_CSTRING(pg_item_to_json(&item));
}

PG_FUNCTION_INFO_V1(irt_item_to_jsonb);
Datum
irt_item_to_jsonb(PG_FUNCTION_ARGS)
{
	return DirectFunctionCall1(jsonb_in, irt_item_out(fcinfo));
}

PG_ENTRY(irt_item_recv, 1)
{
	size_t size;
	const char *bytes = take_message((StringInfo) PG_GETARG_POINTER(0), &size);
	IrtItem item;

	pg_host_check(host, irt_item_decode(host, bytes, size, &item));
	return pg_item_datum(host, &item);
}

PG_FUNCTION_INFO_V1(irt_item_send);
Datum
irt_item_send(PG_FUNCTION_ARGS)
{
	PG_RETURN_BYTEA_P(PG_GETARG_BYTEA_P_COPY(0));
}

PG_INPUT_ENTRY(irt_model_in)
{
	return model_from_json(host, pg_json_parse(PG_GETARG_CSTRING(0), "irt_model"));
}

PG_MEMOIZED_ENTRY(irt_model_from_jsonb, 1)
{
	return model_from_json(host, pg_json_root(PG_GETARG_JSONB_P(0), "irt_model"));
}

PG_ENTRY(irt_model_out, 1)
{
	const Datum value = PointerGetDatum(PG_DETOAST_DATUM_PACKED(PG_GETARG_DATUM(0)));
	const IrtFailure *failure = pg_get_failure(host, value);

	PG_RETURN_CSTRING(failure ? failure_to_json(failure)
							  : pg_model_to_json(pg_get_model(host, value)));
}

PG_FUNCTION_INFO_V1(irt_model_to_jsonb);
Datum
irt_model_to_jsonb(PG_FUNCTION_ARGS)
{
	return DirectFunctionCall1(jsonb_in, irt_model_out(fcinfo));
}

PG_ENTRY(irt_model_recv, 1)
{
	size_t size;
	const char *bytes = take_message((StringInfo) PG_GETARG_POINTER(0), &size);
	const IrtFailure *failure = irt_failure_decode(host, bytes, size);

	return failure ? pg_failure_datum(host, failure)
				   : pg_model_datum(host, decode_model(host, bytes, size));
}

PG_FUNCTION_INFO_V1(irt_model_send);
Datum
irt_model_send(PG_FUNCTION_ARGS)
{
	size_t size;
	const char *bytes = model_bytes(PG_GETARG_DATUM(0), &size);

	PG_RETURN_BYTEA_P(new_value(0, bytes, size));
}
