/* A seeded true model, data drawn from it, and the options that fit the same structure. */
#ifndef IRT_TEST_STUDY_H
#define IRT_TEST_STUDY_H

#include "check.h"
#include "test_host.h"

#include "core/fitting/fit.h"
#include "core/simulation/simulate.h"

typedef enum Structure
{
	SIMPLE,        /* each item on one factor; the factors correlate 0.4 */
	CROSS_LOADING, /* and every third item on the next factor too */
	BIFACTOR,
	TWO_TIER /* every second specific factor is within another general one, and the two correlate */
} Structure;

typedef struct Design
{
	const char *family;
	IrtLink link;
	int n_categories;
	int n_items;
	int n_persons;
	int n_factors;
	Structure structure;
	bool varied;   /* two groups, the second 0.5 higher, and a covariate of weight 0.4 */
	bool weighted; /* with unequal sampling weights */
	bool grouped;  /* those groups without the covariate */
	int n_skipped; /* a third of the persons do not reach so many of the last items */
} Design;

typedef struct Study
{
	IrtModel *truth;
	IrtData data;
	IrtFitOptions options;
} Study;

#define STUDY_GROUP_GAP 0.5
#define STUDY_COVARIATE_WEIGHT 0.4

static inline int
study_n_general(const Design *design)
{
	return design->structure == TWO_TIER ? 2 : design->structure == BIFACTOR;
}

static inline void
study_item(IrtHost *host, const Design *design, int j, IrtRandom *random, IrtItem *item)
{
	static const IrtKey codes[] = {{NULL, 0}, {NULL, 1}, {NULL, 2}, {NULL, 3}, {NULL, 4}};
	const int n = design->n_factors, first = study_n_general(design);
	const int own = first + j * (n - first) / design->n_items;
	const double size = design->link == IRT_PROBIT ? 0.6 : 1;
	double counts[5] = {0};

	*item = (IrtItem){irt_family_named(host, design->family), design->link, n, design->n_categories,
					  codes};
	item->parameters = IRT_NEW(host, double, irt_item_n_parameters(item));
	item->parameters[own] = size * (1 + irt_random_uniform(random));
	if (irt_family_restriction(item->family, IRT_SLOPE) != IRT_FREE)
		item->parameters[own] = 1;
	if (first > 0)
		item->parameters[own % first] = size * (1 + irt_random_uniform(random));
	if (design->structure == CROSS_LOADING && j % 3 == 0)
		item->parameters[(own + 1) % n] = size * 0.7;
	for (int k = 0; k < design->n_categories; k++)
		counts[k] = 30 + 70 * irt_random_uniform(random);
	irt_item_start(item, counts, 1);
}

static inline IrtModel *
study_truth(IrtHost *host, const Design *design)
{
	const int n = design->n_factors;
	const bool grouped = design->varied || design->grouped;
	IrtModel *model =
		irt_model_new(host, design->n_items, design->n_items, n, 1 + grouped, design->varied);
	IrtRandom random = irt_random_seed(7);

	model->grouped = grouped;
	for (int j = 0; j < design->n_items; j++)
	{
		model->keys[j] = irt_key_integer(j);
		model->group_items[j] = (IrtGroupItem){.key = j, .group = IRT_ALL_GROUPS};
		study_item(host, design, j, &random, &model->group_items[j].item);
	}
	irt_model_index(model);
	for (int g = 0; g < model->n_groups; g++)
	{
		model->groups[g] = irt_key_integer(g);
		for (int i = 0; study_n_general(design) == 0 && i < n * n; i++)
			irt_latent_covariance(model, g)[i] = i % (n + 1) == 0 ? 1 : 0.4;
		if (design->structure == TWO_TIER)
			irt_latent_covariance(model, g)[1] = irt_latent_covariance(model, g)[n] = 0.4;
		for (int f = 0; f < n; f++)
			irt_latent_mean(model, g)[f] = STUDY_GROUP_GAP * g;
		for (int f = 0; design->varied && f < n; f++)
			irt_latent_weights(model)[f] = STUDY_COVARIATE_WEIGHT;
	}
	return model;
}

static inline IrtNamedList *
study_factors(IrtHost *host, const IrtModel *truth)
{
	IrtNamedList *factors = IRT_NEW(host, IrtNamedList, truth->n_factors);

	for (int f = 0; f < truth->n_factors; f++)
	{
		IrtKey *items = IRT_NEW(host, IrtKey, truth->n_items);

		factors[f] = (IrtNamedList){truth->factors[f], {0, items}};
		for (int j = 0; j < truth->n_items; j++)
			if (irt_group_item_loads(&truth->group_items[j], f))
				items[factors[f].list.n++] = truth->keys[j];
	}
	return factors;
}

/* Persons come ten at a time, who share a group, a covariate and a weight. */
static inline Study
study_new(IrtHost *host, const Design *design, uint64_t seed)
{
	Study study = {.truth = study_truth(host, design)};
	IrtBuilder *builder = IRT_NEW(host, IrtBuilder, 1);
	IrtRandom random = irt_random_seed(seed);
	IrtModel *shorter = irt_model_copy(host, study.truth);

	shorter->n_items = shorter->n_group_items = design->n_items - design->n_skipped;
	builder->host = host;
	for (int first = 0; first < design->n_persons; first += 10)
	{
		const int group = study.truth->grouped ? first / 10 % 2 : 0;
		const double covariate = irt_random_normal(&random);
		const IrtAttributes attributes = {design->weighted ? exp(irt_random_normal(&random) * 0.7)
														   : 1,
										  study.truth->grouped ? &study.truth->groups[group] : NULL,
										  design->varied, design->varied ? &covariate : NULL};

		CHECK(irt_simulate_into(builder,
								irt_simulator_new(host, first % 30 ? study.truth : shorter, group,
												  attributes.covariates, seed, 10),
								first, 10, &attributes));
	}
	CHECK(irt_builder_finish(host, builder, &study.data));
	study.options =
		(IrtFitOptions){.family = irt_family_named(host, design->family),
						.link = design->link,
						.n_factors = design->n_factors,
						.factors = study_factors(host, study.truth),
						.weighting = design->weighted ? IRT_SAMPLING_WEIGHTS : IRT_UNWEIGHTED};
	return study;
}

static inline IrtFit
study_fit(IrtHost *host, const Study *study)
{
	IrtFit fit;

	if (!irt_estimate_data(host, &study->data, &study->options, &fit))
	{
		fprintf(stderr, "%s\n", host->error.message);
		exit(EXIT_FAILURE);
	}
	CHECK(fit.model->fit->converged);
	return fit;
}

#endif
