/* A pattern's text and jsonb forms are an object of responses by item: {"q1": 1, "q2": "B"}. */
#include "pg/loading/pattern.h"

#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/json.h"

#include "core/base/limits.h"
#include "pg/entry.h"
#include "pg/json.h"
#include "pg/keys.h"

Datum
pg_pattern_datum(const IrtResponse *responses, int n)
{
	uint8_t *stored = palloc(VARHDRSZ + irt_pattern_room(responses, n));

	const uint8_t *end = irt_pattern_put(stored + VARHDRSZ, responses, n);

	SET_VARSIZE(stored, end - stored);
	return PointerGetDatum(stored);
}

Datum
pg_sort_into_pattern(IrtResponse *responses, int n)
{
	IrtHost host;

	pg_host_init(&host);
	pg_host_check(&host, irt_responses_sort(&host, responses, n));
	return pg_pattern_datum(responses, n);
}

/* False if the value means "not given". */
static bool
read_response(const JsonbValue *json, IrtResponse *response)
{
	static const PgKeyType number = {.base = NUMERICOID, .role = "response"};

	switch (json->type)
	{
		case jbvNull:
			return false;
		case jbvBool:
			response->value = irt_key_integer(json->val.boolean);
			return true;
		case jbvNumeric:
			return pg_response(&number, NumericGetDatum(json->val.numeric), &response->value);
		case jbvString:
			return pg_response_from_string(json->val.string.val, (size_t) json->val.string.len,
										   &response->value);
		default:
			ereport(ERROR, (errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
							errmsg("the response to item \"%s\" is an array or an object",
								   pg_key_to_cstring(response->item)),
							errhint("A response is a number, a boolean, a string or null.")));
	}
}

static Datum
pattern_from_jsonb(Jsonb *jsonb)
{
	if (!JB_ROOT_IS_OBJECT(jsonb))
		ereport(ERROR, (errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
						errmsg("a pattern must be a JSON object"),
						errhint("Write responses by item: {\"q1\": 1, \"q2\": 0}.")));

	/* One response past the limit is enough to refuse them all. */
	const int most = (int) Min(JB_ROOT_COUNT(jsonb), IRT_MAX_ITEMS + 1);
	IrtResponse *responses = palloc(most * sizeof(IrtResponse));
	JsonbIterator *iterator = JsonbIteratorInit(&jsonb->root);
	JsonbValue json;
	int n = 0;

	JsonbIteratorNext(&iterator, &json, true);
	while (n < most && JsonbIteratorNext(&iterator, &json, true) == WJB_KEY)
	{
		CHECK_FOR_INTERRUPTS();
		responses[n].item = pg_key_from_string(json.val.string.val, (size_t) json.val.string.len);
		JsonbIteratorNext(&iterator, &json, true);
		n += read_response(&json, &responses[n]);
	}
	return pg_sort_into_pattern(responses, n);
}

static char *
pattern_to_json(Datum datum)
{
	IrtPattern pattern = pg_get_pattern(datum);
	StringInfoData out;

	initStringInfo(&out);
	pg_json_open(&out, NULL, '{');
	for (IrtKey item, value; irt_pattern_next(&pattern, &item, &value);)
	{
		pg_json_put_string(&out, NULL,
						   item.text ? pnstrdup(item.text, item.number) : pg_key_to_cstring(item));
		appendStringInfoString(&out, ": ");
		if (value.text)
			escape_json(&out, pnstrdup(value.text, value.number));
		else
			appendStringInfoString(&out, pg_key_to_cstring(value));
	}
	pg_json_close(&out, '}');
	return pg_json_finish(&out);
}

PG_INPUT_ENTRY(irt_pattern_in)
{
	return pattern_from_jsonb(DatumGetJsonbP(DirectFunctionCall1(jsonb_in, PG_GETARG_DATUM(0))));
}

PG_FUNCTION_INFO_V1(irt_pattern_out);
Datum
irt_pattern_out(PG_FUNCTION_ARGS)
{
	PG_RETURN_CSTRING(pattern_to_json(PG_GETARG_DATUM(0)));
}

PG_ENTRY(irt_pattern_recv, 1)
{
	const bytea *stored = DatumGetByteaP(DirectFunctionCall1(bytearecv, PG_GETARG_DATUM(0)));

	pg_host_check(host, irt_pattern_validate(host, VARDATA(stored), VARSIZE(stored) - VARHDRSZ));
	PG_RETURN_POINTER(stored);
}

PG_FUNCTION_INFO_V1(irt_pattern_from_jsonb);
Datum
irt_pattern_from_jsonb(PG_FUNCTION_ARGS)
{
	return pattern_from_jsonb(PG_GETARG_JSONB_P(0));
}

PG_FUNCTION_INFO_V1(irt_pattern_to_jsonb);
Datum
irt_pattern_to_jsonb(PG_FUNCTION_ARGS)
{
	return DirectFunctionCall1(jsonb_in, CStringGetDatum(pattern_to_json(PG_GETARG_DATUM(0))));
}
