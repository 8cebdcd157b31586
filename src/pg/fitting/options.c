#include "pg/fitting/options.h"

#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "pg/arguments.h"
#include "pg/keys.h"
#include "pg/model/json_form.h"
#include "pg/model/model.h"

#define MOST_ITERATIONS 1000000

enum
{
	ARG_MODEL = 1,
	ARG_ITEM_MODELS,
	ARG_LINK,
	ARG_FACTORS,
	ARG_CORRELATED,
	ARG_EXPLORATORY,
	ARG_CATEGORIES,
	ARG_PRIORS,
	ARG_FIXED,
	ARG_START,
	ARG_FREE_ITEMS,
	ARG_REFERENCE_GROUP,
	ARG_WEIGHTS,
	ARG_EQUIVALENT_GROUPS,
	ARG_SE,
	ARG_TOLERANCE,
	ARG_MAX_ITERATIONS,
	ARG_CONSTRAINTS,
	ARG_ON_ERROR,
	ARG_ITEM_DESIGN,
	ARG_STEPS_BY,
	ARG_LATENT,
	ARG_COMPONENTS
};

enum
{
	UPDATE_MODEL,
	UPDATE_ITEM_MODELS = 2,
	UPDATE_FACTORS,
	UPDATE_CATEGORIES,
	UPDATE_WEIGHTS,
	UPDATE_ON_ERROR
};

static const IrtFamily *
family_named(IrtHost *host, const char *name)
{
	const IrtFamily *family = irt_family_named(host, name);

	pg_host_check(host, family != NULL);
	return family;
}

static void
read_item_models(IrtHost *host, PgJson object, IrtFitOptions *options)
{
	const PgJson *fields = pg_json_fields(object, &options->n_item_families);
	IrtItemFamily *families = IRT_NEW(host, IrtItemFamily, options->n_item_families);

	for (int i = 0; i < options->n_item_families; i++)
		families[i] = (IrtItemFamily){pg_json_name_key(fields[i]),
									  family_named(host, pg_json_string(fields[i]))};
	options->item_families = families;
}

static IrtKeyList
read_list(IrtHost *host, PgJson array, bool are_codes)
{
	const int n = pg_json_length(array);
	IrtKey *keys = IRT_NEW(host, IrtKey, n);

	if (n == 0)
		pg_json_reject(array, "is empty");
	for (int i = 0; i < n; i++)
		keys[i] = (are_codes ? pg_json_code : pg_json_key)(pg_json_element(array, i));
	if (are_codes)
		pg_keys_to_codes(keys, n);
	return (IrtKeyList){n, keys};
}

static IrtNamedList *
read_lists(IrtHost *host, PgJson object, bool are_codes, int *n)
{
	const PgJson *fields = pg_json_fields(object, n);
	IrtNamedList *lists = IRT_NEW(host, IrtNamedList, *n);

	for (int i = 0; i < *n; i++)
		lists[i] =
			(IrtNamedList){pg_json_name_key(fields[i]), read_list(host, fields[i], are_codes)};
	return lists;
}

/* An SQL array for all items; or JSON, an array for all or an object by item. Text may be either.
 */
static void
read_categories(IrtHost *host, Oid type, Datum value, IrtFitOptions *options)
{
	/* Numbers that may be fractions are read as their text. */
	if (!type_is_array(type) || type == NUMERICARRAYOID || type == FLOAT8ARRAYOID ||
		type == FLOAT4ARRAYOID)
	{
		Oid output;
		bool varlena;

		getTypeOutputInfo(type, &output, &varlena);

		char *text = OidOutputFunctionCall(output, value);

		if (!type_is_array(type) && strchr(text, '['))
		{
			const PgJson json = pg_json_parse(text, "categories");

			if (text[strspn(text, " \t\r\n")] == '[')
				options->categories = read_list(host, json, true);
			else
				options->item_categories =
					read_lists(host, json, true, &options->n_item_categories);
			return;
		}
		value = OidInputFunctionCall(F_ARRAY_IN, text, TEXTOID, -1);
	}

	int n;
	IrtKey *keys = pg_keys_from_array(DatumGetArrayTypeP(value), "categories", &n);

	pg_keys_to_codes(keys, n);
	options->categories = (IrtKeyList){n, keys};
}

static PgJson
json_argument(FunctionCallInfo fcinfo, int argument, const char *name)
{
	return pg_json_root(PG_GETARG_JSONB_P(argument), name);
}

static void
read_item_options(IrtHost *host, FunctionCallInfo fcinfo, IrtFitOptions *options)
{
	if (!PG_ARGISNULL(ARG_MODEL))
		options->family = family_named(host, pg_arg_text(fcinfo, ARG_MODEL));
	if (!PG_ARGISNULL(ARG_ITEM_MODELS))
		read_item_models(host, json_argument(fcinfo, ARG_ITEM_MODELS, "item_models"), options);
	options->link_open = PG_ARGISNULL(ARG_LINK);
	if (!options->link_open)
		pg_host_check(host, irt_link_named(host, pg_arg_text(fcinfo, ARG_LINK), &options->link));
	if (!PG_ARGISNULL(ARG_CATEGORIES))
		read_categories(host, get_fn_expr_argtype(fcinfo->flinfo, ARG_CATEGORIES),
						PG_GETARG_DATUM(ARG_CATEGORIES), options);
	if (!PG_ARGISNULL(ARG_PRIORS))
		options->priors =
			pg_priors_from_json(json_argument(fcinfo, ARG_PRIORS, "priors"), IRT_SCORING);
}

static void
read_population_options(IrtHost *host, FunctionCallInfo fcinfo, IrtFitOptions *options)
{
	if (!PG_ARGISNULL(ARG_FACTORS))
		options->factors = read_lists(host, json_argument(fcinfo, ARG_FACTORS, "factors"), false,
									  &options->n_factors);
	if (!PG_ARGISNULL(ARG_CORRELATED))
		options->correlation = PG_GETARG_BOOL(ARG_CORRELATED) ? IRT_CORRELATED : IRT_UNCORRELATED;
	if (!PG_ARGISNULL(ARG_EXPLORATORY))
		options->exploratory =
			pg_arg_int(fcinfo, ARG_EXPLORATORY, "exploratory", 1, IRT_MAX_FACTORS);
	options->free_items.keys =
		pg_arg_keys(fcinfo, ARG_FREE_ITEMS, "free_items", &options->free_items.n);
	if (!PG_ARGISNULL(ARG_REFERENCE_GROUP))
		options->reference_group =
			IRT_COPY(host, IrtKey,
					 (IrtKey[]){pg_arg_key(fcinfo, ARG_REFERENCE_GROUP, "reference_group")}, 1);
	options->weighting = pg_arg_weights(fcinfo, ARG_WEIGHTS);
	options->equivalent_groups = pg_arg_bool(fcinfo, ARG_EQUIVALENT_GROUPS, "equivalent_groups");
}

/* irt_invariance shares only the arguments up to equivalent_groups, so read no later one here. */
static IrtFitOptions
read_structure(IrtHost *host, FunctionCallInfo fcinfo, int constraints)
{
	IrtFitOptions options = {0};

	read_item_options(host, fcinfo, &options);
	read_population_options(host, fcinfo, &options);
	if (!PG_ARGISNULL(constraints))
		options.rules = pg_rules_from_json(host, json_argument(fcinfo, constraints, "constraints"));
	return options;
}

IrtFitOptions
pg_model_options(IrtHost *host, FunctionCallInfo fcinfo)
{
	IrtFitOptions options = read_structure(host, fcinfo, ARG_EQUIVALENT_GROUPS + 1);

	if (!PG_ARGISNULL(ARG_FIXED))
		options.fixed = pg_get_model(host, PG_GETARG_DATUM(ARG_FIXED));
	if (!PG_ARGISNULL(ARG_START))
		options.start = pg_get_model(host, PG_GETARG_DATUM(ARG_START));
	return options;
}

static IrtFitOptions
read_options(IrtHost *host, FunctionCallInfo fcinfo)
{
	static const char *const latent_names[] = {"normal", "smooth", NULL};
	static const char *const se_names[] = {"auto", "observed", "none", NULL};
	IrtFitOptions options = read_structure(host, fcinfo, ARG_CONSTRAINTS);

	options.smooth = pg_arg_choice(fcinfo, ARG_LATENT, "latent", latent_names) == 1;
	if (!PG_ARGISNULL(ARG_COMPONENTS))
		options.components = pg_arg_positive(fcinfo, ARG_COMPONENTS, "components");
	if (options.components > 1)
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				 errmsg("components must be at most 1, not %g", options.components),
				 errhint("It is the share of the covariates' variance to keep, such as 0.9.")));
	options.se = (IrtErrorMethod) pg_arg_choice(fcinfo, ARG_SE, "se", se_names);
	options.max_iterations =
		pg_arg_int(fcinfo, ARG_MAX_ITERATIONS, "max_iterations", 1, MOST_ITERATIONS);
	if (!PG_ARGISNULL(ARG_TOLERANCE))
		options.tolerance = pg_arg_positive(fcinfo, ARG_TOLERANCE, "tolerance");
	if (!PG_ARGISNULL(ARG_ITEM_DESIGN))
		options.design =
			pg_design_argument(host, json_argument(fcinfo, ARG_ITEM_DESIGN, "item_design"),
							   pg_arg_text(fcinfo, ARG_STEPS_BY));
	else if (!PG_ARGISNULL(ARG_STEPS_BY))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("steps_by is given, but item_design is not"),
				errhint("steps_by names a facet of item_design."));
	return options;
}

static bool
returns_failure(FunctionCallInfo fcinfo, int argument)
{
	static const char *const names[] = {"error", "status", NULL};

	return pg_arg_choice(fcinfo, argument, "on_error", names);
}

/* A model that the call builds on. One that has failed passes its failure on, if the call allows.
 */
static const IrtModel *
read_model(IrtHost *host, FunctionCallInfo fcinfo, int argument, PgFitCall *call)
{
	if (PG_ARGISNULL(argument))
		return NULL;

	const Datum value = PointerGetDatum(PG_DETOAST_DATUM_PACKED(PG_GETARG_DATUM(argument)));

	if (call->return_failure && !call->failure)
		call->failure = pg_get_failure(host, value);
	return call->failure ? NULL : pg_get_model(host, value);
}

PgFitCall
pg_fit_call(IrtHost *host, FunctionCallInfo fcinfo)
{
	PgFitCall call = {.options = read_options(host, fcinfo),
					  .return_failure = returns_failure(fcinfo, ARG_ON_ERROR)};

	call.options.fixed = read_model(host, fcinfo, ARG_FIXED, &call);
	/* A start only saves time, so a fit does without one that has failed. */
	if (!PG_ARGISNULL(ARG_START) && !pg_get_failure(host, PG_GETARG_DATUM(ARG_START)))
		call.options.start = pg_get_model(host, PG_GETARG_DATUM(ARG_START));
	return call;
}

PgFitCall
pg_update_call(IrtHost *host, FunctionCallInfo fcinfo)
{
	PgFitCall call = {.return_failure = returns_failure(fcinfo, UPDATE_ON_ERROR)};
	IrtFitOptions *options = &call.options;

	if (!PG_ARGISNULL(UPDATE_ITEM_MODELS))
		read_item_models(host, json_argument(fcinfo, UPDATE_ITEM_MODELS, "item_models"), options);
	if (!PG_ARGISNULL(UPDATE_FACTORS))
		options->factors = read_lists(host, json_argument(fcinfo, UPDATE_FACTORS, "factors"), false,
									  &options->n_factors);
	if (!PG_ARGISNULL(UPDATE_CATEGORIES))
		read_categories(host, get_fn_expr_argtype(fcinfo->flinfo, UPDATE_CATEGORIES),
						PG_GETARG_DATUM(UPDATE_CATEGORIES), options);
	options->weighting = pg_arg_weights(fcinfo, UPDATE_WEIGHTS);
	call.earlier = read_model(host, fcinfo, UPDATE_MODEL, &call);
	return call;
}
