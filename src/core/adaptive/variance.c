/*
 * The expected fall in posterior variance, the "gain", is the variance of the next posterior mean:
 * the sum over categories of moment^2 / mass, where mass = E P(k) and moment = E (theta - mean)
 * P(k).
 */
#include "core/adaptive/variance.h"

#include <float.h>

#include "core/base/vector.h"
#include "core/curves/curves.h"

#define PAGE_NODES 16
#define MAX_PAGES 64
#define PAGE_BUDGET ((size_t) 20 << 20) /* bytes */
#define BLOCK 64                        /* items screened together */
#define ONE 65535.0                     /* a probability of 1, as kept */
#define FINEST_STEP (1.0 / 64)
#define NEGLIGIBLE_WEIGHT 1e-7 /* nodes this light at the ends are left to the error term */

typedef struct Page
{
	double step; /* 0 while the page holds nothing */
	int64_t first;
	uint64_t last_use;
} Page;

/*
 * Group items are taken in order of falling number of categories, a block at a time. A block has a
 * plane for each category but the lowest, with zeros for its items that lack that category.
 */
struct IrtScreen
{
	const IrtModel *model;
	double step;
	int *order;
	int n_blocks;
	size_t page_size; /* planes x nodes x BLOCK */
	uint16_t *values; /* of all pages */
	int n_pages;
	uint64_t clock;
	Page pages[MAX_PAGES];
};

static int
planes_of_block(const IrtScreen *screen, int block)
{
	return screen->model->group_items[screen->order[(size_t) block * BLOCK]].item.n_categories - 1;
}

IrtScreen *
irt_screen_new(IrtHost *host, const IrtModel *model)
{
	IrtScreen *screen = IRT_NEW(host, IrtScreen, 1);
	double steepest = 1;
	int most = 0;

	screen->model = model;
	screen->order = IRT_NEW_RAW(host, int, model->n_group_items);
	for (int e = 0; e < model->n_group_items; e++)
	{
		const IrtItem *item = &model->group_items[e].item;

		steepest = fmax(steepest, fabs(item->parameters[0]) * irt_item_step_steepness(item));
		most = IRT_MAX(most, item->n_categories);
	}
	screen->step = fmax(1 / steepest, FINEST_STEP);
	for (int n = 0, categories = most; n < model->n_group_items; categories--)
		for (int e = 0; e < model->n_group_items; e++)
			if (model->group_items[e].item.n_categories == categories)
				screen->order[n++] = e;

	screen->n_blocks = (model->n_group_items + BLOCK - 1) / BLOCK;
	for (int block = 0; block < screen->n_blocks; block++)
		screen->page_size += (size_t) planes_of_block(screen, block) * PAGE_NODES * BLOCK;
	screen->n_pages =
		(int) IRT_MIN(PAGE_BUDGET / sizeof(uint16_t) / IRT_MAX(screen->page_size, 1), MAX_PAGES);
	screen->values = IRT_NEW_RAW(host, uint16_t, screen->page_size * screen->n_pages);
	return screen;
}

double
irt_screen_step(const IrtScreen *screen)
{
	return screen->step;
}

/* Probabilities at the n <= PAGE_NODES nodes from `first` on, in rows of n. */
static void
node_probabilities(const IrtItem *item, double first, double step, int n, double *p)
{
	double thetas[PAGE_NODES], etas[PAGE_NODES];

	for (int q = 0; q < n; q++)
		thetas[q] = first + q * step;
	irt_line_etas(item, &(IrtLine){thetas, n, NULL}, etas);
	irt_item_probabilities(item, etas, n, p, (size_t) n);
}

static double
exact_gain(const IrtItem *item, const IrtPosterior *posterior)
{
	double mass[IRT_MAX_CATEGORIES] = {0}, moment[IRT_MAX_CATEGORIES] = {0};
	double p[IRT_MAX_CATEGORIES * PAGE_NODES], gain = 0;

	for (int start = 0; start < posterior->n_nodes; start += PAGE_NODES)
	{
		const int n = IRT_MIN(PAGE_NODES, posterior->n_nodes - start);
		const double first = posterior->first + start * posterior->step;

		node_probabilities(item, first, posterior->step, n, p);
		for (int k = 0; k < item->n_categories; k++)
			for (int q = 0; q < n; q++)
			{
				const double joint = posterior->weights[start + q] * p[k * n + q];

				mass[k] += joint;
				moment[k] += joint * (first + q * posterior->step - posterior->mean);
			}
	}
	for (int k = 0; k < item->n_categories; k++)
		if (mass[k] > 0)
			gain += moment[k] * moment[k] / mass[k];
	return gain;
}

/* ---- Pages of kept probabilities */

static void
fill_page(IrtHost *host, const IrtScreen *screen, double step, int64_t first, uint16_t *values)
{
	double p[IRT_MAX_CATEGORIES * PAGE_NODES];

	memset(values, 0, screen->page_size * sizeof(uint16_t));
	for (int block = 0; block < screen->n_blocks; block++)
	{
		for (int i = 0; i < IRT_MIN(BLOCK, screen->model->n_group_items - block * BLOCK); i++)
		{
			const IrtItem *item =
				&screen->model->group_items[screen->order[block * BLOCK + i]].item;

			node_probabilities(item, (double) first * step, step, PAGE_NODES, p);
			for (int row = 0; row < (item->n_categories - 1) * PAGE_NODES; row++)
				values[row * BLOCK + i] = (uint16_t) (IRT_MIN(p[PAGE_NODES + row], 1) * ONE);
		}
		values += (size_t) planes_of_block(screen, block) * PAGE_NODES * BLOCK;
		host->poll(host);
	}
}

static const uint16_t *
page_at(IrtHost *host, IrtScreen *screen, double step, int64_t first)
{
	Page *page = screen->pages;

	for (Page *other = screen->pages; other < screen->pages + screen->n_pages; other++)
	{
		if (other->step == step && other->first == first)
		{
			other->last_use = ++screen->clock;
			return screen->values + (other - screen->pages) * screen->page_size;
		}
		if (other->last_use < page->last_use)
			page = other;
	}

	uint16_t *values = screen->values + (page - screen->pages) * screen->page_size;

	/* Filling may be cancelled, so the page is named only when it is whole. */
	page->step = 0;
	fill_page(host, screen, step, first, values);
	*page = (Page){step, first, ++screen->clock};
	return values;
}

/* ---- Bounds on the gain. Distances from the mean are in posterior SDs. */

typedef struct Node
{
	const uint16_t *row; /* in the first plane of its page */
	float weight;        /* this and moment are per unit of a kept probability */
	float moment;
} Node;

typedef struct Nodes
{
	Node at[MAX_PAGES * PAGE_NODES];
	int n;
	float reach;                    /* the farthest that any node of the posterior lies */
	float mass_error, moment_error; /* at most, for one plane */
} Nodes;

/* False if the posterior covers more pages than can be kept. */
static bool
gather_nodes(IrtHost *host, IrtScreen *screen, const IrtPosterior *posterior, Nodes *nodes)
{
	const double *weights = posterior->weights, step = posterior->step;
	const double sd = sqrt(posterior->variance), start = posterior->first - posterior->mean;
	const int64_t origin = (int64_t) (posterior->first / step);
	int low = 0, high = posterior->n_nodes - 1;
	double left_out = 0;

	while (low < high && weights[low] < NEGLIGIBLE_WEIGHT)
		left_out += weights[low++];
	while (low < high && weights[high] < NEGLIGIBLE_WEIGHT)
		left_out += weights[high--];
	nodes->n = high - low + 1;
	if (nodes->n / PAGE_NODES + 2 > screen->n_pages || !(sd > step / 16))
		return false;

	const uint16_t *page = NULL;

	for (int q = low; q <= high; q++)
	{
		const int64_t within = (origin + q) & (PAGE_NODES - 1);

		if (q == low || within == 0)
			page = page_at(host, screen, step, origin + q - within);
		nodes->at[q - low] = (Node){page + within * BLOCK, (float) (weights[q] / ONE),
									(float) (weights[q] / ONE * (start + q * step) / sd)};
	}

	/* A kept probability is cut to 16 bits, and E |theta - mean| is at most one SD. */
	const double rounding = 1 / ONE + (nodes->n + 8.0) * FLT_EPSILON;

	nodes->reach = (float) (fmax(-start, start + (posterior->n_nodes - 1) * step) / sd);
	nodes->mass_error = (float) (rounding + left_out);
	nodes->moment_error = (float) (rounding + left_out * nodes->reach);
	return true;
}

/* A category whose mass is lost in the error can add at most its mass times reach^2. */
IRT_INLINE float
term_bound(float mass, float moment, float mass_error, float moment_error, float reach)
{
	const float largest = fabsf(moment) + moment_error;
	const float bound = largest * largest / IRT_MAX(mass - mass_error, mass_error);

	return mass > 2 * mass_error ? bound : 3 * mass_error * reach * reach;
}

/* Bounds the gains of a block, as shares of the posterior variance. Returns the highest. */
IRT_VECTORIZED static float
bound_block(const Nodes *nodes, size_t first_plane, int n_planes, float *restrict bounds)
{
	const float mass_error = nodes->mass_error * (float) n_planes, reach = nodes->reach;
	const float moment_error = nodes->moment_error * (float) n_planes;
	float total_mass[BLOCK] = {0}, total_moment[BLOCK] = {0}, highest = 0;

	memset(bounds, 0, BLOCK * sizeof(float));
	for (size_t plane = first_plane; plane < first_plane + n_planes; plane++)
	{
		float mass[BLOCK] = {0}, moment[BLOCK] = {0};

		for (int q = 0; q < nodes->n; q++)
		{
			const Node node = nodes->at[q];
			const uint16_t *restrict row = node.row + plane * PAGE_NODES * BLOCK;

			IRT_SIMD
			for (int i = 0; i < BLOCK; i++)
			{
				mass[i] += node.weight * (float) row[i];
				moment[i] += node.moment * (float) row[i];
			}
		}
		IRT_SIMD
		for (int i = 0; i < BLOCK; i++)
		{
			bounds[i] += term_bound(mass[i], moment[i], mass_error, moment_error, reach);
			total_mass[i] += mass[i];
			total_moment[i] += moment[i];
		}
	}
#pragma omp simd reduction(max : highest)
	for (int i = 0; i < BLOCK; i++)
	{
		/* The lowest category has what the others leave. */
		bounds[i] +=
			term_bound(1 - total_mass[i], total_moment[i], mass_error, moment_error, reach);
		highest = IRT_MAX(highest, bounds[i]);
	}
	return highest;
}

/* ---- The search */

typedef struct Bounds
{
	float *by_place; /* in the screen's order */
	float *by_block; /* the highest */
} Bounds;

static Bounds
bound_bank(IrtHost *host, IrtScreen *screen, const IrtPosterior *posterior)
{
	const Bounds bounds = {IRT_NEW_RAW(host, float, (size_t) screen->n_blocks *BLOCK),
						   IRT_NEW_RAW(host, float, screen->n_blocks)};
	Nodes nodes;
	const bool kept = gather_nodes(host, screen, posterior, &nodes);
	size_t plane = 0;

	for (int block = 0; block < screen->n_blocks; block++)
	{
		float *places = bounds.by_place + (size_t) block * BLOCK;
		const int n_planes = planes_of_block(screen, block);

		bounds.by_block[block] = kept ? bound_block(&nodes, plane, n_planes, places) : FLT_MAX;
		for (int i = 0; !kept && i < BLOCK; i++)
			places[i] = FLT_MAX;
		plane += (size_t) n_planes;
	}
	return bounds;
}

/* Offers the open group items that might win: at their exact gain, or with no posterior at the
 * bound.
 */
static void
offer_candidates(IrtHost *host, const IrtScreen *screen, Bounds bounds,
				 const IrtPosterior *posterior, const bool *closed, IrtShortlist *list)
{
	const IrtModel *model = screen->model;
	const double scale = posterior ? posterior->variance : 1;

	for (int block = 0; block < screen->n_blocks; block++)
	{
		if (scale * bounds.by_block[block] < irt_shortlist_cutoff(list))
			continue;
		for (int at = block * BLOCK; at < IRT_MIN((block + 1) * BLOCK, model->n_group_items); at++)
		{
			const int e = screen->order[at];

			if (scale * bounds.by_place[at] >= irt_shortlist_cutoff(list) && !closed[e])
				irt_shortlist_offer(list, e,
									posterior ? exact_gain(&model->group_items[e].item, posterior)
											  : bounds.by_place[at]);
		}
		host->poll(host);
	}
}

void
irt_shortlist_by_variance(IrtHost *host, IrtScreen *screen, const IrtPosterior *posterior,
						  bool *closed, IrtShortlist *list)
{
	const IrtMark mark = irt_mark(host);
	const Bounds bounds = bound_bank(host, screen, posterior);
	IrtShortlist highest = {.room = list->room};

	/* The highest bounds go first, so that few others have a chance whatever the bank's order. */
	offer_candidates(host, screen, bounds, NULL, closed, &highest);
	for (int i = 0; i < highest.n; i++)
	{
		const int e = highest.group_items[i];

		irt_shortlist_offer(list, e, exact_gain(&screen->model->group_items[e].item, posterior));
		closed[e] = true;
	}
	offer_candidates(host, screen, bounds, posterior, closed, list);
	irt_release(host, mark);
}
