/* A key's JSON form: {"q1": "B", "q2": ["A", "C"], "q3": {"A": 2, "B": 1}, "q4": [["A", "C"]]}. */
#include "pg/marking/answer_key.h"

#include "pg/arguments.h"
#include "pg/json.h"
#include "pg/keys.h"

#define MOST_POINTS 1000000

/* Read as a response is, so that the two match. */
static IrtKey
as_response(IrtKey value, PgJson item)
{
	if (value.text && !irt_response_from_text(value.text, (size_t) value.number, &value))
		pg_json_reject(item, "has a blank option");
	return value;
}

static IrtKey
read_value(PgJson json)
{
	return json.value.type == jbvBool ? irt_key_integer(json.value.val.boolean)
									  : as_response(pg_json_code(json), json);
}

/* A right answer: one response, or an array of the marks that make it up. */
static IrtKeyedOption
read_right_option(IrtHost *host, PgJson json)
{
	IrtKeyedOption option = {.points = 1};
	const char *label = NULL;

	if (!pg_json_is_array(json))
		return (IrtKeyedOption){read_value(json), .points = 1};
	for (int m = 0; m < pg_json_length(json); m++)
	{
		const IrtKey mark = read_value(pg_json_element(json, m));
		const char *text = irt_key_text(host, mark);

		if (strlen(text) != 1 || !(irt_marks_of(mark) & ~option.marks))
			pg_json_reject(json, "has a set of marks that are not distinct letters or digits");
		option.marks |= irt_marks_of(mark);
		label = label ? irt_format(host, "%s,%s", label, text) : text;
	}
	if (!label)
		pg_json_reject(json, "has an empty set of marks");
	option.value = irt_key_from_text(label, strlen(label));
	return option;
}

static IrtItemKey
read_entry(IrtHost *host, PgJson json)
{
	IrtItemKey entry = {pg_json_name_key(json), !pg_json_present(json), pg_json_present(json)};
	const PgJson *fields = NULL;

	if (pg_json_is_array(json))
		entry.n_options = pg_json_length(json);
	else if (json.value.type == jbvBinary)
		fields = pg_json_fields(json, &entry.n_options);
	if (entry.n_options > IRT_MAX_CATEGORIES)
		pg_json_reject(json, "has more than " CppAsString2(IRT_MAX_CATEGORIES) " options");

	IrtKeyedOption *options = palloc(entry.n_options * sizeof *options);

	for (int k = 0; k < entry.n_options; k++)
		if (fields)
		{
			const PgJson points = {fields[k].value, json.name, json.what};

			options[k] = (IrtKeyedOption){as_response(pg_json_name_key(fields[k]), json),
										  .points = pg_json_int(points, -MOST_POINTS, MOST_POINTS)};
		}
		else
			options[k] =
				read_right_option(host, pg_json_is_array(json) ? pg_json_element(json, k) : json);
	entry.options = options;
	return entry;
}

IrtRecoding
pg_arg_marking(IrtHost *host, FunctionCallInfo fcinfo, int key, int blank)
{
	IrtRecoding recoding = {0};
	IrtKey *blanks = pg_arg_keys(fcinfo, blank, "blank", &recoding.n_blank);

	for (int i = 0; i < recoding.n_blank; i++)
		if (blanks[i].text)
			(void) irt_response_from_text(blanks[i].text, (size_t) blanks[i].number, &blanks[i]);
	recoding.blank = blanks;
	if (!pg_arg_given(fcinfo, key))
		return recoding;

	int n;
	const PgJson *fields = pg_json_fields(pg_json_root(PG_GETARG_JSONB_P(key), "key"), &n);
	IrtItemKey *entries = IRT_NEW_RAW(host, IrtItemKey, n);
	IrtAnswerKey *read = IRT_NEW(host, IrtAnswerKey, 1);

	for (int i = 0; i < n; i++)
	{
		host->poll(host);
		entries[i] = read_entry(host, fields[i]);
	}
	pg_host_check(host, irt_answer_key_of(host, entries, n, read));
	recoding.key = read;
	return recoding;
}
