/*
 * Decides which items are pooled towards their bank (see search/pooling.h). It goes by the number
 * of answers alone, so a well-measured test has plain maximum-likelihood estimates whatever they
 * turn out to be.
 */
#include <math.h>

#include "core/fitting/setup/setup.h"

/* With fewer answers, a typical slope's standard error is as large as a bank's spread of slopes. */
#define WELL_ANSWERED 100

/* Guessing hides a hard item's slope, even if all items share it (coverage_guessing.sql). */
#define WELL_ANSWERED_WITH_GUESSING 400

/*
 * With several items for each person, the few whose estimates run off by chance would outweigh the
 * persons in setting the scale. Such a test is pooled up to more answers.
 */
#define MANY_ITEMS_A_PERSON 2
#define WELL_ANSWERED_AMONG_MANY 500

/* Once this many items are thin, for each item or for each person, all are pooled alike. */
#define THIN_PER_ITEM 0.25
#define THIN_PER_PERSON 0.1

/* The number of answers below which an item is pooled. */
static double
pooled_below(const IrtSetup *setup)
{
	const int n_items = setup->margins->n_items;
	const double n_persons = irt_margins_weight(setup->margins) * setup->weight_scale;
	/* Half an answer keeps the rounding of weights from deciding. */
	const double least =
		(n_items > MANY_ITEMS_A_PERSON * n_persons ? WELL_ANSWERED_AMONG_MANY : WELL_ANSWERED) -
		0.5;
	int n_thin = 0;

	for (int i = 0; i < n_items; i++)
		n_thin += !setup->items[i].anchor && irt_setup_answers(setup, i, NULL) < least;
	return n_thin >= fmin(THIN_PER_ITEM * n_items, THIN_PER_PERSON * n_persons) ? INFINITY : least;
}

/* The categories of the family's best-answered item that has more than one. */
static const IrtItemSetup *
usual_item(const IrtSetup *setup, const IrtFamily *family)
{
	int best = -1;

	for (int i = 0; i < setup->margins->n_items; i++)
		if (setup->items[i].family == family && !setup->items[i].constant &&
			(best < 0 || irt_setup_answers(setup, i, NULL) > irt_setup_answers(setup, best, NULL)))
			best = i;
	return best < 0 ? NULL : &setup->items[best];
}

/* An item that only ever had one answer joins its family, if the answer is one of theirs. */
static void
admit_constant_items(IrtSetup *setup, const IrtFamily *family)
{
	const IrtItemSetup *usual = usual_item(setup, family);

	for (int i = 0; usual && i < setup->margins->n_items; i++)
	{
		IrtItemSetup *item = &setup->items[i];

		if (item->family != family || !item->constant || !item->pooled)
			continue;
		if (item->n_categories == 1 &&
			irt_key_find(usual->categories, usual->n_categories, item->categories[0]) >= 0)
		{
			item->n_categories = usual->n_categories;
			item->categories = usual->categories;
		}
		item->constant = item->n_categories == 1;
	}
}

void
irt_setup_pooled(IrtSetup *setup)
{
	if (setup->options->priors.given)
		return;

	const double below = pooled_below(setup);

	for (int i = 0; i < setup->margins->n_items; i++)
	{
		IrtItemSetup *item = &setup->items[i];
		const double answers = irt_setup_answers(setup, i, NULL);
		/* No number of answers makes an easy item's own guessing well measured. */
		const bool guesses = !item->constant && irt_family_has(item->family, IRT_GUESSING) &&
							 (irt_family_restriction(item->family, IRT_GUESSING) == IRT_FREE ||
							  answers < WELL_ANSWERED_WITH_GUESSING - 0.5);

		item->pooled = !item->anchor && (guesses || answers < below);
	}
	for (int f = 0; irt_family_at(f); f++)
		admit_constant_items(setup, irt_family_at(f));
}
