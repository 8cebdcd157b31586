/* Dense algebra holds its identities on both sides of the size at which BLAS takes over. */
#include <string.h>

#include "check.h"
#include "core/base/linalg.h"
#include "core/base/random.h"
#include "core/base/vector.h"
#include "test_host.h"

#define MOST 40

static IrtHost host;

static void
check_equal(const double *a, const double *b, int n)
{
	double worst = 0;

	for (int i = 0; i < n * n; i++)
		worst = fabs(a[i] - b[i]) <= worst ? worst : fabs(a[i] - b[i]);
	CHECK_NEAR(worst, 0, 1e-10);
}

static void
check_eigen(const double *a, int n)
{
	double vectors[MOST * MOST], scaled[MOST * MOST], product[MOST * MOST], values[MOST];

	CHECK(irt_eigen(&host, memcpy(vectors, a, sizeof(double) * n * n), n, values));
	for (int i = 0; i < n * n; i++)
		scaled[i] = vectors[i] * values[i / n];
	irt_multiply(n, n, n, 1, vectors, true, scaled, false, 0, product);
	check_equal(product, a, n);
	for (int i = 1; i < n; i++)
		CHECK(values[i - 1] <= values[i]);
}

static void
check_size(IrtRandom *random, int n)
{
	double rows[MOST * MOST], a[MOST * MOST], b[MOST * MOST], product[MOST * MOST],
		identity[MOST * MOST];
	const size_t size = sizeof(double) * n * n;

	for (int i = 0; i < n * n; i++)
	{
		rows[i] = irt_random_normal(random);
		a[i] = identity[i] = i % (n + 1) == 0;
	}
	irt_multiply(n, n, n, 0.5, rows, false, rows, true, 2, a);
	CHECK_NEAR(a[0], 2 + 0.5 * irt_dot(rows, rows, (size_t) n), 1e-10);

	CHECK(irt_cholesky(memcpy(b, a, size), n));
	irt_multiply(n, n, n, 1, b, false, b, true, 0, product);
	check_equal(product, a, n);
	irt_cholesky_solve(b, n, product, n);
	check_equal(product, identity, n);

	CHECK(irt_invert(memcpy(b, a, size), n));
	irt_multiply(n, n, n, 1, a, false, b, false, 0, product);
	check_equal(product, identity, n);

	check_eigen(a, n);
	check_eigen(identity, n);
	a[n * n - 1] = -1;
	CHECK(!irt_invert(a, n));
}

/* In one panel, in whole ones, and with a part of one. */
static void
check_large_inverse(IrtRandom *random, int n)
{
	const size_t size = (size_t) n * n;
	double *rows = IRT_NEW(&host, double, size), *a = IRT_NEW(&host, double, size);

	for (size_t i = 0; i < size; i++)
	{
		rows[i] = irt_random_normal(random);
		a[i] = i % (n + 1) == 0;
	}

	const double *identity = IRT_COPY(&host, double, a, size);

	irt_multiply(n, n, n, 1, rows, false, rows, true, 1, a);

	double *inverse = IRT_COPY(&host, double, a, size);

	CHECK(irt_invert_large(&host, inverse, n));
	irt_multiply(n, n, n, 1, a, false, inverse, false, 0, rows);
	check_equal(rows, identity, n);
	a[size - 1] = -1;
	CHECK(!irt_invert_large(&host, a, n));
}

int
main(void)
{
	IrtRandom random = irt_random_seed(1);

	host = test_host();
	for (int n = 1; n <= MOST; n++)
		check_size(&random, n);
	check_large_inverse(&random, 100);
	check_large_inverse(&random, 256);
	check_large_inverse(&random, 261);
	irt_release(&host, NULL);
	return check_status();
}
