#include "core/dif/forms.h"

#include <math.h>
#include <stdlib.h>

/* Rarer sets of items count as one form if they are equally long. */
#define FEWEST_PATTERNS 50

/* In standard errors. Among a few hundred forms, chance seldom goes so far. */
#define REFUTED 3.5

#define PATTERNS_PER_POLL 4096

typedef struct Form
{
	double odds;
	double observed[2]; /* reference and focal persons */
	double expected[2];
	double variance;
} Form;

struct IrtDifForms
{
	const IrtDifPair *pair;
	int n;
	Form *forms;
	int *form; /* by pattern */
};

typedef struct ItemSet
{
	uint64_t hash;
	int pattern;
	int length;
} ItemSet;

static int
compare_sets(const void *one, const void *other)
{
	const ItemSet *a = one, *b = other;

	return (a->hash > b->hash) - (a->hash < b->hash);
}

/* Each pattern's set of the items that both groups took, with equal sets together. */
static const ItemSet *
sorted_sets(const IrtDifPair *pair)
{
	const IrtData *data = pair->data;
	ItemSet *sets = IRT_NEW(pair->host, ItemSet, data->n_patterns);
	int *cells = IRT_NEW_RAW(pair->host, int, data->n_items);

	for (int p = 0; p < data->n_patterns; p++)
	{
		if (p % PATTERNS_PER_POLL == 0)
			pair->host->poll(pair->host);
		sets[p].pattern = p;
		for (int c = irt_data_cells(data, p, cells); c-- > 0;)
		{
			const int item = data->cell_item[cells[c]];

			if (!pair->anchors[item] && !pair->tested[item])
				continue;
			sets[p].hash += irt_mix((uint64_t) item + 1);
			sets[p].length++;
		}
	}
	qsort(sets, (size_t) data->n_patterns, sizeof(ItemSet), compare_sets);
	return sets;
}

IrtDifForms *
irt_dif_forms_new(const IrtDifPair *pair)
{
	if (irt_data_complete(pair->data))
		return NULL;

	const int n_patterns = pair->data->n_patterns;
	IrtDifForms *forms = IRT_NEW(pair->host, IrtDifForms, 1);

	*forms = (IrtDifForms){pair, pair->data->n_items + 1,
						   .form = IRT_NEW_RAW(pair->host, int, n_patterns)};

	const IrtMark mark = irt_mark(pair->host);
	const ItemSet *sets = sorted_sets(pair);

	for (int first = 0, end = 0; first < n_patterns; first = end)
	{
		while (end < n_patterns && sets[end].hash == sets[first].hash)
			end++;

		const int form = end - first < FEWEST_PATTERNS ? sets[first].length : forms->n++;

		for (int s = first; s < end; s++)
			forms->form[sets[s].pattern] = form;
	}
	irt_release(pair->host, mark);
	forms->forms = IRT_NEW(pair->host, Form, forms->n);
	for (int f = 0; f < forms->n; f++)
		forms->forms[f].odds = 1;
	return forms;
}

double
irt_dif_forms_odds(const IrtDifForms *forms, int pattern)
{
	return forms->forms[forms->form[pattern]].odds;
}

void
irt_dif_forms_add(IrtDifForms *forms, int pattern, bool focal, double chance)
{
	const IrtDifPair *pair = forms->pair;
	const double weight = irt_data_weight(pair->data, pattern) * pair->weight_scale;
	const bool sampled = pair->options->weighting == IRT_SAMPLING_WEIGHTS;
	Form *form = &forms->forms[forms->form[pattern]];

	form->observed[focal] += weight;
	form->expected[0] += weight * (1 - chance);
	form->expected[1] += weight * chance;
	form->variance +=
		weight * chance * (1 - chance) * (sampled ? weight / pair->data->counts[pattern] : 1);
}

bool
irt_dif_forms_adjust(IrtDifForms *forms)
{
	bool moved = false;

	for (Form *form = forms->forms; form < forms->forms + forms->n; form++)
	{
		/* The halves keep the odds finite for a form that only one group took. */
		const double step = (form->observed[1] + 0.5) / (form->expected[1] + 0.5) *
							(form->expected[0] + 0.5) / (form->observed[0] + 0.5);
		const double excess = fabs(form->observed[1] - form->expected[1]);

		/* A factor that has moved is an estimate, and is taken on to its end. */
		const bool refuted = excess > 1 + (form->odds == 1 ? REFUTED : 1) * sqrt(form->variance);

		*form = (Form){form->odds * (refuted ? step : 1)};
		moved |= refuted;
	}
	return moved;
}
