/*
 * The forms as they stand, of which some may be empty. A form's score is its lowest ratio to the
 * pool's target, or minus its sum of squared differences; forms together score the lowest, or the
 * sum. Higher is better. Everything belongs to the host.
 */
#ifndef IRT_ASSEMBLY_FORMS_H
#define IRT_ASSEMBLY_FORMS_H

#include "core/assembly/pool.h"
#include "core/assembly/solver/branch.h"

typedef struct IrtFormUnits
{
	int *units;
	int n; /* 0 while it is empty */
	double score;
} IrtFormUnits;

typedef struct IrtForms
{
	const IrtPool *pool;
	IrtFormUnits *forms;
	int *uses;       /* by unit */
	double *centres; /* forms x points: to match, the scaled differences to expect */
	IrtPseudocost (*pseudocosts)[2]; /* by unit, from 1 */
} IrtForms;

/* All empty. */
IrtForms irt_forms_new(IrtHost *host, const IrtPool *pool);

/* The units stay in the form's array, so that irt_form_fill() can put them back. */
void irt_form_empty(IrtForms *forms, int form);

/* Fills an empty form with the first n units of its array. */
void irt_form_fill(IrtForms *forms, int form, int n);

/* Makes the units of all the forms those of others from the same pool. */
void irt_forms_copy(IrtForms *forms, const IrtForms *from);

/* By point. */
void irt_units_information(const IrtPool *pool, const int *units, int n, double *information);

double irt_form_score(const IrtPool *pool, int form, const double *information);

/* The score of two groups of forms together; NaN stands for no forms. */
double irt_join_scores(const IrtPool *pool, double a, double b);

double irt_forms_score(const IrtForms *forms);

int irt_worst_form(const IrtForms *forms);

/* The items, required ones aside, that a form shares with these flags by unit. */
int irt_form_overlap(const IrtForms *forms, int form, const bool *held);

/* Whether one more form may take the unit. */
static inline bool
irt_unit_is_left(const IrtForms *forms, int unit)
{
	return irt_unit_is_offered(forms->pool, unit) && forms->uses[unit] < forms->pool->max_uses;
}

/*
 * To match a target: exchanges one unit at a time with the bank while that helps and keeps the
 * rules. Where many forms come near a target, this finds a closer one far sooner than branching.
 * Returns the work done.
 */
double irt_exchange_units(IrtHost *host, IrtForms *forms, const int *which, int n_forms);

#endif
