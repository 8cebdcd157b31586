/* Checks a kernel: by finite differences, at extreme theta, and against its own claims. */
#ifndef IRT_TEST_KERNEL_CHECKS_H
#define IRT_TEST_KERNEL_CHECKS_H

#include "check.h"
#include "test_host.h"

#include "core/base/random.h"
#include "core/scoring/profile.h"

#define MOST_CATEGORIES 5
#define MOST_SHAPE (2 * MOST_CATEGORIES)
#define STEP 1e-5

typedef struct Values
{
	double log_p[MOST_CATEGORIES];
	double first[MOST_CATEGORIES];
	double second[MOST_CATEGORIES];
	double shape[MOST_CATEGORIES * MOST_SHAPE];
} Values;

static Values
values_at(const IrtItem *item, double eta)
{
	Values v = {0};

	irt_item_evaluate(item, &eta, 1, &(IrtItemValues){1, v.log_p, v.first, v.second, v.shape});
	return v;
}

static void
check_slope(double analytic, double above, double below)
{
	CHECK_NEAR(analytic, (above - below) / (2 * STEP), 1e-6 * (1 + fabs(analytic) + fabs(above)));
}

static void
check_derivatives(IrtItem *item, double eta)
{
	const int n_shape = irt_item_n_shape(item);
	const Values at = values_at(item, eta);
	Values above = values_at(item, eta + STEP), below = values_at(item, eta - STEP);

	for (int k = 0; k < item->n_categories; k++)
	{
		check_slope(at.first[k], above.log_p[k], below.log_p[k]);
		check_slope(at.second[k], above.first[k], below.first[k]);
	}
	for (int s = 0; s < n_shape; s++)
	{
		double *parameter = irt_item_shape(item) + s;
		const double value = *parameter;

		*parameter = value + STEP;
		above = values_at(item, eta);
		*parameter = value - STEP;
		below = values_at(item, eta);
		*parameter = value;
		for (int k = 0; k < item->n_categories; k++)
			check_slope(at.shape[k * n_shape + s], above.log_p[k], below.log_p[k]);
	}
}

/* Probabilities sum to 1, so their derivatives sum to 0; and nothing overflows. */
static void
check_sums(const IrtItem *item, double eta)
{
	const Values at = values_at(item, eta);
	double total = 0, derivative = 0;

	for (int k = 0; k < item->n_categories; k++)
	{
		CHECK(isfinite(at.log_p[k]) && isfinite(at.first[k]) && isfinite(at.second[k]));
		for (int s = 0; s < irt_item_n_shape(item); s++)
			CHECK(isfinite(at.shape[k * irt_item_n_shape(item) + s]));
		total += exp(at.log_p[k]);
		derivative += exp(at.log_p[k]) * at.first[k];
	}
	CHECK_NEAR(total, 1, 1e-12);
	CHECK_NEAR(derivative, 0, 1e-12);
}

static void
check_unlogged(const IrtItem *item, double eta)
{
	const Values at = values_at(item, eta);
	Values v = {0};

	irt_item_evaluate_unlogged(item, &eta, 1, &(IrtItemValues){1, v.log_p, v.first, NULL, v.shape});
	for (int k = 0; k < item->n_categories; k++)
	{
		CHECK_NEAR(v.log_p[k], exp(at.log_p[k]), 1e-12 * v.log_p[k] + 1e-300);
		CHECK_NEAR(v.first[k], at.first[k], 1e-14 * fabs(at.first[k]));
	}
	for (int s = 0; s < item->n_categories * irt_item_n_shape(item); s++)
		CHECK_NEAR(v.shape[s], at.shape[s], 1e-14 * fabs(at.shape[s]));
}

static void
check_new_scale(IrtHost *host, const IrtItem *item)
{
	const double scale = -1.7, shift = 0.4, theta = 0.9, old_theta = scale * theta + shift;
	IrtItem moved = irt_item_copy(host, item);

	irt_item_transform(&moved, &scale, &shift);
	for (int k = 0; k < item->n_categories; k++)
		CHECK_NEAR(values_at(&moved, irt_item_eta(&moved, &theta)).log_p[k],
				   values_at(item, irt_item_eta(item, &old_theta)).log_p[k], 1e-12);
}

static void
check_layout(const IrtItem *item)
{
	CHECK(irt_family_has(item->family, IRT_INTERCEPT));
	for (int i = item->n_factors; i < irt_item_n_parameters(item); i++)
		CHECK(irt_item_find(item, irt_item_role(item, i), irt_item_parameter(item, i).category) ==
			  i);
}

/* Scoring trusts these to find every peak of a likelihood. */
static void
check_claims(const IrtItem *item)
{
	const IrtProfile profile = irt_profile_of(item);

	for (int q = -400; q <= 400; q++)
	{
		const double theta = q / 10.0, eta = profile.slope * theta;
		const Values at = values_at(item, eta);
		const bool concave =
			profile.concave || theta < profile.transition.low || theta > profile.transition.high;
		IrtItemMoments moments;

		for (int k = 0; k < item->n_categories; k++)
		{
			if (k > 0 && irt_family_is_loglinear(item->family))
				CHECK_NEAR(at.log_p[k] - at.log_p[0],
						   irt_item_scoring(item, k) * eta +
							   item->parameters[irt_item_find(item, IRT_INTERCEPT, k)],
						   1e-9);
			CHECK(!concave || at.second[k] <= 1e-9);
			CHECK(-at.second[k] * profile.slope * profile.slope <= profile.curvature + 1e-9);
		}
		irt_item_moments(item, &eta, 1, &moments);
		CHECK(!irt_family_is_monotone(item->family) || moments.derivative >= -1e-12);
	}
}

static void
check_item(IrtHost *host, const IrtFamily *family, IrtLink link, int n_categories,
		   IrtRandom *random)
{
	static const IrtKey codes[] = {{NULL, 1}, {NULL, 2}, {NULL, 3}, {NULL, 4}, {NULL, 5}};
	static const double moderate[] = {-30, -8, -1.3, 0, 0.4, 2.5, 9, 30},
						extreme[] = {50, 800, 1e5, 1e9};
	double parameters[1 + MOST_SHAPE] = {1.3}, counts[MOST_CATEGORIES];
	IrtItem item = {family, link, 1, n_categories, codes, parameters};

	for (int k = 0; k < n_categories; k++)
		counts[k] = 20 + 100 * irt_random_uniform(random);
	irt_item_start(&item, counts, 1);
	for (int i = 1; i < irt_item_n_parameters(&item); i++)
		if (irt_item_role(&item, i) == IRT_SCORING)
			parameters[i] = irt_random_normal(random);
	CHECK(irt_item_validate(host, &item));
	for (size_t i = 0; i < sizeof moderate / sizeof *moderate; i++)
	{
		check_sums(&item, moderate[i]);
		check_unlogged(&item, moderate[i]);
		/* Where a 3PL item is all but sure, the other answer's chance is below any step. */
		if (irt_family_is_concave(family) || fabs(moderate[i]) < 10)
			check_derivatives(&item, moderate[i]);
	}
	for (size_t i = 0; i < sizeof extreme / sizeof *extreme; i++)
	{
		check_sums(&item, extreme[i]);
		check_unlogged(&item, extreme[i]);
		check_sums(&item, -extreme[i]);
		check_unlogged(&item, -extreme[i]);
	}
	check_new_scale(host, &item);
	check_layout(&item);
	check_claims(&item);
}

static void
check_family(IrtHost *host, const IrtFamily *family, IrtRandom *random)
{
	for (int n = 2; n <= IRT_MIN(irt_family_most_categories(family), MOST_CATEGORIES); n++)
		for (IrtLink link = IRT_LOGIT; link <= IRT_PROBIT; link++)
			if (irt_family_takes_link(family, link))
				check_item(host, family, link, n, random);
}

#endif
