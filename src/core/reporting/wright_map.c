#include "core/model/estimates.h"
#include "core/reporting/wright_map.h"

#include "core/base/vector.h"
#include "core/checking/persons/cohort.h"
#include "core/curves/curves.h"
#include "core/latent/trait.h"

void
irt_wright_thresholds(IrtHost *host, const IrtModel *model, const int *group_items, int n,
					  IrtWrightMap *map)
{
	const double *direction = irt_factor_direction(host, model, map->factor);
	size_t room = 0;

	for (int i = 0; i < n; i++)
		room += (size_t) model->group_items[group_items[i]].item.n_categories - 1;
	map->thresholds = IRT_NEW_RAW(host, IrtThreshold, room);
	for (int i = 0; i < n; i++)
	{
		const IrtMark mark = irt_mark(host);
		const IrtItem along =
			irt_item_along(host, &model->group_items[group_items[i]].item, direction);
		const double *thresholds =
			irt_group_item_summary(host, &(IrtGroupItem){.item = along}).thresholds;

		for (int k = 1; k < along.n_categories; k++)
			if (isfinite(thresholds[k - 1]))
				map->thresholds[map->n_thresholds++] =
					(IrtThreshold){group_items[i], k, thresholds[k - 1]};
		irt_release(host, mark);
		host->poll(host);
	}
}

int
irt_wright_bin(const IrtWrightMap *map, double theta)
{
	return (int) fmax(0, fmin(floor((theta - map->low) / map->step), map->n_bins - 1));
}

static void
add_population(const IrtModel *model, int group, IrtWrightMap *map)
{
	const IrtTrait trait = irt_trait_population(model, group, map->factor);
	const double weight = model->group_n[group] > 0 ? model->group_n[group] : 1;
	double below = 0;

	for (int b = 0; b < map->n_bins; b++)
	{
		const double edge = map->low + (b + 1) * map->step;
		const double upto = b + 1 < map->n_bins ? irt_trait_cdf(&trait, edge) : 1;

		map->shares[b] += weight * (upto - below);
		below = upto;
	}
}

static bool
add_persons(IrtHost *host, const IrtModel *model, const IrtData *data, const IrtCheckOptions *check,
			IrtWrightMap *map)
{
	const IrtMark mark = irt_mark(host);
	IrtCohort cohort;

	if (!irt_cohort_open(host, model, data, check, false, &cohort) ||
		!irt_cohort_score(host, &cohort))
		return false;
	for (int p = cohort.first; p < cohort.end; p++)
		if (!isnan(irt_cohort_variances(&cohort, p)[map->factor]))
			map->shares[irt_wright_bin(map, irt_cohort_theta(&cohort, p)[map->factor])] +=
				irt_data_weight(data, p);
	irt_release(host, mark);
	return true;
}

bool
irt_wright_shares(IrtHost *host, const IrtModel *model, int group, const IrtData *data,
				  const IrtCheckOptions *check, IrtWrightMap *map)
{
	map->shares = IRT_NEW(host, double, map->n_bins);
	map->of_population = !data;
	if (data && !add_persons(host, model, data, check, map))
		return false;
	for (int g = 0; !data && g < model->n_groups; g++)
		if (group == IRT_ALL_GROUPS || group == g)
			add_population(model, g, map);

	const double total = irt_sum(map->shares, (size_t) map->n_bins);

	for (int b = 0; total > 0 && b < map->n_bins; b++)
		map->shares[b] /= total;
	return true;
}
