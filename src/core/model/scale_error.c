#include "core/model/scale_error.h"

#include <math.h>

#include "core/base/vector.h"

/* A nominal item's first slope is fixed, so its scoring coefficients change in its place. */
static void
stretch_by_scoring(const IrtItem *item, double *stretch)
{
	int first = 0;

	while (first < item->n_factors && item->parameters[first] == 0)
		first++;

	const double share = first < item->n_factors ? stretch[first] / item->parameters[first] : 0;

	for (int i = 0; i < irt_item_n_parameters(item); i++)
		if (i < item->n_factors || irt_item_role(item, i) == IRT_SCORING)
			stretch[i] += (i < item->n_factors ? -share : share) * item->parameters[i];
}

void
irt_scale_directions(const IrtItem *item, double *directions)
{
	const size_t n = (size_t) irt_item_n_parameters(item), n_factors = (size_t) item->n_factors;

	memset(directions, 0, 2 * n_factors * n * sizeof(double));
	for (size_t f = 0; f < n_factors; f++)
	{
		double *shift = directions + 2 * f * n, *stretch = shift + n;

		for (size_t i = n_factors; item->parameters[f] != 0 && i < n; i++)
			shift[i] = -item->parameters[f] * irt_item_shift_rate(item, (int) i);
		stretch[f] = -item->parameters[f];
		if (irt_family_has(item->family, IRT_SCORING))
			stretch_by_scoring(item, stretch);
	}
}

double *
irt_scale_error(IrtHost *host, const IrtModel *model)
{
	const size_t size = (size_t) irt_scale_size(model), n = (size_t) model->n_factors;
	const size_t first = (size_t) model->reference_group * irt_group_size(model);
	const double persons = model->group_n[model->reference_group];

	if (model->scale_error)
		return IRT_COPY(host, double, model->scale_error, size *size);

	double *error = IRT_NEW(host, double, size *size);

	/* The sample's mean is the origin and its SD the unit, unless those were estimated. */
	for (size_t f = 0; model->latent_se && model->latent_fixed && persons > 0 && f < n; f++)
	{
		const size_t variance = first + n + f * n + f;
		const double mean = model->latent[first + f];
		const double stretch = model->latent_fixed[variance] ? 1 / (2 * persons) : 0;
		double *own = error + 2 * f * (size + 1);

		own[0] = (model->latent_fixed[first + f] ? model->latent[variance] / persons : 0) +
				 mean * mean * stretch;
		own[1] = own[size] = -mean * stretch;
		own[size + 1] = stretch;
	}
	return error;
}

void
irt_scale_error_add_link(const IrtModel *model, const double link_se[2], double *error)
{
	const double *population = irt_population(model, model->reference_group);
	const double mean = population[0], stretch = link_se[1] * link_se[1];

	if (model->n_factors > 1)
		return;
	error[0] += link_se[0] * link_se[0] * population[1] + mean * mean * stretch;
	error[1] -= mean * stretch;
	error[2] -= mean * stretch;
	error[3] += stretch;
}

void
irt_scale_error_set_link(IrtHost *host, const IrtModel *bank, const IrtModel *source,
						 IrtGroupItem *group_item)
{
	if (bank->n_factors > 1 || !group_item->covariance)
		return;

	const double *population = irt_population(bank, bank->reference_group);
	double *excess = irt_scale_error(host, source);

	irt_scale_error_add_link(source, group_item->link_se, excess);
	irt_add_scaled(excess, -1, irt_scale_error(host, bank), 4);

	const double variances[] = {
		irt_quadratic_form(excess, (double[]){1, population[0]}, 2) / population[1], excess[3]};

	for (int i = 0; i < 2; i++)
		group_item->link_se[i] = fmin(sqrt(fmax(variances[i], 0)), IRT_MAX_PARAMETER);
}

static void
add_to_covariance(double *covariance, size_t n, const double *added)
{
	irt_add_scaled(covariance, 1, added, n * n);
	for (size_t i = 0; i < n; i++)
		covariance[i * n + i] = fmax(covariance[i * n + i], 0);
}

void
irt_scale_error_add_to_item(IrtHost *host, const IrtItem *item, const double *error,
							double *covariance)
{
	const IrtMark mark = irt_mark(host);
	const size_t n = (size_t) irt_item_n_parameters(item), size = 2 * (size_t) item->n_factors;
	double *directions = IRT_NEW(host, double, (size + n) * n), *added = directions + size * n;

	irt_scale_directions(item, directions);
	for (size_t a = 0; a < size; a++)
		for (size_t i = 0; i < n; i++)
			for (size_t b = 0; directions[a * n + i] != 0 && b < size; b++)
				irt_add_scaled(added + i * n, directions[a * n + i] * error[a * size + b],
							   directions + b * n, n);
	for (size_t i = 0; i < n; i++)
		for (size_t j = 0; j < i; j++)
			added[j * n + i] = added[i * n + j];
	add_to_covariance(covariance, n, added);
	irt_release(host, mark);
}

/* How each shift and stretch moves the value at one place of the latent array. */
static void
latent_direction(const IrtModel *model, int place, double *direction)
{
	const int n = model->n_factors, weight = place - model->n_groups * irt_group_size(model);
	const int within = place % irt_group_size(model);
	const double value = model->latent[place];

	memset(direction, 0, irt_scale_size(model) * sizeof(double));
	if (weight >= 0)
		direction[2 * (weight / model->n_covariates) + 1] = value;
	else if (within < n)
	{
		direction[2 * (size_t) within] = 1;
		direction[2 * within + 1] = value;
	}
	else
	{
		direction[2 * (within / n - 1) + 1] += value;
		direction[2 * (within % n) + 1] += value;
	}
}

void
irt_scale_error_add(IrtHost *host, IrtModel *model, const double *error)
{
	const size_t size = (size_t) irt_scale_size(model);
	double direction[2 * IRT_MAX_FACTORS];

	model->scale_error = irt_scale_error(host, model);
	add_to_covariance(model->scale_error, size, error);
	for (const IrtGroupItem *group_item = model->group_items;
		 group_item < model->group_items + model->n_group_items; group_item++)
		if (group_item->covariance)
			irt_scale_error_add_to_item(host, &group_item->item, error, group_item->covariance);
	for (int i = 0; model->latent_se && model->latent_fixed && i < irt_latent_size(model); i++)
	{
		if (model->latent_fixed[i])
			continue;
		latent_direction(model, i, direction);
		model->latent_se[i] =
			sqrt(fmax(pow(model->latent_se[i], 2) + irt_quadratic_form(error, direction, size), 0));
	}
}
