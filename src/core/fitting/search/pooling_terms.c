/*
 * Which terms an item has. Each set of terms keeps its sum of squares when the item is reversed, or
 * when its nominal categories are relabelled.
 */
#include "core/fitting/search/pooling_terms.h"

#include <math.h>

#include "core/base/vector.h"
#include "core/items/link.h"

/*
 * Items differ in the span of their steps by at least this share of it. The one learnt variance
 * would follow the other contrasts, and a span would then tell too much about its item's slope.
 */
#define SPAN_SD 0.2

/* Adds the terms of one group item. */
typedef struct Builder
{
	IrtPooling *pooling;
	const IrtGroupItem *group_item;
	const IrtItem *item;
	int factor;       /* the first that it loads on */
	double steepness; /* of its link */
	IrtTerm *next;
	double *weights; /* zeros for the next terms */
} Builder;

static IrtTerm *
add_term(Builder *builder, IrtTermKind kind, int centre)
{
	const int n = irt_item_n_parameters(builder->item);
	double *weights = builder->weights;

	builder->weights += (size_t) 2 * n;
	*builder->next = (IrtTerm){.kind = kind, .centre = centre, .own = weights, .rate = weights + n};
	return builder->next++;
}

/* Contrasts of n values that are orthonormal, and each even or odd: the discrete cosines. */
static double
contrast(int order, int place, int n)
{
	return sqrt(2.0 / n) * cos(M_PI * order * (place + 0.5) / n);
}

/* Adds a multiple of step k, which is the log odds of crossing into category k at an eta of 0. */
static void
add_step(const Builder *builder, int k, double weight, double *weights)
{
	const IrtItem *item = builder->item;

	weights[irt_item_find(item, IRT_INTERCEPT, k)] += weight * builder->steepness;
	if (k > 1 && irt_intercepts_accumulate(item))
		weights[irt_item_find(item, IRT_INTERCEPT, k - 1)] -= weight * builder->steepness;
}

static void
add_slopes(Builder *builder)
{
	const IrtItem *item = builder->item;
	const bool loose = builder->pooling->model->exploratory || !irt_family_is_ordered(item->family);
	const double unit = IRT_TYPICAL_SLOPE / irt_item_typical_slope(item);

	for (int f = 0; f < item->n_factors; f++)
	{
		if (!irt_group_item_loads(builder->group_item, f))
			continue;
		if (loose && !irt_parameter_fixed(builder->group_item, f))
			add_term(builder, IRT_TERM_LOOSE_SLOPE, -1)->own[f] = unit;
		else if (!loose && irt_family_restriction(item->family, IRT_SLOPE) == IRT_FREE)
		{
			IrtTerm *term = add_term(builder, IRT_TERM_SLOPE, irt_centre_index(IRT_TERM_SLOPE, f));

			term->rate[f] = unit;
			term->target = term->direction = copysign(1, item->parameters[f]);
		}
	}
}

static void
add_steps(Builder *builder)
{
	const IrtItem *item = builder->item;
	const int n_steps = item->n_categories - 1;
	const bool rotatable = builder->pooling->model->exploratory;
	IrtTerm *location =
		add_term(builder, IRT_TERM_LOCATION,
				 rotatable ? -1 : irt_centre_index(IRT_TERM_LOCATION, builder->factor));

	for (int k = 1; k <= n_steps; k++)
		add_step(builder, k, 1.0 / n_steps, location->own);
	for (int f = 0; !rotatable && f < item->n_factors; f++)
		location->rate[f] = builder->steepness;
	if (irt_family_has_one_intercept(item->family) ||
		irt_family_restriction(item->family, IRT_INTERCEPT) != IRT_FREE)
		return;

	/* The centre is the distance in theta from the first step to the last, were they evenly spaced.
	 */
	for (int order = 1; order < n_steps; order++)
	{
		IrtTerm *term = add_term(builder, IRT_TERM_SPACING,
								 irt_centre_index(IRT_TERM_SPACING, builder->factor));

		for (int place = 0; place < n_steps; place++)
		{
			add_step(builder, place + 1, contrast(order, place, n_steps), term->own);
			term->even -= contrast(order, place, n_steps) * place / (n_steps - 1);
		}
	}
}

/*
 * An intercept is taken where the bank's difficulty lies, so that it follows theta's origin. The
 * lowest category's parameters are 0, so it has no part in a contrast.
 */
static void
add_unordered_categories(Builder *builder)
{
	const IrtItem *item = builder->item;
	const int n = item->n_categories;
	const bool rotatable = builder->pooling->model->exploratory;
	const bool loose = rotatable || builder->pooling->model->shape_basis;

	for (int order = 1; order < n; order++)
	{
		IrtTerm *slope = add_term(builder, loose ? IRT_TERM_LOOSE_SLOPE : IRT_TERM_OPTION, -1);
		IrtTerm *intercept =
			add_term(builder, IRT_TERM_LOOSE_INTERCEPT,
					 rotatable ? -1 : irt_centre_index(IRT_TERM_LOCATION, builder->factor));

		for (int k = 1; k < n; k++)
		{
			const int scoring = irt_item_find(item, IRT_SCORING, k);

			slope->own[scoring] = intercept->rate[scoring] = contrast(order, k, n);
			intercept->own[irt_item_find(item, IRT_INTERCEPT, k)] = contrast(order, k, n);
		}
	}
}

static void
add_asymptotes(Builder *builder)
{
	const IrtFamily *family = builder->item->family;

	if (irt_family_has(family, IRT_GUESSING) &&
		irt_family_restriction(family, IRT_GUESSING) == IRT_FREE)
	{
		IrtTerm *term =
			add_term(builder, IRT_TERM_GUESSING, irt_centre_index(IRT_TERM_GUESSING, 0));

		term->own[irt_item_find(builder->item, IRT_GUESSING, -1)] = term->offset = 1;
	}
	if (irt_family_has(family, IRT_UPPER))
	{
		IrtTerm *term =
			add_term(builder, IRT_TERM_SLIPPING, irt_centre_index(IRT_TERM_SLIPPING, 0));

		term->own[irt_item_find(builder->item, IRT_UPPER, -1)] = term->target = -1;
		term->offset = 1;
	}
}

/* A reversed item guesses at its top. */
static void
turn_asymptotes(IrtPooling *pooling, int e)
{
	const IrtItem *item = &pooling->model->group_items[e].item;

	if (!irt_family_has(item->family, IRT_UPPER) || pooling->model->exploratory)
		return;

	const bool reversed = irt_sum(item->parameters, (size_t) item->n_factors) < 0;

	for (int t = pooling->first_term[e]; t < pooling->first_term[e + 1]; t++)
	{
		IrtTerm *term = &pooling->terms[t];
		const bool is_upper = term->own[irt_item_find(item, IRT_UPPER, -1)] != 0;

		if (term->kind != IRT_TERM_GUESSING && term->kind != IRT_TERM_SLIPPING)
			continue;
		term->kind = is_upper == reversed ? IRT_TERM_GUESSING : IRT_TERM_SLIPPING;
		term->centre = irt_centre_index(term->kind, 0);
	}
}

/* Where the direction is in doubt, or the factors may be rotated, the bank's slope stands in. */
void
irt_pooling_follow_direction(IrtPooling *pooling, int e)
{
	const IrtItem *item = &pooling->model->group_items[e].item;
	const IrtTerm *slope = &pooling->terms[pooling->first_term[e]];

	for (int t = pooling->first_term[e]; t < pooling->first_term[e + 1]; t++)
	{
		IrtTerm *term = &pooling->terms[t];

		if (term->kind != IRT_TERM_SPACING)
			continue;

		const int f = term->centre / IRT_N_LEARNT_TERMS;
		const double even = term->even * irt_link_steepness(item->link);
		double direction = pooling->model->exploratory ? 0 : copysign(1, item->parameters[f]);
		double size = irt_item_typical_slope(item);

		/* A slope that is tied to an earlier item's has no term here. */
		if (slope->centre == irt_centre_index(IRT_TERM_SLOPE, f) &&
			pooling->centres[slope->centre].value != 0)
		{
			direction = slope->direction;
			size = 1 / fabs(slope->rate[f] * pooling->centres[slope->centre].value);
		}
		term->rate[f] = -even * direction;
		term->undirected = even * size;
		term->doubt = pow(SPAN_SD * pooling->centres[term->centre].value * term->undirected, 2);
		/* As a target in logits, that part cannot hold theta's unit. */
		if (pooling->model->exploratory)
			term->offset = term->undirected;
		else
			term->target = pooling->centres[term->centre].value * term->undirected *
						   (1 - direction * direction);
	}
	turn_asymptotes(pooling, e);
}

void
irt_item_move(const IrtModel *model, int e, int factor, IrtAxisMove kind, double *move)
{
	const IrtItem *item = &model->group_items[e].item;
	const bool stretch = kind == IRT_MOVE_UNIT;
	const bool by_scoring = irt_family_has(item->family, IRT_SCORING) &&
							factor == irt_first_factor(&model->group_items[e]);
	const double slope = item->parameters[factor];
	const double shift = stretch ? -irt_population(model, model->reference_group)[factor] : 1;

	for (int i = 0; i < irt_item_n_parameters(item); i++)
	{
		const bool stretched = by_scoring ? irt_item_role(item, i) == IRT_SCORING : i == factor;

		move[i] = stretch && stretched ? item->parameters[i]
									   : slope * shift * irt_item_shift_rate(item, i);
	}
}

/* Steps that were only placed, or closed for a category that nobody chose, say nothing. */
static bool
has_estimated_steps(const IrtGroupItem *group_item)
{
	const int n = group_item->item.n_factors;

	return irt_group_item_estimated(group_item)
			   ? !memchr(group_item->fixed + n, true, (size_t) irt_item_n_shape(&group_item->item))
			   : !group_item->item.unseen;
}

/* Whether a term is only about parameters that rules tie to those of an earlier group item. */
static bool
is_repeated(const IrtParameterMap *map, int e, const IrtTerm *term)
{
	const double *weights = term->kind == IRT_TERM_SLOPE ? term->rate : term->own;
	bool tied = false;

	for (int i = 0; i < map->first_full[e + 1] - map->first_full[e]; i++)
	{
		const IrtMapRow *row = &map->rows[map->first_full[e] + i];

		for (int t = 0; weights[i] != 0 && t < row->n; t++)
			if (!(tied = map->users[row->free[t]] < e))
				return false;
	}
	return tied;
}

/* A tied parameter has its prior once, however many items and groups have it. */
static void
drop_repeated_terms(Builder *builder, int e)
{
	IrtTerm *kept = builder->pooling->terms + builder->pooling->first_term[e];

	for (const IrtTerm *term = kept; term < builder->next; term++)
		if (!is_repeated(builder->pooling->map, e, term))
			*kept++ = *term;
	builder->next = kept;
}

void
irt_pooling_make_terms(IrtPooling *pooling)
{
	const IrtModel *model = pooling->model;
	Builder builder = {.pooling = pooling};

	/* No item has more terms than parameters. */
	builder.next = pooling->terms = IRT_NEW(pooling->host, IrtTerm, pooling->map->n_full);
	builder.weights =
		IRT_NEW(pooling->host, double, 2 * pooling->map->first_pair[model->n_group_items]);
	pooling->first_term = IRT_NEW(pooling->host, int, model->n_group_items + 1);
	for (int e = 0; e < model->n_group_items; e++)
	{
		builder.group_item = &model->group_items[e];
		builder.item = &builder.group_item->item;
		builder.steepness = irt_link_steepness(builder.item->link);
		builder.factor = irt_first_factor(builder.group_item);
		add_slopes(&builder);
		if (!irt_family_has(builder.item->family, IRT_SCORING))
		{
			if (pooling->pooled[e] || has_estimated_steps(builder.group_item))
				add_steps(&builder);
		}
		else if (pooling->pooled[e])
			add_unordered_categories(&builder);
		add_asymptotes(&builder);
		if (model->latent_constraints)
			drop_repeated_terms(&builder, e);
		pooling->first_term[e + 1] = (int) (builder.next - pooling->terms);
	}
}
