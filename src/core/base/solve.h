/*
 * Roots and line searches. Both are inline, so that a caller's function is compiled into the loop.
 * Neither allocates, so they may run on any thread.
 */
#ifndef IRT_BASE_SOLVE_H
#define IRT_BASE_SOLVE_H

#include <math.h>
#include <stdbool.h>

/* Bisection alone takes any bracket to the last bit in fewer steps than this. */
#define IRT_ROOT_STEPS 100

/* Returns the value at x, and sets the derivative there, or NaN if that is not known. */
typedef double IrtFunction(void *context, double x, double *derivative);

/*
 * The search for where a function that is negative at `low`, and not at `high`, is zero. This is
 * Newton's method from x, with a bisection whenever a step would leave the bracket.
 */
typedef struct IrtRoot
{
	double low, high, x, tolerance;
	int n_steps;
} IrtRoot;

/* Whether the function is wanted at x. If not, x is the root. */
static inline bool
irt_root_is_open(IrtRoot *root)
{
	if (root->n_steps++ == IRT_ROOT_STEPS || !(root->high - root->low > root->tolerance))
	{
		root->x = root->high;
		return false;
	}
	if (!(root->x >= root->low && root->x <= root->high))
		root->x = (root->low + root->high) / 2;
	return true;
}

/* Takes the function at x, and then answers as irt_root_is_open(). */
static inline bool
irt_root_advance(IrtRoot *root, double value, double derivative)
{
	const double change = -value / derivative;

	if (value == 0)
		return false;
	*(value < 0 ? &root->low : &root->high) = root->x;
	root->x += change;
	return !(fabs(change) <= root->tolerance) && irt_root_is_open(root);
}

static inline double
irt_find_root(IrtFunction *function, void *context, double low, double high, double x,
			  double tolerance)
{
	IrtRoot root = {low, high, x, tolerance};

	for (bool open = irt_root_is_open(&root); open;)
	{
		double derivative;
		const double value = function(context, root.x, &derivative);

		open = irt_root_advance(&root, value, derivative);
	}
	return root.x;
}

/* A step from a point of n coordinates, and what it must gain to be taken. */
typedef struct IrtStep
{
	int n;
	const double *from;
	const double *step;
	double least; /* a share of the step must reach the value least + share * rate */
	double rate;
	int most_tries;
} IrtStep;

/* Halves a step until the objective is high enough. x is the last point tried, even on failure. */
static inline bool
irt_halve_step(double (*objective)(void *context, const double *x), void *context, IrtStep step,
			   double *x)
{
	double share = 1;

	for (int tries = 0; tries < step.most_tries; tries++)
	{
		for (int i = 0; i < step.n; i++)
			x[i] = step.from[i] + share * step.step[i];
		if (objective(context, x) >= step.least + share * step.rate)
			return true;
		share /= 2;
	}
	return false;
}

#endif
