#include "core/assembly/forms.h"

#include <math.h>
#include <string.h>

IrtForms
irt_forms_new(IrtHost *host, const IrtPool *pool)
{
	IrtForms forms = {pool, IRT_NEW(host, IrtFormUnits, pool->n_forms),
					  IRT_NEW(host, int, pool->n_units),
					  IRT_NEW(host, double, pool->n_forms * pool->n_points),
					  irt_alloc(host, (size_t) pool->n_units + 1, sizeof(IrtPseudocost[2]))};

	/* Every item may bring a passage. */
	for (int f = 0; f < pool->n_forms; f++)
		forms.forms[f].units =
			IRT_NEW_RAW(host, int, 2 * (size_t) irt_form_length(pool->blueprint, f));
	return forms;
}

void
irt_form_empty(IrtForms *forms, int form)
{
	IrtFormUnits *emptied = &forms->forms[form];

	while (emptied->n > 0)
		forms->uses[emptied->units[--emptied->n]]--;
}

void
irt_form_fill(IrtForms *forms, int form, int n)
{
	IrtFormUnits *filled = &forms->forms[form];
	double information[IRT_MAX_TARGET_POINTS];

	while (filled->n < n)
		forms->uses[filled->units[filled->n++]]++;
	irt_units_information(forms->pool, filled->units, n, information);
	filled->score = irt_form_score(forms->pool, form, information);
}

void
irt_forms_copy(IrtForms *forms, const IrtForms *from)
{
	for (int f = 0; f < forms->pool->n_forms; f++)
	{
		irt_form_empty(forms, f);
		memcpy(forms->forms[f].units, from->forms[f].units,
			   (size_t) from->forms[f].n * sizeof(int));
		irt_form_fill(forms, f, from->forms[f].n);
	}
}

void
irt_units_information(const IrtPool *pool, const int *units, int n, double *information)
{
	for (int k = 0; k < pool->n_points; k++)
	{
		information[k] = 0;
		for (int i = 0; i < n; i++)
			information[k] += pool->information[(size_t) k * pool->n_units + units[i]];
	}
}

double
irt_form_score(const IrtPool *pool, int form, const double *information)
{
	const double *target = pool->target + (size_t) form * pool->n_points;
	double score = NAN;

	for (int k = 0; k < pool->n_points; k++)
	{
		const double difference = (information[k] - target[k]) / pool->scale;

		score = irt_join_scores(pool, score,
								irt_pool_maximizes(pool) ? information[k] / target[k]
														 : -difference * difference);
	}
	return score;
}

double
irt_join_scores(const IrtPool *pool, double a, double b)
{
	return irt_pool_maximizes(pool) || isnan(a) ? fmin(a, b) : a + b;
}

double
irt_forms_score(const IrtForms *forms)
{
	double score = NAN;

	for (int f = 0; f < forms->pool->n_forms; f++)
		score = irt_join_scores(forms->pool, score, forms->forms[f].score);
	return score;
}

int
irt_worst_form(const IrtForms *forms)
{
	int worst = 0;

	for (int f = 1; f < forms->pool->n_forms; f++)
		if (forms->forms[f].score < forms->forms[worst].score)
			worst = f;
	return worst;
}

int
irt_form_overlap(const IrtForms *forms, int form, const bool *held)
{
	int shared = 0;

	for (int i = 0; i < forms->forms[form].n; i++)
	{
		const int u = forms->forms[form].units[i];

		if (held[u] && !forms->pool->units[u].required)
			shared += forms->pool->units[u].size;
	}
	return shared;
}
