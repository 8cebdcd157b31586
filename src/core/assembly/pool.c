#include "core/assembly/pool.h"

#include <math.h>

#include "core/base/links.h"
#include "core/base/vector.h"

/* All-or-none sets that share an item make one unit. */
static void
make_units(IrtHost *host, IrtPool *pool)
{
	const IrtBlueprint *blueprint = pool->blueprint;
	const int n_items = pool->model->n_items;
	int *joined = irt_links_clear(IRT_NEW_RAW(host, int, n_items), n_items);

	for (int s = 0; s < blueprint->n_sets; s++)
		for (int i = 1; !blueprint->sets[s].is_passage && i < blueprint->sets[s].set.n; i++)
			irt_links_join(joined, blueprint->sets[s].set.items[0],
						   blueprint->sets[s].set.items[i]);
	pool->unit_of = IRT_NEW_RAW(host, int, n_items);
	pool->units = IRT_NEW(host, IrtUnit, (size_t) n_items + blueprint->n_sets);
	for (int i = 0; i < n_items; i++)
	{
		const int first = irt_links_root(joined, i);
		const int u = pool->unit_of[i] = first == i ? pool->n_units++ : pool->unit_of[first];

		pool->units[u].size++;
		pool->units[u].leader = u;
		pool->units[u].unavailable |= irt_model_group_item(pool->model, i, blueprint->group) < 0;
	}
	for (int i = 0; i < blueprint->excluded.n; i++)
		pool->units[pool->unit_of[blueprint->excluded.items[i]]].excluded = true;
}

static bool
add_passage(IrtHost *host, IrtPool *pool, const IrtLinkedSet *given)
{
	const int leader = pool->n_units++;
	IrtPassage *passage = &pool->passages[pool->n_passages++];

	*passage = (IrtPassage){{IRT_NEW_RAW(host, int, given->set.n), 0}, given->low, given->high};
	pool->units[leader].leader = leader;
	for (int i = 0; i < given->set.n; i++)
	{
		const int item = given->set.items[i], u = pool->unit_of[item];

		if (pool->units[u].leader == leader)
			continue;
		if (pool->units[u].leader != u)
			return IRT_FAIL(host, IRT_BAD_ARGUMENT, "Of the sets that hold it, give one a count.",
							"item \"%s\" belongs to the passage \"%s\" and to another",
							irt_key_text(host, pool->model->keys[item]), given->label);
		pool->units[u].leader = leader;
		passage->units.items[passage->units.n++] = u;
	}
	return true;
}

static bool
take_required(IrtHost *host, IrtPool *pool)
{
	const IrtBlueprint *blueprint = pool->blueprint;

	for (int i = 0; i < blueprint->required.n; i++)
	{
		const int item = blueprint->required.items[i];
		IrtUnit *unit = &pool->units[pool->unit_of[item]];

		if (unit->excluded || unit->unavailable)
			return IRT_FAIL(host, IRT_BAD_ARGUMENT, NULL, "item \"%s\" is required, but %s%s",
							irt_key_text(host, pool->model->keys[item]),
							unit->size == 1 ? "" : "an item of its set ",
							unit->unavailable ? "has no parameters for this group"
							: unit->size == 1 ? "also excluded"
											  : "is excluded");
		pool->n_required += unit->required ? 0 : unit->size;
		unit->required = pool->units[unit->leader].required = true;
	}
	for (int f = 0; f < pool->n_forms; f++)
		if (pool->n_required > irt_form_length(blueprint, f))
			return IRT_FAIL(host, IRT_BAD_ARGUMENT, NULL, "%d items are required, but length is %d",
							pool->n_required, irt_form_length(blueprint, f));
	return true;
}

static void
measure_items(IrtHost *host, IrtPool *pool)
{
	const IrtLine *line = &pool->blueprint->line;
	const size_t n_items = (size_t) pool->model->n_items, n_units = (size_t) pool->n_units;
	double etas[IRT_MAX_TARGET_POINTS];
	IrtItemMoments moments[IRT_MAX_TARGET_POINTS];

	pool->item_information = IRT_NEW(host, double, pool->n_points *n_items);
	pool->item_expected = IRT_NEW(host, double, pool->n_points *n_items);
	pool->information = IRT_NEW(host, double, pool->n_points *n_units);
	pool->most = IRT_NEW(host, double, pool->n_points);
	for (int i = 0; i < pool->model->n_items; i++)
	{
		if (pool->units[pool->unit_of[i]].unavailable)
			continue;

		const int group_item = irt_model_group_item(pool->model, i, pool->blueprint->group);
		const IrtItem *item = &pool->model->group_items[group_item].item;
		const double weight = irt_information_weight(item, line->direction);

		irt_line_etas(item, line, etas);
		irt_item_moments(item, etas, line->n_points, moments);
		for (int k = 0; k < line->n_points; k++)
		{
			const double information = weight * moments[k].information;

			pool->item_information[k * n_items + i] = information;
			pool->item_expected[k * n_items + i] = moments[k].expected;
			pool->information[k * n_units + pool->unit_of[i]] += information;
			pool->most[k] = fmax(pool->most[k], information);
		}
		host->poll(host);
	}
}

/* To maximize, the target is raised until a form of the best item alone would just meet it. */
static void
scale_target(IrtHost *host, IrtPool *pool)
{
	const int n = pool->n_forms * pool->n_points;
	double highest_ratio = INFINITY, squares = 0;

	pool->target = IRT_NEW_RAW(host, double, n);
	for (int i = 0; i < n; i++)
	{
		const int length = irt_form_length(pool->blueprint, i / pool->n_points);
		const double target = pool->blueprint->target ? pool->blueprint->target[i] : 1;

		pool->target[i] = target;
		squares += target * target;
		highest_ratio = fmin(highest_ratio, length * pool->most[i % pool->n_points] / target);
	}
	pool->height = fmax(sqrt(squares / n), 1e-100);
	pool->scale = irt_pool_maximizes(pool)
					  ? highest_ratio
					  : fmax(pool->height, irt_max(pool->most, (size_t) pool->n_points) / 100);
	pool->scale = fmin(fmax(pool->scale, 1e-100), 1e100);
	for (int i = 0; irt_pool_maximizes(pool) && i < n; i++)
		pool->target[i] = fmax(pool->target[i] * pool->scale, 1e-200);
}

bool
irt_pool_build(IrtHost *host, const IrtModel *model, const IrtBlueprint *blueprint, IrtPool *pool)
{
	*pool = (IrtPool){.model = model,
					  .blueprint = blueprint,
					  .n_forms = blueprint->n_forms,
					  .n_points = blueprint->line.n_points,
					  .max_uses = IRT_MIN(blueprint->max_uses, blueprint->n_forms),
					  .passages = IRT_NEW(host, IrtPassage, blueprint->n_sets),
					  .n_parts = IRT_PART_RULES + blueprint->n_rules + blueprint->n_sets};
	pool->waived = IRT_NEW(host, bool, pool->n_parts);
	pool->waived[IRT_PART_TARGET] = true;
	for (int f = 0; f < pool->n_forms; f++)
		pool->n_places += irt_form_length(blueprint, f);
	make_units(host, pool);
	for (int s = 0; s < blueprint->n_sets; s++)
		if (blueprint->sets[s].is_passage && !add_passage(host, pool, &blueprint->sets[s]))
			return false;
	if (!take_required(host, pool))
		return false;
	if (blueprint->max_overlap == 0 && pool->n_passages == 0)
		pool->max_uses = 1;
	measure_items(host, pool);
	scale_target(host, pool);
	irt_pool_write_rules(host, pool);
	return true;
}

int
irt_overlap_limit(const IrtPool *pool, int a, int b)
{
	const IrtBlueprint *blueprint = pool->blueprint;
	const int longer = IRT_MAX(irt_form_length(blueprint, a), irt_form_length(blueprint, b));

	return blueprint->max_overlap == IRT_DISTINCT_FORMS ? IRT_MAX(longer - pool->n_required - 1, 0)
														: blueprint->max_overlap;
}
