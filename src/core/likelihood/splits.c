#include "core/likelihood/splits.h"

#include "core/base/vector.h"

#define PATTERNS_PER_POLL 4096

IRT_VECTORIZED static void
count_pattern(const IrtAnswer *answers, int n, uint32_t blocks, double weight, double *together)
{
	double given[IRT_N_SPLITS];

	for (int s = 0; s < IRT_N_SPLITS; s++)
		given[s] = blocks >> s & 1 ? weight : 0;
	for (int a = 0; a < n; a++)
	{
		double *row = together + (size_t) answers[a].group_item * IRT_N_SPLITS;

		IRT_SIMD
		for (int s = 0; s < IRT_N_SPLITS; s++)
			row[s] += given[s];
	}
}

void
irt_splits_count(IrtHost *host, const IrtBinding *binding, const IrtSplitItem *items,
				 double *together)
{
	const IrtData *data = binding->data;
	int *cells = IRT_NEW_RAW(host, int, data->n_items);
	IrtAnswer *answers = IRT_NEW_RAW(host, IrtAnswer, data->n_items);

	for (int g = 0; g < data->n_groups; g++)
		for (int p = data->first_pattern[g]; p < data->first_pattern[g + 1]; p++)
		{
			const int n = irt_binding_answers(binding, g, p, cells, answers);
			uint32_t blocks = 0;

			if (p % PATTERNS_PER_POLL == 0)
				host->poll(host);
			for (int a = 0; a < n; a++)
				blocks |= items[answers[a].group_item].blocks;
			if (blocks)
				count_pattern(answers, n, blocks, irt_data_weight(data, p), together);
		}
}

/* Some answers, by split. */
typedef struct Tally
{
	int in_block[IRT_N_SPLITS];
	int n_links[IRT_N_SPLITS];
	float score[IRT_N_SPLITS];
} Tally;

IRT_INLINE void
add_answer(Tally *tally, const IrtSplitItem *item, float score)
{
	IRT_SIMD
	for (int s = 0; s < IRT_N_SPLITS; s++)
	{
		const int link = (int) (item->links >> s & 1);

		tally->in_block[s] += (int) (item->blocks >> s & 1);
		tally->n_links[s] += link;
		tally->score[s] += (float) link * score;
	}
}

IRT_VECTORIZED static void
tally_pattern(const IrtModel *model, const IrtSplitItem *items, const IrtAnswer *answers, int n,
			  Tally *out)
{
	Tally tally = {0};

	for (const IrtAnswer *answer = answers; answer < answers + n; answer++)
	{
		const IrtSplitItem *item = &items[answer->group_item];
		const double points =
			irt_split_points(&model->group_items[answer->group_item].item, answer->category);

		add_answer(&tally, item, (float) (item->scale * points + item->offset));
	}
	*out = tally;
}

static void
add_person(const Tally *tally, const double *whole, double weight, double count, double prior,
		   double variance, double *sides)
{
	for (int s = 0; s < IRT_N_SPLITS; s++)
	{
		if (tally->n_links[s] == 0)
			continue;

		const size_t side = 2 * tally->in_block[s] >= whole[s];
		const double score = (double) tally->score[s] / tally->n_links[s];
		double *sums = sides + (2 * (size_t) s + side) * IRT_SIDE_SUMS;

		sums[IRT_SIDE_WEIGHT] += weight;
		sums[IRT_SIDE_SQUARED_WEIGHT] += weight * weight / count;
		sums[IRT_SIDE_SCORE] += weight * score;
		sums[IRT_SIDE_SQUARED_SCORE] += weight * score * score;
		sums[IRT_SIDE_PRIOR] += weight * prior;
		sums[IRT_SIDE_VARIANCE] += weight * variance;
		sums[IRT_SIDE_IN_BLOCK] += weight * tally->in_block[s];
	}
}

void
irt_splits_compare(IrtHost *host, const IrtBinding *binding, const IrtModel *model,
				   const IrtSplitItem *items, double *sides)
{
	const IrtData *data = binding->data;
	int *cells = IRT_NEW_RAW(host, int, data->n_items);
	IrtAnswer *answers = IRT_NEW_RAW(host, IrtAnswer, data->n_items);
	double means[IRT_MAX_FACTORS];
	double whole[IRT_N_SPLITS] = {0};
	Tally tally;

	for (int e = 0; e < model->n_group_items; e++)
		for (int s = 0; s < IRT_N_SPLITS; s++)
			whole[s] += items[e].blocks >> s & 1 ? items[e].share : 0;
	for (int g = 0; g < data->n_groups; g++)
	{
		const double variance = irt_sum(irt_latent_covariance(model, binding->groups[g]),
										(size_t) model->n_factors * model->n_factors);

		for (int p = data->first_pattern[g]; p < data->first_pattern[g + 1]; p++)
		{
			if (p % PATTERNS_PER_POLL == 0)
				host->poll(host);
			tally_pattern(model, items, answers, irt_binding_answers(binding, g, p, cells, answers),
						  &tally);
			irt_prior_mean(model, binding->groups[g],
						   model->n_covariates ? data->covariates + (size_t) p * data->n_covariates
											   : NULL,
						   means);
			add_person(&tally, whole, irt_data_weight(data, p), data->counts[p],
					   irt_sum(means, (size_t) model->n_factors), variance, sides);
		}
	}
}
