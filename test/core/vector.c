/* irt_exp() and irt_log() against the C library's functions in extended precision. */
#include "check.h"

#include <float.h>
#include <string.h>

#include "core/base/random.h"
#include "core/base/vector.h"

#define N 20001

typedef void (*ArrayFunction)(double *x, size_t n);

static double
one_value(ArrayFunction function, double x)
{
	function(&x, 1);
	return x;
}

/* The error is within 2 units of the last place, and a value alone gets the same bits. */
static void
check_accuracy(ArrayFunction function, long double (*exact)(long double), const double *x)
{
	static double y[N];
	double worst = 0;
	int n_unlike = 0;

	memcpy(y, x, sizeof y);
	function(y, N);
	for (int i = 0; i < N; i++)
	{
		const long double truth = exact(x[i]);
		const double size = fabs((double) truth);

		worst = fmax(worst, (double) (fabsl(y[i] - truth) / (nextafter(size, INFINITY) - size)));
		n_unlike += y[i] != one_value(function, x[i]);
	}
	CHECK_NEAR(worst, 0, 2);
	CHECK(n_unlike == 0);
}

static void
check_range(double low, double high, IrtRandom *random)
{
	static double x[N];

	for (int i = 0; i < N; i++)
		x[i] = low + (high - low) * irt_random_uniform(random);
	if (low >= -700)
		check_accuracy(irt_exp, expl, x);
	for (int i = 0; i < N; i++)
		x[i] = exp(x[i]);
	check_accuracy(irt_log, logl, x);
}

static void
check_limits(void)
{
	CHECK(one_value(irt_exp, 0) == 1);
	CHECK(one_value(irt_exp, -700) > 0);
	CHECK(one_value(irt_exp, -700.001) == 0);
	CHECK(one_value(irt_exp, -DBL_MAX) == 0);
	CHECK(one_value(irt_exp, -INFINITY) == 0);
	CHECK(one_value(irt_exp, 709.79) == INFINITY);
	CHECK(one_value(irt_exp, 710) == INFINITY);
	CHECK(one_value(irt_exp, DBL_MAX) == INFINITY);
	CHECK(one_value(irt_exp, INFINITY) == INFINITY);
	CHECK(isnan(one_value(irt_exp, NAN)));

	CHECK(one_value(irt_log, 1) == 0);
	CHECK(one_value(irt_log, 0) == -INFINITY);
	CHECK(one_value(irt_log, -0.0) == -INFINITY);
	CHECK(one_value(irt_log, INFINITY) == INFINITY);
	CHECK_NEAR(one_value(irt_log, DBL_MAX), 1024 * M_LN2, 1e-12);
	CHECK_NEAR(one_value(irt_log, DBL_TRUE_MIN), -1074 * M_LN2, 1e-12);
	CHECK(isnan(one_value(irt_log, -1)));
	CHECK(isnan(one_value(irt_log, -INFINITY)));
	CHECK(isnan(one_value(irt_log, NAN)));
}

int
main(void)
{
	IrtRandom random = irt_random_seed(1);

	check_range(-1e-9, 1e-9, &random);
	check_range(-1, 1, &random);
	check_range(-40, 40, &random);
	check_range(-700, 709.78, &random);
	check_range(709, 709.78, &random);
	check_range(-744, -700, &random);
	check_limits();
	return check_status();
}
