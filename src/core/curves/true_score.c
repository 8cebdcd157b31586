#include "core/curves/true_score.h"

#include <float.h>
#include <math.h>

#include "core/base/solve.h"
#include "core/curves/nesting.h"

#define KNOT_STEP 0.1
#define SAME_SCORE 1e-10     /* as a share of the range of scores */
#define ROOT_TOLERANCE 1e-11 /* as a share of the gap between two knots */

#define REVERSE_HINT "Reverse the codes of the items with negative slopes, and fit again."

static double
score_tolerance(const IrtTrueScores *curve)
{
	return SAME_SCORE * (curve->form.highest - curve->form.lowest);
}

IrtTrueScores *
irt_true_scores_new(IrtHost *host, const IrtForm *form)
{
	IrtTrueScores *curve = IRT_NEW(host, IrtTrueScores, 1);
	const double *expected = curve->expected;
	const int middle = IRT_CURVE_KNOTS / 2;
	double rises[IRT_CURVE_KNOTS], steepest = 0;

	curve->form = *form;
	for (int j = 0; j < form->n_items; j++)
		steepest = fmax(steepest, fabs(form->items[j]->parameters[0]));

	/* The knots must reach the curve's limits however narrow the population is. */
	const double unit = fmax(form->population.sd, 1 / fmax(steepest, 1 / IRT_MAX_PARAMETER));

	for (int q = 0; q < IRT_CURVE_KNOTS; q++)
		curve->thetas[q] = form->population.mean + unit * sinh(KNOT_STEP * (q - middle));
	irt_form_curve(host, form, curve->thetas, IRT_CURVE_KNOTS, curve->expected, rises);
	for (int q = 0; q < IRT_CURVE_KNOTS; q++)
	{
		if (expected[q] < expected[curve->floor])
			curve->floor = q;
		if (expected[q] >= expected[curve->ceiling])
			curve->ceiling = q;
	}
	if (curve->floor < curve->ceiling &&
		expected[curve->ceiling] > expected[curve->floor] + 2 * score_tolerance(curve))
		return curve;
	irt_set_error(host, IRT_UNSUPPORTED, REVERSE_HINT,
				  "the expected sum score does not rise with theta");
	return NULL;
}

/* Brackets a score between two knots. If the curve never passes it, the bracket is an infinity. */
static bool
bracket(IrtHost *host, const IrtTrueScores *curve, double score, IrtRoot *root)
{
	const double *expected = curve->expected;
	int knot = -1;

	if (!(score >= curve->form.lowest && score <= curve->form.highest))
		return IRT_FAIL(host, IRT_BAD_ARGUMENT, "A sum score adds up the codes of the answers.",
						"the sum score %g is outside the test's range, %g to %g", score,
						curve->form.lowest, curve->form.highest);

	const double limit = score <= expected[curve->floor] + score_tolerance(curve)     ? -INFINITY
						 : score >= expected[curve->ceiling] - score_tolerance(curve) ? INFINITY
																					  : 0;

	*root = (IrtRoot){limit, limit};
	if (isinf(limit))
		return true;
	for (int q = curve->floor; q < curve->ceiling; q++)
		if (expected[q] < score && score <= expected[q + 1])
		{
			if (knot >= 0)
				return IRT_FAIL(host, IRT_UNSUPPORTED, REVERSE_HINT,
								"the expected sum score is %g at more than one theta", score);
			knot = q;
		}

	const double low = curve->thetas[knot], high = curve->thetas[knot + 1];
	const double share = (score - expected[knot]) / (expected[knot + 1] - expected[knot]);

	*root = (IrtRoot){low, high, low + share * (high - low),
					  ROOT_TOLERANCE * (high - low) + 4 * DBL_EPSILON * fabs(low)};
	return true;
}

/* The searches step together, so that each item is evaluated at all their thetas at once. */
bool
irt_true_score_thetas(IrtHost *host, const IrtTrueScores *curve, const double *scores, int n,
					  double *thetas)
{
	IrtRoot *roots = IRT_NEW_RAW(host, IrtRoot, n);
	int *open = IRT_NEW_RAW(host, int, n), n_open = 0;
	double *expected = IRT_NEW_RAW(host, double, 2 * (size_t) n), *rises = expected + n;

	for (int s = 0; s < n; s++)
	{
		if (!bracket(host, curve, scores[s], &roots[s]))
			return false;
		if (irt_root_is_open(&roots[s]))
			open[n_open++] = s;
	}
	while (n_open > 0)
	{
		const int n_before = n_open;

		for (int i = 0; i < n_before; i++)
			thetas[i] = roots[open[i]].x;
		irt_form_curve(host, &curve->form, thetas, n_before, expected, rises);
		n_open = 0;
		for (int i = 0; i < n_before; i++)
			if (irt_root_advance(&roots[open[i]], expected[i] - scores[open[i]], rises[i]))
				open[n_open++] = open[i];
	}
	for (int s = 0; s < n; s++)
		thetas[s] = roots[s].x;
	return true;
}
