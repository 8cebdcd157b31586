/* Sums of outer products against plain loops: dense and sparse, in order or not, at any scale. */
#include "check.h"
#include "test_host.h"

#include "core/base/random.h"
#include "core/information/outer_sum.h"

/* Runs of one to three neighbours. Every fifth time, the last index comes first. */
static void
draw(IrtRandom *random, int size, double share, double unit, IrtSparseLanes *vectors)
{
	vectors->n = 0;
	for (int i = 0; i < size; i++)
		for (int run = irt_random_uniform(random) < share ? 1 + i % 3 : 0; run > 0 && i < size;
			 run--)
			vectors->indexes[vectors->n++] = run > 1 ? i++ : i;
	if (vectors->n > 0 && irt_random_uniform(random) < 0.2)
	{
		const int first = vectors->indexes[0];

		vectors->indexes[0] = vectors->indexes[vectors->n - 1];
		vectors->indexes[vectors->n - 1] = first;
	}
	for (int i = 0; i < vectors->n; i++)
		for (int lane = 0; lane < IRT_LANES; lane++)
			vectors->values[i][lane] =
				irt_random_normal(random) * (vectors->indexes[i] % 7 ? 1 : unit);
}

static void
check_sum(int size, double share, int n_draws, bool rough, double unit)
{
	IrtHost host = test_host();
	IrtRandom random = irt_random_seed((uint64_t) size);
	const size_t n = (size_t) size;
	double *actual = IRT_NEW(&host, double, n *n), *expected = IRT_NEW(&host, double, n *n);
	IrtOuterSum sum = irt_outer_sum_new(&host, actual, size, -1, rough);
	IrtSparseLanes vectors = irt_sparse_lanes_new(&host, size);
	size_t n_wrong = 0;

	for (int d = 0; d < n_draws; d++)
	{
		const int first = d % 2, end = 1 + d / 2 % IRT_LANES;
		const double weight = 3 * irt_random_uniform(&random);

		draw(&random, size, d % 50 ? share : 1, unit, &vectors);
		irt_outer_sum_add(&sum, &vectors, first, end, weight);
		for (int i = 0; i < vectors.n; i++)
			for (int j = 0; j < vectors.n; j++)
				for (int lane = first; vectors.indexes[j] <= vectors.indexes[i] && lane < end;
					 lane++)
					expected[vectors.indexes[i] * n + vectors.indexes[j]] -=
						weight * vectors.values[i][lane] * vectors.values[j][lane];
	}
	irt_outer_sum_flush(&sum);
	for (size_t i = 0; i < n; i++)
		for (size_t j = 0; j < n; j++)
			n_wrong +=
				!(fabs(actual[i * n + j] - expected[i * n + j]) <=
				  (rough ? 1e-6 : 1e-13) * sqrt(-expected[i * n + i]) * sqrt(-expected[j * n + j]));
	CHECK(n_wrong == 0);
	irt_release(&host, NULL);
}

int
main(void)
{
	for (int size = 1; size <= 13; size++)
		check_sum(size, 0.5, 200, false, 1);
	check_sum(101, 0.5, 300, false, 1);
	check_sum(101, 0.5, 300, true, 1e100);
	check_sum(70, 0.5, 300, true, 1e-100);
	check_sum(451, 0.03, 1000, false, 1);
	return check_status();
}
