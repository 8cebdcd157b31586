/*
 * SQL values as keys and responses, and back. Keys are UTF-8 whatever the database's encoding.
 *
 * A key's text is borrowed from its datum or lives in the current memory context. A `role` names
 * the argument in errors ("item", "person", "group_id") and must outlive the PgKeyType.
 */
#ifndef IRT_PG_KEYS_H
#define IRT_PG_KEYS_H

#include "postgres.h"

#include "catalog/pg_type.h"
#include "fmgr.h"
#include "utils/array.h"
#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif

#include "core/base/key.h"

typedef struct PgKeyType
{
	Oid base; /* under any domain; TEXTOID for varchar too, ANYENUMOID for every enum */
	bool utf8_text;
	const char *role;
} PgKeyType;

/* These look in the catalogs, so keep the result. A type that cannot be a key is an error. */
PgKeyType pg_key_type(Oid type, const char *role);
PgKeyType pg_key_argument_type(FunctionCallInfo fcinfo, int argument, const char *role);

/* As pg_key_type(), for a caller with its own error: InvalidOid if the type cannot be a key. */
Oid pg_key_base_type(Oid type);

IrtKey pg_key_general(const PgKeyType *type, Datum datum);
bool pg_response_general(const PgKeyType *type, Datum datum, IrtKey *value);

/* The key of a datum that is not NULL. */
static pg_attribute_always_inline IrtKey
pg_key(const PgKeyType *type, Datum datum)
{
	if (likely(type->base == INT4OID))
		return irt_key_integer(DatumGetInt32(datum));
	if (type->base == INT8OID && (uint64) DatumGetInt64(datum) < IRT_KEY_INTEGER_LIMIT)
		return irt_key_integer(DatumGetInt64(datum));
	if (type->utf8_text && VARATT_IS_SHORT(DatumGetPointer(datum)) &&
		!VARATT_IS_EXTERNAL(DatumGetPointer(datum)))
	{
		const char *text = VARDATA_SHORT(DatumGetPointer(datum));
		const size_t length = VARSIZE_SHORT(DatumGetPointer(datum)) - VARHDRSZ_SHORT;

		return length > 0 && text[0] > '9' ? (IrtKey){.text = text, .number = (int64) length}
										   : irt_key_from_text(text, length);
	}
	return pg_key_general(type, datum);
}

/*
 * The response in a datum that is not NULL; false if it is blank, which means "not given".
 * Booleans are 0 and 1; text is trimmed, and is an integer if it spells one ('+1', '01', '1.0').
 * A number may be in half or quarter points.
 */
static pg_attribute_always_inline bool
pg_response(const PgKeyType *type, Datum datum, IrtKey *value)
{
	if (likely(type->base == INT4OID))
		*value = irt_key_integer(DatumGetInt32(datum));
	else if (type->base == INT2OID)
		*value = irt_key_integer(DatumGetInt16(datum));
	else if (type->base == BOOLOID)
		*value = irt_key_integer(DatumGetBool(datum));
	else
	{
		/* A key of its own lets the caller's stay in registers on the quick paths. */
		IrtKey general;

		if (!pg_response_general(type, datum, &general))
			return false;
		*value = general;
	}
	return true;
}

/* The same from text in the database's encoding, such as a jsonb string. */
IrtKey pg_key_from_string(const char *string, size_t length);
bool pg_response_from_string(const char *string, size_t length, IrtKey *value);

/* A key as a terminated string in the database's encoding, and as a text datum. */
char *pg_key_to_cstring(IrtKey key);
Datum pg_key_to_text(IrtKey key);

/* UTF-8 as a text value in the database's encoding. */
Datum pg_utf8_datum(const char *text, size_t length);

/*
 * The keys in an array of any key type, in its order. NULL elements and more than one dimension
 * are errors.
 */
IrtKey *pg_keys_from_array(ArrayType *array, const char *role, int *n_keys);

/* Rereads categories' labels as responses are read, so that the two match. */
void pg_keys_to_codes(IrtKey *keys, int n);

/* Throws the error for a key that is NULL. */
void pg_null_key(const char *role) __attribute__((noreturn));

#endif
