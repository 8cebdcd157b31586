#include "pg/model/json_form.h"

#include "core/model/bank.h"
#include "core/model/codec.h"
#include "core/model/shape.h"
#include "core/model/validate.h"
#include "core/model/regression_error.h"
#include "pg/host.h"
#include "pg/keys.h"

#define FIELDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define ITEM_FIELDS                                                                                \
	"family", "link", "categories", "slopes", "intercepts", "guessing", "upper", "scoring",        \
		"spacing", "unseen"
#define DIGEST_DIGITS 16

static bool
optional_flag(PgJson object, const char *name)
{
	const PgJson field = pg_json_field(object, name);

	return pg_json_present(field) && pg_json_bool(field);
}

static double
optional_number(PgJson object, const char *name)
{
	const PgJson field = pg_json_field(object, name);

	return pg_json_present(field) ? pg_json_double(field) : 0;
}

static int
count_field(PgJson object, const char *name)
{
	return (int) pg_json_int(pg_json_field(object, name), 0, PG_INT32_MAX);
}

static bool *
optional_flags(IrtHost *host, PgJson array, int n)
{
	bool *flags = pg_json_present(array) ? IRT_NEW_RAW(host, bool, n) : NULL;

	if (flags)
		pg_json_bools(array, flags, n);
	return flags;
}

static int
length_between(PgJson array, int least, int most)
{
	const int length = pg_json_length(array);

	if (length < least || length > most)
		pg_json_reject(array,
					   psprintf("has %d elements, but takes from %d to %d", length, least, most));
	return length;
}

static void
check_version(PgJson document)
{
	const int version = count_field(document, "version");

	if (version != IRT_MODEL_FORMAT)
		pg_json_reject(document, psprintf("has format %d, but this version of irt reads format %d",
										  version, IRT_MODEL_FORMAT));
}

static const IrtFamily *
read_family(IrtHost *host, PgJson object)
{
	const IrtFamily *family =
		irt_family_named(host, pg_json_string(pg_json_field(object, "family")));

	pg_host_check(host, family != NULL);
	return family;
}

static void
read_parameters(PgJson object, IrtItem *item)
{
	const int n = irt_item_n_parameters(item);

	for (IrtRole role = 0; role < IRT_N_ROLES; role++)
	{
		const PgJson field = pg_json_field(object, pg_role_fields[role].name);
		const int start = IRT_MAX(irt_item_find(item, role, 1), 0);
		int end = start;

		while (end < n && irt_item_role(item, end) == role)
			end++;
		if (start < end && pg_role_fields[role].is_array)
			pg_json_doubles(field, item->parameters + start, end - start);
		else if (start < end)
			item->parameters[start] = pg_json_double(field);
		else if (pg_json_present(field))
			pg_json_reject(field, psprintf("is no part of a %s item", item->family->name));
	}
}

static IrtItem
read_item(IrtHost *host, PgJson object)
{
	const PgJson link = pg_json_field(object, "link"), codes = pg_json_field(object, "categories");
	IrtItem item = {.family = read_family(host, object), .link = IRT_LOGIT, .n_categories = 2};

	item.n_factors = length_between(pg_json_field(object, "slopes"), 1, IRT_MAX_FACTORS);
	/* An intercept of the whole item does not tell how many categories there are. */
	if (irt_item_find(&item, IRT_INTERCEPT, -1) >= 0)
		item.n_categories = length_between(codes, 2, IRT_MAX_CATEGORIES);
	else
		item.n_categories =
			1 + length_between(pg_json_field(object, "intercepts"), 1, IRT_MAX_CATEGORIES - 1);
	if (pg_json_present(link))
		pg_host_check(host, irt_link_named(host, pg_json_string(link), &item.link));

	IrtKey *categories = IRT_NEW_RAW(host, IrtKey, item.n_categories);

	for (int k = 0; k < item.n_categories; k++)
		categories[k] = irt_key_integer(k);
	if (pg_json_present(codes))
		pg_json_require_length(codes, item.n_categories);
	for (int k = 0; pg_json_present(codes) && k < item.n_categories; k++)
		categories[k] = pg_json_code(pg_json_element(codes, k));
	item.categories = categories;
	item.parameters = IRT_NEW(host, double, irt_item_n_parameters(&item));
	read_parameters(object, &item);
	item.unseen = optional_flags(host, pg_json_field(object, "unseen"), item.n_categories);
	return item;
}

IrtItem
pg_item_from_json(IrtHost *host, PgJson json)
{
	check_version(json);
	pg_json_allow_fields(json, FIELDS("version", ITEM_FIELDS));
	return read_item(host, json);
}

typedef struct Groups
{
	IrtKey *keys;
	int n; /* 0 if the model has none */
} Groups;

static int
find_group(Groups groups, PgJson json)
{
	const IrtKey key = pg_json_key(json);

	/* Not a binary search: keys that are out of order are for the validator to report. */
	for (int g = 0; g < groups.n; g++)
		if (irt_key_compare(groups.keys[g], key) == 0)
			return g;
	pg_json_reject(json, psprintf("is %s, which is not among \"groups\"", pg_key_to_cstring(key)));
}

static double *
optional_triangle(IrtHost *host, PgJson rows, int n)
{
	if (!pg_json_present(rows))
		return NULL;

	double *matrix = IRT_NEW_RAW(host, double, (size_t) n *n);

	pg_json_require_length(rows, n);
	for (int i = 0; i < n; i++)
	{
		pg_json_doubles(pg_json_element(rows, i), matrix + (size_t) i * n, i + 1);
		for (int j = 0; j < i; j++)
			matrix[j * n + i] = matrix[i * n + j];
	}
	return matrix;
}

static IrtMapRow
read_constraint(IrtHost *host, PgJson object)
{
	const PgJson numbers = pg_json_field(object, "free");

	/* An empty object stands for a parameter without a constraint. */
	pg_json_allow_fields(object,
						 FIELDS("free", pg_json_present(numbers) ? "weights" : NULL, "offset"));
	if (!pg_json_present(numbers))
		return (IrtMapRow){0};

	const int n = length_between(numbers, 1, IRT_MAX_SHARED_PARAMETERS);
	int *free = IRT_NEW_RAW(host, int, n);
	double *weights = IRT_NEW_RAW(host, double, n);

	for (int t = 0; t < n; t++)
		free[t] = (int) pg_json_int(pg_json_element(numbers, t), PG_INT32_MIN, PG_INT32_MAX);
	pg_json_doubles(pg_json_field(object, "weights"), weights, n);
	return (IrtMapRow){n, free, weights, optional_number(object, "offset")};
}

static IrtMapRow *
optional_constraints(IrtHost *host, PgJson array, int n)
{
	if (!pg_json_present(array))
		return NULL;
	pg_json_require_length(array, n);

	IrtMapRow *rows = IRT_NEW_RAW(host, IrtMapRow, n);

	for (int i = 0; i < n; i++)
		rows[i] = read_constraint(host, pg_json_element(array, i));
	return rows;
}

static IrtKeyedGroupItem
read_group_item(IrtHost *host, PgJson object, Groups groups)
{
	const IrtKey key = pg_json_key(pg_json_field(object, "item"));

	object.what = psprintf("item \"%s\" of an %s", pg_key_to_cstring(key), object.what);
	object.name = NULL;
	pg_json_allow_fields(object, FIELDS("item", "group", ITEM_FIELDS, "n", "regularized", "fixed",
										"constraints", "covariance", "link_se"));

	const PgJson group = pg_json_field(object, "group");
	IrtGroupItem group_item = {.item = read_item(host, object)};
	const int n = irt_item_n_parameters(&group_item.item);

	group_item.group = pg_json_present(group) ? find_group(groups, group) : IRT_ALL_GROUPS;
	group_item.n = optional_number(object, "n");
	group_item.regularized = optional_flag(object, "regularized");
	group_item.fixed = optional_flags(host, pg_json_field(object, "fixed"), n);
	group_item.constraints = optional_constraints(host, pg_json_field(object, "constraints"), n);
	group_item.covariance = optional_triangle(host, pg_json_field(object, "covariance"), n);
	if (pg_json_present(pg_json_field(object, "link_se")))
		pg_json_doubles(pg_json_field(object, "link_se"), group_item.link_se, 2);
	return (IrtKeyedGroupItem){key, group_item};
}

/* An array laid out as the model's latent parameters: either numbers or flags. */
typedef struct Layer
{
	double *numbers;
	bool *flags;
	bool has_weights;
} Layer;

static void
read_rows(PgJson rows, Layer layer, int start, int n_rows, int stride, int n)
{
	pg_json_require_length(rows, n_rows);
	for (int row = 0; row < n_rows; row++, start += stride)
		if (layer.numbers)
			pg_json_doubles(pg_json_element(rows, row), layer.numbers + start, n);
		else
			pg_json_bools(pg_json_element(rows, row), layer.flags + start, n);
}

static void
read_layer(PgJson object, const IrtModel *model, Layer layer)
{
	const int n = model->n_factors, size = irt_group_size(model);
	const PgJson covariances = pg_json_field(object, "covariances");
	const bool weighted = layer.has_weights && model->n_covariates > 0;

	pg_json_allow_fields(object, FIELDS("means", "covariances", weighted ? "weights" : NULL));
	read_rows(pg_json_field(object, "means"), layer, 0, model->n_groups, size, n);
	pg_json_require_length(covariances, model->n_groups);
	for (int g = 0; g < model->n_groups; g++)
		read_rows(pg_json_element(covariances, g), layer, g * size + n, n, n, n);
	if (weighted)
		read_rows(pg_json_field(object, "weights"), layer, model->n_groups * size, n,
				  model->n_covariates, model->n_covariates);
}

static void
read_shapes(IrtHost *host, PgJson shapes, IrtModel *model)
{
	pg_json_require_length(shapes, model->n_groups);
	for (int g = 0; g < model->n_groups; g++)
	{
		const PgJson array = pg_json_element(shapes, g);
		const int n = pg_json_length(array);

		if (n > IRT_MAX_KNOTS)
			pg_json_reject(array, psprintf("has more than the limit of %d weights", IRT_MAX_KNOTS));
		if (n == 0)
			continue;

		double *weights = IRT_NEW_RAW(host, double, n);

		pg_json_doubles(array, weights, n);
		irt_model_set_shape(host, model, g, weights, n);
	}
}

/* A matrix over the factors for each group. */
static double *
optional_matrices(IrtHost *host, PgJson json, const char *name, const IrtModel *model)
{
	const PgJson field = pg_json_field(json, name);

	if (!pg_json_present(field))
		return NULL;

	double *values = IRT_NEW(host, double, irt_correlations_size(model));

	pg_json_doubles(field, values, irt_correlations_size(model));
	return values;
}

static void
read_terms(IrtHost *host, PgJson array, IrtModel *model)
{
	IrtKey *terms = IRT_NEW(host, IrtKey, model->n_covariates);

	pg_json_keys(array, terms, model->n_covariates);
	for (int c = 1; c < model->n_covariates; c++)
		if (irt_key_compare(terms[c - 1], terms[c]) >= 0)
			pg_json_reject(array, "must be in ascending order, each once");
	model->terms = model->n_covariates > 0 ? terms : NULL;
}

static void
read_latent(IrtHost *host, PgJson json, IrtModel *model)
{
	const int n = irt_latent_size(model);
	PgJson field;

	if (pg_json_present(field = pg_json_field(json, "factors")))
		pg_json_keys(field, model->factors, model->n_factors);
	if (pg_json_present(field = pg_json_field(json, "latent")))
		read_layer(field, model, (Layer){.numbers = model->latent, .has_weights = true});
	if (pg_json_present(field = pg_json_field(json, "latent_se")))
	{
		model->latent_se = IRT_NEW(host, double, n);
		read_layer(field, model, (Layer){.numbers = model->latent_se, .has_weights = true});
	}
	if (pg_json_present(field = pg_json_field(json, "latent_fixed")))
	{
		model->latent_fixed = IRT_NEW(host, bool, n);
		read_layer(field, model, (Layer){.flags = model->latent_fixed, .has_weights = true});
	}
	model->latent_constraints =
		optional_constraints(host, pg_json_field(json, "latent_constraints"), n);
	if (pg_json_present(field = pg_json_field(json, "population")))
	{
		model->population = IRT_NEW(host, double, n);
		read_layer(field, model, (Layer){.numbers = model->population});
	}
	if (pg_json_present(field = pg_json_field(json, "shapes")))
		read_shapes(host, field, model);
	if (pg_json_present(field = pg_json_field(json, "terms")))
		read_terms(host, field, model);
	if (pg_json_present(field = pg_json_field(json, "regression_error")))
	{
		model->regression_error = IRT_NEW(host, double, irt_regression_error_size(model));
		pg_json_doubles(field, model->regression_error, irt_regression_error_size(model));
	}
	model->scale_error =
		optional_triangle(host, pg_json_field(json, "scale_error"), irt_scale_size(model));
	model->correlation_se = optional_matrices(host, json, "correlation_se", model);
	model->change_se = optional_matrices(host, json, "change_se", model);
}

static int
count_covariates(PgJson json)
{
	const PgJson latent = pg_json_field(json, "latent");
	const PgJson weights = pg_json_present(latent) ? pg_json_field(latent, "weights") : latent;

	return pg_json_present(weights) ? pg_json_length(pg_json_element(weights, 0)) : 0;
}

static IrtPrior
read_prior(PgJson object)
{
	int n;
	const PgJson *fields = pg_json_fields(object, &n);
	IrtPrior prior = {IRT_PRIOR_NONE};

	for (int kind = IRT_PRIOR_NONE + 1; n == 1 && pg_prior_names[kind]; kind++)
		if (pg_strcasecmp(fields[0].name, pg_prior_names[kind]) == 0)
			prior.kind = (IrtPriorKind) kind;
	if (prior.kind == IRT_PRIOR_NONE)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						n == 1 ? errmsg("there is no prior \"%s\"", fields[0].name)
							   : errmsg("the %s has %d priors, but takes one", object.name, n),
						errhint("The priors are normal, lognormal, beta and logit_normal, as in "
								"{\"guessing\": {\"beta\": [5, 17]}}.")));
	pg_json_doubles(fields[0], prior.arguments, 2);
	return prior;
}

IrtPriors
pg_priors_from_json(PgJson object, int n_roles)
{
	int n;
	const PgJson *fields = pg_json_fields(object, &n);
	IrtPriors priors = {.given = true};

	for (int i = 0; i < n; i++)
	{
		int role = 0;

		while (role < n_roles && pg_strcasecmp(fields[i].name, irt_role_name(role)) != 0)
			role++;
		if (role == n_roles)
			ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
							errmsg("\"%s\" is not a parameter that takes a prior", fields[i].name),
							errhint("Priors go on slope, intercept, guessing and upper.")));
		priors.by_role[role] = read_prior(fields[i]);
	}
	return priors;
}

static uint64_t
read_digest(PgJson json)
{
	const char *digits = pg_json_string(json);

	if (strlen(digits) != DIGEST_DIGITS || strspn(digits, "0123456789abcdef") != DIGEST_DIGITS)
		pg_json_reject(json, "must be 16 hexadecimal digits");
	return strtoull(digits, NULL, 16);
}

static void
read_specification(IrtHost *host, PgJson object, IrtSpecification *specification)
{
	if (!pg_json_present(object))
		return;
	pg_json_allow_fields(
		object, FIELDS("family", "link", "correlated", "equivalent_groups", "constraints"));
	specification->family = read_family(host, object);
	pg_host_check(host, irt_link_named(host, pg_json_string(pg_json_field(object, "link")),
									   &specification->link));
	specification->correlation =
		(IrtCorrelation) pg_json_choice(pg_json_field(object, "correlated"), pg_correlation_names);
	specification->equivalent_groups = optional_flag(object, "equivalent_groups");
	specification->rules = pg_rules_from_json(host, pg_json_field(object, "constraints"));
}

static IrtFitSummary *
read_fit(IrtHost *host, PgJson object)
{
	IrtFitSummary *fit = IRT_NEW(host, IrtFitSummary, 1);

	pg_json_allow_fields(object,
						 FIELDS("n_persons", "n_responses", "n_parameters", "loglik", "log_prior",
								"converged", "stopped_by", "accepted", "iterations", "weights",
								"priors", "priors_given", "latent_regularized", "unequal_forms",
								"se_method", "integration", "n_nodes", "integration_error",
								"data_digest", "n_clusters", "design_df", "specification"));
	fit->n_persons = pg_json_double(pg_json_field(object, "n_persons"));
	fit->n_responses = pg_json_int(pg_json_field(object, "n_responses"), 0, PG_INT64_MAX);
	fit->n_parameters = count_field(object, "n_parameters");
	fit->loglik = pg_json_double(pg_json_field(object, "loglik"));
	fit->log_prior = pg_json_double(pg_json_field(object, "log_prior"));
	fit->converged = pg_json_bool(pg_json_field(object, "converged"));
	if (pg_json_present(pg_json_field(object, "stopped_by")))
		fit->stopped_by =
			(IrtStopCause) pg_json_choice(pg_json_field(object, "stopped_by"), pg_stop_names);
	fit->accepted = optional_flag(object, "accepted");
	fit->iterations = count_field(object, "iterations");
	fit->weighting =
		(IrtWeighting) pg_json_choice(pg_json_field(object, "weights"), pg_weighting_names);
	fit->priors = pg_priors_from_json(pg_json_field(object, "priors"), IRT_N_ROLES);
	read_specification(host, pg_json_field(object, "specification"), &fit->specification);
	fit->priors.given = optional_flag(object, "priors_given");
	fit->latent_regularized = optional_flag(object, "latent_regularized");
	fit->unequal_forms = optional_flag(object, "unequal_forms");
	if (pg_json_present(pg_json_field(object, "n_clusters")))
	{
		fit->n_clusters = count_field(object, "n_clusters");
		fit->design_df = count_field(object, "design_df");
	}
	fit->se_method = pg_json_string(pg_json_field(object, "se_method"));
	fit->integration = pg_json_string(pg_json_field(object, "integration"));
	fit->n_nodes = count_field(object, "n_nodes");
	fit->integration_error = pg_json_double(pg_json_field(object, "integration_error"));
	fit->data_digest = read_digest(pg_json_field(object, "data_digest"));
	return fit;
}

static void
read_constant_items(IrtHost *host, PgJson array, IrtModel *model)
{
	model->n_constant = length_between(array, 0, IRT_MAX_ITEMS);
	model->constant = IRT_NEW(host, IrtConstantItem, model->n_constant);
	for (int c = 0; c < model->n_constant; c++)
	{
		const PgJson object = pg_json_element(array, c);

		pg_json_allow_fields(object, FIELDS("item", "family", "n"));
		model->constant[c].key = pg_json_key(pg_json_field(object, "item"));
		model->constant[c].family = read_family(host, object);
		model->constant[c].n = optional_number(object, "n");
	}
}

/* The model with its groups and items. */
static IrtModel *
read_frame(IrtHost *host, PgJson json)
{
	const PgJson items = pg_json_field(json, "items"), keys = pg_json_field(json, "groups");
	const PgJson reference = pg_json_field(json, "reference_group");
	Groups groups = {.n = pg_json_present(keys) ? length_between(keys, 1, IRT_MAX_GROUPS) : 0};

	groups.keys = IRT_NEW(host, IrtKey, groups.n);
	if (groups.n > 0)
		pg_json_keys(keys, groups.keys, groups.n);

	const int n_groups = Max(groups.n, 1), n_group_items = pg_json_length(items);

	if (n_group_items > IRT_MAX_ITEMS * n_groups)
		pg_host_check(host, irt_model_validate_counts(host, n_group_items, 1, n_groups, 0));

	IrtKeyedGroupItem *group_items = IRT_NEW_RAW(host, IrtKeyedGroupItem, n_group_items);

	for (int e = 0; e < n_group_items; e++)
		group_items[e] = read_group_item(host, pg_json_element(items, e), groups);

	IrtModel *model = irt_bank(host, group_items, n_group_items, n_groups, count_covariates(json));

	pg_host_check(host, model != NULL);
	model->grouped = groups.n > 0;
	memcpy(model->groups, groups.keys, groups.n * sizeof(IrtKey));
	model->reference_group = pg_json_present(reference) ? find_group(groups, reference) : 0;
	return model;
}

IrtModel *
pg_model_from_json(IrtHost *host, PgJson json)
{
	check_version(json);
	pg_json_allow_fields(json,
						 FIELDS("version", "model", "factors", "exploratory", "groups",
								"reference_group", "group_n", "latent", "latent_se", "latent_fixed",
								"latent_constraints", "population", "shapes", "scale_error",
								"correlation_se", "change_se", "terms", "regression_error",
								"inherited_df", "fit", "items", "constant", "item_design"));

	IrtModel *model = read_frame(host, json);
	PgJson field;

	model->exploratory = optional_flag(json, "exploratory");
	read_latent(host, json, model);
	if (pg_json_present(field = pg_json_field(json, "model")))
		model->name = pg_json_string(field);
	if (pg_json_present(field = pg_json_field(json, "group_n")))
		pg_json_doubles(field, model->group_n, model->n_groups);
	if (pg_json_present(field = pg_json_field(json, "inherited_df")))
		model->inherited_df = (int) pg_json_int(field, 1, IRT_MAX_CLUSTERS);
	if (pg_json_present(field = pg_json_field(json, "fit")))
		model->fit = read_fit(host, field);
	if (pg_json_present(field = pg_json_field(json, "constant")))
		read_constant_items(host, field, model);
	model->design = pg_design_from_json(host, pg_json_field(json, "item_design"));
	return model;
}
