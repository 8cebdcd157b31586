/* The ways of integrating agree with each other, with their own gradients, and across threads. */
#include "study.h"

#include "core/base/linalg.h"
#include "core/information/scores.h"
#include "core/scoring/score.h"
#include "core/fitting/local_source.h"

typedef struct Bench
{
	IrtHost *host;
	IrtSource *source;
	IrtModel *model;
	IrtRequest request;
} Bench;

static IrtStats
ask(Bench *bench, IrtQuestion question)
{
	bench->request.question = question;

	IrtStats stats = irt_stats_new(bench->host, &bench->request);

	CHECK(bench->source->answer(bench->source, bench->host, &bench->request, &stats));
	return stats;
}

static double *
gradient_of(Bench *bench)
{
	const IrtStats stats = ask(bench, IRT_ASK_GRADIENT);
	double *gradient = IRT_NEW(bench->host, double, bench->request.map->n_free);

	irt_stats_gradient(bench->host, &bench->request, &stats, gradient);
	return gradient;
}

/* A little off the maximum, where the gradient is not zero. */
static Bench
bench_near(IrtHost *host, const Study *study, const IrtFit *fit, double *free)
{
	const IrtAccuracy accuracy = {.exponent = 11, .radius = 6, .n_points = 1024};
	Bench bench = {host, irt_local_source(host, &study->data, NULL),
				   irt_model_copy(host, fit->reduced)};

	bench.request = (IrtRequest){IRT_ASK_GRADIENT, bench.model, fit->map, .fraction = 1};
	irt_map_read(host, fit->map, bench.model, free);
	for (int i = 0; i < fit->map->n_free; i++)
		free[i] *= 0.95;
	irt_map_write(fit->map, free, bench.model);
	irt_quadrature_update(host, bench.model, &accuracy, &bench.request.quadrature);
	CHECK(bench.request.quadrature.method == IRT_GRID);
	CHECK(bench.source->prepare(bench.source, host, &bench.request));
	return bench;
}

/* The derivative of the log-likelihood along a random direction. */
static void
check_gradient(Bench *bench, const double *free, const double *gradient)
{
	const IrtParameterMap *map = bench->request.map;
	double *moved = IRT_NEW(bench->host, double, map->n_free), logliks[2], expected = 0;

	for (int side = 0; side < 2; side++)
	{
		IrtRandom random = irt_random_seed(3);

		expected = 0;
		for (int i = 0; i < map->n_free; i++)
		{
			const double direction = irt_random_normal(&random);

			moved[i] = free[i] + (side ? 1e-4 : -1e-4) * direction;
			expected += gradient[i] * direction;
		}
		irt_map_write(map, moved, bench->model);
		logliks[side] = *ask(bench, IRT_ASK_LOGLIK).loglik;
	}
	irt_map_write(map, free, bench->model);
	CHECK_NEAR((logliks[1] - logliks[0]) / 2e-4, expected, 0.02);
}

/* Independent lattices must centre on the grid's values, to within four of their standard errors.
 */
static void
check_sampling(Bench *bench, const double *gradient)
{
	const int n = bench->request.map->n_free, n_lattices = 16;
	const double loglik = *ask(bench, IRT_ASK_LOGLIK).loglik;
	double *sums = IRT_NEW(bench->host, double, n + 1),
		   *squares = IRT_NEW(bench->host, double, n + 1);

	bench->request.quadrature.method = IRT_SAMPLING;
	for (int lattice = 0; lattice < n_lattices; lattice++)
	{
		bench->request.quadrature.variant = lattice;

		const double *sampled = gradient_of(bench);

		for (int i = 0; i <= n; i++)
		{
			const double error =
				i < n ? sampled[i] - gradient[i] : *ask(bench, IRT_ASK_LOGLIK).loglik - loglik;

			sums[i] += error / n_lattices;
			squares[i] += error * error / n_lattices;
		}
	}
	for (int i = 0; i <= n; i++)
	{
		const double spread = sqrt(squares[i] - sums[i] * sums[i]);

		CHECK(spread < 1);
		CHECK_NEAR(sums[i], 0, 4 * spread / sqrt(n_lattices - 1) + 0.002);
	}
}

/* The information, from so many points for each pattern. */
static IrtStats
information_by(Bench bench, IrtIntegration method, int n_points)
{
	bench.request.quadrature.method = method;
	bench.request.quadrature.n_points = n_points;
	return ask(&bench, IRT_ASK_SANDWICH);
}

/*
 * Louis's identity against differences of the gradient on the grid. With several factors it checks
 * some rows: from the grid's nodes, from as few of them as a fit takes, and perhaps from a sample.
 */
static void
check_information(Bench bench, double *free, bool by_sampling)
{
	const IrtParameterMap *map = bench.request.map;
	const int n = map->n_free;
	const bool several = bench.model->n_factors > 1;
	const IrtStats louis = ask(&bench, IRT_ASK_SANDWICH);
	const IrtStats rough = several ? information_by(bench, IRT_GRID, 256) : louis;
	const IrtStats sampled = by_sampling ? information_by(bench, IRT_SAMPLING, 8192) : louis;

	CHECK(!several || irt_terms_pass(&bench.request) == irt_terms_at_nodes);
	/* A tile that enters or leaves a posterior makes a jump, so smaller ones are kept. */
	bench.request.quadrature.exponent += 5;
	for (int i = n - 1; i >= 0; i -= several ? 5 : 1)
	{
		const double value = free[i], *gradients[2];

		for (int side = 0; side < 2; side++)
		{
			free[i] = value + (side ? 1e-5 : -1e-5);
			irt_map_write(map, free, bench.model);
			gradients[side] = gradient_of(&bench);
		}
		free[i] = value;
		for (int j = 0; j <= i; j++)
		{
			const double expected = (gradients[0][j] - gradients[1][j]) / 2e-5;
			const double unit = sqrt(louis.meat[i * n + i] * louis.meat[j * n + j]);

			CHECK_NEAR(louis.observed[i * n + j], expected, 1e-3 * unit);
			CHECK_NEAR(rough.observed[i * n + j], expected, 5e-3 * unit);
			CHECK_NEAR(sampled.observed[i * n + j], expected, 5e-3 * unit);
		}
	}
	irt_map_write(map, free, bench.model);
}

typedef struct Scores
{
	IrtTermsVisitor visitor;
	IrtPass pass;
	IrtSparseLanes mapped;
	size_t n;
	double *values; /* patterns x n */
} Scores;

static void
expect_one_slot(IrtTermsVisitor *visitor, int n_slots, bool in_place)
{
	CHECK(n_slots == 1);
}

static void
ignore_block(IrtTermsVisitor *visitor, int slot)
{
}

/* A pattern's first term is its score. */
static void
keep_score(IrtTermsVisitor *visitor, int slot, const IrtScoreTerms *terms)
{
	Scores *scores = (Scores *) visitor;
	const IrtSparseLanes *score = &scores->mapped;

	if (terms->first > 0)
		return;
	irt_terms_map(&scores->pass, terms, &scores->mapped);
	for (int i = 0; i < score->n; i++)
		scores->values[terms->pattern * scores->n + score->indexes[i]] = score->values[i][0];
}

static const double *
scores_of(const Bench *bench, const IrtBinding *binding)
{
	const size_t n = (size_t) bench->request.map->n_free;
	Scores scores = {{expect_one_slot, keep_score, ignore_block, ignore_block},
					 {bench->host, binding, NULL, &bench->request},
					 irt_sparse_lanes_new(bench->host, (int) n),
					 n,
					 IRT_NEW(bench->host, double, n * binding->data->n_patterns)};

	irt_terms_pass (&bench->request)(
		&scores.pass, &scores.visitor,
		IRT_NEW(bench->host, double, bench->request.map->first_pair[bench->model->n_group_items]));
	return scores.values;
}

/* Some patterns' scores against central differences of the log-likelihood of each alone. */
static void
check_score_differences(const Bench *bench, const IrtData *data, double *free, const double *scores)
{
	const IrtParameterMap *map = bench->request.map;

	for (int g = 0; g < data->n_groups; g++)
	{
		const int p = data->first_pattern[g + 1] - 1;
		IrtData one = *data;
		Bench alone = *bench;
		int *first = IRT_NEW(bench->host, int, data->n_groups + 1);

		for (int h = 0; h <= data->n_groups; h++)
			first[h] = p + (h > g);
		one.first_pattern = first;
		alone.request.question = IRT_ASK_LOGLIK;
		alone.source = irt_local_source(bench->host, &one, NULL);
		CHECK(alone.source->prepare(alone.source, bench->host, &alone.request));
		for (int i = 0; i < map->n_free; i++)
		{
			const double value = free[i];
			double logliks[2];

			for (int side = 0; side < 2; side++)
			{
				free[i] = value + (side ? 1e-5 : -1e-5);
				irt_map_write(map, free, bench->model);
				logliks[side] = *ask(&alone, IRT_ASK_LOGLIK).loglik / irt_data_weight(data, p);
			}
			free[i] = value;
			CHECK_NEAR(scores[p * map->n_free + i], (logliks[1] - logliks[0]) / 2e-5,
					   bench->model->n_factors > 1 ? 2e-2 : 1e-5);
		}
	}
	irt_map_write(map, free, bench->model);
}

/* Scores add up to the gradient of the method that finds them, and make the meat. */
static void
check_pattern_scores(Bench bench, const IrtData *data, double *free)
{
	const int n = bench.request.map->n_free;
	IrtBinding binding;

	CHECK(irt_bind(bench.host, bench.model, data, &binding));

	const double *scores = scores_of(&bench, &binding), *meat = ask(&bench, IRT_ASK_SANDWICH).meat;

	check_score_differences(&bench, data, free, scores);
	if (bench.model->n_factors > 1)
		bench.request.quadrature.method = IRT_SAMPLING;

	const double *gradient = gradient_of(&bench);

	for (int i = 0; i < n; i++)
	{
		double sum = 0, squares = 0;

		for (int p = 0; p < data->n_patterns; p++)
		{
			const double score = irt_data_weight(data, p) * scores[p * n + i];

			sum += score;
			squares += score * score / data->counts[p];
		}
		CHECK_NEAR(sum, gradient[i], (bench.model->n_factors > 1 ? 2e-2 : 1e-4) * sqrt(squares));
		CHECK_NEAR(meat[i * n + i], squares, 1e-9 * squares);
	}
}

static void
check_threads(IrtHost *host, const Study *study, const IrtModel *model)
{
	host->threads = 3;

	const IrtModel *again = study_fit(host, study).model;

	host->threads = 1;
	CHECK(again->fit->loglik == model->fit->loglik);
	for (int e = 0; e < model->n_group_items; e++)
		for (int i = 0; i < irt_item_n_parameters(&model->group_items[e].item); i++)
			CHECK(again->group_items[e].item.parameters[i] ==
					  model->group_items[e].item.parameters[i] &&
				  (!model->latent_se ||
				   again->group_items[e].covariance[i] == model->group_items[e].covariance[i]));
}

static void
check_design(const Design *design, bool on_grid)
{
	IrtHost host = test_host();
	Study study = study_new(&host, design, 1);

	study.options.se = on_grid ? IRT_SE_AUTO : IRT_SE_NONE;

	const IrtFit fit = study_fit(&host, &study);

	check_threads(&host, &study, fit.model);
	if (on_grid)
	{
		double *free = IRT_NEW(&host, double, fit.map->n_free);
		Bench bench = bench_near(&host, &study, &fit, free);
		const double *gradient = gradient_of(&bench);

		check_gradient(&bench, free, gradient);
		Bench finer = bench;

		finer.request.quadrature.n_points = 8192;
		check_pattern_scores(finer, &study.data, free);
		check_information(finer, free, design->n_factors > 1);
		if (design->n_factors > 1)
			check_sampling(&bench, gradient);
	}
	irt_release(&host, NULL);
}

/* Without covariates, persons share their answers within a specific factor. */
static void
check_subpatterns(const Design *design)
{
	IrtHost host = test_host();
	Study study = study_new(&host, design, 1);

	study.options.se = IRT_SE_NONE;

	const IrtFit fit = study_fit(&host, &study);
	double *free = IRT_NEW(&host, double, fit.map->n_free);
	Bench bench = bench_near(&host, &study, &fit, free);

	CHECK(bench.request.quadrature.n_primary == study_n_general(design));
	bench.request.quadrature.n_points = 8192;
	check_information(bench, free, false);
	irt_release(&host, NULL);
}

/*
 * In a bifactor model the answers hardly tell a group's general mean from its specific ones. The
 * information on those and on the variances must still be right from a small sample.
 */
static void
check_latent_errors(const Design *design)
{
	IrtHost host = test_host();
	Study study = study_new(&host, design, 1);

	study.options.se = IRT_SE_NONE;

	const IrtFit fit = study_fit(&host, &study);
	const Bench bench = bench_near(&host, &study, &fit, IRT_NEW(&host, double, fit.map->n_free));
	const int size = fit.map->n_free, first = fit.map->first_free[bench.model->n_group_items];
	const int n = size - first;
	const double *observed[] = {information_by(bench, IRT_GRID, 8192).observed,
								information_by(bench, IRT_SAMPLING, 128).observed};
	double *blocks[2];

	CHECK(n >= 2 * design->n_factors);
	for (int way = 0; way < 2; way++)
	{
		blocks[way] = IRT_NEW(&host, double, n *n);
		for (int i = 0; i < n * n; i++)
			blocks[way][i] = observed[way][(first + i / n) * size + first + i % n];
		CHECK(irt_invert(blocks[way], n));
	}
	for (int i = 0; i < n; i++)
		CHECK_NEAR(sqrt(blocks[1][i * (n + 1)] / blocks[0][i * (n + 1)]), 1, 0.02);
	irt_release(&host, NULL);
}

/* A very long test, with and without interpolating its items. */
static void
check_interpolation(const char *family, int n_categories, int n_items)
{
	IrtHost host = test_host();
	Study study = study_new(
		&host, &(Design){family, IRT_LOGIT, n_categories, n_items, 300, 1, .varied = true}, 1);

	study.options.se = IRT_SE_NONE;

	const IrtFit fit = study_fit(&host, &study);
	Bench bench = bench_near(&host, &study, &fit, IRT_NEW(&host, double, fit.map->n_free));
	const double loglik = *ask(&bench, IRT_ASK_LOGLIK).loglik, *interpolated = gradient_of(&bench);

	CHECK(bench.request.quadrature.interpolated >= 2);
	bench.request.quadrature.interpolated = 0;
	CHECK_NEAR(loglik, *ask(&bench, IRT_ASK_LOGLIK).loglik, 1e-3);

	const double *direct = gradient_of(&bench);

	for (int i = 0; i < fit.map->n_free; i++)
		CHECK_NEAR(interpolated[i], direct[i], 1e-3);
	irt_release(&host, NULL);
}

/* Independent factors have their one-factor posteriors, however the joint one is integrated. */
static void
check_scores(int n_factors, double covariate)
{
	IrtHost host = test_host();
	IrtModel *joint = study_truth(
		&host, &(Design){"grm", IRT_LOGIT, 4, 6 * n_factors, 0, n_factors, .varied = true});
	IrtModel *single = study_truth(&host, &(Design){"grm", IRT_LOGIT, 4, 6, 0, 1, .varied = true});
	IrtAnswer answers[6 * IRT_MAX_FACTORS];
	IrtScore together, alone;

	/* A trace of correlation keeps the factors from being taken as specific. */
	for (int i = 0; i < n_factors * n_factors; i++)
		irt_latent_covariance(joint, 0)[i] = i % (n_factors + 1) == 0 ? 1 : 1e-9;
	for (int j = 0; j < joint->n_group_items; j++)
		answers[j] = (IrtAnswer){j, j < 3 ? 3 : j % 4};
	CHECK(irt_score_person(&host, irt_scorer_new(&host, joint),
						   &(IrtPerson){answers, joint->n_group_items, 0, &covariate}, IRT_EAP,
						   &together));
	CHECK(irt_score_person(&host, irt_scorer_new(&host, single),
						   &(IrtPerson){answers, 6, 0, &covariate}, IRT_EAP, &alone));
	CHECK(together.status[0] == IRT_SCORE_OK);
	CHECK_NEAR(together.theta[0], alone.theta[0], 0.002);
	CHECK_NEAR(sqrt(together.covariance[0]), sqrt(alone.covariance[0]), 0.002);
	irt_release(&host, NULL);
}

int
main(void)
{
	check_design(&(Design){"3pl", IRT_LOGIT, 2, 10, 800, 1, .varied = true, .weighted = true},
				 true);
	check_design(&(Design){"nrm", IRT_LOGIT, 4, 6, 800, 1}, true);
	check_design(&(Design){"rsm_common", IRT_LOGIT, 4, 6, 800, 1, .varied = true}, true);
	check_design(&(Design){"grm", IRT_LOGIT, 3, 15, 600, 3, CROSS_LOADING, .varied = true}, true);
	check_design(
		&(Design){"2pl", IRT_PROBIT, 2, 18, 1000, 4, BIFACTOR, .varied = true, .weighted = true},
		true);
	check_subpatterns(
		&(Design){"gpcm", IRT_LOGIT, 3, 15, 1000, 4, BIFACTOR, .grouped = true, .n_skipped = 6});
	check_latent_errors(&(Design){"2pl", IRT_LOGIT, 2, 30, 2000, 7, BIFACTOR, .grouped = true});
	check_subpatterns(&(Design){"2pl", IRT_LOGIT, 2, 16, 1000, 6, TWO_TIER});
	check_design(&(Design){"2pl", IRT_LOGIT, 2, 40, 30000, 1}, false);
	check_design(&(Design){"gpcm", IRT_LOGIT, 3, 20, 600, 4, CROSS_LOADING}, false);
	check_interpolation("2pl", 2, 3000);
	check_interpolation("grm", 4, 2500);
	for (int n_factors = 2; n_factors <= 10; n_factors++)
	{
		check_scores(n_factors, 0.5);
		check_scores(n_factors, 40);
	}
	return check_status();
}
