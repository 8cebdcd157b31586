#include "core/fitting/search/pooling_evidence.h"

#include <math.h>

#include "core/base/linalg.h"
#include "core/base/vector.h"
#include "core/fitting/search/pooling_ties.h"

/* The precision of a fixed item's term. */
#define EXACT 1e6

static const int degrees[IRT_N_TERMS] = {
	[IRT_TERM_SLOPE] = 1, [IRT_TERM_GUESSING] = 2, [IRT_TERM_SLIPPING] = 2};

IrtOwnRoot
irt_own_root(const IrtPooling *pooling, int e, const double *information)
{
	IrtOwnRoot root = {.n_full = irt_full_size(pooling->map, pooling->model, e)};

	root.rows = irt_pooling_own_rows(pooling, e, &root.n_own);
	root.factor = IRT_NEW(pooling->host, double, (size_t) root.n_own *root.n_own);
	irt_rows_add_matrix(root.rows, root.n_full, information, root.factor, root.n_own);
	root.definite = irt_cholesky_small(root.factor, root.n_own);
	return root;
}

void
irt_own_whiten(const IrtOwnRoot *root, const double *full, double *own)
{
	const size_t n = (size_t) root->n_own;

	memset(own, 0, n * sizeof(double));
	irt_rows_add_gradient(root->rows, root->n_full, full, own);
	for (size_t i = 0; i < n; i++)
		own[i] = (own[i] - irt_dot(root->factor + i * n, own, i)) / root->factor[i * n + i];
}

double *
irt_answers_information(const IrtPooling *pooling, const double *information)
{
	const IrtModel *model = pooling->model;
	const IrtParameterMap *map = pooling->map;
	double *rest =
		IRT_COPY(pooling->host, double, information, map->first_pair[model->n_group_items]);
	double unwanted[IRT_MAX_ITEM_PARAMETERS] = {0};
	IrtTermResidual residual;

	for (int e = 0; e < model->n_group_items; e++)
		for (int t = pooling->first_term[e]; pooling->pooled[e] && t < pooling->first_term[e + 1];
			 t++)
		{
			irt_term_residual(pooling, e, &pooling->terms[t], &residual);
			irt_add_prior_term(residual.gradient, (size_t) irt_full_size(map, model, e), 0,
							   -1 / residual.variance, unwanted, rest + map->first_pair[e]);
		}
	return rest;
}

/* What a group item's answers say about its eta. */
static double
information_of_eta(const IrtPooling *pooling, int e, const double *of_answers)
{
	const IrtItem *item = &pooling->model->group_items[e].item;
	const int n = irt_item_n_parameters(item);
	double rates[IRT_MAX_ITEM_PARAMETERS];

	for (int i = 0; i < n; i++)
		rates[i] = irt_item_shift_rate(item, i);
	return fmax(irt_quadratic_form(of_answers + pooling->map->first_pair[e], rates, (size_t) n), 0);
}

double
irt_mean_reliability(const IrtPooling *pooling, const double *of_answers)
{
	const IrtModel *model = pooling->model;
	const double *covariance = irt_latent_covariance(model, model->reference_group);
	double sum = 0;

	for (int e = 0; e < model->n_group_items; e++)
	{
		const double information = information_of_eta(pooling, e, of_answers);
		/* A thin item's location takes up part of each answer. */
		const double leverage =
			pooling->pooled[e] && !irt_family_has(model->group_items[e].item.family, IRT_GUESSING)
				? information / fmax(model->group_items[e].n, 1) /
					  (information + 1 / pooling->variances[IRT_TERM_LOCATION])
				: 0;

		sum += (1 - leverage) * information *
			   irt_quadratic_form(covariance, model->group_items[e].item.parameters,
								  (size_t) model->n_factors);
	}
	return sum / (sum + model->n_factors * irt_sum(model->group_n, (size_t) model->n_groups));
}

/*
 * Takes each term's own prior back out of its posterior. The information is as if theta were known.
 * Of a term that shows in a curve's degree k in theta, the share reliability^k is really there.
 */
static void
find_evidence(const IrtPooling *pooling, int e, const double *full_gradient,
			  const double *information, double reliability, bool undirected, IrtEvidence *evidence)
{
	const IrtMark mark = irt_mark(pooling->host);
	const IrtOwnRoot root = irt_own_root(pooling, e, information);
	const int n_own = root.n_own;
	const bool usable =
		root.definite && (pooling->pooled[e] || !pooling->model->group_items[e].regularized);
	double gradient[IRT_MAX_ITEM_PARAMETERS];
	IrtTermResidual residual;

	irt_own_whiten(&root, full_gradient, gradient);
	for (int t = pooling->first_term[e]; usable && t < pooling->first_term[e + 1]; t++)
	{
		const IrtTerm *term = &pooling->terms[t];
		double own[IRT_MAX_ITEM_PARAMETERS];

		irt_term_residual(pooling, e, term, &residual);
		irt_own_whiten(&root, residual.gradient, own);

		/* One Newton step takes the item the rest of the way to its maximum, and its skew to its
		 * mean. */
		const double mode = residual.value + term->skew + irt_dot(own, gradient, (size_t) n_own);
		const double variance = irt_dot(own, own, (size_t) n_own) + 1 / EXACT;
		const double prior = pooling->pooled[e] / residual.variance;

		/* A slope shows only in the differences among the item's own takers. */
		const double share = term->kind == IRT_TERM_SLOPE && pooling->aims
								 ? fmax(1 - (1 - reliability) / pooling->aims[e].spread, 0)
								 : pow(reliability, degrees[term->kind]);
		const double measured = undirected ? 0 : term->measured;
		const double precision =
			measured * term->precision + (1 - measured) * fmax(1 / variance - prior, 0) * share;
		const double kept = 1 / (1 + precision * irt_directed_doubt(term));

		evidence[t].undirected_precision = kept * precision;
		evidence[t].undirected_linear =
			kept * mode * (precision + prior) +
			(term->kind == IRT_TERM_SLOPE ? precision * term->target : 0);
		if (undirected)
			continue;
		evidence[t].integrated = term->kind == IRT_TERM_LOCATION ? measured : 0;
		evidence[t].precision = evidence[t].undirected_precision;
		evidence[t].linear = evidence[t].undirected_linear;
	}
	irt_release(pooling->host, mark);
}

/*
 * A spacing term takes the item's direction as given, and would only confirm it. So the evidence on
 * the direction is found with those terms as they would be in either direction.
 */
static void
find_item_evidence(const IrtPooling *pooling, int e, const IrtStats *stats, double reliability,
				   IrtEvidence *evidence)
{
	const IrtParameterMap *map = pooling->map;
	const IrtMark mark = irt_mark(pooling->host);
	const size_t n = (size_t) (map->first_full[e + 1] - map->first_full[e]);
	double *gradient = IRT_COPY(pooling->host, double, stats->gradient + map->first_full[e], n);
	double *information =
		IRT_COPY(pooling->host, double, stats->information + map->first_pair[e], n * n);
	double *no_rate = IRT_NEW(pooling->host, double, n);
	bool any = false;
	IrtTermResidual residual;

	find_evidence(pooling, e, gradient, information, reliability, false, evidence);
	for (int t = pooling->first_term[e]; pooling->pooled[e] && t < pooling->first_term[e + 1]; t++)
	{
		IrtTerm term = pooling->terms[t];

		for (int sign = -1; term.kind == IRT_TERM_SPACING && sign <= 1; sign += 2)
		{
			irt_term_residual(pooling, e, &term, &residual);
			irt_add_prior_term(residual.gradient, n, -sign * residual.value / residual.variance,
							   sign / residual.variance, gradient, information);
			term.rate = no_rate;
			term.offset = term.undirected;
			term.target = 0;
			any = true;
		}
	}
	if (any)
		find_evidence(pooling, e, gradient, information, reliability, true, evidence);
	irt_release(pooling->host, mark);
}

IrtEvidence *
irt_pooling_evidence(const IrtPooling *pooling, const IrtStats *stats, double reliability)
{
	const int n = pooling->model->n_group_items;
	IrtEvidence *evidence = IRT_NEW(pooling->host, IrtEvidence, pooling->first_term[n]);
	const IrtStats gathered = irt_pooling_gather_ties(pooling, stats);

	for (int e = 0; e < n; e++)
		find_item_evidence(pooling, e, &gathered, reliability, evidence);
	return evidence;
}
