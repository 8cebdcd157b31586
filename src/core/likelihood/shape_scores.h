/* A person's scores in the mean, variance and shape of their trait, while a fit estimates it. */
#ifndef IRT_LIKELIHOOD_SHAPE_SCORES_H
#define IRT_LIKELIHOOD_SHAPE_SCORES_H

#include "core/integrate/grid.h"
#include "core/latent/statistics.h"

/* They are the posterior mean of the log density's scores, which are given by node. Tiles with less
 * than the `least` share of the posterior are left out. */
IRT_INLINE void
irt_person_shape_scores(const IrtPosteriorTiles *posterior, const IrtShapeScores *by_node,
						double least, IrtShapeScores *person)
{
	IrtLanes sums[IRT_SHAPE_VECTORS];

#pragma GCC unroll 4
	for (int v = 0; v < IRT_SHAPE_VECTORS; v++)
		sums[v] = (IrtLanes){0};
	for (int i = 0; i < posterior->n; i++)
	{
		const IrtShapeScores *tile = by_node + (size_t) posterior->tiles[i] * IRT_LANES;

		if (irt_lanes_sum((const IrtLanes *) posterior->weights + i) < least * posterior->total)
			continue;
#pragma GCC unroll 8
		for (int lane = 0; lane < IRT_LANES; lane++)
#pragma GCC unroll 4
			for (int v = 0; v < IRT_SHAPE_VECTORS; v++)
				sums[v] += posterior->weights[i * IRT_LANES + lane] * tile[lane].vectors[v];
	}
#pragma GCC unroll 4
	for (int v = 0; v < IRT_SHAPE_VECTORS; v++)
		person->vectors[v] = sums[v] * (1 / posterior->total);
}

IRT_INLINE void
irt_add_shape_scores(IrtShapeScores *restrict sum, double weight,
					 const IrtShapeScores *restrict scores)
{
#pragma GCC unroll 4
	for (int v = 0; v < IRT_SHAPE_VECTORS; v++)
		sum->vectors[v] += weight * scores->vectors[v];
}

#endif
