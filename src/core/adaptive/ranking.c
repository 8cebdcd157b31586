#include "core/adaptive/factors.h"
#include "core/adaptive/ranking.h"

#include <float.h>

#include "core/curves/curves.h"

#define INTERVALS_PER_UNIT 32
#define REACH 8 /* beyond this theta, either way, the whole bank is searched */
#define N_INTERVALS (2 * REACH * INTERVALS_PER_UNIT)

/* These are ranked together, since an item is cheaper to evaluate at many points. */
#define PAGE_INTERVALS 16
#define MAX_RANKED 1024

/*
 * The second derivative of log information is at least -BEND s^2, where s is the item's total
 * steepness: information is a sum of products of probabilities and densities, each of which bends
 * so little. That is 1.5 at most for a logistic item; the rest is for ogives with a low floor.
 */
#define BEND 4.0
/* Per unit of s^2: covers far tails, where rounding or such a floor outweighs the argument. */
#define TAIL_SLACK 1e-9

typedef struct Ranked
{
	float bound;
	int group_item;
} Ranked;

struct IrtRankings
{
	const IrtModel *model;
	int n_ranked;   /* in each interval */
	Ranked *ranked; /* intervals x n_ranked, by descending bound */
	bool ready[N_INTERVALS / PAGE_INTERVALS];
};

IrtRankings *
irt_rankings_new(IrtHost *host, const IrtModel *model)
{
	IrtRankings *rankings = IRT_NEW(host, IrtRankings, 1);

	rankings->model = model;
	rankings->n_ranked = IRT_MIN(model->n_group_items, MAX_RANKED);
	rankings->ranked = IRT_NEW_RAW(host, Ranked, (size_t) N_INTERVALS * rankings->n_ranked);
	return rankings;
}

/* A function that bends so little rises at most BEND s^2 width^2 / 8 above its chord. */
static void
bound_item(const IrtItem *item, const IrtLine *edges, float *bounds)
{
	const double weight = irt_information_weight(item, NULL);
	const double squared = weight * pow(irt_item_total_steepness(item), 2);
	const double rise = exp(BEND * squared / (8 * INTERVALS_PER_UNIT * INTERVALS_PER_UNIT));
	/* The information of a curve that turns back may vanish at the turn, so it gets no bound. */
	const bool bounded =
		irt_family_is_monotone(item->family) || irt_family_is_concave(item->family);
	double etas[PAGE_INTERVALS + 1];
	IrtItemMoments moments[PAGE_INTERVALS + 1];

	irt_line_etas(item, edges, etas);
	irt_item_moments(item, etas, PAGE_INTERVALS + 1, moments);
	for (int c = 0; c < PAGE_INTERVALS; c++)
	{
		const double higher = IRT_MAX(moments[c].information, moments[c + 1].information);
		const double bound = (weight * higher + TAIL_SLACK * squared) * rise * (1 + FLT_EPSILON);

		bounds[c] = bounded && bound < FLT_MAX ? (float) bound + FLT_MIN : INFINITY;
	}
}

/* Puts an element in place of the root of a heap whose root is its lowest. */
static void
replace_lowest(Ranked *heap, int n, Ranked element)
{
	int at = 0;

	for (int child = 1; child < n; at = child, child = 2 * child + 1)
	{
		child += child + 1 < n && heap[child + 1].bound < heap[child].bound;
		if (heap[child].bound >= element.bound)
			break;
		heap[at] = heap[child];
	}
	heap[at] = element;
}

static void
rank_page(IrtHost *host, IrtRankings *rankings, int page)
{
	const int n = rankings->n_ranked;
	Ranked *heaps = rankings->ranked + (size_t) page * PAGE_INTERVALS * n;
	double edges[PAGE_INTERVALS + 1];

	for (int c = 0; c <= PAGE_INTERVALS; c++)
		edges[c] = (double) (page * PAGE_INTERVALS + c) / INTERVALS_PER_UNIT - REACH;
	/* Every bound is above 0, so these stand-ins are all pushed out. */
	memset(heaps, 0, sizeof(Ranked) * PAGE_INTERVALS * n);
	for (int e = 0; e < rankings->model->n_group_items; e++)
	{
		float bounds[PAGE_INTERVALS];

		bound_item(&rankings->model->group_items[e].item,
				   &(IrtLine){edges, PAGE_INTERVALS + 1, NULL}, bounds);
		for (size_t c = 0; c < PAGE_INTERVALS; c++)
			if (bounds[c] > heaps[c * n].bound)
				replace_lowest(heaps + c * n, n, (Ranked){bounds[c], e});
		host->poll(host);
	}
	for (Ranked *heap = heaps; heap < heaps + (size_t) PAGE_INTERVALS * n; heap += n)
		for (int last = n - 1; last > 0; last--)
		{
			const Ranked lowest = heap[0];

			replace_lowest(heap, last, heap[last]);
			heap[last] = lowest;
		}
	rankings->ready[page] = true;
}

static void
consider(const IrtModel *model, int group_item, double theta, bool *closed, IrtShortlist *list)
{
	const IrtItem *item = &model->group_items[group_item].item;

	if (!closed[group_item])
		irt_shortlist_offer(list, group_item,
							irt_information_weight(item, NULL) * irt_eta_information(item, &theta));
	closed[group_item] = true;
}

void
irt_shortlist_by_information(IrtHost *host, IrtRankings *rankings, double theta, bool *closed,
							 IrtShortlist *list)
{
	const IrtModel *model = rankings->model;

	if (fabs(theta) < REACH)
	{
		const int interval = (int) floor(theta * INTERVALS_PER_UNIT) + N_INTERVALS / 2;
		const Ranked *ranked = rankings->ranked + (size_t) interval * rankings->n_ranked;

		if (!rankings->ready[interval / PAGE_INTERVALS])
			rank_page(host, rankings, interval / PAGE_INTERVALS);
		for (int i = 0; i < rankings->n_ranked; i++)
		{
			if (ranked[i].bound < irt_shortlist_cutoff(list))
				return;
			consider(model, ranked[i].group_item, theta, closed, list);
		}
	}
	for (int e = 0; e < model->n_group_items; e++)
	{
		consider(model, e, theta, closed, list);
		host->poll(host);
	}
}
