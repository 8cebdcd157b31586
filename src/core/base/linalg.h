/*
 * Dense algebra, by BLAS and LAPACK. Matrices are row-major with no gaps between rows, and belong
 * to the caller. Call these on the main thread only: a single-threaded BLAS need not be reentrant.
 *
 * BLAS takes 128 MB of address space on first use. So matrices no larger than the factors' are
 * factored, solved and multiplied by plain loops, and a process that only scores never pays that.
 */
#ifndef IRT_BASE_LINALG_H
#define IRT_BASE_LINALG_H

#include "core/base/host.h"

/* Called if there is no room for BLAS, under the rules of IrtHost.allocate. It must not return. */
extern void (*irt_on_blas_without_memory)(void);

/* Replaces a by its lower Cholesky factor. False if a is not positive definite. */
bool irt_cholesky(double *a, int n);

/* The same for a matrix of a few rows, without LAPACK, and so on any thread. It reads the lower
 * triangle, and makes a factor even when it is false. */
bool irt_cholesky_small(double *a, int n);

/* Solves (L L') x = b in place, for each of the n_rows rows of b. */
void irt_cholesky_solve(const double *factor, int n, double *b, int n_rows);

/* log |L L'| */
double irt_cholesky_log_determinant(const double *factor, int n);

/* Inverts a positive definite matrix in place. False if it is not one. */
bool irt_invert(double *a, int n);

/* As irt_invert(), in panels between which a large inversion can be cancelled. */
bool irt_invert_large(IrtHost *host, double *a, int n);

/*
 * Replaces each of n_rows vectors b, `stride` apart, by L^-1 b, where L L' is the lower triangle of
 * a, which is destroyed. Can be cancelled. False if a is not positive definite.
 */
bool irt_whiten(IrtHost *host, double *a, int n, double *rows, int n_rows, int stride);

/* c (m x n) = alpha op(a) op(b) + beta c, where op(a) is m x k and op transposes if asked. */
void irt_multiply(int m, int n, int k, double alpha, const double *a, bool transpose_a,
				  const double *b, bool transpose_b, double beta, double *c);

/* Adds alpha rows' rows to the lower triangle of c (n x n). */
void irt_add_outer_products(double *c, int n, double alpha, const double *rows, int n_rows);

/* Copies the lower triangle into the upper. */
void irt_symmetrize(double *a, int n);

/* Replaces a small symmetric matrix by its eigenvectors, one a row, by ascending value. */
bool irt_eigen(IrtHost *host, double *a, int n, double *values);

#endif
