#include "core/dif/expected.h"

#include <math.h>

#include "core/base/vector.h"
#include "core/dif/mantel.h"
#include "core/latent/nodes.h"

/* Quantiles of one factor cover a population more evenly than quasi-random points of several. */
#define POINTS_OF_ONE_FACTOR 512
#define POINTS 4096

struct IrtDifCurves
{
	IrtHost *host;
	int n_points;
	int n_items;
	double test[POINTS];
};

IrtDifCurves *
irt_dif_curves_new(IrtHost *host, int n_factors)
{
	IrtDifCurves *curves = IRT_NEW(host, IrtDifCurves, 1);

	curves->host = host;
	curves->n_points = n_factors == 1 ? POINTS_OF_ONE_FACTOR : POINTS;
	return curves;
}

static const IrtItemMoments *
moments_at(IrtHost *host, const IrtNodes *nodes, const IrtItem *item)
{
	double *etas = IRT_NEW_RAW(host, double, nodes->n);
	IrtItemMoments *moments = IRT_NEW_RAW(host, IrtItemMoments, nodes->n);

	irt_nodes_etas(nodes, item, etas);
	irt_item_moments(item, etas, nodes->n, moments);
	return moments;
}

/* -1 for a reverse-keyed item, on which a higher answer counts against the person. */
static int
keying(const IrtItem *item)
{
	return irt_family_is_monotone(item->family) &&
				   irt_sum(item->parameters, (size_t) item->n_factors) < 0
			   ? -1
			   : 1;
}

/*
 * By Mantel-Haenszel's bounds. A binary item's difference over its variance at a given theta is
 * about the log odds ratio. Curves that cross go by the unsigned difference.
 */
static const char *
effect_class(const IrtItem *item, const IrtDifRow *row, double variance, double sd)
{
	const IrtDifExpected *effects = &row->expected;
	const bool crossing = fabs(effects->signed_difference) < effects->unsigned_difference / 2;
	const double size = crossing ? effects->unsigned_difference : fabs(effects->signed_difference);
	const double log_odds = size * (irt_item_points(item, 1) - irt_item_points(item, 0)) / variance;

	if (row->test.df == 0)
		return NULL;
	if (item->n_categories == 2)
		return irt_dif_class_of_odds(log_odds, log_odds / sqrt(row->test.chi2), row->test.p);
	return irt_dif_class_of_means(size / sd, row->test.p);
}

void
irt_dif_curves_add(IrtDifCurves *curves, const IrtModel *model, const IrtItem by_group[2],
				   IrtDifRow *row)
{
	IrtDifExpected *effects = &row->expected;
	const int focal_group = 1 - model->reference_group;
	const IrtItem *fair = &by_group[model->reference_group];
	IrtHost *host = curves->host;
	const IrtMark mark = irt_mark(host);
	const int n = curves->n_points;
	const IrtNodes nodes = irt_population_points(host, model, focal_group, n);
	const IrtItemMoments *reference = moments_at(host, &nodes, fair);
	const IrtItemMoments *focal = moments_at(host, &nodes, &by_group[focal_group]);
	double sum = 0, sizes = 0, first = 0, second = 0, variance = 0;

	for (int q = 0; q < n; q++)
	{
		const double difference = focal[q].expected - reference[q].expected;
		const double away = focal[q].expected - focal[0].expected;

		curves->test[q] += keying(fair) * difference;
		sum += difference;
		sizes += fabs(difference);
		first += away / n;
		second += (away * away + focal[q].variance) / n;
		variance += (focal[q].variance + reference[q].variance) / (2 * n);
	}
	effects->signed_difference = sum / n;
	effects->unsigned_difference = sizes / n;
	effects->effect_size = effects->signed_difference / sqrt(second - first * first);
	effects->effect_class = effect_class(fair, row, variance, sqrt(second - first * first));
	curves->n_items++;
	irt_release(host, mark);
}

void
irt_dif_curves_total(const IrtDifCurves *curves, IrtDifExpected *effects)
{
	double sizes = 0;

	if (curves->n_items == 0)
		return;
	for (int q = 0; q < curves->n_points; q++)
		sizes += fabs(curves->test[q]);
	effects->test_signed_difference =
		irt_sum(curves->test, (size_t) curves->n_points) / curves->n_points;
	effects->test_unsigned_difference = sizes / curves->n_points;
}
