/*
 * The first- and second-order moments that a limited-information test compares, for one group.
 *
 * A feature is a function of one item's category. An item's features are orthonormal under its
 * observed proportions, and the first is its standardised rank. A moment is the mean of one
 * feature, or of the product of two items' features, over the persons who answered them. The test
 * does not depend on this choice of basis; it makes the independence model's covariance diagonal.
 *
 * Everything belongs to the host.
 */
#ifndef IRT_CHECKING_MODEL_FIT_MOMENTS_H
#define IRT_CHECKING_MODEL_FIT_MOMENTS_H

#include "core/checking/model_fit/model_fit.h"
#include "core/checking/persons/booklets.h"
#include "core/checking/persons/pairs.h"

/* A pair of items that fewer persons answered is left out. */
#define IRT_MOMENT_PERSONS 20

typedef struct IrtFeatures
{
	int group_item;
	const IrtItem *item;
	int n;          /* its observed categories, less one; at least 1 */
	double *values; /* n x categories */
} IrtFeatures;

/* A group's booklets, the items whose answers vary in it, and the correlations of their ranks. */
typedef struct IrtGroupAnswers
{
	const IrtCohort *cohort;
	const IrtBooklets *booklets;
	int group; /* of the model */
	int first_booklet;
	int end_booklet;

	int n_items;
	IrtFeatures *items;
	int *item_of; /* by group item; or -1 */
	IrtPairs pairs;
} IrtGroupAnswers;

/* For the group of a booklet, which must be that group's first. */
IrtGroupAnswers irt_group_answers(IrtHost *host, const IrtCohort *cohort,
								  const IrtBooklets *booklets, int booklet);

typedef struct IrtMoment
{
	int items[2]; /* the second is -1 in a first-order moment */
	int features[2];
	int slot; /* moments of the same items share one, and are neighbours */
	double observed;
	double n;
} IrtMoment;

typedef struct IrtMomentList
{
	int n;
	IrtMoment *moments;
	/* Slots x slots, lower triangle: the variance weight of those who answered the items of both.
	 */
	const double *overlaps; /* NULL if everybody answered all */
	int n_slots;
	double variance_weight; /* of everybody */
} IrtMomentList;

/* The method is not AUTO. */
double irt_count_moments(const IrtGroupAnswers *answers, IrtModelFitMethod method);
IrtMomentList irt_list_moments(IrtHost *host, const IrtGroupAnswers *answers,
							   IrtModelFitMethod method);

/* What turns one person's covariance of two moments, b <= a, into that of their observed values. */
static inline double
irt_moment_scale(const IrtMomentList *list, int a, int b)
{
	const IrtMoment *x = &list->moments[a], *y = &list->moments[b];

	return (list->overlaps ? list->overlaps[(size_t) x->slot * list->n_slots + y->slot]
						   : list->variance_weight) /
		   (x->n * y->n);
}

#endif
