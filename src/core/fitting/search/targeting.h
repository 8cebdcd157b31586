/*
 * The level of the trait at which each item was aimed.
 *
 * An adaptive test, a practice app or a teacher gives hard items to able persons. Who took an item
 * then tells its difficulty, often better than its answers do. A prior that ignored this would
 * press the bank together, and since everybody passes about half of their items, the slopes would
 * follow towards 0. So the pooled prior regresses difficulties on their takers' mean (Mundlak,
 * 1978). Everything belongs to the host.
 */
#ifndef IRT_FITTING_SEARCH_TARGETING_H
#define IRT_FITTING_SEARCH_TARGETING_H

#include "core/fitting/search/objective.h"

typedef struct IrtTargeting
{
	IrtAim *aims;  /* by group item */
	bool found;    /* items differ in their takers; until then the aims only know their `takers` */
	double change; /* of the levels at the last update, as a share of their SD */
} IrtTargeting;

/* Takes one light pass over the data, at the model's values. Where the takers cannot show
 * the bank's guessing or the size of its slopes, it marks the items as regularized. */
bool irt_targeting_update(const IrtObjective *objective, IrtTargeting *targeting);

#endif
