/*
 * The JSON form of items and models, which docs/reference.md describes. What is read belongs to the
 * host, borrows its keys from the JSON, and is not yet validated.
 */
#ifndef IRT_PG_MODEL_JSON_FORM_H
#define IRT_PG_MODEL_JSON_FORM_H

#include "pg/json.h"

#include "core/model/model.h"
#include "core/model/rules.h"

char *pg_item_to_json(const IrtItem *item);
char *pg_model_to_json(const IrtModel *model);

IrtItem pg_item_from_json(IrtHost *host, PgJson json);
IrtModel *pg_model_from_json(IrtHost *host, PgJson json);

/* The argument `priors`, whose form a fitted model keeps. Only the first n_roles may have one. */
IrtPriors pg_priors_from_json(PgJson object, int n_roles);

/* The argument `constraints`, likewise. An absent array has no rules, and none write nothing. */
IrtRules pg_rules_from_json(IrtHost *host, PgJson array);
void pg_json_put_rules(StringInfo out, const char *name, const IrtRules *rules);

/* The arguments `item_design` and `steps_by`, which may be NULL. */
IrtItemDesign *pg_design_argument(IrtHost *host, PgJson object, const char *steps_by);

/* A fitted design. An absent object is NULL, and NULL writes nothing. */
const IrtItemDesign *pg_design_from_json(IrtHost *host, PgJson object);
void pg_json_put_design(StringInfo out, const char *name, const IrtItemDesign *design);

/* The names of an enumeration's values, in its order, then NULL. */
extern const char *const pg_weighting_names[];
extern const char *const pg_stop_names[];
extern const char *const pg_prior_names[];
extern const char *const pg_correlation_names[];

/* The field that holds an item's parameters of one role. */
typedef struct PgRoleField
{
	const char *name;
	bool is_array;
} PgRoleField;

extern const PgRoleField pg_role_fields[IRT_N_ROLES];

#endif
