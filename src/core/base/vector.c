#include "core/base/vector.h"

#include <float.h>
#include <math.h>
#include <string.h>

/*
 * exp and log are polynomials with no table and no branch, which a compiler turns into the vector
 * instructions of any processor. No library of them comes with every C library, and SLEEF's take up
 * to twice as long. test/core/vector.c holds them within two units of the last place.
 */
#define SMALLEST_EXPONENT (-700.0)
#define LARGEST_EXPONENT 710.0 /* its exp is already infinite */

/* log 2 in two parts, of which the first times any exponent is exact (Cody and Waite, 1980). */
#define LN2_HIGH 0x1.62e42feep-1
#define LN2_LOW 0x1.a39ef35793c76p-33

#define FRACTION_BITS 52
#define EXPONENT_BIAS 1023

/* A sum with this is rounded to a whole number, which then stands in its lowest bits. */
#define ROUNDER 0x1.8p52

typedef union Bits
{
	double value;
	uint64_t bits;
} Bits;

/* exp(x) = 2^k exp(r), with |r| <= log(2) / 2. */
IRT_INLINE double
exp_of(double x)
{
	/* (exp(r) - 1 - r) / r^2, interpolated at the 10 Chebyshev nodes of that range. */
	static const double c[] = {0.5000000000000001,     0.16666666666666669,
							   0.041666666666624164,   0.008333333333330065,
							   0.0013888888917196719,  0.00019841269863040545,
							   2.4801521322368692e-05, 2.7557268480310024e-06,
							   2.7620075879983367e-07, 2.5100375832561234e-08};
	const Bits rounded = {x * M_LOG2E + ROUNDER};
	const double k = rounded.value - ROUNDER;
	const double r = (x - k * LN2_HIGH) - k * LN2_LOW, r2 = r * r, r4 = r2 * r2;
	const double low = (c[0] + r * c[1]) + r2 * (c[2] + r * c[3]);
	const double middle = (c[4] + r * c[5]) + r2 * (c[6] + r * c[7]);
	const double less_1 = r + r2 * (low + r4 * (middle + r4 * (c[8] + r * c[9])));
	/* 2^k itself may be too large where the result is not. */
	const Bits half_power = {.bits = (rounded.bits + EXPONENT_BIAS - 1) << FRACTION_BITS};
	const double value = (2 + 2 * less_1) * half_power.value;
	const double capped = x > LARGEST_EXPONENT ? INFINITY : value;

	return x < SMALLEST_EXPONENT ? 0 : capped;
}

/* log(2^k (1 + f)) = k log 2 + 2 atanh(s), with s = f / (2 + f), and 1 + f within sqrt(2) of 1. */
IRT_INLINE double
log_of(double x)
{
	/* (2 atanh(s) - 2 s) / s^3, interpolated at the 7 Chebyshev nodes of the range of s^2. */
	static const double c[] = {0.666666666666667,  0.39999999999899505, 0.28571428625975487,
							   0.2222221113479508, 0.18182889125261723, 0.15331721600556042,
							   0.14616449685043403};
	const Bits normal = {x < DBL_MIN ? x * 0x1p52 : x}, one = {1}, least = {M_SQRT1_2};
	const uint64_t exponent = (normal.bits + one.bits - least.bits) >> FRACTION_BITS;
	const Bits fraction = {.bits = normal.bits + one.bits - (exponent << FRACTION_BITS)};
	const Bits rounded = {.bits = (Bits){ROUNDER}.bits + exponent};
	const double k = rounded.value - (ROUNDER + EXPONENT_BIAS) - (x < DBL_MIN ? 52.0 : 0.0);
	const double f = fraction.value - 1, s = f / (2 + f), s2 = s * s, s4 = s2 * s2;
	const double high = (c[4] + s2 * c[5]) + s4 * c[6];
	const double rest = s2 * ((c[0] + s2 * c[1]) + s4 * ((c[2] + s2 * c[3]) + s4 * high));
	/* 2 s = f - s f, and f is exact. */
	const double value = k * LN2_HIGH + (f - (s * (f - rest) - k * LN2_LOW));
	const double if_positive = x <= DBL_MAX ? value : x, if_not = x == 0 ? -INFINITY : NAN;

	return x > 0 ? if_positive : if_not;
}

IRT_INLINE void
exp_lanes(double *x)
{
	IRT_SIMD
	for (int i = 0; i < IRT_LANES; i++)
		x[i] = exp_of(x[i]);
}

IRT_INLINE void
log_lanes(double *x)
{
	IRT_SIMD
	for (int i = 0; i < IRT_LANES; i++)
		x[i] = log_of(x[i]);
}

/* The remainder goes through the vector routine too, as the scalar one rounds differently. */
IRT_INLINE void
apply(void (*function)(double *), double *x, size_t n)
{
	for (; n >= IRT_LANES; n -= IRT_LANES, x += IRT_LANES)
		function(x);
	if (n > 0)
	{
		double rest[IRT_LANES] = {1, 1, 1, 1, 1, 1, 1, 1};

		memcpy(rest, x, n * sizeof(double));
		function(rest);
		memcpy(x, rest, n * sizeof(double));
	}
}

IRT_VECTORIZED void
irt_exp(double *x, size_t n)
{
	apply(exp_lanes, x, n);
}

IRT_VECTORIZED void
irt_log(double *x, size_t n)
{
	apply(log_lanes, x, n);
}

IRT_VECTORIZED double
irt_sum(const double *x, size_t n)
{
	double sum = 0;

#pragma omp simd reduction(+ : sum)
	for (size_t i = 0; i < n; i++)
		sum += x[i];
	return sum;
}

/* clang cannot give versions to a function that the header has already called. */
IRT_VECTORIZED static double
dot(const double *x, const double *y, size_t n)
{
	double sum = 0;

#pragma omp simd reduction(+ : sum)
	for (size_t i = 0; i < n; i++)
		sum += x[i] * y[i];
	return sum;
}

double
irt_dot_of_many(const double *x, const double *y, size_t n)
{
	return dot(x, y, n);
}

double
irt_quadratic_form(const double *matrix, const double *x, size_t n)
{
	double sum = 0;

	for (size_t i = 0; i < n; i++)
		for (size_t j = 0; x[i] != 0 && j < n; j++)
			sum += x[i] * matrix[i * n + j] * x[j];
	return sum;
}

IRT_VECTORIZED double
irt_max(const double *x, size_t n)
{
	double largest = -INFINITY;

#pragma omp simd reduction(max : largest)
	for (size_t i = 0; i < n; i++)
		largest = x[i] > largest ? x[i] : largest;
	return largest;
}

IRT_VECTORIZED static void
add_scaled(double *restrict y, double scale, const double *restrict x, size_t n)
{
	IRT_SIMD
	for (size_t i = 0; i < n; i++)
		y[i] += scale * x[i];
}

void
irt_add_scaled_to_many(double *restrict y, double scale, const double *restrict x, size_t n)
{
	add_scaled(y, scale, x, n);
}

IRT_VECTORIZED double
irt_normalize_logs(double *x, size_t n)
{
	const double largest = irt_max(x, n);

	IRT_SIMD
	for (size_t i = 0; i < n; i++)
		x[i] -= largest;
	irt_exp(x, n);

	const double total = irt_sum(x, n);
	const double scale = 1 / total;

	IRT_SIMD
	for (size_t i = 0; i < n; i++)
		x[i] *= scale;
	return largest + log(total);
}
