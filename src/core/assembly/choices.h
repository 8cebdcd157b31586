/*
 * Ways for a form to take a unit that leads itself: alone, or a passage with some of its units.
 * They are drawn at random, the likelier the less they lose at the relaxation's prices. Everything
 * belongs to the host.
 */
#ifndef IRT_ASSEMBLY_CHOICES_H
#define IRT_ASSEMBLY_CHOICES_H

#include "core/assembly/search.h"

#define IRT_CHOICE_DRAWS 32768

typedef struct IrtChoices
{
	IrtItemSet *choices; /* all different: units, the leader first. The first choice has none */
	int n;
	uint16_t *draws; /* IRT_CHOICE_DRAWS indexes of choices */
} IrtChoices;

/*
 * Of the units that are left. `profits` are by unit, in log odds. A leader that gains is drawn no
 * more often than one that breaks even, and about a tenth of the draws are of the first choice.
 */
IrtChoices irt_draw_choices(IrtFormSearch *search, const double *profits);

#endif
