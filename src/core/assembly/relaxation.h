/*
 * The empty forms, with fractions of units allowed. It gives a bound on their score, the share of
 * each unit in the best such forms, and a ranking of the units by their worth at the rules' prices.
 * Forms with the same length, target and ranges make one class, which is solved as one block.
 * Everything belongs to the host.
 */
#ifndef IRT_ASSEMBLY_RELAXATION_H
#define IRT_ASSEMBLY_RELAXATION_H

#include "core/assembly/formulate.h"

#define IRT_MAX_FORM_CLASSES 8

typedef struct IrtFormClass
{
	double *shares;  /* by unit: how many of the empty forms take it */
	double *margins; /* by unit, as in IrtSimplex */
	double *profits; /* by unit, as irt_simplex_profits() has them; a passage's include its best
						units' */
	int *ranked;     /* the units that lead themselves, best first */
} IrtFormClass;

typedef struct IrtRelaxation
{
	int class_of[IRT_MAX_FORMS];
	IrtFormClass classes[IRT_MAX_FORM_CLASSES];
	int n_classes, n_ranked;
	bool all_alike;
	double bound; /* minus infinity if the empty forms cannot be filled */
} IrtRelaxation;

typedef struct IrtRanked
{
	double profit;
	int unit;
} IrtRanked;

/* Sorts a passage's units, best first. Returns how many to take: all that it must have or gain. */
int irt_rank_passage(const IrtPool *pool, const IrtPassage *passage, IrtRanked *units);

/* Sorts the forms into classes. */
IrtRelaxation irt_relaxation_new(IrtHost *host, const IrtPool *pool);

/* Adds a block, with every unit free, for each class that has empty forms other than `except`. */
void irt_add_class_blocks(IrtSubproblem *subproblem, const IrtRelaxation *relaxation, int except,
						  bool whole);

/*
 * Adds a block for one form, with those units free that may be in forms that score above `score`.
 * Returns their number. The relaxation must be that of all the forms.
 */
int irt_add_doubtful_block(IrtSubproblem *subproblem, const IrtRelaxation *relaxation, int form,
						   double score);

/* To match: moves the forms' centres to the solution. Returns whether it should be solved again. */
bool irt_recentre(const IrtRelaxation *relaxation, IrtForms *forms);

/* Solves it for the forms that are empty now. Returns the work done. */
double irt_relax(IrtHost *host, IrtRelaxation *relaxation, IrtForms *forms, uint64_t seed);

#endif
