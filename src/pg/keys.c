#include "pg/keys.h"

#include <math.h>

#include "access/htup_details.h"
#include "catalog/pg_collation.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"
#include "utils/uuid.h"

#include "core/base/limits.h"
#include "core/data/pattern.h"

/* No value has this pseudo-type, so it can stand for citext. */
#define CITEXT_BASE ANYOID

/* irt_key and irt_untyped are text under other names. Like citext, they have no fixed OID. */
static Oid
base_by_name(Oid type)
{
	HeapTuple row = SearchSysCache1(TYPEOID, ObjectIdGetDatum(type));
	const char *name = NameStr(((Form_pg_type) GETSTRUCT(row))->typname);
	const Oid base = strcmp(name, "irt_key") == 0 || strcmp(name, "irt_untyped") == 0 ? TEXTOID
					 : strcmp(name, "citext") == 0                                    ? CITEXT_BASE
																					  : InvalidOid;

	ReleaseSysCache(row);
	return base;
}

Oid
pg_key_base_type(Oid type)
{
	switch (type)
	{
		case INT2OID:
		case INT4OID:
		case INT8OID:
		case FLOAT4OID:
		case FLOAT8OID:
		case NUMERICOID:
		case BOOLOID:
		case TEXTOID:
		case BPCHAROID:
		case NAMEOID:
		case CHAROID:
		case UUIDOID:
		case UNKNOWNOID:
			return type;
		case VARCHAROID:
			return TEXTOID;
		default:
			break;
	}
	switch (get_typtype(type))
	{
		case TYPTYPE_DOMAIN:
			return pg_key_base_type(getBaseType(type));
		case TYPTYPE_ENUM:
			return ANYENUMOID;
		case TYPTYPE_BASE:
			return get_typlen(type) == -1 ? base_by_name(type) : InvalidOid;
		default:
			return InvalidOid;
	}
}

PgKeyType
pg_key_type(Oid type, const char *role)
{
	const Oid base = pg_key_base_type(type);

	if (!OidIsValid(base))
		ereport(ERROR, (errcode(ERRCODE_DATATYPE_MISMATCH),
						errmsg("%s cannot be of type %s", role, format_type_be(type)),
						errhint("Cast it to an integer or to text.")));
	return (PgKeyType){.base = base,
					   .role = role,
					   .utf8_text = base == TEXTOID && GetDatabaseEncoding() == PG_UTF8};
}

PgKeyType
pg_key_argument_type(FunctionCallInfo fcinfo, int argument, const char *role)
{
	return pg_key_type(get_fn_expr_argtype(fcinfo->flinfo, argument), role);
}

void
pg_null_key(const char *role)
{
	ereport(ERROR, (errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED), errmsg("%s is NULL", role),
					errhint("Leave out such rows, or give them a value with coalesce().")));
}

/* Returns the string itself if it needs no conversion. */
static const char *
to_utf8(const char *string, size_t *length)
{
	if (GetDatabaseEncoding() == PG_UTF8)
		return string;

	const char *converted = pg_server_to_any(string, (int) *length, PG_UTF8);

	if (converted != string)
		*length = strlen(converted);
	return converted;
}

IrtKey
pg_key_from_string(const char *string, size_t length)
{
	size_t utf8_length = length;
	const char *utf8 = to_utf8(string, &utf8_length);

	if (unlikely(utf8_length > IRT_MAX_KEY_BYTES))
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("key or label \"%.*s...\" is longer than the limit of %d bytes",
							   pg_mbcliplen(string, (int) length, 40), string, IRT_MAX_KEY_BYTES),
						errhint("Pass a shorter key, such as its md5().")));
	return irt_key_from_text(utf8, utf8_length);
}

static IrtKey
key_from_cstring(const char *string)
{
	return pg_key_from_string(string, strlen(string));
}

bool
pg_response_from_string(const char *string, size_t length, IrtKey *value)
{
	if (!irt_response_from_text(string, length, value))
		return false;
	if (value->text)
		*value = pg_key_from_string(value->text, (size_t) value->number);
	return true;
}

static IrtKey
key_from_int64(int64 number)
{
	return likely(number > -IRT_KEY_INTEGER_LIMIT && number < IRT_KEY_INTEGER_LIMIT)
			   ? irt_key_integer(number)
			   : key_from_cstring(psprintf(INT64_FORMAT, number));
}

static void __attribute__((noreturn))
not_whole(const PgKeyType *type, const char *number, bool fractions)
{
	const bool missing = strcmp(number, "NaN") == 0 || strstr(number, "Infinity");
	const bool huge = strstr(number, "e+") != NULL;

	ereport(ERROR,
			(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			 errmsg(huge                    ? "%s %s is too large for a float to hold exactly"
					: fractions && !missing ? "%s %s is not in whole, half or quarter points"
											: "%s %s is not a whole number",
					type->role, number),
			 missing ? errhint("If %s means \"missing\", make it NULL with NULLIF(..., '%s').",
							   number, number)
			 : !huge && fractions
				 ? errhint("irt_code() turns any bounded score into whole numbers.")
				 : errhint("Pass it as text.")));
}

static IrtKey
key_from_float(const PgKeyType *type, double number, bool fractions)
{
	IrtKey key;

	if (unlikely(!irt_key_from_number(number, &key) || (!fractions && irt_key_is_fraction(key))))
		not_whole(type, DatumGetCString(DirectFunctionCall1(float8out, Float8GetDatum(number))),
				  fractions);
	return key;
}

/*
 * Printing a numeric costs more than reading its row, so the common case is read from the disk
 * format, which pg_upgrade keeps fixed: a 16-bit header (short form, sign, scale, weight) and then
 * digits in base 10,000 without trailing zeros.
 */
static bool
read_small_numeric(const struct varlena *numeric, IrtKey *key)
{
	const size_t size = VARSIZE_ANY_EXHDR(numeric);
	uint16 words[5] = {0};

	if (size > sizeof words)
		return false;
	memcpy(words, VARDATA_ANY(numeric), size);

	const size_t n_digits = (words[0] & 0x3) + 1U;

	if ((words[0] & 0xe07c) != 0x8000 || size > (n_digits + 1) * sizeof(uint16))
		return false;
	*key = irt_key_integer(0);
	for (size_t i = 1; i <= n_digits; i++)
		key->number = key->number * 10000 + words[i];
	return true;
}

static IrtKey
key_from_numeric(const PgKeyType *type, Datum datum, bool fractions)
{
	IrtKey key;

	if (read_small_numeric(PG_DETOAST_DATUM_PACKED(datum), &key))
		return key;

	const char *number = DatumGetCString(DirectFunctionCall1(numeric_out, datum));
	const size_t whole = strspn(number, "-0123456789");

	if (number[whole + strspn(number + whole, ".0")] == '\0')
		return pg_key_from_string(number, whole);
	key = irt_key_as_fraction((IrtKey){number, (int64) strlen(number)});
	if (key.text || !fractions)
		not_whole(type, number, fractions);
	return key;
}

/* The characters of a datum of a type that is text of some kind; otherwise NULL. */
static inline const char *
characters(Oid base, Datum datum, size_t *length)
{
	const char *string;

	switch (base)
	{
		case TEXTOID:
		case BPCHAROID:
		{
			text *value = DatumGetTextPP(datum);

			*length = VARSIZE_ANY_EXHDR(value);
			if (base == BPCHAROID)
				*length = (size_t) bpchartruelen(VARDATA_ANY(value), (int) *length);
			return VARDATA_ANY(value);
		}
		case CITEXT_BASE:
			/* Spellings that citext holds equal must be one key. It compares them in this way. */
			string =
				TextDatumGetCString(DirectFunctionCall1Coll(lower, DEFAULT_COLLATION_OID, datum));
			break;
		case NAMEOID:
		case UNKNOWNOID:
			string = DatumGetCString(datum);
			break;
		case CHAROID:
			string = DatumGetCString(DirectFunctionCall1(charout, datum));
			break;
		case ANYENUMOID:
			string = DatumGetCString(DirectFunctionCall1(enum_out, datum));
			break;
		default:
			return NULL;
	}
	*length = strlen(string);
	return string;
}

static IrtKey
read_key(const PgKeyType *type, Datum datum, bool fractions)
{
	switch (type->base)
	{
		case INT2OID:
			return irt_key_integer(DatumGetInt16(datum));
		case INT4OID:
			return irt_key_integer(DatumGetInt32(datum));
		case INT8OID:
			return key_from_int64(DatumGetInt64(datum));
		case FLOAT4OID:
			return key_from_float(type, DatumGetFloat4(datum), fractions);
		case FLOAT8OID:
			return key_from_float(type, DatumGetFloat8(datum), fractions);
		case NUMERICOID:
			return key_from_numeric(type, datum, fractions);
		case BOOLOID:
			return key_from_cstring(DatumGetBool(datum) ? "true" : "false");
		case UUIDOID:
			return irt_key_from_uuid(DatumGetUUIDP(datum)->data, palloc(IRT_UUID_LENGTH));
		default:
		{
			size_t length = 0;
			const char *string = characters(type->base, datum, &length);

			return pg_key_from_string(string, length);
		}
	}
}

IrtKey
pg_key_general(const PgKeyType *type, Datum datum)
{
	return read_key(type, datum, false);
}

bool
pg_response_general(const PgKeyType *type, Datum datum, IrtKey *value)
{
	size_t length;
	const char *string = characters(type->base, datum, &length);

	if (string)
		return pg_response_from_string(string, length, value);
	*value =
		type->base == BOOLOID ? irt_key_integer(DatumGetBool(datum)) : read_key(type, datum, true);
	return true;
}

/* The server prints an integer faster. */
static int
spell(IrtKey key, char digits[IRT_NUMBER_BYTES])
{
	return irt_key_is_fraction(key) ? irt_key_spell(key, digits) : pg_lltoa(key.number, digits);
}

char *
pg_key_to_cstring(IrtKey key)
{
	if (key.text)
		return pg_any_to_server(pnstrdup(key.text, key.number), (int) key.number, PG_UTF8);

	char *digits = palloc(IRT_NUMBER_BYTES);

	spell(key, digits);
	return digits;
}

Datum
pg_utf8_datum(const char *text, size_t length)
{
	char *converted =
		GetDatabaseEncoding() == PG_UTF8 ? NULL : pg_any_to_server(text, (int) length, PG_UTF8);

	if (!converted || converted == text)
		return PointerGetDatum(cstring_to_text_with_len(text, (int) length));

	const Datum value = CStringGetTextDatum(converted);

	pfree(converted);
	return value;
}

Datum
pg_key_to_text(IrtKey key)
{
	char digits[IRT_NUMBER_BYTES];

	return key.text ? pg_utf8_datum(key.text, (size_t) key.number)
					: pg_utf8_datum(digits, (size_t) spell(key, digits));
}

void
pg_keys_to_codes(IrtKey *keys, int n)
{
	for (int k = 0; k < n; k++)
	{
		const char *label = keys[k].text ? pg_key_to_cstring(keys[k]) : NULL;

		if (label && !pg_response_from_string(label, strlen(label), &keys[k]))
			ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
							errmsg("category %d is blank, which means \"not given\"", k + 1),
							errhint("Leave it out of categories.")));
	}
}

IrtKey *
pg_keys_from_array(ArrayType *array, const char *role, int *n_keys)
{
	const PgKeyType type = pg_key_type(ARR_ELEMTYPE(array), role);

	if (ARR_NDIM(array) > 1)
		ereport(ERROR, (errcode(ERRCODE_ARRAY_SUBSCRIPT_ERROR),
						errmsg("%s must be an array of one dimension", role)));
	if (array_contains_nulls(array))
		ereport(ERROR, (errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
						errmsg("%s must not contain NULL", role)));
	*n_keys = ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));

	IrtKey *keys = palloc(*n_keys * sizeof(IrtKey));
	ArrayIterator iterator = array_create_iterator(array, 0, NULL);
	Datum datum;
	bool is_null;

	for (int i = 0; array_iterate(iterator, &datum, &is_null); i++)
		keys[i] = pg_key(&type, datum);
	array_free_iterator(iterator);
	return keys;
}

PG_FUNCTION_INFO_V1(irt_key_cast);
Datum
irt_key_cast(PG_FUNCTION_ARGS)
{
	const PgKeyType type = pg_key_argument_type(fcinfo, 0, "key");

	/* An enum's labels can be renamed, and this function is IMMUTABLE. */
	if (type.base == ANYENUMOID)
		ereport(ERROR, (errcode(ERRCODE_DATATYPE_MISMATCH),
						errmsg("an enum has no cast to irt_key"), errhint("Cast it to text.")));
	return pg_key_to_text(pg_key(&type, PG_GETARG_DATUM(0)));
}
