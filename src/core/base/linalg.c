#include "core/base/linalg.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "core/base/gram.h"
#include "core/base/limits.h"
#include "core/base/vector.h"

/*
 * The Fortran interface, which every BLAS has. It is column-major, so its upper triangle is our
 * lower one. The trailing arguments are the lengths of the character arguments.
 */
void dpotrf_(const char *uplo, const int *n, double *a, const int *lda, int *info, size_t);
void dpotri_(const char *uplo, const int *n, double *a, const int *lda, int *info, size_t);
void dpotrs_(const char *uplo, const int *n, const int *nrhs, const double *a, const int *lda,
			 double *b, const int *ldb, int *info, size_t);
void dgemm_(const char *transa, const char *transb, const int *m, const int *n, const int *k,
			const double *alpha, const double *a, const int *lda, const double *b, const int *ldb,
			const double *beta, double *c, const int *ldc, size_t, size_t);
void dsyrk_(const char *uplo, const char *trans, const int *n, const int *k, const double *alpha,
			const double *a, const int *lda, const double *beta, double *c, const int *ldc, size_t,
			size_t);
void dtrsm_(const char *side, const char *uplo, const char *trans, const char *diag, const int *m,
			const int *n, const double *alpha, const double *a, const int *lda, double *b,
			const int *ldb, size_t, size_t, size_t, size_t);

#define PANEL 128

/* Up to this many rows and columns, which covers all that concerns the factors, BLAS is not used.
 */
#define SMALL IRT_MAX_FACTORS

/* OpenBLAS's BUFFER_SIZE on x86-64, where it is largest, and the pages that it adds. */
#define BLAS_BUFFER_BYTES ((size_t) 129 << 20)

/* Jacobi's method converges quadratically, so it needs about ten sweeps. */
#define MAX_SWEEPS 60

/* A pivot that rounding has taken to 0 is held at this share of its diagonal element. */
#define SMALLEST_PIVOT 1e-15

void (*irt_on_blas_without_memory)(void) = abort;

/*
 * OpenBLAS maps one buffer on first use and keeps it. If the system refuses, it tries again for
 * ever, so this makes sure of the room and has it taken at once.
 */
static void
start_blas(void)
{
	static bool started;

	if (started)
		return;

	void *room =
		mmap(NULL, BLAS_BUFFER_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	const int one = 1;
	int info;

	if (room == MAP_FAILED)
		irt_on_blas_without_memory();
	munmap(room, BLAS_BUFFER_BYTES);
	dpotrf_("U", &one, &(double){1}, &one, &info, 1);
	started = true;
}

bool
irt_cholesky(double *a, int n)
{
	int info;

	if (n <= SMALL)
		return irt_cholesky_small(a, n);
	start_blas();
	dpotrf_("U", &n, a, &n, &info, 1);
	for (size_t i = 0; i < (size_t) n; i++)
	{
		/* Not every LAPACK reports a NaN. */
		if (!isfinite(a[i * n + i]))
			return false;
		memset(a + i * n + i + 1, 0, (n - i - 1) * sizeof(double));
	}
	return info == 0;
}

bool
irt_cholesky_small(double *a, int n)
{
	bool definite = true;

	for (int i = 0; i < n; i++)
		for (int j = 0; j <= i; j++)
		{
			const double given = a[i * n + j];
			double rest = given;

			for (int k = 0; k < j; k++)
				rest -= a[i * n + k] * a[j * n + k];
			definite &= i > j || (rest > 0 && isfinite(rest));
			a[j * n + i] = 0;
			a[i * n + j] =
				i > j ? rest / a[j * n + j] : sqrt(IRT_MAX(rest, SMALLEST_PIVOT * fabs(given)));
		}
	return definite;
}

static void
solve_small(const double *factor, int n, double *b)
{
	for (int i = 0; i < n; i++)
	{
		for (int j = 0; j < i; j++)
			b[i] -= factor[i * n + j] * b[j];
		b[i] /= factor[i * n + i];
	}
	for (int i = n - 1; i >= 0; i--)
	{
		b[i] /= factor[i * n + i];
		for (int j = 0; j < i; j++)
			b[j] -= factor[i * n + j] * b[i];
	}
}

void
irt_cholesky_solve(const double *factor, int n, double *b, int n_rows)
{
	int info;

	if (n <= SMALL)
	{
		for (size_t row = 0; row < (size_t) n_rows; row++)
			solve_small(factor, n, b + row * n);
		return;
	}
	start_blas();
	dpotrs_("U", &n, &n_rows, factor, &n, b, &n, &info, 1);
}

double
irt_cholesky_log_determinant(const double *factor, int n)
{
	double sum = 0;

	for (size_t i = 0; i < (size_t) n; i++)
		sum += 2 * log(factor[i * n + i]);
	return sum;
}

/* From L to the lower triangle of the inverse of L L', in place, by way of the inverse of L. */
static void
invert_small_factor(double *a, int n)
{
	for (int i = 0; i < n; i++)
	{
		const double reciprocal = 1 / a[i * n + i];

		for (int j = 0; j < i; j++)
		{
			double sum = 0;

			for (int k = j; k < i; k++)
				sum -= a[i * n + k] * a[k * n + j];
			a[i * n + j] = sum * reciprocal;
		}
		a[i * n + i] = reciprocal;
	}
	for (int i = 0; i < n; i++)
		for (int j = 0; j <= i; j++)
		{
			double sum = 0;

			for (int k = i; k < n; k++)
				sum += a[k * n + i] * a[k * n + j];
			a[i * n + j] = sum;
		}
}

bool
irt_invert(double *a, int n)
{
	int info = 0;

	if (!irt_cholesky(a, n))
		return false;
	if (n <= SMALL)
		invert_small_factor(a, n);
	else
		dpotri_("U", &n, a, &n, &info, 1);
	irt_symmetrize(a, n);
	return info == 0;
}

/*
 * The sweep operator (Goodnight, 1979) on a panel of pivots, keeping the lower triangle. The panel
 * is padded to whole vectors.
 */
static bool
sweep(double *a, size_t n, size_t first, size_t width, double *pivot, double *panel, double *solved)
{
	const size_t padded = (size_t) irt_pad((int) width), bytes = padded * sizeof(double);

	for (size_t i = 0; i < n; i++)
		for (size_t j = 0; j < padded; j++)
			panel[i * padded + j] =
				j < width ? a[IRT_MAX(i, first + j) * n + IRT_MIN(i, first + j)] : 0;
	memcpy(pivot, panel + first * padded, width * bytes);
	for (size_t i = width * padded; i < padded * padded; i++)
		pivot[i] = i % (padded + 1) == 0;
	if (!irt_invert(pivot, (int) padded))
		return false;
	irt_multiply((int) n, (int) padded, (int) padded, 1, panel, false, pivot, false, 0, solved);
	irt_add_gram(a, -1, &(IrtGramRows){(int) n, solved, panel, .length = bytes, .stride = bytes});
	for (size_t i = 0; i < n; i++)
		for (size_t j = 0; j < width; j++)
			a[IRT_MAX(i, first + j) * n + IRT_MIN(i, first + j)] =
				i >= first && i < first + width ? -pivot[(i - first) * padded + j]
												: solved[i * padded + j];
	return true;
}

bool
irt_invert_large(IrtHost *host, double *a, int n)
{
	if (n <= PANEL)
		return irt_invert(a, n);

	const IrtMark mark = irt_mark(host);
	const size_t size = (size_t) n;
	double *pivot = IRT_NEW_RAW(host, double, (size_t) PANEL *PANEL);
	double *panel = IRT_NEW(host, double, (size + IRT_GRAM_SPARE_ROWS) * PANEL);
	double *solved = IRT_NEW(host, double, (size + IRT_GRAM_SPARE_ROWS) * PANEL);
	bool ok = true;

	for (size_t first = 0; ok && first < size; first += PANEL)
	{
		host->poll(host);
		ok = sweep(a, size, first, IRT_MIN(PANEL, size - first), pivot, panel, solved);
	}
	for (size_t i = 0; i < size; i++)
		for (size_t j = 0; j <= i; j++)
			a[i * size + j] = -a[i * size + j];
	irt_symmetrize(a, n);
	irt_release(host, mark);
	return ok;
}

bool
irt_whiten(IrtHost *host, double *a, int n, double *rows, int n_rows, int stride)
{
	const double one = 1, minus_one = -1;

	start_blas();
	for (int first = 0; first < n; first += PANEL)
	{
		const int width = IRT_MIN(PANEL, n - first), rest = n - first - width;
		double *pivot = a + (size_t) first * n + first;
		int info;

		host->poll(host);
		dpotrf_("U", &width, pivot, &n, &info, 1);
		if (info != 0 || !isfinite(pivot[(size_t) (width - 1) * (n + 1)]))
			return false;
		dtrsm_("L", "U", "T", "N", &width, &n_rows, &one, pivot, &n, rows + first, &stride, 1, 1, 1,
			   1);
		if (rest == 0)
			break;

		double *panel = pivot + (size_t) width * n;

		dtrsm_("L", "U", "T", "N", &width, &rest, &one, pivot, &n, panel, &n, 1, 1, 1, 1);
		dsyrk_("U", "T", &rest, &width, &minus_one, panel, &n, &one, panel + width, &n, 1, 1);
		dgemm_("T", "N", &rest, &n_rows, &width, &minus_one, panel, &n, rows + first, &stride, &one,
			   rows + first + width, &stride, 1, 1);
	}
	return true;
}

/* Takes op(b) a vector's width of columns at a time, so that each sum stays in a register. */
IRT_VECTORIZED static void
multiply_small(int m, int n, int k, double alpha, const double *a, bool transpose_a,
			   const double *b, bool transpose_b, double beta, double *c)
{
	IrtLanes tile[SMALL];

	for (int first = 0; first < n; first += IRT_LANES)
	{
		const int width = IRT_MIN(IRT_LANES, n - first);

		memset(tile, 0, k * sizeof(IrtLanes));
		for (int l = 0; l < k; l++)
			for (int j = first; j < first + width; j++)
				tile[l][j - first] = b[transpose_b ? j * k + l : l * n + j];
		for (int i = 0; i < m; i++)
		{
			double *out = c + (size_t) i * n + first;
			IrtLanes sums = {0};

			for (int l = 0; l < k; l++)
				sums += a[transpose_a ? l * m + i : i * k + l] * tile[l];
			for (int j = 0; j < width; j++)
				out[j] = alpha * sums[j] + (beta == 0 ? 0 : beta * out[j]);
		}
	}
}

void
irt_multiply(int m, int n, int k, double alpha, const double *a, bool transpose_a, const double *b,
			 bool transpose_b, double beta, double *c)
{
	const int lda = IRT_MAX(1, transpose_a ? m : k), ldb = IRT_MAX(1, transpose_b ? k : n);

	if (m == 0 || n == 0)
		return;
	if (n <= IRT_FEW_VALUES && m <= SMALL && k <= SMALL)
	{
		for (int i = 0; i < m; i++)
			for (int j = 0; j < n; j++)
			{
				double sum = 0;

				for (int l = 0; l < k; l++)
					sum += a[transpose_a ? l * m + i : i * k + l] *
						   b[transpose_b ? j * k + l : l * n + j];
				c[i * n + j] = alpha * sum + (beta == 0 ? 0 : beta * c[i * n + j]);
			}
		return;
	}
	if (m <= SMALL && n <= SMALL && k <= SMALL)
	{
		multiply_small(m, n, k, alpha, a, transpose_a, b, transpose_b, beta, c);
		return;
	}
	start_blas();
	dgemm_(transpose_b ? "T" : "N", transpose_a ? "T" : "N", &n, &m, &k, &alpha, b, &ldb, a, &lda,
		   &beta, c, &n, 1, 1);
}

void
irt_add_outer_products(double *c, int n, double alpha, const double *rows, int n_rows)
{
	const double one = 1;

	if (n == 0)
		return;
	start_blas();
	dsyrk_("U", "N", &n, &n_rows, &alpha, rows, &n, &one, c, &n, 1, 1);
}

void
irt_symmetrize(double *a, int n)
{
	for (size_t i = 0; i < (size_t) n; i++)
		for (size_t j = 0; j < i; j++)
			a[j * n + i] = a[i * n + j];
}

/* Rotates two rows or columns, whose elements are `stride` apart. */
static void
rotate(double *x, double *y, size_t n, size_t stride, double cosine, double sine)
{
	for (size_t i = 0; i < n * stride; i += stride)
	{
		const double first = x[i];

		x[i] = cosine * first - sine * y[i];
		y[i] = sine * first + cosine * y[i];
	}
}

/* A cyclic sweep of Jacobi's method. False if the matrix was already diagonal to rounding. */
static bool
jacobi_sweep(double *a, double *vectors, size_t n)
{
	bool changed = false;

	for (size_t p = 0; p < n; p++)
		for (size_t q = p + 1; q < n; q++)
		{
			const double first = a[p * n + p], second = a[q * n + q], off = a[p * n + q];

			if (fabs(off) <= DBL_EPSILON * (fabs(first) + fabs(second)))
				continue;

			const double angle = atan(2 * off / (second - first)) / 2;
			const double cosine = cos(angle), sine = sin(angle);

			rotate(a + p * n, a + q * n, n, 1, cosine, sine);
			rotate(a + p, a + q, n, n, cosine, sine);
			rotate(vectors + p * n, vectors + q * n, n, 1, cosine, sine);
			a[p * n + q] = a[q * n + p] = 0;
			changed = true;
		}
	return changed;
}

bool
irt_eigen(IrtHost *host, double *a, int n, double *values)
{
	const IrtMark mark = irt_mark(host);
	const size_t size = (size_t) n;
	double *vectors = IRT_NEW(host, double, size *size);
	int sweeps = 0;

	irt_symmetrize(a, n);
	for (size_t i = 0; i < size; i++)
		vectors[i * size + i] = 1;
	while (sweeps < MAX_SWEEPS && jacobi_sweep(a, vectors, size))
	{
		host->poll(host);
		sweeps++;
	}

	double *diagonal = IRT_NEW_RAW(host, double, size);

	for (size_t i = 0; i < size; i++)
		values[i] = diagonal[i] = a[i * size + i];
	for (size_t i = 0; i < size; i++)
	{
		size_t rank = 0;

		for (size_t j = 0; j < size; j++)
			rank += diagonal[j] < diagonal[i] || (diagonal[j] == diagonal[i] && j < i);
		values[rank] = diagonal[i];
		memcpy(a + rank * size, vectors + i * size, size * sizeof(double));
	}
	irt_release(host, mark);
	return sweeps < MAX_SWEEPS;
}
