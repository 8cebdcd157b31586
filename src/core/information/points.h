/*
 * Terms from a pattern's scores at weighted points. The functions are found among the scores
 * themselves, by a pivoted Cholesky factorization of their covariance, so they suit any loadings.
 * Nothing here allocates.
 */
#ifndef IRT_INFORMATION_POINTS_H
#define IRT_INFORMATION_POINTS_H

#include "core/information/terms.h"

typedef struct IrtPointScores
{
	int n_points; /* a multiple of two IRT_LANES */
	int n_factors;
	const double *weights; /* sum to 1 */
	double *rows;          /* n_points values for each of the terms' rows */
	double *scratch;       /* n_points, and two for each row */
} IrtPointScores;

/*
 * The scores are about quadratics in the factors. With so many of those, few terms would be saved,
 * at a cost that grows with their square. Each point is then a term.
 */
static inline bool
irt_points_are_terms(int n_factors, int n_points)
{
	return 3 * (n_factors * (n_factors + 3) / 2) >= n_points;
}

/* The most values that irt_points_factorize() writes. */
static inline size_t
irt_points_room(int n_rows, int n_points, int n_factors)
{
	const int most =
		irt_points_are_terms(n_factors, n_points) ? n_points : IRT_MIN(n_rows, n_points);

	return (size_t) n_rows * (most / IRT_LANES + 1);
}

/*
 * Writes a value for each of the terms' rows, and the same again for every further IRT_LANES terms.
 * Returns the number of terms. The rows are destroyed.
 */
int irt_points_factorize(const IrtPointScores *scores, const IrtScoreTerms *terms,
						 IrtLanes *values);

#endif
