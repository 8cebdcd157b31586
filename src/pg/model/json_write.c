#include "pg/model/json_form.h"

#include "core/model/codec.h"
#include "core/model/shape.h"
#include "core/model/regression_error.h"

const char *const pg_weighting_names[] = {"none", "frequency", "sampling", NULL};
const char *const pg_stop_names[] = {"unknown", "max_iterations", "stall", "integration_error",
									 NULL};
const char *const pg_prior_names[] = {"none", "normal", "lognormal", "beta", "logit_normal", NULL};
const char *const pg_correlation_names[] = {"by_structure", "all", "none", NULL};

const PgRoleField pg_role_fields[IRT_N_ROLES] = {
	[IRT_SLOPE] = {"slopes", true},       [IRT_INTERCEPT] = {"intercepts", true},
	[IRT_GUESSING] = {"guessing", false}, [IRT_UPPER] = {"upper", false},
	[IRT_SCORING] = {"scoring", true},    [IRT_SPACING] = {"spacing", false},
};

static void
put_if_true(StringInfo out, const char *name, bool value)
{
	if (value)
		pg_json_put_bool(out, name, true);
}

static void
put_item_fields(StringInfo out, const IrtItem *item)
{
	const int n = irt_item_n_parameters(item);

	pg_json_put_string(out, "family", item->family->name);
	pg_json_put_string(out, "link", irt_link_name(item->link));
	pg_json_put_keys(out, "categories", item->categories, item->n_categories);
	for (int start = 0, end = 0; start < n; start = end)
	{
		const IrtRole role = irt_item_role(item, start);

		while (end < n && irt_item_role(item, end) == role)
			end++;
		if (pg_role_fields[role].is_array)
			pg_json_put_doubles(out, pg_role_fields[role].name, item->parameters + start,
								end - start);
		else
			pg_json_put_double(out, pg_role_fields[role].name, item->parameters[start]);
	}
}

static void
begin_document(StringInfo out)
{
	initStringInfo(out);
	pg_json_open(out, NULL, '{');
	pg_json_put_int(out, "version", IRT_MODEL_FORMAT);
}

char *
pg_item_to_json(const IrtItem *item)
{
	StringInfoData out;

	begin_document(&out);
	put_item_fields(&out, item);
	pg_json_put_bools(&out, "unseen", item->unseen, item->n_categories);
	pg_json_close(&out, '}');
	return pg_json_finish(&out);
}

static void
put_constraints(StringInfo out, const char *name, const IrtMapRow *rows, int n)
{
	if (!rows)
		return;
	pg_json_open(out, name, '[');
	for (const IrtMapRow *row = rows; row < rows + n; row++)
	{
		pg_json_open(out, NULL, '{');
		if (row->n > 0)
		{
			pg_json_open(out, "free", '[');
			for (int t = 0; t < row->n; t++)
				pg_json_put_int(out, NULL, row->free[t]);
			pg_json_close(out, ']');
			pg_json_put_doubles(out, "weights", row->weight, row->n);
		}
		if (row->offset != 0)
			pg_json_put_double(out, "offset", row->offset);
		pg_json_close(out, '}');
	}
	pg_json_close(out, ']');
}

static void
put_triangle(StringInfo out, const char *name, const double *matrix, int n)
{
	if (!matrix)
		return;
	pg_json_open(out, name, '[');
	for (int i = 0; i < n; i++)
		pg_json_put_doubles(out, NULL, matrix + (size_t) i * n, i + 1);
	pg_json_close(out, ']');
}

static void
put_group_item(StringInfo out, const IrtModel *model, const IrtGroupItem *group_item)
{
	const int n = irt_item_n_parameters(&group_item->item);

	pg_json_open(out, NULL, '{');
	pg_json_put_key(out, "item", model->keys[group_item->key]);
	if (group_item->group != IRT_ALL_GROUPS)
		pg_json_put_key(out, "group", model->groups[group_item->group]);
	put_item_fields(out, &group_item->item);
	if (group_item->n != 0)
		pg_json_put_double(out, "n", group_item->n);
	put_if_true(out, "regularized", group_item->regularized);
	pg_json_put_bools(out, "fixed", group_item->fixed, n);
	put_constraints(out, "constraints", group_item->constraints, n);
	pg_json_put_bools(out, "unseen", group_item->item.unseen, group_item->item.n_categories);
	put_triangle(out, "covariance", group_item->covariance, n);
	if (group_item->link_se[0] + group_item->link_se[1] > 0)
		pg_json_put_doubles(out, "link_se", group_item->link_se, 2);
	pg_json_close(out, '}');
}

/* An array laid out as the model's latent parameters: either numbers or flags. */
typedef struct Layer
{
	const double *numbers;
	const bool *flags;
	bool has_weights;
} Layer;

static void
put_rows(StringInfo out, const char *name, Layer layer, int start, int n_rows, int stride, int n)
{
	pg_json_open(out, name, '[');
	for (int row = 0; row < n_rows; row++, start += stride)
		if (layer.numbers)
			pg_json_put_doubles(out, NULL, layer.numbers + start, n);
		else
			pg_json_put_bools(out, NULL, layer.flags + start, n);
	pg_json_close(out, ']');
}

static void
put_layer(StringInfo out, const char *name, const IrtModel *model, Layer layer)
{
	const int n = model->n_factors, size = irt_group_size(model);

	if (!layer.numbers && !layer.flags)
		return;
	pg_json_open(out, name, '{');
	put_rows(out, "means", layer, 0, model->n_groups, size, n);
	pg_json_open(out, "covariances", '[');
	for (int g = 0; g < model->n_groups; g++)
		put_rows(out, NULL, layer, g * size + n, n, n, n);
	pg_json_close(out, ']');
	if (layer.has_weights && model->n_covariates > 0)
		put_rows(out, "weights", layer, model->n_groups * size, n, model->n_covariates,
				 model->n_covariates);
	pg_json_close(out, '}');
}

static void
put_shapes(StringInfo out, const IrtModel *model)
{
	pg_json_open(out, "shapes", '[');
	for (const IrtShape *shape = model->shapes; shape < model->shapes + model->n_groups; shape++)
	{
		pg_json_open(out, NULL, '[');
		for (int k = 0; k < shape->n; k++)
			pg_json_put_double(out, NULL, shape->weights[k]);
		pg_json_close(out, ']');
	}
	pg_json_close(out, ']');
}

static void
put_priors(StringInfo out, const IrtPriors *priors)
{
	pg_json_open(out, "priors", '{');
	for (int role = 0; role < IRT_N_ROLES; role++)
	{
		const IrtPrior *prior = &priors->by_role[role];

		if (prior->kind == IRT_PRIOR_NONE)
			continue;
		pg_json_open(out, irt_role_name((IrtRole) role), '{');
		pg_json_put_doubles(out, pg_prior_names[prior->kind], prior->arguments, 2);
		pg_json_close(out, '}');
	}
	pg_json_close(out, '}');
	put_if_true(out, "priors_given", priors->given);
}

static void
put_specification(StringInfo out, const IrtSpecification *specification)
{
	pg_json_open(out, "specification", '{');
	pg_json_put_string(out, "family", specification->family->name);
	pg_json_put_string(out, "link", irt_link_name(specification->link));
	pg_json_put_string(out, "correlated", pg_correlation_names[specification->correlation]);
	put_if_true(out, "equivalent_groups", specification->equivalent_groups);
	pg_json_put_rules(out, "constraints", &specification->rules);
	pg_json_close(out, '}');
}

static void
put_fit(StringInfo out, const IrtFitSummary *fit)
{
	pg_json_open(out, "fit", '{');
	pg_json_put_double(out, "n_persons", fit->n_persons);
	pg_json_put_int(out, "n_responses", fit->n_responses);
	pg_json_put_int(out, "n_parameters", fit->n_parameters);
	pg_json_put_double(out, "loglik", fit->loglik);
	pg_json_put_double(out, "log_prior", fit->log_prior);
	pg_json_put_bool(out, "converged", fit->converged);
	if (fit->stopped_by != IRT_CAUSE_UNKNOWN)
		pg_json_put_string(out, "stopped_by", pg_stop_names[fit->stopped_by]);
	put_if_true(out, "accepted", fit->accepted);
	pg_json_put_int(out, "iterations", fit->iterations);
	pg_json_put_string(out, "weights", pg_weighting_names[fit->weighting]);
	put_priors(out, &fit->priors);
	if (fit->specification.family)
		put_specification(out, &fit->specification);
	put_if_true(out, "latent_regularized", fit->latent_regularized);
	put_if_true(out, "unequal_forms", fit->unequal_forms);
	if (fit->n_clusters > 0)
	{
		pg_json_put_int(out, "n_clusters", fit->n_clusters);
		pg_json_put_int(out, "design_df", fit->design_df);
	}
	pg_json_put_string(out, "se_method", fit->se_method);
	pg_json_put_string(out, "integration", fit->integration);
	pg_json_put_int(out, "n_nodes", fit->n_nodes);
	pg_json_put_double(out, "integration_error", fit->integration_error);
	pg_json_put_string(out, "data_digest",
					   psprintf("%016llx", (unsigned long long) fit->data_digest));
	pg_json_close(out, '}');
}

static void
put_constant_items(StringInfo out, const IrtModel *model)
{
	pg_json_open(out, "constant", '[');
	for (int c = 0; c < model->n_constant; c++)
	{
		pg_json_open(out, NULL, '{');
		pg_json_put_key(out, "item", model->constant[c].key);
		pg_json_put_string(out, "family", model->constant[c].family->name);
		pg_json_put_double(out, "n", model->constant[c].n);
		pg_json_close(out, '}');
	}
	pg_json_close(out, ']');
}

char *
pg_model_to_json(const IrtModel *model)
{
	StringInfoData out;

	begin_document(&out);
	pg_json_put_string(&out, "model", model->name);
	pg_json_put_keys(&out, "factors", model->factors, model->n_factors);
	put_if_true(&out, "exploratory", model->exploratory);
	if (model->grouped)
	{
		pg_json_put_keys(&out, "groups", model->groups, model->n_groups);
		pg_json_put_key(&out, "reference_group", model->groups[model->reference_group]);
	}
	if (model->grouped || model->group_n[0] != 0)
		pg_json_put_doubles(&out, "group_n", model->group_n, model->n_groups);
	put_layer(&out, "latent", model, (Layer){.numbers = model->latent, .has_weights = true});
	put_layer(&out, "latent_se", model, (Layer){.numbers = model->latent_se, .has_weights = true});
	put_layer(&out, "latent_fixed", model,
			  (Layer){.flags = model->latent_fixed, .has_weights = true});
	put_constraints(&out, "latent_constraints", model->latent_constraints, irt_latent_size(model));
	put_layer(&out, "population", model, (Layer){.numbers = model->population});
	if (model->shapes)
		put_shapes(&out, model);
	pg_json_put_design(&out, "item_design", model->design);
	pg_json_put_keys(&out, "terms", model->terms, model->n_covariates);
	pg_json_put_doubles(&out, "regression_error", model->regression_error,
						irt_regression_error_size(model));
	put_triangle(&out, "scale_error", model->scale_error, irt_scale_size(model));
	pg_json_put_doubles(&out, "change_se", model->change_se, irt_correlations_size(model));
	pg_json_put_doubles(&out, "correlation_se", model->correlation_se,
						irt_correlations_size(model));
	if (model->inherited_df > 0)
		pg_json_put_int(&out, "inherited_df", model->inherited_df);
	if (model->fit)
		put_fit(&out, model->fit);
	pg_json_open(&out, "items", '[');
	for (int e = 0; e < model->n_group_items; e++)
		put_group_item(&out, model, &model->group_items[e]);
	pg_json_close(&out, ']');
	if (model->n_constant > 0)
		put_constant_items(&out, model);
	pg_json_close(&out, '}');
	return pg_json_finish(&out);
}
