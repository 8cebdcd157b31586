#include "core/model/codec.h"

#include <math.h>

#include "core/model/format.h"
#include "core/model/shape.h"
#include "core/model/regression_error.h"
#include "core/data/covariates.h"

/* Adding zero turns -0 into 0: jsonb cannot tell them apart, so stored values do not either. */
static void
write_number(IrtWriter *writer, double value)
{
	irt_write_double(writer, value + 0.0);
}

void
irt_write_numbers(IrtWriter *writer, const double *values, int n)
{
	for (int i = 0; values && i < n; i++)
		write_number(writer, values[i]);
}

static void
write_triangle(IrtWriter *writer, const double *matrix, int n)
{
	for (int i = 0; matrix && i < n; i++)
		irt_write_numbers(writer, matrix + (size_t) i * n, i + 1);
}

static void
write_bits(IrtWriter *writer, const bool *bits, int n)
{
	for (int start = 0; bits && start < n; start += 8)
	{
		uint8_t byte = 0;

		for (int i = start; i < IRT_MIN(n, start + 8); i++)
			byte |= bits[i] << (i - start);
		irt_write_bytes(writer, &byte, 1);
	}
}

static int
flag_if(bool condition, int flag)
{
	return condition ? flag : 0;
}

static void
write_kind(IrtWriter *writer, const IrtItem *item)
{
	irt_write_string(writer, item->family->name);
	irt_write_varint(writer, item->link);
	irt_write_varint(writer, item->n_categories);
	irt_write_keys(writer, item->categories, item->n_categories);
}

static bool
same_kind(const IrtItem *a, const IrtItem *b)
{
	return a->family == b->family && a->link == b->link && irt_item_same_categories(a, b);
}

void
irt_item_encode(IrtWriter *writer, const IrtItem *item)
{
	IrtWriter unseen = {.host = writer->host};

	write_bits(&unseen, item->unseen, item->n_categories);
	irt_write_header(writer, &unseen, 1);
	irt_write_varint(writer, item->n_factors);
	write_kind(writer, item);
	irt_write_numbers(writer, item->parameters, irt_item_n_parameters(item));
}

static void
write_group_item(IrtWriter *writer, const IrtModel *model, const IrtGroupItem *group_item,
				 const IrtGroupItem *before)
{
	const int n = irt_item_n_parameters(&group_item->item);
	const int flags =
		flag_if(!before || before->key != group_item->key, GROUP_ITEM_KEY) |
		flag_if(group_item->group != IRT_ALL_GROUPS, GROUP_ITEM_GROUP) |
		flag_if(!before || !same_kind(&before->item, &group_item->item), GROUP_ITEM_KIND) |
		flag_if(group_item->n != 0, GROUP_ITEM_N) | flag_if(group_item->fixed, GROUP_ITEM_FIXED) |
		flag_if(group_item->covariance, GROUP_ITEM_COVARIANCE) |
		flag_if(group_item->item.unseen, GROUP_ITEM_UNSEEN) |
		flag_if(group_item->regularized, GROUP_ITEM_REGULARIZED);

	irt_write_varint(writer, flags);
	if (flags & GROUP_ITEM_KEY)
		irt_write_key(writer, model->keys[group_item->key]);
	if (flags & GROUP_ITEM_GROUP)
		irt_write_varint(writer, group_item->group);
	if (flags & GROUP_ITEM_KIND)
		write_kind(writer, &group_item->item);
	irt_write_numbers(writer, group_item->item.parameters, n);
	if (flags & GROUP_ITEM_N)
		write_number(writer, group_item->n);
	write_bits(writer, group_item->fixed, n);
	write_bits(writer, group_item->item.unseen, group_item->item.n_categories);
	write_triangle(writer, group_item->covariance, n);
}

static void
write_prior(IrtWriter *writer, const IrtPrior *prior)
{
	irt_write_varint(writer, prior->kind);
	irt_write_numbers(writer, prior->arguments, prior->kind == IRT_PRIOR_NONE ? 0 : 2);
}

static void
write_fit(IrtWriter *writer, const IrtFitSummary *fit)
{
	irt_write_varint(writer, flag_if(fit->converged, FIT_CONVERGED) |
								 flag_if(fit->accepted, FIT_ACCEPTED) |
								 flag_if(fit->priors.given, FIT_PRIORS_GIVEN) |
								 flag_if(fit->latent_regularized, FIT_LATENT_REGULARIZED));
	write_number(writer, fit->n_persons);
	irt_write_signed(writer, fit->n_responses);
	irt_write_varint(writer, fit->n_parameters);
	write_number(writer, fit->loglik);
	write_number(writer, fit->log_prior);
	irt_write_varint(writer, fit->iterations);
	irt_write_varint(writer, fit->weighting);
	for (int role = 0; role < ROLES_IN_BODY; role++)
		write_prior(writer, &fit->priors.by_role[role]);
	irt_write_string(writer, fit->se_method);
	irt_write_string(writer, fit->integration);
	irt_write_varint(writer, fit->n_nodes);
	write_number(writer, fit->integration_error);
	irt_write_uint64(writer, fit->data_digest);
}

static void
write_coefficient(IrtWriter *writer, double value)
{
	const bool whole = fabs(value) <= INT32_MAX && value == floor(value);

	irt_write_varint(writer, whole ? 2 * irt_zigzag((int64_t) value) : 1);
	if (!whole)
		write_number(writer, value);
}

static void
write_constraints(IrtWriter *writer, const IrtModel *model)
{
	for (int e = 0, next = 0; e <= model->n_group_items; e++)
	{
		const bool latent = e == model->n_group_items;
		const IrtMapRow *rows =
			latent ? model->latent_constraints : model->group_items[e].constraints;

		if (!rows)
			continue;

		const int n =
			latent ? irt_latent_size(model) : irt_item_n_parameters(&model->group_items[e].item);

		irt_write_varint(writer, e - next);
		next = e + 1;
		for (const IrtMapRow *row = rows; row < rows + n; row++)
		{
			irt_write_varint(writer, row->n);
			if (row->n > 0)
				write_coefficient(writer, row->offset);
			for (int t = 0; t < row->n; t++)
			{
				irt_write_signed(writer, row->free[t]);
				write_coefficient(writer, row->weight[t]);
			}
		}
	}
}

static void
write_specification(IrtWriter *writer, const IrtSpecification *specification)
{
	irt_write_string(writer, specification->family->name);
	irt_write_varint(writer, specification->link);
	irt_write_varint(writer, specification->correlation);
	irt_write_varint(writer, specification->equivalent_groups);
}

static void
write_link_errors(IrtWriter *writer, const IrtModel *model)
{
	bool any = false;

	for (int e = 0; e < model->n_group_items; e++)
		any |= model->group_items[e].link_se[0] + model->group_items[e].link_se[1] > 0;
	for (int e = 0; any && e < model->n_group_items; e++)
		irt_write_numbers(writer, model->group_items[e].link_se, 2);
}

static void
write_header(IrtWriter *writer, const IrtModel *model)
{
	IrtWriter sections[N_MODEL_SECTIONS];
	int n_roles = model->fit ? IRT_N_ROLES : 0;

	for (int tag = 0; tag < N_MODEL_SECTIONS; tag++)
		sections[tag] = (IrtWriter){.host = writer->host};
	while (n_roles > ROLES_IN_BODY &&
		   model->fit->priors.by_role[n_roles - 1].kind == IRT_PRIOR_NONE)
		n_roles--;
	for (int role = ROLES_IN_BODY; role < n_roles; role++)
		write_prior(&sections[SECTION_PRIORS], &model->fit->priors.by_role[role]);
	if (model->fit && model->fit->specification.family)
		write_specification(&sections[SECTION_SPECIFICATION], &model->fit->specification);
	if (model->fit)
		irt_rules_write(&sections[SECTION_RULES], &model->fit->specification.rules);
	write_constraints(&sections[SECTION_CONSTRAINTS], model);
	write_triangle(&sections[SECTION_SCALE_ERROR], model->scale_error, irt_scale_size(model));
	irt_write_numbers(&sections[SECTION_CHANGE_SE], model->change_se, irt_correlations_size(model));
	irt_write_numbers(&sections[SECTION_CORRELATION_SE], model->correlation_se,
					  irt_correlations_size(model));
	if (model->fit && model->fit->unequal_forms)
		irt_write_varint(&sections[SECTION_UNEQUAL_FORMS], 1);
	if (model->fit && model->fit->stopped_by != IRT_CAUSE_UNKNOWN)
		irt_write_varint(&sections[SECTION_STOPPED_BY], model->fit->stopped_by);
	for (int g = 0; model->shapes && g < model->n_groups; g++)
	{
		irt_write_varint(&sections[SECTION_SHAPES], model->shapes[g].n);
		irt_write_numbers(&sections[SECTION_SHAPES], model->shapes[g].weights, model->shapes[g].n);
	}
	irt_design_write(&sections[SECTION_DESIGN], model->design);
	if (model->fit && model->fit->n_clusters > 0)
	{
		irt_write_varint(&sections[SECTION_CLUSTERS], model->fit->n_clusters);
		irt_write_varint(&sections[SECTION_CLUSTERS], model->fit->design_df);
	}
	if (model->inherited_df > 0)
		irt_write_varint(&sections[SECTION_INHERITED_DF], model->inherited_df);
	irt_terms_write(&sections[SECTION_TERMS], model->terms, model->n_covariates);
	irt_write_numbers(&sections[SECTION_REGRESSION_ERROR], model->regression_error,
					  irt_regression_error_size(model));
	write_link_errors(&sections[SECTION_LINK_SE], model);
	irt_write_header(writer, sections, N_MODEL_SECTIONS);
}

void
irt_model_encode(IrtWriter *writer, const IrtModel *model)
{
	const int n_latent = irt_latent_size(model);

	write_header(writer, model);
	irt_write_varint(writer, flag_if(model->grouped, MODEL_GROUPED) |
								 flag_if(model->exploratory, MODEL_EXPLORATORY) |
								 flag_if(model->latent_fixed, MODEL_LATENT_FIXED) |
								 flag_if(model->latent_se, MODEL_LATENT_SE) |
								 flag_if(model->population, MODEL_POPULATION) |
								 flag_if(model->fit, MODEL_FIT));
	irt_write_varint(writer, model->n_items);
	irt_write_varint(writer, model->n_group_items);
	irt_write_varint(writer, model->n_factors);
	irt_write_varint(writer, model->n_groups);
	irt_write_varint(writer, model->n_covariates);
	irt_write_string(writer, model->name);
	irt_write_keys(writer, model->factors, model->n_factors);
	irt_write_keys(writer, model->groups, model->grouped ? model->n_groups : 0);
	irt_write_numbers(writer, model->group_n, model->n_groups);
	irt_write_varint(writer, model->reference_group);
	irt_write_numbers(writer, model->latent, n_latent);
	write_bits(writer, model->latent_fixed, n_latent);
	irt_write_numbers(writer, model->latent_se, n_latent);
	irt_write_numbers(writer, model->population, model->n_groups * irt_group_size(model));
	if (model->fit)
		write_fit(writer, model->fit);
	for (int e = 0; e < model->n_group_items; e++)
		write_group_item(writer, model, &model->group_items[e],
						 e > 0 ? &model->group_items[e - 1] : NULL);
	irt_write_varint(writer, model->n_constant);
	for (int c = 0; c < model->n_constant; c++)
	{
		irt_write_key(writer, model->constant[c].key);
		irt_write_string(writer, model->constant[c].family->name);
		write_number(writer, model->constant[c].n);
	}
}
