/* Starting values that the rules allow, on the scale that they set, such as 500 +- 100. */
#include <math.h>

#include "core/base/vector.h"
#include "core/fitting/setup/rules.h"
#include "core/model/transform.h"

/* Each round parts thresholds that are out of order by this much, or widens variances by it. */
#define NUDGE 0.25
#define MOST_ROUNDS 200

/* Gaps that change by less than this with a factor's origin say nothing about it. */
#define LEAST_LEVERAGE 1e-12

/*
 * How many of the rules' units make one of the start's on a factor; 0 if they fix none there. Only
 * a warm start has a direction, which may be the other one.
 */
static double
find_unit(const IrtSetup *setup, const IrtModel *start, int f)
{
	const IrtModel *held = setup->held;
	const size_t variance =
		(size_t) (irt_latent_covariance(held, held->reference_group) - held->latent) +
		(size_t) f * (held->n_factors + 1);
	double own = 0, fixed = 0, products = 0;

	if (held->latent_fixed[variance])
		return sqrt(fmax(held->latent[variance], 0) / start->latent[variance]);
	for (int e = 0; e < held->n_group_items; e++)
		if (irt_parameter_fixed(&held->group_items[e], f) &&
			irt_pinned_slope(&held->group_items[e]) != f &&
			held->group_items[e].item.parameters[f] != 0)
		{
			own += fabs(start->group_items[e].item.parameters[f]);
			fixed += fabs(held->group_items[e].item.parameters[f]);
			products +=
				start->group_items[e].item.parameters[f] * held->group_items[e].item.parameters[f];
		}
	return fixed > 0 ? copysign(own / fixed, setup->warm ? products : 1) : 0;
}

/* A factor whose unit is only tied to another's takes the first that is known. */
static void
change_units(const IrtSetup *setup, IrtModel *start)
{
	IrtHost *host = setup->host;
	const IrtModel *held = setup->held;
	const int n = held->n_factors;
	double *matrix = IRT_NEW(host, double, 2 * n * n), *inverse = matrix + (size_t) n * n;
	double units[IRT_MAX_FACTORS], known = 0;

	for (int f = 0; f < n; f++)
	{
		units[f] = find_unit(setup, start, f);
		known = known != 0 ? known : units[f];
	}
	for (int f = 0; f < n; f++)
	{
		inverse[f * n + f] = units[f] != 0 ? units[f] : known != 0 ? known : 1;
		matrix[f * n + f] = 1 / inverse[f * n + f];
	}
	irt_model_change_axes(host, start, matrix, inverse);
	for (int e = 0; e < held->n_group_items; e++)
	{
		const int pinned = irt_pinned_slope(&held->group_items[e]);
		IrtItem *item = &start->group_items[e].item;

		if (pinned >= 0)
			irt_move_into_scoring(
				item, item->parameters[pinned] / held->group_items[e].item.parameters[pinned],
				item->parameters);
	}
}

/* How far each of the items' parameters lies from the nearest that the rules allow. */
static double *
find_gaps(IrtHost *host, const IrtParameterMap *map, const IrtModel *held, const IrtModel *start)
{
	double *gaps = IRT_NEW(host, double, map->n_full),
		   *free = IRT_NEW_RAW(host, double, map->n_free);

	irt_map_read(host, map, start, free);
	for (int e = 0; e < held->n_group_items; e++)
	{
		const int n = irt_full_size(map, held, e);
		double *own =
			memcpy(gaps + map->first_full[e], irt_full_values(held, e), n * sizeof(double));

		irt_rows_apply(map->rows + map->first_full[e], n, free, own);
		irt_add_scaled(own, -1, irt_full_values(start, e), (size_t) n);
	}
	return gaps;
}

/* The gaps are linear in the origin, so two of them give its least-squares value. */
static void
fit_origin(IrtHost *host, const IrtParameterMap *map, const IrtModel *held, IrtModel *start, int f)
{
	const size_t n = (size_t) map->n_full;
	const double *before = find_gaps(host, map, held, start);

	irt_model_move_origin(start, f, 1);

	double *rates = find_gaps(host, map, held, start);

	irt_add_scaled(rates, -1, before, n);

	const double leverage = irt_dot(rates, rates, n);

	irt_model_move_origin(
		start, f, (leverage > LEAST_LEVERAGE ? -irt_dot(rates, before, n) / leverage : 0) - 1);
}

void
irt_rules_move_start(const IrtSetup *setup, IrtModel *start)
{
	IrtHost *host = setup->host;
	const IrtModel *held = setup->held;
	const IrtMark mark = irt_mark(host);
	const IrtParameterMap *map = irt_map_new(host, held);
	const double *means = irt_latent_mean(held, held->reference_group);

	/* Fixed items have set the start's scale already. */
	if (!setup->options->fixed)
		change_units(setup, start);
	for (int fixed = 1; fixed >= 0 && !setup->options->fixed; fixed--)
		for (int f = 0; f < held->n_factors; f++)
			if (held->latent_fixed[means + f - held->latent] != fixed)
				continue;
			else if (fixed)
				irt_model_move_origin(start, f,
									  means[f] - irt_latent_mean(start, held->reference_group)[f]);
			else
				fit_origin(host, map, held, start, f);
	for (int e = 0; e <= held->n_group_items; e++)
		memcpy(irt_full_values(setup->reduced, e), irt_full_values(start, e),
			   irt_full_size(map, held, e) * sizeof(double));
	irt_release(host, mark);
}

static void
nudge_item(IrtItem *item)
{
	const int guessing = irt_item_find(item, IRT_GUESSING, -1);
	const int upper = irt_item_find(item, IRT_UPPER, -1);

	if (guessing >= 0 && upper >= 0)
	{
		item->parameters[guessing] /= 2;
		item->parameters[upper] = (1 + item->parameters[upper]) / 2;
	}
	for (int k = 2; k < item->n_categories; k++)
	{
		double *intercept = item->parameters + irt_item_find(item, IRT_INTERCEPT, k);
		const double overlap = fmax(intercept[0] - intercept[-1] + NUDGE, 0);

		intercept[-1] += overlap;
		intercept[0] -= overlap;
	}
}

static void
nudge_group(const IrtModel *model, int group)
{
	const int n = model->n_factors;
	double *covariance = irt_latent_covariance(model, group);

	/* Variances grow, and each covariance moves towards what a third factor implies for it. */
	for (int i = 0; i < n * n; i++)
		if (i % (n + 1) == 0)
			covariance[i] = fabs(covariance[i]) * (1 + NUDGE) + NUDGE;
		else
		{
			const int f = i / n, g = i % n;
			double through = 0;

			for (int h = 0; h < n; h++)
				if (h != f && h != g &&
					fabs(covariance[f * n + h] * covariance[h * n + g]) >
						fabs(through * covariance[h * n + h]))
					through = covariance[f * n + h] * covariance[h * n + g] / covariance[h * n + h];
			covariance[i] += NUDGE * (through - covariance[i]);
		}
}

static void
project(const IrtSetup *setup, const IrtParameterMap *map, double *free)
{
	IrtModel *model = setup->reduced;

	for (int e = 0; e <= model->n_group_items; e++)
		for (int i = 0; i < irt_full_size(map, model, e); i++)
			if (map->rows[map->first_full[e] + i].n == 0)
				irt_full_values(model, e)[i] = irt_full_values(setup->held, e)[i];
	irt_map_read(setup->host, map, model, free);
	irt_map_write(map, free, model);
}

static bool
refuse_block(const IrtSetup *setup, int block)
{
	const IrtModel *model = setup->reduced;

	if (block < model->n_group_items)
		return IRT_FAIL(setup->host, IRT_BAD_ARGUMENT,
						"A graded item's intercepts must fall, so name each one's category; and "
						"guessing must lie below upper.",
						"the rules put the parameters of item \"%s\" out of order",
						irt_key_text(setup->host, model->keys[model->group_items[block].key]));
	return IRT_FAIL(
		setup->host, IRT_BAD_ARGUMENT, "Fix smaller covariances, or free the variances.",
		"the rules on variances and covariances allow no distribution%s%s",
		model->grouped ? " in group " : "",
		model->grouped ? irt_key_text(setup->host, model->groups[block - model->n_group_items])
					   : "");
}

bool
irt_rules_settle(const IrtSetup *setup)
{
	if (!setup->held)
		return true;

	const IrtModel *model = setup->reduced;
	const IrtMark mark = irt_mark(setup->host);
	const IrtParameterMap *map = irt_map_new(setup->host, model);
	double *free = IRT_NEW_RAW(setup->host, double, map->n_free);

	for (int round = 0, wrong = 0; wrong >= 0; round++)
	{
		if (round == MOST_ROUNDS)
			return refuse_block(setup, wrong);
		project(setup, map, free);
		wrong = -1;
		for (int b = 0; b < map->n_blocks; b++)
			if (!irt_block_admissible(model, b))
			{
				wrong = b;
				if (b < model->n_group_items)
					nudge_item(&model->group_items[b].item);
				else
					nudge_group(model, b - model->n_group_items);
			}
	}
	irt_release(setup->host, mark);
	return true;
}
