#include "core/fitting/errors/anchors.h"

#include <math.h>

#include "core/base/linalg.h"
#include "core/base/vector.h"
#include "core/model/scale_error.h"

/* Not knowing theta adds up to about this to an item's own variance, on a test of ten items. */
#define OWN_MARGIN 1.3

/* Fewer degrees of freedom say nothing useful about drift. */
#define LEAST_DRIFT_DF 2

/* A square matrix in which row i is the given one's row sources[i], or zeros for -1. */
static double *
rearrange(IrtHost *host, const double *given, int n_given, const int *sources, int n)
{
	double *matrix = IRT_NEW(host, double, (size_t) n *n);

	for (int i = 0; i < n; i++)
		for (int j = 0; sources[i] >= 0 && j < n; j++)
			matrix[i * n + j] = sources[j] < 0 ? 0 : given[sources[i] * n_given + sources[j]];
	return matrix;
}

/* A group item as the base model has it, or NULL. */
static const IrtGroupItem *
find_anchor(const IrtSetup *setup, int e)
{
	return setup->items[irt_setup_item_of(setup, e)].anchor;
}

static double *
anchor_covariance(const IrtSetup *setup, const IrtModel *model, int e)
{
	const IrtGroupItem *group_item = &model->group_items[e], *anchor = find_anchor(setup, e);
	const int n = irt_item_n_parameters(&group_item->item);
	int sources[IRT_MAX_ITEM_PARAMETERS];

	if (!anchor || !anchor->covariance || irt_group_item_estimated(group_item))
		return NULL;
	for (int i = 0; i < n; i++)
		sources[i] = i < model->n_factors ? setup->anchor_factors[i]
										  : i - model->n_factors + anchor->item.n_factors;
	return rearrange(setup->host, anchor->covariance, irt_item_n_parameters(&anchor->item), sources,
					 n);
}

/* What a scale error gives a group item. */
static double *
shared_covariance(const IrtMaximum *maximum, const double *scale_error, int e)
{
	const size_t n = (size_t) irt_maximum_size(maximum, e);
	double *covariance = IRT_NEW(maximum->host, double, n *n);

	irt_scale_error_add_to_item(maximum->host, &maximum->model->group_items[e].item, scale_error,
								covariance);
	return covariance;
}

static double *
unshared_covariance(const IrtMaximum *maximum, const IrtAnchorErrors *anchors, int e)
{
	double *covariance = shared_covariance(maximum, anchors->scale_error, e);

	for (int i = 0; i < irt_maximum_size(maximum, e) * irt_maximum_size(maximum, e); i++)
		covariance[i] = anchors->covariances[e][i] - covariance[i];
	return covariance;
}

/*
 * The share of the base's scale error that its anchors have. It is less than all if some are exact,
 * or if they are older than the base and so closer to the first scale.
 */
static double
share_of_scale_error(const IrtMaximum *maximum, const IrtAnchorErrors *anchors)
{
	double sum = 0, total = 0;

	for (int e = 0; e < maximum->model->n_group_items; e++)
	{
		const IrtGroupItem *group_item = &maximum->model->group_items[e];
		const size_t n_pairs = maximum->map->first_pair[e + 1] - maximum->map->first_pair[e];
		const double *information = irt_fisher_information(maximum, e);

		total += irt_group_item_estimated(group_item) ? 0 : group_item->n;
		if (!anchors->covariances[e])
			continue;

		const IrtMark mark = irt_mark(maximum->host);
		const double all = irt_dot(information, anchors->covariances[e], n_pairs);
		const double shared =
			irt_dot(information, shared_covariance(maximum, anchors->scale_error, e), n_pairs);

		sum += group_item->n * (all < shared ? sqrt(fmax(all, 0) / shared) : 1);
		irt_release(maximum->host, mark);
	}
	return pow(sum / total, 2);
}

/* Anchors that came into a bank at different times are taken to have come by one chain of links. */
static void
add_link_error(const IrtMaximum *maximum, const IrtSetup *setup, double *scale_error)
{
	double mean[2] = {0}, total = 0;

	for (int e = 0; e < maximum->model->n_group_items; e++)
		total += find_anchor(setup, e) ? maximum->model->group_items[e].n : 0;
	for (int e = 0; total > 0 && e < maximum->model->n_group_items; e++)
		if (find_anchor(setup, e))
			irt_add_scaled(mean, maximum->model->group_items[e].n / total,
						   find_anchor(setup, e)->link_se, 2);
	irt_scale_error_add_link(setup->options->fixed, mean, scale_error);
}

/* The largest variance of one shift or stretch that any of the base's groups has. */
static double
largest_of_groups(const IrtModel *base, int row)
{
	const int n = base->n_factors, f = row / 2;
	double most = 0;

	for (int g = 0; base->latent_se && base->n_groups > 1 && g < base->n_groups; g++)
	{
		const int place = g * irt_group_size(base) + (row % 2 ? n + f * n + f : f);

		most = fmax(most, pow(base->latent_se[place] / (row % 2 ? 2 * base->latent[place] : 1), 2));
	}
	return most;
}

/*
 * A scale error is an average over the base's items, and those far along a chain of groups share
 * more. This is the mean variance that the anchors have along one shift or stretch, beyond the
 * scale error and beyond what their numbers of answers explain.
 */
static double
excess_variance(const IrtMaximum *maximum, const IrtSetup *setup, const IrtAnchorErrors *anchors,
				int row)
{
	IrtHost *host = maximum->host;
	double sum = 0, total = 0;

	for (int e = 0; e < maximum->model->n_group_items; e++)
	{
		if (!anchors->covariances[e])
			continue;

		const IrtMark mark = irt_mark(host);
		const IrtGroupItem *group_item = &maximum->model->group_items[e];
		const int n = irt_maximum_size(maximum, e);
		const double growth = find_anchor(setup, e)->n / group_item->n;
		double *gradient = IRT_NEW(host, double, (size_t) n *(1 + irt_scale_size(maximum->model)));
		const double *direction = gradient + (size_t) (1 + row) * n;

		irt_scale_directions(&group_item->item, gradient + n);
		irt_multiply(1, n, n, 1, direction, false, irt_fisher_information(maximum, e), false, 0,
					 gradient);

		const double information = irt_dot(gradient, direction, (size_t) n);

		if (information > 0 && growth > 0)
		{
			sum +=
				irt_quadratic_form(unshared_covariance(maximum, anchors, e), gradient, (size_t) n) *
					growth / information -
				OWN_MARGIN;
			total += information * growth;
		}
		irt_release(host, mark);
	}
	return total > 0 ? sum / total : 0;
}

IrtAnchorErrors
irt_anchor_errors(const IrtMaximum *maximum, const IrtSetup *setup)
{
	IrtHost *host = maximum->host;
	const IrtModel *model = maximum->model, *base = setup->options->fixed;
	const int size = irt_scale_size(model);
	IrtAnchorErrors anchors = {.base = base};
	int sources[2 * IRT_MAX_FACTORS];

	for (int e = 0; base && e < model->n_group_items; e++)
	{
		double *covariance = anchor_covariance(setup, model, e);

		if (covariance && !anchors.covariances)
			anchors.covariances = IRT_NEW(host, double *, model->n_group_items);
		if (covariance)
			anchors.covariances[e] = covariance;
	}
	if (!anchors.covariances)
		return anchors;
	for (int i = 0; i < size; i++)
		sources[i] =
			setup->anchor_factors[i / 2] < 0 ? -1 : 2 * setup->anchor_factors[i / 2] + i % 2;
	anchors.scale_error =
		rearrange(host, irt_scale_error(host, base), irt_scale_size(base), sources, size);

	const double share = share_of_scale_error(maximum, &anchors);

	for (int i = 0; i < size * size; i++)
		anchors.scale_error[i] *= share;
	if (model->n_factors == 1)
		add_link_error(maximum, setup, anchors.scale_error);
	for (int i = 0; i < size; i++)
	{
		double *variance = &anchors.scale_error[i * size + i];
		const double room = sources[i] < 0 ? 0 : largest_of_groups(base, sources[i]) - *variance;

		if (room > 0)
			*variance += fmax(fmin(excess_variance(maximum, setup, &anchors, i), room), 0);
	}
	return anchors;
}

/* How an item changes when it drifts by one unit of theta, along its slopes. */
static double *
drift_direction(const IrtMaximum *maximum, int e)
{
	const IrtItem *item = &maximum->model->group_items[e].item;
	const double length = sqrt(irt_dot(item->parameters, item->parameters, item->n_factors));
	double *direction = IRT_NEW(maximum->host, double, irt_item_n_parameters(item));

	for (int i = item->n_factors; i < irt_item_n_parameters(item); i++)
		direction[i] = length * irt_item_shift_rate(item, i);
	return direction;
}

/* One Newton step for an anchor's drift, and the precision that it would have without any. */
static double
displacement(const IrtMaximum *maximum, const IrtAnchorErrors *anchors, const IrtStats *observed,
			 int e, double *precision)
{
	const size_t n = (size_t) irt_maximum_size(maximum, e), first = maximum->map->first_pair[e];
	const double *direction = drift_direction(maximum, e);
	const double *matrix = observed->information + first;
	const double information = irt_quadratic_form(matrix, direction, n);
	double *gradient = IRT_NEW_RAW(maximum->host, double, n);

	irt_multiply(1, (int) n, (int) n, 1, direction, false, matrix, false, 0, gradient);

	const double of_base =
		irt_quadratic_form(unshared_covariance(maximum, anchors, e), gradient, n);
	const double of_sample = observed->item_meat
								 ? irt_quadratic_form(observed->item_meat + first, direction, n)
								 : information;

	*precision = information > 0 && of_sample > 0
					 ? information * information / (of_sample + fmax(of_base, 0))
					 : 0;
	return irt_dot(maximum->stats->gradient + maximum->map->first_full[e], direction, n) /
		   information;
}

/*
 * The method of moments of DerSimonian and Laird (1986). The result is widened by about the square
 * of Student's limit over the normal's, since few anchors estimate it poorly.
 */
double
irt_anchor_drift(const IrtMaximum *maximum, const IrtAnchorErrors *anchors,
				 const IrtStats *observed)
{
	double df = -maximum->model->n_factors, total = 0, total_squares = 0, sum = 0, squares = 0;

	for (int e = 0; e < maximum->model->n_group_items; e++)
	{
		const IrtMark mark = irt_mark(maximum->host);
		double precision = 0;
		const double step =
			anchors->covariances[e] ? displacement(maximum, anchors, observed, e, &precision) : 0;

		irt_release(maximum->host, mark);
		if (!(precision > 0))
			continue;
		df++;
		total += precision;
		total_squares += precision * precision;
		sum += precision * step;
		squares += precision * step * step;
	}

	const double excess = squares - sum * sum / total - df, unit = total - total_squares / total;

	return df >= LEAST_DRIFT_DF && excess > 0 && unit > 0
			   ? excess / unit * (1 + 2.5 / df + 3 / (df * df))
			   : 0;
}

/* The modes are the anchors' errors fitted by least squares, with their information as weights. */
double *
irt_anchor_modes_covariance(const IrtMaximum *maximum, const IrtAnchorErrors *anchors,
							const IrtClusterModes *cluster, double drift)
{
	IrtHost *host = maximum->host;
	const int m = cluster->n_modes;
	double *meat = IRT_NEW(host, double, 2 * (size_t) m * m), *covariance = meat + (size_t) m * m;

	for (int i = 0; i < cluster->items.n_members; i++)
	{
		const IrtMark mark = irt_mark(host);
		const int e = cluster->items.members[i], n = irt_maximum_size(maximum, e);
		double *own = unshared_covariance(maximum, anchors, e);
		double *weights = IRT_NEW_RAW(host, double, (size_t) m *n);

		irt_add_transformed(host, own, 1, drift_direction(maximum, e), n, 1, &drift);
		irt_multiply(m, n, n, 1, irt_mode_responses(maximum, cluster, e), false,
					 irt_fisher_information(maximum, e), false, 0, weights);
		irt_add_transformed(host, meat, 1, weights, m, n, own);
		irt_release(host, mark);
	}
	irt_covariance_repair(meat, m);
	irt_add_transformed(host, covariance, 1,
						irt_modes_covariance(maximum, cluster, maximum->stats->information), m, m,
						meat);
	return covariance;
}

void
irt_anchor_errors_pass_on(IrtHost *host, const IrtAnchorErrors *anchors, IrtModel *model)
{
	if (!anchors->covariances || !model->latent_se)
		return;
	irt_scale_error_add(host, model, anchors->scale_error);
	irt_model_inherit_df(model, anchors->base);
	for (int e = 0; e < model->n_group_items; e++)
		if (anchors->covariances[e])
			model->group_items[e].covariance = anchors->covariances[e];
}
