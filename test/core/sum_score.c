/* The recursion for sum scores, against adding up every pattern. */
#include "core/curves/sum_score.h"
#include "check.h"
#include "test_host.h"

#define N_LONG 700
#define N_POINTS 19

/* A test long enough for parts, and for sums too rare to keep, against the plain recursion. */
static void
check_long_test(IrtHost *host, const IrtItem *a, const IrtItem *b)
{
	const IrtItem *items[N_LONG];
	double thetas[N_POINTS];
	IrtSumScale scale;

	for (int i = 0; i < N_LONG; i++)
		items[i] = i % 7 == 3 ? b : a;
	for (int q = 0; q < N_POINTS; q++)
		thetas[q] = q / 4.0 + 1;
	if (!CHECK(irt_sum_scale(host, items, N_LONG, &scale)))
		return;

	const double *table = irt_sum_score_table(host, items, N_LONG, &scale, thetas, N_POINTS);

	for (int q = 0; q < N_POINTS; q++)
	{
		double *plain = IRT_NEW(host, double, scale.n_scores), worst = 0;

		plain[0] = 1;
		for (int i = 0; i < N_LONG; i++)
		{
			const IrtKey *codes = items[i]->categories;
			double p[3];

			irt_item_probabilities(items[i], (double[]){items[i]->parameters[0] * thetas[q]}, 1, p,
								   1);
			for (int s = scale.n_scores - 1; s >= 0; s--)
			{
				plain[s] *= p[0];
				for (int k = 1; k < items[i]->n_categories; k++)
				{
					const int64_t from = s - (codes[k].number - codes[0].number) / 2;

					plain[s] += from >= 0 ? p[k] * plain[from] : 0;
				}
			}
		}
		for (int s = 0; s < scale.n_scores; s++)
			worst = fmax(worst, fabs(table[s * N_POINTS + q] - plain[s]) / (plain[s] + 1e-270));
		CHECK_NEAR(worst, 0, 1e-11);
	}
}

int
main(void)
{
	IrtHost host = test_host();
	const IrtKey binary[] = {{.number = 0}, {.number = 2}};
	const IrtKey uneven[] = {{.number = 2}, {.number = 4}, {.number = 10}};
	const IrtItem a = {
		irt_family_named(&host, "2pl"), IRT_LOGIT, 1, 2, binary, (double[]){1.2, 0.3}};
	const IrtItem b = {irt_family_named(&host, "grm"), IRT_LOGIT, 1, 3, uneven,
					   (double[]){0.8, 1, -1}};
	const IrtItem *items[] = {&a, &b, &b};
	const double thetas[] = {-1, 0.5};
	IrtSumScale scale;

	if (!CHECK(irt_sum_scale(&host, items, 3, &scale)) ||
		!CHECK(scale.lowest == 4 && scale.step == 2 && scale.n_scores == 10))
		return check_status();

	const double *table = irt_sum_score_table(&host, items, 3, &scale, thetas, 2);

	for (int q = 0; q < 2; q++)
	{
		double pa[2], pb[3], by_sum[23] = {0};

		irt_item_probabilities(&a, (double[]){1.2 * thetas[q]}, 1, pa, 1);
		irt_item_probabilities(&b, (double[]){0.8 * thetas[q]}, 1, pb, 1);
		for (int i = 0; i < 18; i++)
			by_sum[binary[i % 2].number + uneven[i / 2 % 3].number + uneven[i / 6].number] +=
				pa[i % 2] * pb[i / 2 % 3] * pb[i / 6];
		for (int s = 0; s < 10; s++)
			CHECK_NEAR(table[s * 2 + q], by_sum[4 + 2 * s], 1e-15);
	}
	check_long_test(&host, &a, &b);
	irt_release(&host, NULL);
	return check_status();
}
