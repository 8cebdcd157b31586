/* Arithmetic on arrays, in the vector instructions of the processor. Nothing here allocates. */
#ifndef IRT_BASE_VECTOR_H
#define IRT_BASE_VECTOR_H

#include <stddef.h>
#include <stdint.h>

/* Doubles in the widest vector. */
#define IRT_LANES 8

/*
 * Marks a function whose loops are worth compiling for each generation of x86-64, whose vectors
 * differ in width. glibc's loader picks one; those of musl and macOS cannot, and clang links such
 * functions properly from version 19. Elsewhere the loops get the vectors that every processor of
 * the kind has, which on ARM64 is NEON.
 */
#if !defined(__x86_64__) || !defined(__GLIBC__) || defined(__SANITIZE_THREAD__) ||                 \
	(defined(__clang__) && __clang_major__ < 19)
#define IRT_VECTORIZED
#elif defined(__clang__) || __GNUC__ >= 12
#define IRT_VECTORIZED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define IRT_VECTORIZED __attribute__((target_clones("avx512f", "avx2", "default")))
#endif

/* A helper of such a function, which must be compiled into each of its versions. */
#define IRT_INLINE static inline __attribute__((always_inline))

/* Put before a loop whose iterations are independent. */
#define IRT_SIMD _Pragma("omp simd")

typedef double IrtLanes __attribute__((vector_size(IRT_LANES * sizeof(double)), may_alias));

IRT_INLINE double
irt_lanes_sum(const IrtLanes *x)
{
	const double *v = (const double *) x;

	return ((v[0] + v[4]) + (v[2] + v[6])) + ((v[1] + v[5]) + (v[3] + v[7]));
}

static inline int
irt_pad(int n)
{
	return (n + IRT_LANES - 1) / IRT_LANES * IRT_LANES;
}

/*
 * In place. A result does not depend on its position in the array. irt_exp() gives exactly 0
 * below -700, where denormal numbers would slow everything after it.
 */
void irt_exp(double *x, size_t n);
void irt_log(double *x, size_t n);

double irt_sum(const double *x, size_t n);
double irt_max(const double *x, size_t n);

/* x' matrix x */
double irt_quadratic_form(const double *matrix, const double *x, size_t n);

/* Most items have so few parameters that a call would cost several times the arithmetic. */
#define IRT_FEW_VALUES 4

double irt_dot_of_many(const double *x, const double *y, size_t n);
void irt_add_scaled_to_many(double *restrict y, double scale, const double *restrict x, size_t n);

IRT_INLINE double
irt_dot(const double *x, const double *y, size_t n)
{
	double sum = 0;

	if (n > IRT_FEW_VALUES)
		return irt_dot_of_many(x, y, n);
	for (size_t i = 0; i < n; i++)
		sum += x[i] * y[i];
	return sum;
}

/* y += scale * x */
IRT_INLINE void
irt_add_scaled(double *restrict y, double scale, const double *restrict x, size_t n)
{
	if (n > IRT_FEW_VALUES)
		irt_add_scaled_to_many(y, scale, x, n);
	else
		for (size_t i = 0; i < n; i++)
			y[i] += scale * x[i];
}

/* Turns logs into probabilities that sum to 1, in place, and returns the log of their total. */
double irt_normalize_logs(double *x, size_t n);

#endif
