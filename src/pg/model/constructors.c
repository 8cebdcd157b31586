/*
 * Items from known parameters. Each constructor takes its parameters, then scaling, the link if
 * its family has one, and categories. A NULL parameter or scaling gives a NULL item.
 */
#include "pg/model/model.h"

#include <math.h>

#include "utils/lsyscache.h"

#include "core/items/published.h"
#include "pg/arguments.h"
#include "pg/entry.h"
#include "pg/keys.h"

typedef enum Form
{
	DIFFICULTIES,    /* a (unless the family's slope is 1), b, asymptotes */
	STEPS,           /* b, thresholds about it */
	SLOPE_INTERCEPT, /* slopes, intercepts, asymptotes */
} Form;

/* The arguments of a call, read from left to right. */
typedef struct Call
{
	FunctionCallInfo fcinfo;
	int next;
	IrtHost *host;
} Call;

static double
next_double(Call *call, const char *name)
{
	return pg_arg_double(call->fcinfo, call->next++, name);
}

static PgDoubles
next_doubles(Call *call, const char *name)
{
	return pg_arg_doubles(call->fcinfo, call->next++, name);
}

/* One number, as an array. */
static PgDoubles
next_single(Call *call, const char *name)
{
	double *value = palloc(sizeof(double));

	*value = next_double(call, name);
	return (PgDoubles){value, 1};
}

static double
next_scaling(Call *call)
{
	const double scaling = next_double(call, "scaling");

	if (scaling <= 0)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("scaling must be positive, but is %g", scaling),
						errhint("It is 1 on the logistic metric, and 1.702 on the normal one.")));
	return scaling;
}

static IrtLink
next_link(Call *call, const IrtFamily *family)
{
	IrtLink link = IRT_LOGIT;

	if (irt_family_takes_link(family, IRT_PROBIT))
		pg_host_check(call->host,
					  irt_link_named(call->host, pg_arg_text(call->fcinfo, call->next++), &link));
	return link;
}

static IrtKey *
next_categories(Call *call, const IrtFamily *family, int n_categories)
{
	int n;
	IrtKey *categories = pg_arg_keys(call->fcinfo, call->next++, "categories", &n);

	if (!categories)
	{
		categories = IRT_NEW_RAW(call->host, IrtKey, n_categories);
		for (int k = 0; k < n_categories; k++)
			categories[k] = irt_key_integer(k);
		return categories;
	}
	if (n != n_categories)
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				 errmsg("categories has length %d, but the parameters describe %d categories", n,
						n_categories),
				 errhint("Give a code for every category, the lowest included.")));
	pg_keys_to_codes(categories, n);
	for (int k = 0; irt_family_is_ordered(family) && k < n; k++)
		categories[k] = irt_key_as_fraction(categories[k]);
	return categories;
}

static PgDoubles
next_slopes(Call *call, const IrtFamily *family, Form form)
{
	static const double one = 1;

	if (form == SLOPE_INTERCEPT)
		return next_doubles(call, "slopes");
	return irt_family_restriction(family, IRT_SLOPE) == IRT_UNIT ? (PgDoubles){&one, 1}
																 : next_single(call, "a");
}

/* The difficulties, the thresholds or the intercepts. */
static PgDoubles
next_locations(Call *call, const IrtFamily *family, Form form)
{
	if (irt_family_most_categories(family) == 2)
		return next_single(call, form == SLOPE_INTERCEPT ? "intercept" : "b");
	return next_doubles(call, form == STEPS          ? "thresholds"
							  : form == DIFFICULTIES ? "b"
													 : "intercepts");
}

static Datum
ordered_item(FunctionCallInfo fcinfo, IrtHost *host, const char *family, Form form)
{
	Call call = {fcinfo, 0, host};
	IrtItem item = {.family = irt_family_named(host, family)};

	if (pg_any_null(fcinfo, PG_NARGS() - (irt_family_takes_link(item.family, IRT_PROBIT) ? 2 : 1)))
		PG_RETURN_NULL();

	const PgDoubles slopes = next_slopes(&call, item.family, form);
	const double centre = form == STEPS ? next_double(&call, "b") : 0;
	const PgDoubles locations = next_locations(&call, item.family, form);

	item.n_factors = slopes.n;
	item.n_categories = locations.n + 1;
	item.parameters = IRT_NEW(host, double, irt_item_n_parameters(&item));
	memcpy(item.parameters, slopes.values, slopes.n * sizeof(double));
	for (int k = 1; form == SLOPE_INTERCEPT && k <= locations.n; k++)
		item.parameters[irt_item_find(&item, IRT_INTERCEPT, k)] = locations.values[k - 1];
	for (IrtRole role = IRT_GUESSING; role <= IRT_UPPER; role++)
		if (irt_family_has(item.family, role))
			item.parameters[irt_item_find(&item, role, -1)] =
				next_double(&call, role == IRT_GUESSING ? "c" : "d");
	irt_item_apply_scaling(&item, next_scaling(&call));
	item.link = next_link(&call, item.family);
	/* An enum's labels can be renamed, and these functions are IMMUTABLE. */
	if (!PG_ARGISNULL(call.next) &&
		type_is_enum(getBaseType(ARR_ELEMTYPE(PG_GETARG_ARRAYTYPE_P(call.next)))))
		ereport(ERROR, (errcode(ERRCODE_DATATYPE_MISMATCH),
						errmsg("the categories of a %s item cannot be an enum", family),
						errhint("Give their integer codes, or cast the array to text[].")));
	item.categories = next_categories(&call, item.family, item.n_categories);
	if (form != SLOPE_INTERCEPT)
		irt_item_set_difficulties(&item, centre, locations.values);
	return pg_item_datum(host, &item);
}

#define CONSTRUCTOR(function, family, form)                                                        \
	PG_ENTRY(function, 0)                                                                          \
	{                                                                                              \
		return ordered_item(fcinfo, host, family, form);                                           \
	}

CONSTRUCTOR(irt_rasch, "rasch", DIFFICULTIES)
CONSTRUCTOR(irt_2pl, "2pl", DIFFICULTIES)
CONSTRUCTOR(irt_3pl, "3pl", DIFFICULTIES)
CONSTRUCTOR(irt_4pl, "4pl", DIFFICULTIES)
CONSTRUCTOR(irt_grm, "grm", DIFFICULTIES)
CONSTRUCTOR(irt_gpcm, "gpcm", DIFFICULTIES)
CONSTRUCTOR(irt_pcm, "pcm", DIFFICULTIES)
CONSTRUCTOR(irt_rsm, "rsm", STEPS)
CONSTRUCTOR(irt_rasch_slopes, "rasch", SLOPE_INTERCEPT)
CONSTRUCTOR(irt_2pl_slopes, "2pl", SLOPE_INTERCEPT)
CONSTRUCTOR(irt_3pl_slopes, "3pl", SLOPE_INTERCEPT)
CONSTRUCTOR(irt_4pl_slopes, "4pl", SLOPE_INTERCEPT)
CONSTRUCTOR(irt_grm_slopes, "grm", SLOPE_INTERCEPT)
CONSTRUCTOR(irt_gpcm_slopes, "gpcm", SLOPE_INTERCEPT)
CONSTRUCTOR(irt_pcm_slopes, "pcm", SLOPE_INTERCEPT)
CONSTRUCTOR(irt_rsm_slopes, "rsm", SLOPE_INTERCEPT)

/* a and b, the spacing if the family has one, and then the highest code. */
static Datum
range_item(FunctionCallInfo fcinfo, IrtHost *host, const char *family, const char *top)
{
	Call call = {fcinfo, 0, host};
	IrtItem item = {.family = irt_family_named(host, family), .n_factors = 1};
	const double a = next_double(&call, "a"), b = next_double(&call, "b");
	double parameters[] = {
		a, 0 - a * b, irt_family_has(item.family, IRT_SPACING) ? next_double(&call, "spacing") : 0};
	IrtKey codes[IRT_MAX_CATEGORIES];

	item.n_categories = 1 + pg_arg_int(fcinfo, call.next++, top, 1, IRT_MAX_CATEGORIES - 1);
	item.link = next_link(&call, item.family);
	for (int k = 0; k < item.n_categories; k++)
		codes[k] = irt_key_integer(k);
	item.categories = codes;
	item.parameters = parameters;
	return pg_item_datum(host, &item);
}

PG_ENTRY(irt_binomial, 3)
{
	return range_item(fcinfo, host, "binomial", "trials");
}

PG_ENTRY(irt_continuous, 3)
{
	return range_item(fcinfo, host, "continuous", "steps");
}

PG_ENTRY(irt_nrm, 3)
{
	Call call = {fcinfo, 0, host};
	IrtItem item = {.family = irt_family_named(host, "nrm")};

	if (PG_ARGISNULL(4) /* factor_slopes */)
		PG_RETURN_NULL();

	const PgDoubles slopes = next_doubles(&call, "slopes");
	const PgDoubles intercepts = next_doubles(&call, "intercepts");
	const int n = slopes.n;

	if (intercepts.n != n || n < 2)
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				 errmsg("slopes has length %d and intercepts has length %d", n, intercepts.n),
				 errhint("Give one of each for every category, of which there are at least "
						 "two.")));

	const double scaling = next_scaling(&call);
	const IrtKey *categories = next_categories(&call, item.family, n);
	const PgDoubles factor_slopes = next_doubles(&call, "factor_slopes");
	IrtNominalCategory *options = IRT_NEW_RAW(host, IrtNominalCategory, n);

	for (int k = 0; k < n; k++)
		options[k] = (IrtNominalCategory){categories[k], slopes.values[k], intercepts.values[k]};
	item.n_factors = factor_slopes.n;
	item.n_categories = n;
	item.parameters = IRT_NEW(host, double, irt_item_n_parameters(&item));
	memcpy(item.parameters, factor_slopes.values, factor_slopes.n * sizeof(double));
	irt_item_set_nominal(host, &item, options, scaling);
	return pg_item_datum(host, &item);
}

/* A table has a column for each step, so NULL elements are usual. They become NaN. */
static void
read_steps(FunctionCallInfo fcinfo, int argument, IrtPublished *published)
{
	ArrayType *array = PG_GETARG_ARRAYTYPE_P(argument);
	Datum *values;
	bool *nulls;

	deconstruct_array(array, FLOAT8OID, sizeof(double), FLOAT8PASSBYVAL, TYPALIGN_DOUBLE, &values,
					  &nulls, &published->n_steps);

	double *steps = palloc(published->n_steps * sizeof(double));

	for (int k = 0; k < published->n_steps; k++)
	{
		steps[k] = nulls[k] ? NAN : DatumGetFloat8(values[k]);
		if (ARR_NDIM(array) > 1 || (!nulls[k] && !isfinite(steps[k])))
			ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
							errmsg("steps must be one list of finite numbers")));
	}
	published->steps = steps;
}

PG_ENTRY(irt_published, 1)
{
	enum
	{
		CONVENTION,
		A,
		B,
		C,
		OFFSETS,
		CATEGORIES
	};

	if (PG_ARGISNULL(B))
		PG_RETURN_NULL();

	IrtPublished published = {pg_arg_choice(fcinfo, CONVENTION, "convention", irt_convention_names),
							  pg_arg_double_or(fcinfo, A, "a", NAN), pg_arg_double(fcinfo, B, "b"),
							  pg_arg_double_or(fcinfo, C, "c", NAN)};
	IrtItem item;

	if (!PG_ARGISNULL(OFFSETS))
		read_steps(fcinfo, OFFSETS, &published);
	pg_host_check(host, irt_item_as_published(host, &published, &item));
	item.categories =
		next_categories(&(Call){fcinfo, CATEGORIES, host}, item.family, item.n_categories);
	return pg_item_datum(host, &item);
}
