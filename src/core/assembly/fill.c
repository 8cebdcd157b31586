/* The first forms, or a proof that there are none. */
#include "core/assembly/search.h"

#define CANDIDATES 100    /* units outside the relaxation's solution that a form may take */
#define FORMS_SAMPLED 3.0 /* it may take so many forms' worth of those in it */

#define WORK_A_FORM 1e7
#define WORK_TO_FIND 4e7    /* for one attempt at a form */
#define WORK_TO_GIVE_UP 5e9 /* in attempts that fail */
#define MAX_RECENTRINGS 3
#define MAX_WIDTH 16
#define MAXIMIZE_GAP 0.004
#define MATCH_GAP 0.02 /* wider, as exchanges follow */
#define MAX_EXACT_COLUMNS 20000
#define WHOLE 1e-6

double
irt_gap_as_score(const IrtFormSearch *search, double gap, int n_forms)
{
	const IrtPool *pool = search->pool;

	if (irt_pool_maximizes(pool))
		return gap * search->bound / (1 + gap);

	const double least = sqrt(fmax(-search->bound, 0) / (pool->n_forms * pool->n_points));

	return n_forms * pool->n_points * gap * (2 * least + gap);
}

void
irt_flag_candidates(IrtFormSearch *search, const IrtRelaxation *relaxation, int class,
					const bool *skipped, double wanted, double share, bool *flags)
{
	for (int i = 0; i < relaxation->n_ranked && wanted > 0; i++)
	{
		const int u = relaxation->classes[class].ranked[i];

		if (skipped[u] || !irt_unit_is_left(&search->forms, u) ||
			irt_random_uniform(&search->random) < share)
			continue;
		flags[u] = true;
		wanted -= search->pool->units[u].size > 0 ? 1 : irt_passage_of(search->pool, u)->units.n;
	}
}

/* By leader: a sample of the relaxation's solution, with about so many forms' worth of `class`. */
static const bool *
sample_units(IrtFormSearch *search, const IrtRelaxation *relaxation, int class, double n_sampled,
			 bool *taken)
{
	const IrtPool *pool = search->pool;
	bool *sampled = IRT_NEW(search->host, bool, pool->n_units);
	int n_empty[IRT_MAX_FORM_CLASSES] = {0}, n_all = 0;

	for (int f = 0; f < pool->n_forms; f++)
	{
		n_empty[relaxation->class_of[f]] += search->forms.forms[f].n == 0;
		n_all += search->forms.forms[f].n == 0;
	}
	for (int c = 0; c < relaxation->n_classes; c++)
		for (int u = 0; n_empty[c] > 0 && u < pool->n_units; u++)
		{
			const double share = relaxation->classes[c].shares[u];
			const int leader = pool->units[u].leader;

			if (fabs(share) < WHOLE)
				continue;
			taken[leader] = true;

			/* What cannot stay as it is must be free: a fraction, or a unit that every form has. */
			sampled[leader] |= fabs(share - round(share)) > WHOLE || share < 0 ||
							   share > n_empty[c] - (c == class) + WHOLE ||
							   (u == leader && irt_random_uniform(&search->random) *
													   (c == class ? n_empty[c] : n_all) <
												   n_sampled * share);
		}
	return sampled;
}

/* Frees a sample of the relaxation's solution, and the best units outside it. The rest stays. */
static void
free_units(IrtFormSearch *search, const IrtRelaxation *relaxation, IrtSubproblem *subproblem,
		   int width)
{
	const IrtPool *pool = search->pool;
	const int own = relaxation->class_of[subproblem->blocks[0].forms[0]];
	bool *taken = IRT_NEW(search->host, bool, pool->n_units);
	bool *flags = IRT_NEW_RAW(search->host, bool, pool->n_units);
	const bool *sampled = sample_units(search, relaxation, own, FORMS_SAMPLED * width, taken);

	for (int b = 0; b < subproblem->n_blocks; b++)
	{
		IrtBlock *block = &subproblem->blocks[b];
		const int c = relaxation->class_of[block->forms[0]];

		memcpy(flags, sampled, (size_t) pool->n_units * sizeof(bool));
		irt_flag_candidates(search, relaxation, c, taken, CANDIDATES * width, 0, flags);
		for (int u = 0; u < pool->n_units; u++)
			if (!flags[pool->units[u].leader])
				block->counts[u] = b == 0 ? 0 : (int) (relaxation->classes[c].shares[u] + 0.5);
	}
}

/* Each way drops more, so that branching is faster where forms that keep the rules are rare. */
typedef enum Way
{
	WITH_OTHERS, /* beside the forms still empty, whose shares it brings up to date */
	ALONE,
	WITHOUT_GOAL,
	N_WAYS
} Way;

static bool
fill_one_way(IrtFormSearch *search, IrtRelaxation *relaxation, int form, int width, Way way)
{
	const IrtMark mark = irt_mark(search->host);
	const IrtPool *pool = search->pool;

	IrtSubproblem subproblem =
		irt_subproblem_new(search->host, &search->forms, 1 + relaxation->n_classes);

	irt_add_form_block(&subproblem, form, IRT_UNIT_FREE);
	if (way == WITH_OTHERS)
		irt_add_class_blocks(&subproblem, relaxation, form, false);
	free_units(search, relaxation, &subproblem, width);

	const double gap = irt_pool_maximizes(pool) ? MAXIMIZE_GAP : MATCH_GAP;
	const IrtBranchResult result = irt_solve_subproblem(
		&subproblem, way != WITHOUT_GOAL,
		(IrtBranchOptions){-INFINITY, irt_gap_as_score(search, gap, 1), WORK_A_FORM,
						   WORK_TO_FIND * width + 1e3 * width * pool->n_places * pool->n_points,
						   irt_random_bits(&search->random)});

	for (int b = 1; result.values && b < subproblem.n_blocks; b++)
	{
		const IrtBlock *block = &subproblem.blocks[b];

		for (int u = 0; u < pool->n_units; u++)
			relaxation->classes[relaxation->class_of[block->forms[0]]].shares[u] =
				irt_block_count(block, result.values, u);
	}
	search->work += result.work;
	irt_release(search->host, mark);
	return result.values != NULL;
}

static bool
fill_form(IrtFormSearch *search, IrtRelaxation *relaxation, int form, int width)
{
	for (Way way = WITH_OTHERS; way < N_WAYS && relaxation->bound > -INFINITY; way++)
		if (fill_one_way(search, relaxation, form, width, way))
		{
			if (way != WITH_OTHERS)
				search->work += irt_relax(search->host, relaxation, &search->forms,
										  irt_random_bits(&search->random));
			return true;
		}
	return false;
}

/* Either the forms in blocks of their classes, or each form as it is. */
static bool
prove_one_way(IrtFormSearch *search, bool exact, bool fractions, double work, bool fill)
{
	const IrtMark mark = irt_mark(search->host);
	IrtSubproblem subproblem =
		irt_subproblem_new(search->host, &search->forms, search->pool->n_forms);

	for (int f = 0; exact && f < search->pool->n_forms; f++)
		irt_add_form_block(&subproblem, f, IRT_UNIT_FREE);
	subproblem.fills = fill;
	if (!exact)
		irt_add_class_blocks(&subproblem, &search->root, -1, !fractions);

	const IrtBranchResult result = irt_solve_subproblem(
		&subproblem, false,
		(IrtBranchOptions){-INFINITY, 1e100, 0, work, irt_random_bits(&search->random)});

	search->work += result.work;
	irt_release(search->host, mark);
	return result.bound == -INFINITY;
}

bool
irt_prove_no_forms(IrtFormSearch *search, bool fractions, double work, bool fill)
{
	const IrtPool *pool = search->pool;
	const double n_pairs = pool->max_uses > 1 ? pool->n_forms * (pool->n_forms - 1) / 2.0 : 0;
	const bool exact =
		!fractions &&
		(pool->n_forms == 1 || (pool->n_forms + n_pairs) * pool->n_units <= MAX_EXACT_COLUMNS);

	return ((pool->n_forms > 1 || !exact) &&
			prove_one_way(search, false, fractions, work, false)) ||
		   (exact && prove_one_way(search, true, false, work, fill));
}

static int
first_empty(const IrtForms *forms)
{
	for (int f = 0; f < forms->pool->n_forms; f++)
		if (forms->forms[f].n == 0)
			return f;
	return -1;
}

/* Forms that are filled may have left no way to fill the others. */
static void
empty_some_form(IrtFormSearch *search)
{
	const int n = search->pool->n_forms,
			  start = (int) (irt_random_bits(&search->random) % (uint64_t) n);

	for (int i = 0; i < n; i++)
		if (search->forms.forms[(start + i) % n].n > 0)
		{
			irt_form_empty(&search->forms, (start + i) % n);
			return;
		}
}

/* Tries the whole programme from the start. Unless that fills the forms, they stay as they were. */
static bool
try_proof(IrtFormSearch *search, double work)
{
	IrtForms partial = search->forms;

	search->forms = irt_forms_new(search->host, search->pool);
	search->forms.centres = partial.centres;

	const bool proven = irt_prove_no_forms(search, false, work, true);

	if (first_empty(&search->forms) >= 0)
		search->forms = partial;
	return proven;
}

static IrtRelaxation
copy_relaxation(IrtFormSearch *search)
{
	IrtRelaxation copy = search->root;
	const int n = search->pool->n_units;

	for (IrtFormClass *class = copy.classes; class < copy.classes + copy.n_classes; class ++)
		*class = (IrtFormClass){IRT_COPY(search->host, double, class->shares, n),
								IRT_COPY(search->host, double, class->margins, n),
								IRT_COPY(search->host, double, class->profits, n),
								IRT_COPY(search->host, int, class->ranked, n)};
	return copy;
}

IrtFillOutcome
irt_fill_forms(IrtHost *host, const IrtPool *pool, IrtFormSearch *search)
{
	*search = (IrtFormSearch){host, pool, irt_forms_new(host, pool), irt_relaxation_new(host, pool),
							  .random = irt_random_seed(1)};
	search->work = irt_relax(host, &search->root, &search->forms, 0);
	if (search->root.bound == -INFINITY)
		return IRT_NO_FRACTIONS;
	for (int i = 0; i < MAX_RECENTRINGS && !irt_pool_maximizes(pool) &&
					irt_recentre(&search->root, &search->forms);
		 i++)
		search->work += irt_relax(host, &search->root, &search->forms, 0);
	search->bound = search->root.bound;

	IrtRelaxation relaxation = copy_relaxation(search);
	double wasted = 0, next_proof = 0, since = search->work;
	int width = 1, n_failures = 0, fewest_empty = pool->n_forms, n_empty = pool->n_forms;

	for (int form = 0; form >= 0; form = first_empty(&search->forms))
	{
		if (fill_form(search, &relaxation, form, width))
		{
			/* Work counts as wasted until more forms are filled than ever before. */
			if (--n_empty < fewest_empty)
			{
				fewest_empty = n_empty;
				since = search->work;
				width = IRT_MAX(width / 2, 1);
			}
			continue;
		}
		wasted += search->work - since;
		since = search->work;
		if (wasted > WORK_TO_GIVE_UP)
			return IRT_GAVE_UP;
		if (++n_failures > 1 && wasted > next_proof)
		{
			if (try_proof(search, wasted / 4))
				return IRT_NO_FORMS;
			if (first_empty(&search->forms) < 0)
				break;
			next_proof = 3 * wasted;
		}
		if (n_empty < pool->n_forms && (relaxation.bound == -INFINITY || n_failures % 2 == 0))
		{
			empty_some_form(search);
			n_empty++;
		}
		else
			width = IRT_MIN(2 * width, MAX_WIDTH);
		search->work +=
			irt_relax(host, &relaxation, &search->forms, irt_random_bits(&search->random));
	}
	return IRT_FILLED;
}
