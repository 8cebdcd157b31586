/*
 * Terms from a pattern's scores at weighted points. Each point may be a term. Where fewer are worth
 * finding, the functions are found among the scores themselves, by a pivoted Cholesky factorization
 * of their covariance, so they suit any loadings. Only irt_points_new() allocates.
 */
#ifndef IRT_INFORMATION_POINTS_H
#define IRT_INFORMATION_POINTS_H

#include "core/information/terms.h"

/* A row has irt_points_stride() values. Those past the points are finite, and have no weight. */
typedef struct IrtPointScores
{
	const IrtRequest *request;
	int n_points;
	const double *weights; /* a row, which sums to 1 */
	const double *theta;   /* a row for each factor */
	IrtScoreTerms terms;   /* whose they are, and how many rows they have so far */
	int *parameters;
	double *rows;
	IrtLanes *values; /* scratch, as is the next */
	double *scratch;
} IrtPointScores;

static inline size_t
irt_points_stride(int n_points)
{
	return 2 * (size_t) irt_pad((n_points + 1) / 2);
}

#define IRT_MOST_POINTS 16384

/* How large a plain sample a group's covariance needs: a power of two. */
int irt_points_wanted(const IrtRequest *request, int group);

/* The most rows that a pattern can have. */
int irt_points_most_rows(const IrtPass *pass);

/* It belongs to the host. The caller sets the points. */
IrtPointScores irt_points_new(const IrtPass *pass, int most_points, int most_rows);

/* Room for the scores of one more parameter. */
IRT_INLINE double *
irt_points_add_row(IrtPointScores *scores, int parameter)
{
	scores->parameters[scores->terms.n_rows] = parameter;
	return scores->rows + scores->terms.n_rows++ * irt_points_stride(scores->n_points);
}

/* The full parameter that is the group's first mean. */
static inline int
irt_points_first_latent(const IrtPointScores *scores)
{
	const IrtModel *model = scores->request->model;

	return scores->request->map->first_full[model->n_group_items] +
		   scores->terms.group * irt_group_size(model);
}

/*
 * Ends the items' rows, and adds the group's, for the factors that irt_precision() was given. The
 * means of any others get rows of 0.
 */
void irt_points_add_latent(IrtPointScores *scores, const IrtPrecision *precision,
						   const int *factors, const double *mean);

/*
 * Hands over the terms, which leave out at most the share `tolerance` of a row's variance. The
 * points vary in n_dimensions. The rows are destroyed.
 */
void irt_points_visit(const IrtPointScores *scores, int n_dimensions, double tolerance,
					  IrtTermsVisitor *visitor, int slot);

#endif
