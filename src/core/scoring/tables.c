#include "core/scoring/tables.h"

#include <math.h>

#include "core/base/vector.h"

/* Memory is set aside for this many full pages, up to a limit. */
#define PAGES_KEPT 160
#define FIRST_PAGES 5                   /* of tables that grow */
#define MOST_FIRST_ROWS (MAX_ROWS / 16) /* of a large bank, few items are answered at first */
#define GROWTH 4
#define MAX_ROWS (1 << 18) /* 32 MB */
/* In a larger bank a row would be forgotten before it was used again. */
#define MAX_CELLS_KEPT (MAX_ROWS / 4)
/* Full tables are forgotten once they have lacked this many times what they hold. */
#define PATIENCE 4
#define DIRECTORY_BITS 10
#define DIRECTORY_SIZE (1 << DIRECTORY_BITS)

/* The limits of the log-likelihood are kept as one more term, in the first two nodes of a page. */
#define TERM_LIMITS (IRT_TERM_WARM_J + 1)

typedef double Quarter __attribute__((vector_size(IRT_PAGE_NODES / 4 * sizeof(double)), may_alias));

typedef struct Row
{
	_Alignas(64) double at[IRT_PAGE_NODES];
} Row;

typedef uint32_t __attribute__((may_alias)) RowIndex;

typedef struct PageName
{
	int64_t first;
	int level;
	int term;
} PageName;

typedef struct Page
{
	PageName name;
	RowIndex
		*rows; /* by group item: the row of its first category, or 0. NULL for an unused page */
} Page;

struct IrtTables
{
	const IrtModel *model;
	IrtProfile *profiles; /* by group item */
	Row *rows;            /* the pages' indexes too; NULL if nothing is kept */
	uint32_t n_rows;
	uint32_t capacity;
	uint32_t full_capacity;
	uint32_t index_rows; /* that one page's index takes */
	size_t n_lacking;    /* group items asked for since the tables filled up */
	int n_pages;
	Page directory[DIRECTORY_SIZE];
};

IrtTables *
irt_tables_new(IrtHost *host, const IrtModel *model, bool small)
{
	IrtTables *tables = IRT_NEW(host, IrtTables, 1);
	size_t n_cells = 0;

	tables->model = model;
	tables->profiles = IRT_NEW_RAW(host, IrtProfile, model->n_group_items);
	for (int e = 0; e < model->n_group_items; e++)
	{
		tables->profiles[e] = irt_profile_of(&model->group_items[e].item);
		n_cells += (size_t) model->group_items[e].item.n_categories;
	}
	if (n_cells <= MAX_CELLS_KEPT)
	{
		tables->index_rows = (uint32_t) (model->n_group_items * sizeof(RowIndex) / sizeof(Row) + 1);

		const size_t page_rows = n_cells + tables->index_rows;

		tables->full_capacity = (uint32_t) IRT_MIN(PAGES_KEPT * page_rows, MAX_ROWS);
		tables->capacity = small ? (uint32_t) IRT_MIN(FIRST_PAGES * page_rows, MOST_FIRST_ROWS)
								 : tables->full_capacity;
		tables->rows = IRT_NEW_RAW(host, Row, tables->capacity);
	}
	return tables;
}

void
irt_tables_grow(IrtHost *host, IrtTables *tables)
{
	if (tables->n_lacking == 0 || tables->capacity == tables->full_capacity)
		return;

	const uint32_t capacity = IRT_MIN(GROWTH * tables->capacity, tables->full_capacity);
	Row *rows =
		memcpy(IRT_NEW_RAW(host, Row, capacity), tables->rows, tables->n_rows * sizeof(Row));

	for (Page *page = tables->directory; page < tables->directory + DIRECTORY_SIZE; page++)
		if (page->rows)
			page->rows = (RowIndex *) rows + (page->rows - (RowIndex *) tables->rows);
	tables->rows = rows;
	tables->capacity = capacity;
	tables->n_lacking = 0;
}

int
irt_tables_factor(const IrtTables *tables, int group_item)
{
	return tables->profiles[group_item].factor;
}

IrtLikelihood
irt_likelihood_of(IrtHost *host, IrtTables *tables, const IrtAnswer *answers, int n_answers)
{
	double steepness = 0;
	double curvature = 0;
	bool concave = true;

	for (int i = 0; i < n_answers; i++)
	{
		const IrtProfile *profile = &tables->profiles[answers[i].group_item];

		steepness = IRT_MAX(profile->steepness, steepness);
		curvature += profile->curvature;
		concave &= profile->concave;
	}
	return (IrtLikelihood){host, tables, answers, n_answers, {steepness, curvature, concave}};
}

/* ---- One item on one page: a row for each category, or one for them all. */

IRT_INLINE bool
by_category(int term)
{
	return term != IRT_TERM_INFORMATION && term != IRT_TERM_WARM_J;
}

static void
evaluate_limits(const IrtItem *item, double slope, Row *rows)
{
	/* The far points lose digits of a finite limit, so the near ones serve if they have got there.
	 */
	const double sign = (slope > 0) - (slope < 0);
	const double eta[4] = {-1e4 * sign, 1e4 * sign, -1e9 * sign, 1e9 * sign};

	memset(rows, 0, (size_t) item->n_categories * sizeof(Row));
	irt_item_evaluate(item, eta, 4, &(IrtItemValues){.stride = IRT_PAGE_NODES, .log_p = rows->at});
	for (int k = 0; k < item->n_categories; k++)
		for (int side = 0; side < 2; side++)
			if (fabs(rows[k].at[side] - rows[k].at[side + 2]) > 1e-5)
				rows[k].at[side] = rows[k].at[side + 2];
}

/* Information is the mean of (P'/P)^2, and Warm's J the mean of (P'/P) (P''/P). */
IRT_INLINE Row
expectation(int term, int n_categories, double slope, const Row *p, const Row *first,
			const Row *second)
{
	Row mean = {0};

	for (int k = 0; k < n_categories; k++)
	{
		IRT_SIMD
		for (int q = 0; q < IRT_PAGE_NODES; q++)
		{
			const double score = first[k].at[q];
			const double other =
				term == IRT_TERM_INFORMATION ? score : slope * (score * score + second[k].at[q]);

			mean.at[q] += p[k].at[q] * score * other * (slope * slope);
		}
	}
	return mean;
}

/* Derivatives are with respect to eta, and are left out if only log P is wanted. */
IRT_INLINE void
evaluate_item(const IrtItem *item, double slope, PageName name, Row *log_p, Row *first, Row *second)
{
	const double step = irt_level_step(name.level);
	IrtItemValues values = {.stride = IRT_PAGE_NODES, .log_p = log_p->at};
	Row eta;

	IRT_SIMD
	for (int q = 0; q < IRT_PAGE_NODES; q++)
		eta.at[q] = slope * (((double) name.first + q) * step);
	if (name.term != IRT_TERM_LOG_P)
	{
		values.first = first->at;
		values.second = second->at;
	}
	irt_item_evaluate(item, eta.at, IRT_PAGE_NODES, &values);
}

IRT_VECTORIZED static void
evaluate(const IrtTables *tables, PageName name, int group_item, Row *rows)
{
	const IrtItem *item = &tables->model->group_items[group_item].item;
	const double slope = tables->profiles[group_item].slope;
	Row first[IRT_MAX_CATEGORIES], second[IRT_MAX_CATEGORIES];

	if (name.term == TERM_LIMITS)
	{
		evaluate_limits(item, slope, rows);
		return;
	}
	evaluate_item(item, slope, name, rows, first, second);
	if (name.term == IRT_TERM_SCORE || name.term == IRT_TERM_CURVATURE)
	{
		const Row *source = name.term == IRT_TERM_SCORE ? first : second;
		const double scale = name.term == IRT_TERM_SCORE ? slope : -slope * slope;

		for (int k = 0; k < item->n_categories; k++)
		{
			IRT_SIMD
			for (int q = 0; q < IRT_PAGE_NODES; q++)
				rows[k].at[q] = scale * source[k].at[q];
		}
	}
	else if (!by_category(name.term))
	{
		irt_exp(rows->at, (size_t) item->n_categories * IRT_PAGE_NODES);
		rows[0] = expectation(name.term, item->n_categories, slope, rows, first, second);
	}
}

/* ---- Keeping pages */

static void
forget(IrtTables *tables)
{
	memset(tables->directory, 0, sizeof tables->directory);
	tables->n_pages = 0;
	tables->n_rows = 0;
	tables->n_lacking = 0;
}

/* The page, or the free place for it. */
IRT_INLINE Page *
find_page(IrtTables *tables, PageName name)
{
	const uint64_t code = (uint64_t) name.first * 128 + (uint64_t) name.level * 8 + name.term;

	for (uint64_t place = code * UINT64_C(0x9e3779b97f4a7c15) >> (64 - DIRECTORY_BITS);; place++)
	{
		Page *page = &tables->directory[place % DIRECTORY_SIZE];

		if (!page->rows || (page->name.first == name.first && page->name.level == name.level &&
							page->name.term == name.term))
			return page;
	}
}

/* NULL if the tables are full. */
static RowIndex *
add_page(IrtTables *tables, PageName name)
{
	if (tables->n_pages == DIRECTORY_SIZE / 2)
		forget(tables);
	if (tables->n_rows + tables->index_rows > tables->capacity)
		return NULL;

	RowIndex *rows = memset(tables->rows + tables->n_rows, 0, tables->index_rows * sizeof(Row));

	*find_page(tables, name) = (Page){name, rows};
	tables->n_rows += tables->index_rows;
	tables->n_pages++;
	return rows;
}

/* False if the tables are full. */
static bool
add_group_item(IrtTables *tables, PageName name, RowIndex *index, int group_item)
{
	const uint32_t n_categories =
		(uint32_t) tables->model->group_items[group_item].item.n_categories;

	if (tables->n_rows + n_categories > tables->capacity)
		return false;
	evaluate(tables, name, group_item, tables->rows + tables->n_rows);
	index[group_item] = tables->n_rows;
	tables->n_rows += by_category(name.term) ? n_categories : 1;
	return true;
}

IRT_INLINE void
add_row(Row *sum, const Row *row)
{
	IRT_SIMD
	for (int q = 0; q < IRT_PAGE_NODES; q++)
		sum->at[q] += row->at[q];
}

IRT_VECTORIZED static void
add_afresh(IrtTables *tables, PageName name, IrtAnswer answer, Row *sum)
{
	Row rows[IRT_MAX_CATEGORIES];

	evaluate(tables, name, answer.group_item, rows);
	add_row(sum, &rows[by_category(name.term) ? answer.category : 0]);
	tables->n_lacking++;
}

IRT_VECTORIZED static void
add_kept(const IrtLikelihood *likelihood, PageName name, RowIndex *index, Row *sum)
{
	IrtTables *tables = likelihood->tables;
	const Row *const rows = tables->rows;
	const IrtAnswer *answer = likelihood->answers;
	const IrtAnswer *const end = answer ? answer + likelihood->n_answers : NULL;
	const int mask = by_category(name.term) ? ~0 : 0;
	Quarter *const out = (Quarter *) sum->at;

	for (;;)
	{
		/* No call inside this loop, so that the sums stay in registers. */
		Quarter a = out[0], b = out[1], c = out[2], d = out[3];

		for (; answer < end && index[answer->group_item]; answer++)
		{
			const Quarter *row =
				(const Quarter *) rows[index[answer->group_item] + (answer->category & mask)].at;

			a += row[0];
			b += row[1];
			c += row[2];
			d += row[3];
		}
		out[0] = a;
		out[1] = b;
		out[2] = c;
		out[3] = d;
		if (answer == end)
			return;
		if (!add_group_item(tables, name, index, answer->group_item))
			add_afresh(tables, name, *answer++, sum);
	}
}

static void
sum_page(const IrtLikelihood *likelihood, PageName name, Row *sum)
{
	IrtTables *tables = likelihood->tables;

	if (tables->rows && tables->n_lacking > (size_t) PATIENCE * tables->capacity)
		forget(tables);

	RowIndex *index = tables->rows ? find_page(tables, name)->rows : NULL;

	if (!index || tables->n_lacking > 0)
		likelihood->host->poll(likelihood->host);
	if (!index && tables->rows)
		index = add_page(tables, name);
	*sum = (Row){0};
	if (index)
		add_kept(likelihood, name, index, sum);
	else
		for (int i = 0; i < likelihood->n_answers; i++)
			add_afresh(tables, name, likelihood->answers[i], sum);
}

/* The score, the information and Warm's J from one evaluation of each item. */
IRT_VECTORIZED static void
sum_warm_afresh(const IrtLikelihood *likelihood, PageName name, Row sums[3])
{
	Row p[IRT_MAX_CATEGORIES], first[IRT_MAX_CATEGORIES], second[IRT_MAX_CATEGORIES];

	likelihood->host->poll(likelihood->host);
	memset(sums, 0, 3 * sizeof(Row));
	for (int i = 0; i < likelihood->n_answers; i++)
	{
		const IrtAnswer answer = likelihood->answers[i];
		const IrtItem *item = &likelihood->tables->model->group_items[answer.group_item].item;
		const double slope = likelihood->tables->profiles[answer.group_item].slope;
		Row terms[3];

		evaluate_item(item, slope, name, p, first, second);
		IRT_SIMD
		for (int q = 0; q < IRT_PAGE_NODES; q++)
			terms[0].at[q] = slope * first[answer.category].at[q];
		irt_exp(p->at, (size_t) item->n_categories * IRT_PAGE_NODES);
		terms[1] = expectation(IRT_TERM_INFORMATION, item->n_categories, slope, p, first, second);
		terms[2] = expectation(IRT_TERM_WARM_J, item->n_categories, slope, p, first, second);
		for (int t = 0; t < 3; t++)
			add_row(&sums[t], &terms[t]);
	}
}

/* Copies the nodes that a page shares with the n from `first` on. */
static inline void
copy_nodes(const Row *sum, int64_t start, int64_t first, int n, double *sums)
{
	if (start >= first && start + IRT_PAGE_NODES <= first + n)
		memcpy(sums + (start - first), sum->at, sizeof sum->at);
	else
		for (int64_t node = IRT_MAX(start, first);
			 node < IRT_MIN(start + IRT_PAGE_NODES, first + n); node++)
			sums[node - first] = sum->at[node - start];
}

void
irt_likelihood_sum(const IrtLikelihood *likelihood, IrtLikelihoodTerm term, int level,
				   int64_t first, int n, double *sums)
{
	for (int64_t start = irt_page_start(level, first); start < first + n; start += IRT_PAGE_NODES)
	{
		Row sum;

		sum_page(likelihood, (PageName){start, level, term}, &sum);
		copy_nodes(&sum, start, first, n, sums);
	}
}

void
irt_likelihood_warm_sums(const IrtLikelihood *likelihood, int level, int64_t first, int n,
						 double *score, double *information, double *warm_j)
{
	static const IrtLikelihoodTerm terms[3] = {IRT_TERM_SCORE, IRT_TERM_INFORMATION,
											   IRT_TERM_WARM_J};
	double *const outputs[3] = {score, information, warm_j};

	for (int64_t start = irt_page_start(level, first); start < first + n; start += IRT_PAGE_NODES)
	{
		Row sums[3];

		if (likelihood->tables->rows)
			for (int t = 0; t < 3; t++)
				sum_page(likelihood, (PageName){start, level, terms[t]}, &sums[t]);
		else
			sum_warm_afresh(likelihood, (PageName){start, level, IRT_TERM_SCORE}, sums);
		for (int t = 0; t < 3; t++)
			copy_nodes(&sums[t], start, first, n, outputs[t]);
	}
}

void
irt_likelihood_limits(const IrtLikelihood *likelihood, double limits[2])
{
	Row sum;

	sum_page(likelihood, (PageName){.term = TERM_LIMITS}, &sum);
	limits[0] = sum.at[0];
	limits[1] = sum.at[1];
}

void
irt_likelihood_nonconcave_range(const IrtLikelihood *likelihood, double *low, double *high)
{
	*low = *high = 0;
	for (int i = 0; i < likelihood->n_answers; i++)
	{
		const IrtProfile *profile =
			&likelihood->tables->profiles[likelihood->answers[i].group_item];

		if (!profile->concave)
		{
			*low = IRT_MIN(profile->transition.low, *low);
			*high = IRT_MAX(profile->transition.high, *high);
		}
	}
}

double
irt_likelihood_steepness_between(const IrtLikelihood *likelihood, double low, double high)
{
	const IrtTables *tables = likelihood->tables;
	double steepness = 0;

	for (int i = 0; i < likelihood->n_answers; i++)
	{
		const int group_item = likelihood->answers[i].group_item;

		if (tables->profiles[group_item].steepness > steepness)
			steepness =
				fmax(steepness,
					 irt_profile_steepness_between(&tables->model->group_items[group_item].item,
												   &tables->profiles[group_item], low, high));
	}
	return steepness;
}
