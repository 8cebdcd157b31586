/*
 * JSON for the stored types: writing it as text, and reading it from jsonb with errors that name
 * the field. Everything is palloc'ed. Strings on the C side are UTF-8.
 */
#ifndef IRT_PG_JSON_H
#define IRT_PG_JSON_H

#include "postgres.h"

#include "lib/stringinfo.h"
#include "utils/jsonb.h"

#include "core/base/key.h"

/* ---- Writing. `name` is a field of the open object, or NULL for an element of the open array. */

void pg_json_open(StringInfo out, const char *name, char bracket);
void pg_json_close(StringInfo out, char bracket);

/* The shortest decimal that reads back exactly, whatever extra_float_digits is. */
void pg_json_put_double(StringInfo out, const char *name, double value);
void pg_json_put_int(StringInfo out, const char *name, int64 value);
void pg_json_put_bool(StringInfo out, const char *name, bool value);
void pg_json_put_string(StringInfo out, const char *name, const char *value);
void pg_json_put_key(StringInfo out, const char *name, IrtKey key);

/* These write nothing for a NULL array. */
void pg_json_put_doubles(StringInfo out, const char *name, const double *values, int n);
void pg_json_put_bools(StringInfo out, const char *name, const bool *values, int n);
void pg_json_put_keys(StringInfo out, const char *name, const IrtKey *keys, int n);

/* The text, in the database's encoding. */
char *pg_json_finish(StringInfo out);

/* ---- Reading. A value of the wrong kind is an error, and so is one that is absent. */

typedef struct PgJson
{
	JsonbValue value; /* of type jbvNull if absent */
	const char *name; /* of its field, or of the nearest that holds it */
	const char *what; /* the whole document, in messages: "irt_model" */
} PgJson;

PgJson pg_json_root(Jsonb *jsonb, const char *what);
PgJson pg_json_parse(const char *text, const char *what);

/* A field that is missing or null is absent. */
PgJson pg_json_field(PgJson object, const char *name);

static inline bool
pg_json_present(PgJson json)
{
	return json.value.type != jbvNull;
}

static inline bool
pg_json_is_array(PgJson json)
{
	return json.value.type == jbvBinary && JsonContainerIsArray(json.value.val.binary.data);
}

/* An object's fields, each with its name. */
PgJson *pg_json_fields(PgJson object, int *n_fields);

/* Refuses any other field, which is likely a misspelling. The list ends with NULL. */
void pg_json_allow_fields(PgJson object, const char *const *names);

int pg_json_length(PgJson array);
void pg_json_require_length(PgJson array, int length);
PgJson pg_json_element(PgJson array, int index);

double pg_json_double(PgJson json);
int64 pg_json_int(PgJson json, int64 low, int64 high);
bool pg_json_bool(PgJson json);
const char *pg_json_string(PgJson json);
/* From a string or a whole number. */
IrtKey pg_json_key(PgJson json);
/* The same for a response or a category, which may be a fraction. */
IrtKey pg_json_code(PgJson json);
/* From a field's name. */
IrtKey pg_json_name_key(PgJson field);
/* The position of a string in a list that ends with NULL. */
int pg_json_choice(PgJson json, const char *const *choices);

/* From an array of exactly n. */
void pg_json_doubles(PgJson array, double *values, int n);
void pg_json_bools(PgJson array, bool *values, int n);
void pg_json_keys(PgJson array, IrtKey *keys, int n);

/* Throws: invalid WHAT: "NAME" PROBLEM. */
void pg_json_reject(PgJson json, const char *problem) __attribute__((noreturn));

#endif
