#include "pg/json.h"

#include <math.h>

#include "common/shortest_dec.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/json.h"

#include "pg/keys.h"

static void
begin_value(StringInfo out, const char *name)
{
	if (out->len > 0 && out->data[out->len - 1] != '{' && out->data[out->len - 1] != '[')
		appendBinaryStringInfo(out, ", ", 2);
	if (name)
	{
		appendStringInfoCharMacro(out, '"');
		appendStringInfoString(out, name);
		appendBinaryStringInfo(out, "\": ", 3);
	}
}

void
pg_json_open(StringInfo out, const char *name, char bracket)
{
	CHECK_FOR_INTERRUPTS();
	begin_value(out, name);
	appendStringInfoChar(out, bracket);
}

void
pg_json_close(StringInfo out, char bracket)
{
	appendStringInfoChar(out, bracket);
}

void
pg_json_put_double(StringInfo out, const char *name, double value)
{
	char digits[DOUBLE_SHORTEST_DECIMAL_LEN];

	begin_value(out, name);
	appendBinaryStringInfo(out, digits, double_to_shortest_decimal_bufn(value, digits));
}

void
pg_json_put_int(StringInfo out, const char *name, int64 value)
{
	char digits[MAXINT8LEN + 1];

	begin_value(out, name);
	appendBinaryStringInfo(out, digits, pg_lltoa(value, digits));
}

void
pg_json_put_bool(StringInfo out, const char *name, bool value)
{
	begin_value(out, name);
	appendStringInfoString(out, value ? "true" : "false");
}

void
pg_json_put_string(StringInfo out, const char *name, const char *value)
{
	begin_value(out, name);
	escape_json(out, value);
}

void
pg_json_put_key(StringInfo out, const char *name, IrtKey key)
{
	if (key.text)
		pg_json_put_string(out, name, pnstrdup(key.text, key.number));
	else if (irt_key_is_fraction(key))
		pg_json_put_double(out, name, irt_key_value(key));
	else
		pg_json_put_int(out, name, key.number);
}

void
pg_json_put_doubles(StringInfo out, const char *name, const double *values, int n)
{
	if (!values)
		return;
	pg_json_open(out, name, '[');
	for (int i = 0; i < n; i++)
		pg_json_put_double(out, NULL, values[i]);
	pg_json_close(out, ']');
}

void
pg_json_put_bools(StringInfo out, const char *name, const bool *values, int n)
{
	if (!values)
		return;
	pg_json_open(out, name, '[');
	for (int i = 0; i < n; i++)
		pg_json_put_bool(out, NULL, values[i]);
	pg_json_close(out, ']');
}

void
pg_json_put_keys(StringInfo out, const char *name, const IrtKey *keys, int n)
{
	if (!keys)
		return;
	pg_json_open(out, name, '[');
	for (int i = 0; i < n; i++)
		pg_json_put_key(out, NULL, keys[i]);
	pg_json_close(out, ']');
}

char *
pg_json_finish(StringInfo out)
{
	return pg_any_to_server(out->data, out->len, PG_UTF8);
}

void
pg_json_reject(PgJson json, const char *problem)
{
	ereport(ERROR, (errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
					json.name ? errmsg("invalid %s: \"%s\" %s", json.what, json.name, problem)
							  : errmsg("invalid %s: it %s", json.what, problem)));
}

static void
expect(PgJson json, bool holds, const char *kind)
{
	if (!holds)
		pg_json_reject(json, psprintf(pg_json_present(json) ? "has something else where %s belongs"
															: "is missing or null, but must be %s",
									  kind));
}

PgJson
pg_json_root(Jsonb *jsonb, const char *what)
{
	PgJson root = {.what = what};

	if (!JsonbExtractScalar(&jsonb->root, &root.value))
		root.value = (JsonbValue){
			.type = jbvBinary,
			.val.binary = {.len = (int) (VARSIZE(jsonb) - VARHDRSZ), .data = &jsonb->root}};
	return root;
}

PgJson
pg_json_parse(const char *text, const char *what)
{
	return pg_json_root(DatumGetJsonbP(DirectFunctionCall1(jsonb_in, CStringGetDatum(text))), what);
}

static JsonbContainer *
as_object(PgJson json)
{
	expect(json, json.value.type == jbvBinary && JsonContainerIsObject(json.value.val.binary.data),
		   "an object");
	return json.value.val.binary.data;
}

static JsonbContainer *
as_array(PgJson json)
{
	expect(json, pg_json_is_array(json), "an array");
	return json.value.val.binary.data;
}

PgJson
pg_json_field(PgJson object, const char *name)
{
	PgJson field = {.value.type = jbvNull, .name = name, .what = object.what};

	getKeyJsonValueFromContainer(as_object(object), name, (int) strlen(name), &field.value);
	return field;
}

static int
find_string(const JsonbValue *string, const char *const *names)
{
	const size_t length = (size_t) string->val.string.len;

	for (int i = 0; names[i]; i++)
		if (strlen(names[i]) == length && memcmp(names[i], string->val.string.val, length) == 0)
			return i;
	return -1;
}

PgJson *
pg_json_fields(PgJson object, int *n_fields)
{
	JsonbContainer *container = as_object(object);
	JsonbIterator *iterator = JsonbIteratorInit(container);
	PgJson *fields = palloc(sizeof(PgJson) * (JsonContainerSize(container) + 1));
	JsonbIteratorToken token;
	JsonbValue key;

	*n_fields = 0;
	while ((token = JsonbIteratorNext(&iterator, &key, true)) != WJB_DONE)
		if (token == WJB_KEY)
		{
			PgJson *field = &fields[(*n_fields)++];

			*field = (PgJson){.name = pnstrdup(key.val.string.val, key.val.string.len),
							  .what = object.what};
			JsonbIteratorNext(&iterator, &field->value, true);
		}
	return fields;
}

void
pg_json_allow_fields(PgJson object, const char *const *names)
{
	JsonbIterator *iterator = JsonbIteratorInit(as_object(object));
	JsonbIteratorToken token;
	JsonbValue key;

	while ((token = JsonbIteratorNext(&iterator, &key, true)) != WJB_DONE)
		if (token == WJB_KEY && find_string(&key, names) < 0)
			pg_json_reject(object, psprintf("has the unknown field \"%s\"",
											pnstrdup(key.val.string.val, key.val.string.len)));
}

int
pg_json_length(PgJson array)
{
	return (int) JsonContainerSize(as_array(array));
}

void
pg_json_require_length(PgJson array, int length)
{
	if (pg_json_length(array) != length)
		pg_json_reject(array, psprintf("has an array of length %d where one of %d belongs",
									   pg_json_length(array), length));
}

PgJson
pg_json_element(PgJson array, int index)
{
	PgJson element = {.value.type = jbvNull, .name = array.name, .what = array.what};
	JsonbValue *value = getIthJsonbValueFromContainer(as_array(array), (uint32) index);

	CHECK_FOR_INTERRUPTS();
	if (value)
	{
		element.value = *value;
		pfree(value);
	}
	return element;
}

static char *
number_text(PgJson json)
{
	expect(json, json.value.type == jbvNumeric, "a number");
	return DatumGetCString(
		DirectFunctionCall1(numeric_out, NumericGetDatum(json.value.val.numeric)));
}

double
pg_json_double(PgJson json)
{
	char *digits = number_text(json);
	const double value = strtod(digits, NULL);

	if (!isfinite(value))
		pg_json_reject(json, "has a number too large for double precision");
	pfree(digits);
	return value;
}

int64
pg_json_int(PgJson json, int64 low, int64 high)
{
	const char *digits = number_text(json);
	char *end;

	errno = 0;

	const int64 value = strtoll(digits, &end, 10);

	if (errno || end[strspn(end, ".0")] != '\0' || value < low || value > high)
		pg_json_reject(json, psprintf("has %.30s where an integer from " INT64_FORMAT
									  " to " INT64_FORMAT " belongs",
									  digits, low, high));
	return value;
}

bool
pg_json_bool(PgJson json)
{
	expect(json, json.value.type == jbvBool, "true or false");
	return json.value.val.boolean;
}

const char *
pg_json_string(PgJson json)
{
	expect(json, json.value.type == jbvString, "a string");

	const int length = json.value.val.string.len;

	return pg_server_to_any(pnstrdup(json.value.val.string.val, length), length, PG_UTF8);
}

IrtKey
pg_json_name_key(PgJson field)
{
	return pg_key_from_string(field.name, strlen(field.name));
}

IrtKey
pg_json_key(PgJson json)
{
	if (json.value.type == jbvNumeric)
		return pg_key(&(PgKeyType){.base = NUMERICOID, .role = json.name ? json.name : json.what},
					  NumericGetDatum(json.value.val.numeric));
	expect(json, json.value.type == jbvString, "a string or an integer");
	return pg_key_from_string(json.value.val.string.val, (size_t) json.value.val.string.len);
}

IrtKey
pg_json_code(PgJson json)
{
	IrtKey code;

	return json.value.type == jbvNumeric &&
				   pg_response(
					   &(PgKeyType){.base = NUMERICOID, .role = json.name ? json.name : json.what},
					   NumericGetDatum(json.value.val.numeric), &code)
			   ? code
			   : pg_json_key(json);
}

int
pg_json_choice(PgJson json, const char *const *choices)
{
	expect(json, json.value.type == jbvString, "a string");

	const int choice = find_string(&json.value, choices);

	if (choice < 0)
		pg_json_reject(json, psprintf("cannot be \"%s\"", pnstrdup(json.value.val.string.val,
																   json.value.val.string.len)));
	return choice;
}

void
pg_json_doubles(PgJson array, double *values, int n)
{
	pg_json_require_length(array, n);
	for (int i = 0; i < n; i++)
		values[i] = pg_json_double(pg_json_element(array, i));
}

void
pg_json_bools(PgJson array, bool *values, int n)
{
	pg_json_require_length(array, n);
	for (int i = 0; i < n; i++)
		values[i] = pg_json_bool(pg_json_element(array, i));
}

void
pg_json_keys(PgJson array, IrtKey *keys, int n)
{
	pg_json_require_length(array, n);
	for (int i = 0; i < n; i++)
		keys[i] = pg_json_key(pg_json_element(array, i));
}
