#include "core/assembly/solver/simplex.h"

#include "core/base/random.h"
#include "core/base/vector.h"

/* These suit costs and coefficients of about 1 or less. */
#define FEASIBLE 1e-7
#define SMALLEST_PIVOT 1e-8
#define SMALLEST_PIVOT_SHARE 1e-3
#define NEGLIGIBLE 1e-12
#define PERTURBATION 1e-9

#define PIVOTS_BETWEEN_REFRESHES 400 /* and four more for each active row */
#define ROUNDS_THAT_DROP 3           /* slack rows; after those they would only come back */
#define STEPS_BETWEEN_ROUNDS                                                                       \
	100 /* at most, so that few are spent on a solution that breaks rows                           \
		 */
#define FIRST_ACTIVE_ROWS 512
#define ROWS_A_ROUND 64 /* or as many as are active */

/* The step in the prices at which a variable's reduced cost reaches 0. */
struct IrtBreakpoint
{
	double step;
	int variable;
};

IrtSimplex
irt_simplex_new(const IrtProgramme *programme, uint64_t seed)
{
	IrtHost *host = programme->host;
	const int n_columns = programme->n_columns, n = n_columns + programme->n_rows;
	IrtRandom random = irt_random_seed(seed);
	IrtSimplex simplex = {.basis = irt_lp_basis_new(programme),
						  .low = IRT_NEW_RAW(host, double, n),
						  .high = IRT_NEW_RAW(host, double, n),
						  .values = IRT_NEW(host, double, n),
						  .margins = IRT_NEW(host, double, n_columns),
						  .costs = IRT_NEW_RAW(host, double, n_columns),
						  .reduced = IRT_NEW(host, double, n),
						  .directions = IRT_NEW(host, double, n),
						  .pivot_row = IRT_NEW(host, double, n),
						  .breakpoints = IRT_NEW_RAW(host, IrtBreakpoint, n)};

	for (int j = 0; j < n_columns; j++)
	{
		simplex.low[j] = programme->columns[j].low;
		simplex.high[j] = programme->columns[j].high;
		simplex.costs[j] = programme->columns[j].cost - PERTURBATION * irt_random_uniform(&random);
		simplex.reduced[j] = simplex.costs[j];
	}
	for (int r = 0; r < programme->n_rows; r++)
	{
		simplex.low[n_columns + r] = programme->rows[r].low;
		simplex.high[n_columns + r] = programme->rows[r].high;
		if (!programme->rows[r].lazy && simplex.basis.n < FIRST_ACTIVE_ROWS)
			irt_lp_basis_activate(&simplex.basis, r);
	}
	return simplex;
}

static inline int
sum_in_slot(const IrtLpBasis *basis, int slot)
{
	return basis->programme->n_columns + basis->active[slot];
}

/* Changes a variable that is not basic. The basic ones follow in follow_moves(). */
static inline void
move_to_end(IrtSimplex *simplex, int variable, bool high)
{
	const double value = high ? simplex->high[variable] : simplex->low[variable];

	if (value != simplex->values[variable])
		irt_lp_basis_gather(&simplex->basis, variable, value - simplex->values[variable]);
	simplex->values[variable] = value;
	simplex->directions[variable] =
		simplex->low[variable] == simplex->high[variable] ? 0 : (high ? -1 : 1);
}

static void
move_basic(IrtSimplex *simplex, double scale)
{
	for (int p = 0; p < simplex->basis.n; p++)
		simplex->values[simplex->basis.basic[p]] -= scale * simplex->basis.solved[p];
}

static void
follow_moves(IrtSimplex *simplex)
{
	if (simplex->basis.n_touched == 0)
		return;
	irt_lp_basis_solve(&simplex->basis);
	move_basic(simplex, 1);
}

/* Puts each variable that is not basic at the end that its reduced cost favours. */
static void
settle(IrtSimplex *simplex)
{
	IrtLpBasis *basis = &simplex->basis;
	const int n_columns = basis->programme->n_columns;

	for (int i = 0; i < n_columns + basis->n; i++)
	{
		const int v = i < n_columns ? i : sum_in_slot(basis, i - n_columns);

		if (basis->position_of[v] >= 0)
			simplex->directions[v] = 0;
		else
			move_to_end(simplex, v,
						simplex->reduced[v] >
							(simplex->directions[v] < 0 ? -NEGLIGIBLE : NEGLIGIBLE));
	}
	basis->work += 3 * n_columns;
	follow_moves(simplex);
}

/* Computes everything afresh from the choice of basic variables. */
static void
refresh(IrtSimplex *simplex)
{
	IrtLpBasis *basis = &simplex->basis;
	const int n_columns = basis->programme->n_columns;
	double *prices = basis->solved;

	irt_lp_basis_refresh(basis);
	memset(prices, 0, (size_t) basis->n * sizeof(double));
	for (int p = 0; p < basis->n; p++)
		if (basis->basic[p] < n_columns)
			irt_add_scaled(prices, simplex->costs[basis->basic[p]], irt_inverse_row(basis, p),
						   (size_t) basis->n);
	memcpy(simplex->reduced, simplex->costs, (size_t) n_columns * sizeof(double));
	for (int slot = 0; slot < basis->n; slot++)
	{
		simplex->reduced[sum_in_slot(basis, slot)] = prices[slot];
		irt_lp_basis_add_row(basis, basis->active[slot], -prices[slot], simplex->reduced);
	}
	memset(simplex->values, 0, (size_t) (n_columns + basis->programme->n_rows) * sizeof(double));
	settle(simplex);
}

/* The most that costs . x + prices . (sums - A x) can be within the bounds, rounding allowed for.
 */
static double
lagrangian(IrtSimplex *simplex, const double *prices, double scale, bool with_costs)
{
	IrtLpBasis *basis = &simplex->basis;
	const IrtProgramme *programme = basis->programme;
	double most = 0, size = 0;

	for (int j = 0; j < programme->n_columns; j++)
		simplex->margins[j] = with_costs ? programme->columns[j].cost : 0;
	for (int slot = 0; slot < basis->n; slot++)
	{
		const int v = sum_in_slot(basis, slot);
		const double price = scale * prices[v];

		if (fabs(price) < NEGLIGIBLE)
			continue;

		const double term = price * (price > 0 ? simplex->high[v] : simplex->low[v]);

		irt_lp_basis_add_row(basis, basis->active[slot], -price, simplex->margins);
		most += term;
		size += fabs(term);
	}
	for (int j = 0; j < programme->n_columns; j++)
		most +=
			IRT_MAX(simplex->margins[j] * simplex->high[j], simplex->margins[j] * simplex->low[j]);
	basis->work += 2 * programme->n_columns;
	return isfinite(most) ? most + NEGLIGIBLE * (size + fabs(most)) : INFINITY;
}

static double
prove_bound(IrtSimplex *simplex)
{
	return simplex->bound = lagrangian(simplex, simplex->reduced, 1, true);
}

static inline double
excess(const IrtSimplex *simplex, int variable)
{
	const double value = simplex->values[variable];

	return IRT_MAX(simplex->low[variable] - value, value - simplex->high[variable]);
}

/* The position that is furthest out of bounds for its norm; -1 if none is. */
static int
choose_leaving(const IrtSimplex *simplex)
{
	const IrtLpBasis *basis = &simplex->basis;
	int best = -1;
	double best_merit = 0;

	for (int p = 0; p < basis->n; p++)
	{
		const double by = excess(simplex, basis->basic[p]);

		if (by > FEASIBLE && by * by > best_merit * basis->norms[p])
		{
			best = p;
			best_merit = by * by / basis->norms[p];
		}
	}
	return best;
}

static void
compute_pivot_row(IrtSimplex *simplex, int position)
{
	IrtLpBasis *basis = &simplex->basis;
	const double *row = irt_inverse_row(basis, position);

	memset(simplex->pivot_row, 0, (size_t) basis->programme->n_columns * sizeof(double));
	for (int slot = 0; slot < basis->n; slot++)
	{
		const bool counts = fabs(row[slot]) > NEGLIGIBLE;

		simplex->pivot_row[sum_in_slot(basis, slot)] = counts ? -row[slot] : 0;
		if (counts)
			irt_lp_basis_add_row(basis, basis->active[slot], row[slot], simplex->pivot_row);
	}
}

/* Lists the variables that can bring the leaving one back, up to the first that can do so alone. */
static int
list_breakpoints(IrtSimplex *simplex, double sign, double needed)
{
	const IrtLpBasis *basis = &simplex->basis;
	const int n_columns = basis->programme->n_columns;
	double limit = 1 / NEGLIGIBLE / NEGLIGIBLE;
	int n = 0, n_kept = 0;

	for (int i = 0; i < n_columns + basis->n; i++)
	{
		const int v = i < n_columns ? i : sum_in_slot(basis, i - n_columns);
		const double rate = sign * simplex->pivot_row[v] * simplex->directions[v];
		const double distance = fabs(simplex->reduced[v]);

		/* One test, which seldom passes, is much faster than two that are hard to predict. */
		if (!((rate > SMALLEST_PIVOT) & (distance <= limit * rate)))
			continue;
		simplex->breakpoints[n++] = (IrtBreakpoint){distance / rate, v};
		if (rate * (simplex->high[v] - simplex->low[v]) >= needed)
			limit = distance / rate;
	}
	for (int i = 0; i < n; i++)
		if (simplex->breakpoints[i].step <= limit)
			simplex->breakpoints[n_kept++] = simplex->breakpoints[i];
	simplex->basis.work += 2.5 * (n_columns + basis->n) + 15 * n;
	return n_kept;
}

static void
sift_down(IrtBreakpoint *heap, int n, int at)
{
	const IrtBreakpoint moved = heap[at];

	for (int child = 2 * at + 1; child < n; at = child, child = 2 * at + 1)
	{
		child += child + 1 < n && heap[child + 1].step < heap[child].step;
		if (heap[child].step >= moved.step)
			break;
		heap[at] = heap[child];
	}
	heap[at] = moved;
}

/* The entering variable, with those before it moved to their other ends; -1 if all are too few. */
static int
choose_entering(IrtSimplex *simplex, double sign, double needed)
{
	IrtBreakpoint *heap = simplex->breakpoints;
	const int n = list_breakpoints(simplex, sign, needed);
	int left = n;
	double largest = 0;

	for (int at = n / 2 - 1; at >= 0; at--)
		sift_down(heap, n, at);
	while (left > 0 && needed > FEASIBLE / 2)
	{
		const IrtBreakpoint first = heap[0];
		const double rate = fabs(simplex->pivot_row[first.variable]);

		needed -= rate * (simplex->high[first.variable] - simplex->low[first.variable]);
		largest = IRT_MAX(largest, rate);
		heap[0] = heap[--left];
		sift_down(heap, left, 0);
		heap[left] = first;
	}
	if (needed > FEASIBLE / 2)
		return -1;
	while (fabs(simplex->pivot_row[heap[left].variable]) < SMALLEST_PIVOT_SHARE * largest)
		left++;
	for (int i = left + 1; i < n; i++)
		move_to_end(simplex, heap[i].variable, simplex->directions[heap[i].variable] > 0);
	simplex->basis.work += 60 * (n - left);
	follow_moves(simplex);
	return heap[left].variable;
}

typedef enum Step
{
	STEP_TAKEN,
	STEP_IMPOSSIBLE,
	STEP_INACCURATE
} Step;

static Step
take_step(IrtSimplex *simplex, int position)
{
	IrtLpBasis *basis = &simplex->basis;
	const int leaving = basis->basic[position];
	const double sign = simplex->values[leaving] > simplex->high[leaving] ? 1 : -1;
	const double end = sign > 0 ? simplex->high[leaving] : simplex->low[leaving];

	compute_pivot_row(simplex, position);

	const int entering = choose_entering(simplex, sign, excess(simplex, leaving));

	if (entering < 0)
		return lagrangian(simplex, simplex->pivot_row, sign, false) < -FEASIBLE / 4
				   ? STEP_IMPOSSIBLE
				   : STEP_INACCURATE;
	irt_lp_basis_gather(basis, entering, 1);
	irt_lp_basis_solve(basis);

	const double pivot = basis->solved[position];

	if (!(fabs(pivot - simplex->pivot_row[entering]) < 1e-5 * fabs(pivot)))
		return STEP_INACCURATE;

	const double change = (simplex->values[leaving] - end) / pivot;
	const double step = simplex->reduced[entering] / pivot;

	move_basic(simplex, change);
	simplex->values[entering] += change;
	simplex->values[leaving] = end;
	irt_add_scaled(simplex->reduced, -step, simplex->pivot_row,
				   (size_t) basis->programme->n_columns);
	for (int slot = 0; slot < basis->n; slot++)
		simplex->reduced[sum_in_slot(basis, slot)] -=
			step * simplex->pivot_row[sum_in_slot(basis, slot)];
	simplex->reduced[entering] = 0;
	simplex->directions[entering] = 0;
	irt_lp_basis_pivot(basis, position, entering);
	move_to_end(simplex, leaving, sign > 0);
	basis->work += 200 + 10 * basis->n;
	return STEP_TAKEN;
}

static void
deactivate_slack_rows(IrtSimplex *simplex)
{
	IrtLpBasis *basis = &simplex->basis;

	for (int slot = basis->n - 1; slot >= 0; slot--)
	{
		const int row = basis->active[slot], v = sum_in_slot(basis, slot);

		if (basis->programme->rows[row].lazy && basis->position_of[v] >= 0)
			irt_lp_basis_deactivate(basis, row);
	}
}

/* Returns whether any rows were broken and found room. */
static bool
activate_broken_rows(IrtSimplex *simplex, bool make_room)
{
	IrtLpBasis *basis = &simplex->basis;
	const int n_columns = basis->programme->n_columns, n_rows = basis->programme->n_rows;
	double *sums = simplex->pivot_row + n_columns;
	int n_added = 0;

	if (basis->n == n_rows)
		return false;
	memset(sums, 0, (size_t) n_rows * sizeof(double));
	for (int j = 0; j < n_columns; j++)
		if (simplex->values[j] != 0)
			for (size_t t = basis->column_first[j]; t < basis->column_first[j + 1]; t++)
				sums[basis->by_column.indexes[t]] +=
					simplex->values[j] * basis->by_column.values[t];
	basis->work += 3 * (n_columns + n_rows);
	for (int r = 0; r < n_rows && n_added < IRT_MAX(ROWS_A_ROUND, basis->n - n_added); r++)
	{
		const int v = n_columns + r;

		if (basis->slot_of[r] >= 0)
			continue;
		simplex->values[v] = sums[r];
		if (excess(simplex, v) <= FEASIBLE)
			continue;
		if (n_added == 0 && (make_room || basis->n == IRT_MAX_ACTIVE_ROWS))
			deactivate_slack_rows(simplex);
		if (basis->n == IRT_MAX_ACTIVE_ROWS)
			break;
		simplex->reduced[v] = simplex->directions[v] = 0;
		irt_lp_basis_activate(basis, r);
		n_added++;
	}
	return n_added > 0;
}

bool
irt_simplex_solve(IrtSimplex *simplex, double cutoff, double max_work)
{
	IrtLpBasis *basis = &simplex->basis;
	const size_t n_columns = (size_t) basis->programme->n_columns;
	Step step = basis->programme->impossible ? STEP_IMPOSSIBLE : STEP_TAKEN;
	int n_rounds = 0, n_steps = 0;

	settle(simplex);
	while (step != STEP_IMPOSSIBLE && basis->work < max_work)
	{
		if (step == STEP_INACCURATE && basis->n_pivots == 0)
			break;
		if (step == STEP_INACCURATE || basis->n_pivots > PIVOTS_BETWEEN_REFRESHES + 4 * basis->n)
			refresh(simplex);
		if (irt_dot(simplex->costs, simplex->values, n_columns) < cutoff &&
			prove_bound(simplex) <= cutoff)
			return false;

		if (++n_steps % STEPS_BETWEEN_ROUNDS == 0)
			activate_broken_rows(simplex, true);

		const int position = choose_leaving(simplex);

		if (position < 0 && !activate_broken_rows(simplex, n_rounds++ < ROUNDS_THAT_DROP))
			return prove_bound(simplex) > cutoff;
		step = position < 0 ? STEP_TAKEN : take_step(simplex, position);
	}
	simplex->bound = step == STEP_IMPOSSIBLE ? -INFINITY : prove_bound(simplex);
	return false;
}

void
irt_simplex_profits(IrtSimplex *simplex, double *profits)
{
	IrtLpBasis *basis = &simplex->basis;

	for (int j = 0; j < basis->programme->n_columns; j++)
		profits[j] = basis->programme->columns[j].cost;
	for (int slot = 0; slot < basis->n; slot++)
		if (!basis->programme->rows[basis->active[slot]].lazy)
			irt_lp_basis_add_row(basis, basis->active[slot],
								 -simplex->reduced[sum_in_slot(basis, slot)], profits);
}
