#include "core/fitting/setup/centre.h"

#include <math.h>

#include "core/base/vector.h"
#include "core/model/scale_error.h"

#define ROUNDING 1e-9

double *
irt_centre_of(IrtHost *host, const IrtMargins *margins)
{
	double *centre = IRT_NEW(host, double, margins->n_covariates);
	const double share = 1 / irt_margins_weight(margins);

	for (int g = 0; g < margins->n_groups; g++)
		irt_add_scaled(centre, share, irt_margins_products(margins, g) + 1,
					   (size_t) margins->n_covariates);
	return centre;
}

IrtMargins *
irt_centre_margins(IrtHost *host, const IrtMargins *margins, const double *centre)
{
	const size_t width = 1 + (size_t) margins->n_covariates;
	IrtMargins *centred = IRT_COPY(host, IrtMargins, margins, 1);

	centred->products = IRT_COPY(host, double, margins->products, margins->n_groups *width *width);
	for (int g = 0; g < margins->n_groups; g++)
	{
		double *products = irt_margins_products(centred, g);

		for (size_t i = 1; i < width; i++)
			irt_add_scaled(products + i * width, -centre[i - 1], products, width);
		for (size_t i = 0; i < width; i++)
			irt_add_scaled(products + i * width + 1, -products[i * width], centre, width - 1);
	}
	return centred;
}

/* The shared parameter of an item's first intercept, or -1. */
static int
shared_intercept(const IrtGroupItem *group_item)
{
	const int i = irt_item_find(&group_item->item, IRT_INTERCEPT, 1);
	const IrtMapRow *row = group_item->constraints ? &group_item->constraints[i] : NULL;

	return row && row->n > 0 ? IRT_MAX(row->free[row->n - 1], -1) : -1;
}

/* Tied items differ once only one of their factors is rescaled. */
static bool
are_alike(const IrtItem *a, int f, const IrtItem *b, int g)
{
	const double x = a->parameters[irt_item_find(a, IRT_INTERCEPT, 1)];
	const double y = b->parameters[irt_item_find(b, IRT_INTERCEPT, 1)];

	return fabs(x - y) <= ROUNDING * (1 + fabs(x)) &&
		   fabs(a->parameters[f] - b->parameters[g]) <= ROUNDING * fabs(a->parameters[f]);
}

/* What the items that are tied to those of a factor follow on factors that those lack, or -1. */
static int
followed_by_ties(const IrtModel *model, const IrtOrigins *origins, int factor)
{
	const IrtGroupItem *const end = model->group_items + model->n_group_items;

	for (const IrtGroupItem *own = model->group_items; own < end; own++)
	{
		const int shared = irt_group_item_loads(own, factor) ? shared_intercept(own) : -1;

		for (const IrtGroupItem *other = model->group_items; shared >= 0 && other < end; other++)
			for (int f = 0; !irt_group_item_loads(other, factor) && f < model->n_factors; f++)
				if (origins->follows[f] >= 0 && irt_group_item_loads(other, f) &&
					!irt_group_item_loads(own, f) && shared_intercept(other) == shared &&
					are_alike(&own->item, factor, &other->item, f))
					return origins->follows[f];
	}
	return -1;
}

IrtOrigins
irt_origins(const IrtModel *model)
{
	const bool *fixed =
		model->latent_fixed + (size_t) model->reference_group * irt_group_size(model);
	IrtOrigins origins = {0};

	for (int f = 0; f < model->n_factors; f++)
		origins.follows[f] = fixed[f] ? f : -1;
	for (bool found = model->latent_constraints && model->n_factors > 1; found;)
	{
		found = false;
		for (int f = 0; f < model->n_factors; f++)
			if (origins.follows[f] < 0)
				found |= (origins.follows[f] = followed_by_ties(model, &origins, f)) >= 0;
	}
	return origins;
}

static double
move_of(const IrtModel *model, const double *centre, int factor)
{
	const size_t n = (size_t) model->n_covariates;

	return factor < 0 ? 0 : irt_dot(irt_latent_weights(model) + factor * n, centre, n);
}

void
irt_centre_move(IrtModel *model, const double *centre, double sign, IrtOrigins origins)
{
	for (int f = 0; f < model->n_factors; f++)
	{
		const double move = sign * move_of(model, centre, origins.follows[f]);

		for (int g = 0; g < model->n_groups; g++)
		{
			irt_latent_mean(model, g)[f] -= sign * move_of(model, centre, f) - move;
			if (model->population)
				model->population[g * irt_group_size(model) + f] += move;
		}
		for (int e = 0; origins.follows[f] >= 0 && e < model->n_group_items; e++)
			irt_item_shift(&model->group_items[e].item,
						   -model->group_items[e].item.parameters[f] * move);
	}
}

void
irt_centre_gradient(const IrtModel *model, const IrtParameterMap *map, const double *centre,
					int factor, double *gradient)
{
	const IrtMapRow *weights =
		irt_latent_rows(map, model) + (irt_latent_weights(model) - model->latent);

	irt_rows_add_gradient(weights + (size_t) factor * model->n_covariates, model->n_covariates,
						  centre, gradient);
}

/* The moves, and their covariances with each other and with the free parameters. */
typedef struct Moves
{
	const IrtParameterMap *map;
	const double *columns;
	const double *with_scale;
	double own_shares[IRT_MAX_FACTORS]; /* see item_with_move() */
	IrtOrigins origins;
	double values[IRT_MAX_FACTORS]; /* what the items of each factor take up */
	double covariance[IRT_MAX_FACTORS][IRT_MAX_FACTORS];
} Moves;

static double
covariance_with(const Moves *moves, int factor, const IrtMapRow *row)
{
	double sum = 0;

	for (int t = 0; t < row->n; t++)
		sum += row->weight[t] * moves->columns[(size_t) factor * moves->map->n_free + row->free[t]];
	return sum;
}

/*
 * The covariance of an item's parameter with a move. Part of it comes from the item's own error. If
 * the move's error is many SDs, as with a year, that part is nothing beside it. But it would swamp
 * what is left once the scale error is taken out again, so only a share of it is kept.
 */
static double
item_with_move(const Moves *moves, int factor, const IrtItem *item, const double *directions,
			   const IrtMapRow *rows, int parameter)
{
	const int size = 2 * item->n_factors, n = irt_item_n_parameters(item);
	double shared = 0;

	for (int a = 0; rows[parameter].n > 0 && a < size; a++)
		shared += directions[a * n + parameter] * moves->with_scale[factor * size + a];
	return shared +
		   moves->own_shares[factor] * (covariance_with(moves, factor, &rows[parameter]) - shared);
}

/* Adds `scale` times one variable to another, in their covariance matrix. */
static void
add_variable(double *covariance, int n, int to, int from, double scale)
{
	for (int j = 0; j < n; j++)
		covariance[to * n + j] += scale * covariance[from * n + j];
	for (int i = 0; i < n; i++)
		covariance[i * n + to] += scale * covariance[i * n + from];
}

/* The delta method for intercept - shift rate * slopes . moves, on the joint covariance. */
static void
carry_group_item(const Moves *moves, const IrtMapRow *rows, IrtGroupItem *group_item, double *joint)
{
	const IrtItem *item = &group_item->item;
	const int n_own = irt_item_n_parameters(item), n_factors = item->n_factors,
			  n = n_own + n_factors;
	double *directions = joint + (size_t) n * n;

	irt_scale_directions(item, directions);
	for (int i = 0; i < n; i++)
		for (int j = 0; j <= i; j++)
			joint[i * n + j] = joint[j * n + i] =
				i < n_own   ? group_item->covariance[i * n_own + j]
				: j < n_own ? item_with_move(moves, i - n_own, item, directions, rows, j)
							: moves->covariance[i - n_own][j - n_own];
	for (int intercept = n_factors; intercept < n_own; intercept++)
	{
		const IrtParameterKind kind = irt_item_parameter(item, intercept);
		const int scoring = irt_item_find(item, IRT_SCORING, kind.category);
		const double weight = irt_item_shift_rate(item, intercept);

		if (kind.role != IRT_INTERCEPT)
			continue;
		for (int f = 0; f < n_factors; f++)
			if (moves->origins.follows[f] >= 0)
			{
				add_variable(joint, n, intercept, f, -weight * moves->values[f]);
				add_variable(joint, n, intercept, n_own + moves->origins.follows[f],
							 -weight * item->parameters[f]);
			}
		if (scoring >= 0)
			add_variable(joint, n, intercept, scoring, -irt_item_eta(item, moves->values));
	}
	for (int i = 0; i < n_own; i++)
		for (int j = 0; j < n_own; j++)
			group_item->covariance[i * n_own + j] =
				i == j ? fmax(joint[i * n + i], 0) : joint[i * n + j];
}

void
irt_centre_carry_errors(IrtHost *host, IrtModel *model, const IrtParameterMap *map,
						const double *centre, const double *columns, const double *with_scale)
{
	const IrtMark mark = irt_mark(host);
	const size_t n_free = (size_t) map->n_free, most = IRT_MAX_ITEM_PARAMETERS + IRT_MAX_FACTORS;
	double *joint = IRT_NEW_RAW(host, double, most *(most + 2 * (size_t) IRT_MAX_FACTORS));
	Moves moves = {
		.map = map, .columns = columns, .with_scale = with_scale, .origins = irt_origins(model)};

	for (int f = 0; f < model->n_factors; f++)
	{
		double *gradient = IRT_NEW(host, double, n_free);

		irt_centre_gradient(model, map, centre, f, gradient);
		moves.values[f] = move_of(model, centre, moves.origins.follows[f]);
		for (int g = 0; g < model->n_factors; g++)
			moves.covariance[f][g] = irt_dot(gradient, columns + g * n_free, n_free);
		moves.own_shares[f] =
			fmin(irt_latent_covariance(model, model->reference_group)[f * model->n_factors + f] /
					 moves.covariance[f][f],
				 1);
	}
	for (int e = 0; e < model->n_group_items; e++)
		if (model->group_items[e].covariance)
			carry_group_item(&moves, map->rows + map->first_full[e], &model->group_items[e], joint);
	for (int g = 0; g < model->n_groups; g++)
		for (int f = 0; f < model->n_factors; f++)
		{
			const int mean = g * irt_group_size(model) + f, h = moves.origins.follows[f];
			const IrtMapRow *row = irt_latent_rows(map, model) + mean;
			double variance = pow(model->latent_se[mean], 2) - 2 * covariance_with(&moves, f, row) +
							  moves.covariance[f][f];

			if (h >= 0)
				variance += 2 * covariance_with(&moves, h, row) - 2 * moves.covariance[f][h] +
							moves.covariance[h][h];
			if (h != f)
				model->latent_se[mean] = sqrt(fmax(variance, 0));
		}
	irt_release(host, mark);
}
