/*
 * Characteristic and information curves of items and of whole tests. Results go into the caller's
 * arrays, unless a function returns one, which belongs to the host.
 *
 * A theta has an element for each factor, none NaN. An infinite one gives the curve's limit.
 * A direction is a unit vector in the factors. Information along it is u' I u (Reckase, 2009); with
 * a NULL direction it is the trace of I, which for one factor or one item is all there is.
 */
#ifndef IRT_CURVES_CURVES_H
#define IRT_CURVES_CURVES_H

#include "core/model/model.h"

#define IRT_MAX_CURVE_POINTS 100000

/* Refuses a vector without exactly one element a factor. `name` is what the user calls it. */
bool irt_require_factor_length(IrtHost *host, const char *name, int length, int n_factors);

/* Scales a vector to length 1. Refuses one of zeros. */
bool irt_unit_direction(IrtHost *host, const double *vector, int n_factors, double *direction);

/* The points low, low + step, ... up to high. NULL after an error. */
double *irt_theta_grid(IrtHost *host, double low, double high, double step, int *n_points);

/* A finite eta for the item functions. Fails where infinite thetas move eta both ways. */
bool irt_curve_eta(IrtHost *host, const IrtItem *item, const double *theta, double *eta);

/* What turns an item's information about eta into information along a direction. */
double irt_information_weight(const IrtItem *item, const double *direction);

/* Adds an item's information, given per unit of eta, to a factors x factors matrix. */
void irt_add_information(const IrtItem *item, double information, double *matrix);

/* Turns the probabilities of an item's categories, `stride` apart, into P(X >= k). */
void irt_cumulate(const IrtItem *item, double *p, size_t stride);

/* The unit vector of one factor. */
double *irt_factor_direction(IrtHost *host, const IrtModel *model, int factor);

/* The item as it acts along a direction through the origin: an item of one factor. */
IrtItem irt_item_along(IrtHost *host, const IrtItem *item, const double *direction);

/* The points thetas[i] * direction. The direction may be NULL if there is one factor. */
typedef struct IrtLine
{
	const double *thetas;
	int n_points;
	const double *direction;
} IrtLine;

/* An item's eta at each point of a line. */
void irt_line_etas(const IrtItem *item, const IrtLine *line, double *etas);

/* Whether any item has parameters for one group alone. */
bool irt_items_differ_by_group(const IrtModel *model);

/* Refuses IRT_ALL_GROUPS where the items differ by group. The functions below need this to hold. */
bool irt_require_curve_group(IrtHost *host, const IrtModel *model, int group);

/* The expected sum score and the information matrix (factors x factors) at one theta. */
bool irt_test_at(IrtHost *host, const IrtModel *model, int group, const double *theta,
				 double *expected, double *information);

/* The expected sum score and the information along the line, at each of its points. */
void irt_test_curves(IrtHost *host, const IrtModel *model, int group, const IrtLine *line,
					 double *expected, double *information);

/* The expected sum score at theta * direction, for a finite theta, and its derivative in theta. */
double irt_test_expected(IrtHost *host, const IrtModel *model, int group, const double *direction,
						 double theta, double *rise);

/*
 * The theta at which the curve passes a score, upwards or downwards, between a line's first two
 * points. `expected` is the curve at those two, and must lie on both sides of the score.
 */
double irt_test_crossing(IrtHost *host, const IrtModel *model, int group, const IrtLine *line,
						 const double *expected, double score);

/* A test's curves on a square grid, with any other factors at 0. */
typedef struct IrtSurface
{
	int factors[2];
	int n;                /* points on a side */
	const double *thetas; /* n */
	double *expected;     /* n x n; the first factor changes fastest */
	double *information;  /* the trace of its matrix over the two factors */
} IrtSurface;

/* Fills in a surface whose factors and thetas are set. Its arrays belong to the host. */
void irt_test_surface(IrtHost *host, const IrtModel *model, int group, IrtSurface *surface);

double irt_information_along(const double *matrix, int n_factors, const double *direction);

/*
 * The standard error of u' theta when the other directions are unknown too: sqrt(u' I^-1 u), and
 * infinite where the test says nothing. The direction may be NULL if there is one factor.
 */
double irt_measurement_error(IrtHost *host, const double *matrix, int n_factors,
							 const double *direction);

/* The same at one point of a line, given the information along it there. */
double irt_error_on_line(IrtHost *host, const IrtModel *model, int group, const IrtLine *line,
						 int point, double information);

#endif
