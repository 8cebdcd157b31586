/*
 * Decides which items are pooled towards their bank (see search/pooling.h). It goes by the number
 * of answers alone, so a well-measured test has plain maximum-likelihood estimates whatever they
 * turn out to be.
 */
#include "core/fitting/setup/pooled.h"

#include <math.h>

#include "core/fitting/setup/setup.h"
#include "core/model/flags.h"

/* With fewer answers, a typical slope's standard error is as large as a bank's spread of slopes. */
#define WELL_ANSWERED 100

/*
 * With several items for each person, the few whose estimates run off by chance would outweigh the
 * persons in setting the scale. Such a test is pooled up to more answers.
 */
#define MANY_ITEMS_A_PERSON 2
#define WELL_ANSWERED_AMONG_MANY 500

/* Once this many items are thin, for each item or for each person, all are pooled alike. */
#define THIN_PER_ITEM 0.25
#define THIN_PER_PERSON 0.1

/* The number of answers below which an item is pooled. A fixed item's are given as infinite. */
static double
pooled_below(const double *answers, int n_items, double n_persons)
{
	/* Half an answer keeps the rounding of weights from deciding. */
	const double least =
		(n_items > MANY_ITEMS_A_PERSON * n_persons ? WELL_ANSWERED_AMONG_MANY : WELL_ANSWERED) -
		0.5;
	int n_thin = 0;

	for (int i = 0; i < n_items; i++)
		n_thin += answers[i] < least;
	return n_thin >= fmin(THIN_PER_ITEM * n_items, THIN_PER_PERSON * n_persons) ? INFINITY : least;
}

static double
worth(const IrtFamily *family, double answers)
{
	return irt_family_restriction(family, IRT_GUESSING) == IRT_SHARED
			   ? IRT_WORTH_UNDER_GUESSING * answers
			   : answers;
}

/* No number of answers makes an easy item's own guessing well measured. */
static bool
guesses(const IrtFamily *family)
{
	return irt_family_has(family, IRT_GUESSING) &&
		   irt_family_restriction(family, IRT_GUESSING) == IRT_FREE;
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

	const int n_items = setup->margins->n_items;
	double *answers = IRT_NEW_RAW(setup->host, double, n_items);

	for (int i = 0; i < n_items; i++)
		answers[i] = setup->items[i].anchor
						 ? INFINITY
						 : worth(setup->items[i].family, irt_setup_answers(setup, i, NULL));

	const double below =
		pooled_below(answers, n_items, irt_margins_weight(setup->margins) * setup->weight_scale);

	for (int i = 0; i < setup->margins->n_items; i++)
	{
		IrtItemSetup *item = &setup->items[i];

		item->pooled =
			!item->anchor && (answers[i] < below || (!item->constant && guesses(item->family)));
	}
	for (int f = 0; irt_family_at(f); f++)
		admit_constant_items(setup, irt_family_at(f));
}

static double
answers_to(const IrtModel *model, int item)
{
	double n = 0;

	for (int e = model->first_group_item[item]; e < model->first_group_item[item + 1]; e++)
		n += model->group_items[e].n;
	return n;
}

bool *
irt_pooled_items(IrtHost *host, const IrtModel *model)
{
	bool *pooled = IRT_NEW(host, bool, model->n_items);

	if (!model->fit || model->fit->priors.given ||
		model->fit->priors.by_role[IRT_INTERCEPT].kind == IRT_PRIOR_NONE)
		return pooled;

	double *answers = IRT_NEW_RAW(host, double, model->n_items + model->n_constant);
	int n = 0;

	/* An item design adds items that were not in the data. */
	for (int i = 0; i < model->n_items; i++)
		if (!irt_group_item_estimated(&model->group_items[model->first_group_item[i]]))
			answers[n++] = INFINITY;
		else if (answers_to(model, i) > 0)
			answers[n++] = worth(model->group_items[model->first_group_item[i]].item.family,
								 answers_to(model, i));
	for (int i = 0; i < model->n_constant; i++)
		answers[n++] = model->constant[i].n;

	const double below = pooled_below(answers, n, model->fit->n_persons);

	for (int i = 0; i < model->n_items; i++)
	{
		const IrtGroupItem *first = &model->group_items[model->first_group_item[i]];
		const double own = worth(first->item.family, answers_to(model, i));

		pooled[i] = own < (irt_group_item_estimated(first) ? below : WELL_ANSWERED - 0.5) ||
					guesses(first->item.family);
	}
	return pooled;
}
