/* Assembly against exhaustive search on seeded small banks, and on large ones with a known answer.
 */
#include "check.h"
#include "random_bank.h"
#include "test_host.h"

#include "core/assembly/search.h"

#define N_POINTS 5
#define MAX_SMALL 20
#define MAX_RULES 40
#define MAX_FORMS 3
#define N_TRIALS 360

static IrtHost host;
static IrtRandom stream;
static const double thetas[N_POINTS] = {-2, -1, 0, 1, 2};
static const char *const families[] = {"2pl", "3pl", "grm", "hybrid", "rasch"};

/* A small problem, with sets of items as bits. */
typedef struct Small
{
	const IrtModel *model;
	IrtBlueprint blueprint;
	IrtFormRule rules[MAX_RULES];
	IrtRange ranges[MAX_RULES];
	IrtLinkedSet sets[3];
	int lengths[MAX_FORMS];
	double target[MAX_FORMS][N_POINTS], expected[MAX_FORMS][N_POINTS];
	double information[MAX_SMALL][N_POINTS], scores[MAX_SMALL][N_POINTS], minutes[MAX_SMALL];
	unsigned required, excluded, rule_bits[MAX_RULES], set_bits[3];
	bool held_to_target; /* only forms whose status is ok are allowed */
	/* For each form, the choices that keep its own rules, and their losses. */
	unsigned *choices[MAX_FORMS];
	double *losses[MAX_FORMS];
	int n_choices[MAX_FORMS];
} Small;

static IrtItemSet
set_of(unsigned bits)
{
	IrtItemSet set = {IRT_NEW(&host, int, MAX_SMALL), 0};

	for (int i = 0; i < MAX_SMALL; i++)
		if (bits >> i & 1)
			set.items[set.n++] = i;
	return set;
}

static IrtFormRule *
add_rule(Small *small, IrtFormRuleKind kind, unsigned bits, double low, double high)
{
	const int r = small->blueprint.n_rules++;

	small->rule_bits[r] = bits;
	small->ranges[r] = (IrtRange){low, high};
	small->rules[r] =
		(IrtFormRule){kind, .label = "label", set_of(bits), .ranges = &small->ranges[r]};
	return &small->rules[r];
}

/* Two crossed classifications, enemies, and perhaps a required and an excluded item. */
static void
constrain(Small *small)
{
	const int n = small->model->n_items, length = small->blueprint.length;
	unsigned topics[3] = {0}, format = 0;

	for (int i = 0; i < n; i++)
	{
		topics[draw_below(&stream, 3)] |= 1u << i;
		format |= (unsigned) draw_below(&stream, 2) << i;
	}
	for (int t = 0; t < 3; t++)
	{
		const int low = (length + t) / 3 - (draw_below(&stream, 3) == 0);

		add_rule(small, IRT_RULE_CONTENT, topics[t], low, low + draw_below(&stream, 3));
	}

	const int half = length / 2;

	add_rule(small, IRT_RULE_CONTENT, format, half, half + draw_below(&stream, 2));
	for (int e = 0; e < 5; e++)
	{
		const unsigned one = 1u << draw_below(&stream, n);

		add_rule(small, IRT_RULE_ENEMIES, one | 1u << draw_below(&stream, n), 0, 1);
	}
	small->required = (unsigned) draw_below(&stream, 2) << draw_below(&stream, n);
	small->excluded = (unsigned) draw_below(&stream, 2) << draw_below(&stream, n);
	small->blueprint.required = set_of(small->required);
	small->blueprint.excluded = set_of(small->excluded);
}

/* Two passages, of which a form has at most one; an all-or-none pair; and a total. */
static void
add_sets_and_total(Small *small)
{
	static int passages[] = {0, 1};
	const double length = small->blueprint.length;

	small->set_bits[0] = 07;
	small->set_bits[1] = 070;
	small->set_bits[2] = 3u << (draw_below(&stream, 2) ? 4 : 7);
	for (int s = 0; s < 3; s++)
		small->sets[s] = (IrtLinkedSet){"set", set_of(small->set_bits[s]), s < 2, 2 - s, 3 - s};
	small->blueprint.n_sets = 3;
	add_rule(small, IRT_RULE_CONTENT, 0, 0, 1)->sets = (IrtItemSet){passages, 2};
	for (int i = 0; i < small->model->n_items; i++)
		small->minutes[i] = draw_between(&stream, 0.5, 3.5);
	add_rule(small, IRT_RULE_TOTAL, 0, 1.5 * length, 2.4 * length)->values = small->minutes;
}

static void
draw_targets(Small *small, bool by_form)
{
	const int n = small->model->n_items;
	const double height = draw_between(&stream, 0.8, 1.5);

	for (int i = 0; i < n; i++)
		for (int k = 0; k < N_POINTS; k++)
		{
			const IrtItem *item = &small->model->group_items[i].item;
			double eta;
			IrtItemMoments moments;

			irt_line_etas(item, &(IrtLine){&thetas[k], 1}, &eta);
			irt_item_moments(item, &eta, 1, &moments);
			small->scores[i][k] = moments.expected;
			small->information[i][k] = bank_information(small->model, i, thetas[k]);
		}
	for (int f = 0; f < small->blueprint.n_forms; f++)
	{
		small->lengths[f] = small->blueprint.length - (by_form && f == 1);
		for (int k = 0; k < N_POINTS; k++)
			for (int i = 0; i < n; i++)
			{
				const double share = (double) small->lengths[f] / n;

				small->target[f][k] += height * small->information[i][k] * share *
									   (1 + by_form * 0.1 * (f - 1) * thetas[k]);
				small->expected[f][k] += small->scores[i][k] * share;
			}
	}
}

static void
draw_small(Small *small, int trial)
{
	static const int n_items[] = {20, 14, 11}, lengths[] = {7, 4, 3};
	const int shape = trial % 3, length = lengths[shape];

	*small = (Small){.model = draw_bank(&host, &stream, families[trial % 5], n_items[shape], 2)};
	small->blueprint =
		(IrtBlueprint){.length = length,
					   .n_forms = shape + 1,
					   .max_uses = 1 + draw_below(&stream, 2),
					   .max_overlap = (int[]){1, 2, 0, IRT_DISTINCT_FORMS}[draw_below(&stream, 4)],
					   .goal = trial % 2 ? IRT_GOAL_MAXIMIZE : IRT_GOAL_MATCH,
					   .line = {thetas, N_POINTS, NULL},
					   .target = small->target[0],
					   .group = IRT_ALL_GROUPS,
					   .rules = small->rules,
					   .sets = small->sets,
					   .lengths = small->lengths,
					   .expected = trial % 7 == 0 ? small->expected[0] : NULL,
					   .expected_within = 0.6};
	draw_targets(small, trial % 11 < 4);
	if (trial % 8 >= 4)
		constrain(small);
	if (trial % 8 >= 2 && trial % 8 < 6)
		add_sets_and_total(small);
}

static double
sum_at(const double (*values)[N_POINTS], unsigned form, int k)
{
	double sum = 0;

	for (; form; form &= form - 1)
		sum += values[__builtin_ctz(form)][k];
	return sum;
}

static bool
keeps_curves(const Small *small, int f, unsigned form)
{
	for (int k = 0; k < N_POINTS; k++)
	{
		const double ratio = sum_at(small->information, form, k) / small->target[f][k];

		if (small->blueprint.expected &&
			fabs(sum_at(small->scores, form, k) - small->expected[f][k]) > 0.6)
			return false;
		if (small->held_to_target &&
			(small->blueprint.goal == IRT_GOAL_MATCH ? fabs(ratio - 1) > 0.05 : ratio < 1))
			return false;
	}
	return true;
}

static bool
form_allowed(const Small *small, int f, unsigned form)
{
	if (__builtin_popcount(form) != small->lengths[f] || (small->required & ~form) ||
		(form & small->excluded))
		return false;
	for (int s = 0; s < small->blueprint.n_sets; s++)
	{
		const IrtLinkedSet *set = &small->sets[s];
		const int count = __builtin_popcount(form & small->set_bits[s]);

		if (count > 0 && (set->is_passage ? count < set->low || count > set->high : count < 2))
			return false;
	}
	for (int r = 0; r < small->blueprint.n_rules; r++)
	{
		double sum = __builtin_popcount(form & small->rule_bits[r]);

		for (int s = 0; s < small->rules[r].sets.n; s++)
			sum += (form & small->set_bits[s]) != 0;
		for (int i = 0; small->rules[r].values && i < small->model->n_items; i++)
			sum += form >> i & 1 ? small->minutes[i] : 0;
		if (sum < small->ranges[r].low || sum > small->ranges[r].high)
			return false;
	}
	return keeps_curves(small, f, form);
}

/* The items whose uses count, and above them a bit for each passage whose uses do. */
static unsigned
counted(const Small *small, unsigned form)
{
	const bool pair_required = small->required & small->set_bits[2];
	const unsigned required = small->required | (pair_required ? small->set_bits[2] : 0);
	unsigned bits = form & ~required;

	for (int s = 0; s < 2; s++)
		if ((form & small->set_bits[s]) && !(required & small->set_bits[s]))
			bits |= 1u << (MAX_SMALL + s);
	return bits;
}

static bool
may_join(const Small *small, const unsigned *forms, int n, unsigned form)
{
	const unsigned bits = counted(small, form);

	for (int f = 0; f < n; f++)
	{
		const unsigned shared = bits & counted(small, forms[f]);

		if (small->blueprint.max_uses == 1 ? shared != 0
			: small->blueprint.max_overlap == IRT_DISTINCT_FORMS
				? form == forms[f]
				: __builtin_popcount(shared & ((1u << MAX_SMALL) - 1)) >
					  small->blueprint.max_overlap)
			return false;
	}
	return n < 2 || !(bits & counted(small, forms[0]) & counted(small, forms[1]));
}

/* The sum of squares, or minus the lowest ratio. */
static double
form_loss(const Small *small, int f, unsigned form)
{
	double squares = 0, ratio = INFINITY;

	for (int k = 0; k < N_POINTS; k++)
	{
		const double sum = sum_at(small->information, form, k);

		squares += pow(sum - small->target[f][k], 2);
		ratio = fmin(ratio, sum / small->target[f][k]);
	}
	return small->blueprint.goal == IRT_GOAL_MATCH ? squares : -ratio;
}

static double
join_losses(const Small *small, int n_before, double before, double loss)
{
	if (n_before == 0)
		return loss;
	return small->blueprint.goal == IRT_GOAL_MATCH ? before + loss : fmax(before, loss);
}

/* A loss only grows as forms are added, so `least`, the best so far, cuts the search short. */
static double
least_loss(const Small *small, unsigned *chosen, int n, double loss, double least)
{
	if (n == small->blueprint.n_forms)
		return loss;
	for (int c = 0; c < small->n_choices[n]; c++)
	{
		const double joined = join_losses(small, n, loss, small->losses[n][c]);

		if (joined < least && may_join(small, chosen, n, chosen[n] = small->choices[n][c]))
			least = least_loss(small, chosen, n + 1, joined, least);
	}
	return least;
}

static double
exhaustive_loss(Small *small)
{
	const unsigned end = 1u << small->model->n_items;
	unsigned chosen[MAX_FORMS];

	for (int f = 0; f < small->blueprint.n_forms; f++)
	{
		small->choices[f] = IRT_NEW_RAW(&host, unsigned, end);
		small->losses[f] = IRT_NEW_RAW(&host, double, end);
		small->n_choices[f] = 0;

		/* The next larger number with as many bits set. */
		for (unsigned form = (1u << small->lengths[f]) - 1, carried; form < end;
			 carried = form + (form & -form),
					  form = carried | (form ^ carried) >> (2 + __builtin_ctz(form)))
			if (form_allowed(small, f, form))
			{
				small->choices[f][small->n_choices[f]] = form;
				small->losses[f][small->n_choices[f]++] = form_loss(small, f, form);
			}
	}
	return least_loss(small, chosen, 0, 0, INFINITY);
}

static double
checked_loss(const Small *small, const IrtAssembly *assembly)
{
	unsigned forms[MAX_FORMS] = {0};
	double loss = 0;

	for (int f = 0; f < small->blueprint.n_forms; f++)
	{
		const IrtAssembledForm *form = &assembly->forms[f];

		for (int i = 0; i < small->lengths[f]; i++)
			forms[f] |= 1u << form->items[i];
		CHECK(form_allowed(small, f, forms[f]) && may_join(small, forms, f, forms[f]));
		CHECK_NEAR(small->blueprint.goal == IRT_GOAL_MATCH ? N_POINTS * pow(form->deviation, 2)
														   : -form->ratio,
				   form_loss(small, f, forms[f]), 1e-9);
		loss = join_losses(small, f, loss, form_loss(small, f, forms[f]));
	}
	return loss;
}

static double
true_gap(const Small *small, double loss, double best)
{
	double squares = 0;

	for (int f = 0; f < small->blueprint.n_forms; f++)
		for (int k = 0; k < N_POINTS; k++)
			squares += pow(small->target[f][k], 2);
	return small->blueprint.goal == IRT_GOAL_MATCH ? (sqrt(loss) - sqrt(best)) / sqrt(squares)
												   : best / loss - 1;
}

/* Returns whether the target could be reached. */
static bool
check_solution(Small *small, const IrtAssembly *assembly, double best, int trial)
{
	small->held_to_target = true;

	const double best_on_target = exhaustive_loss(small);

	small->held_to_target = isfinite(best_on_target);

	const double loss = checked_loss(small, assembly),
				 wanted = small->held_to_target ? best_on_target : best;

	if (!CHECK(fabs(loss - wanted) <= 1e-6 * fabs(wanted)) ||
		!CHECK(assembly->gap >= true_gap(small, loss, best) - 1e-9))
		fprintf(stderr, "    trial %d has the loss %g for %g, and gap %g\n", trial, loss, wanted,
				assembly->gap);
	for (int f = 0; f < small->blueprint.n_forms; f++)
		CHECK(small->held_to_target ? strcmp(assembly->forms[f].status, "ok") == 0
									: strcmp(assembly->forms[f].status, "below_target") != 0);
	return small->held_to_target;
}

static void
check_small_banks(void)
{
	int n_solved = 0, n_reached = 0, n_proved = 0;

	for (int trial = 0; trial < N_TRIALS; trial++)
	{
		Small small;
		IrtAssembly assembly;

		draw_small(&small, trial);

		const double best = exhaustive_loss(&small);
		const bool found = irt_assemble_forms(&host, small.model, &small.blueprint, &assembly);

		if (!CHECK(found == isfinite(best)))
			fprintf(stderr, "    trial %d: %s\n", trial, found ? "found" : host.error.message);
		else if (found)
		{
			n_reached += check_solution(&small, &assembly, best, trial);
			n_solved++;
		}
		else
			n_proved += CHECK(host.error.status == IRT_BAD_ARGUMENT);
		irt_release(&host, NULL);
	}
	printf("%d solved, %d of them on target; %d proved to have no solution\n", n_solved, n_reached,
		   n_proved);
	CHECK(n_solved > N_TRIALS / 2 && n_reached > N_TRIALS / 20 && n_proved > N_TRIALS / 20);
}

/* Small banks are solved whole, so the bound that large ones use is asked for here. */
static void
check_bound_by_one_form(void)
{
	int n_bounded = 0, n_lowered = 0;

	for (int trial = 1; trial < 2 * N_TRIALS; trial += 2)
	{
		Small small;
		IrtPool pool;
		IrtFormSearch search;

		irt_release(&host, NULL);
		if (trial % 3 == 0)
			continue;
		draw_small(&small, trial);

		const double best = -exhaustive_loss(&small);

		if (!isfinite(best) || !irt_pool_build(&host, small.model, &small.blueprint, &pool) ||
			!CHECK(irt_fill_forms(&host, &pool, &search) == IRT_FILLED))
			continue;

		const double bound = irt_bound_by_one_form(&search, 0.999 * best / pool.scale, 1e9).bound;

		CHECK(bound * pool.scale >= best - 1e-9);
		n_bounded += isfinite(bound);
		n_lowered += bound < 0.999 * search.root.bound;
	}
	printf("%d bounds from one form, %d of them below the relaxation's\n", n_bounded, n_lowered);
	CHECK(n_bounded > N_TRIALS / 5 && n_lowered > n_bounded / 3);
}

/* The loss of the search's forms, which must keep every rule. */
static double
loss_of_search(const Small *small, const IrtFormSearch *search)
{
	unsigned forms[MAX_FORMS] = {0};
	double loss = 0;

	for (int f = 0; f < small->blueprint.n_forms; f++)
	{
		const IrtFormUnits *form = &search->forms.forms[f];

		for (int i = 0; i < small->model->n_items; i++)
			for (int u = 0; u < form->n; u++)
				forms[f] |= (unsigned) (search->pool->unit_of[i] == form->units[u]) << i;
		CHECK(form_allowed(small, f, forms[f]) && may_join(small, forms, f, forms[f]));
		loss = join_losses(small, f, loss, form_loss(small, f, forms[f]));
	}
	return loss;
}

/* Nor do small banks reach the walk. Alone, it takes forms that only keep the rules to the best. */
static void
check_walk(void)
{
	int n_walked[2] = {0}, n_best[2] = {0};

	for (int trial = 1; trial < N_TRIALS; trial += 2)
	{
		Small small;
		IrtPool pool;
		IrtFormSearch search;

		irt_release(&host, NULL);
		draw_small(&small, trial);

		const double best = exhaustive_loss(&small);
		const int n_forms = small.blueprint.n_forms;

		if (!isfinite(best) || !irt_pool_build(&host, small.model, &small.blueprint, &pool) ||
			!CHECK(irt_fill_forms(&host, &pool, &search) == IRT_FILLED))
			continue;
		search.forms = irt_forms_new(&host, &pool);
		irt_prove_no_forms(&search, false, 1e9, true);

		double loss = loss_of_search(&small, &search);

		if (loss < best + 1e-9 || !CHECK(irt_walk_suits(&search)))
			continue;
		for (int round = 0; round < 3 * n_forms && loss > best + 1e-9; round++)
		{
			const double before = loss;

			irt_walk_forms(&search, irt_worst_form(&search.forms), 3e6);
			loss = loss_of_search(&small, &search);
			CHECK(loss <= before && loss >= best - 1e-9);
		}
		n_walked[n_forms > 1]++;
		n_best[n_forms > 1] += loss < best + 1e-9;
	}
	printf("the walk found the best form in %d of %d, and the best forms in %d of %d\n", n_best[0],
		   n_walked[0], n_best[1], n_walked[1]);
	CHECK(n_walked[0] > 30 && n_best[0] > 0.9 * n_walked[0]);
	CHECK(n_walked[1] > 30 && n_best[1] > 0.5 * n_walked[1]);
}

/* The least deviation or highest ratio of three items, of which one has an even index. */
static double
best_of_three(double (*information)[N_POINTS], int n, const double *target, IrtGoal goal)
{
	double best = INFINITY;

	for (int even = 0; even < n; even += 2)
		for (int a = 1; a < n; a += 2)
			for (int b = a + 2; b < n; b += 2)
			{
				double squares = 0, ratio = INFINITY;

				for (int k = 0; k < N_POINTS; k++)
				{
					const double sum = information[even][k] + information[a][k] + information[b][k];

					squares += (sum - target[k]) * (sum - target[k]);
					ratio = IRT_MIN(ratio, sum / target[k]);
				}
				best = IRT_MIN(best, goal == IRT_GOAL_MATCH ? sqrt(squares / N_POINTS) : -ratio);
			}
	return fabs(best);
}

/* Banks too large to be solved whole at once, where the search stops with a gap. */
static void
check_gap(int trial)
{
	enum
	{
		N_ITEMS = 200
	};
	const IrtModel *model = draw_bank(&host, &stream, families[trial % 5], N_ITEMS, 2);
	const IrtFormRule even = {IRT_RULE_CONTENT,
							  .label = "even",
							  {IRT_NEW(&host, int, N_ITEMS), N_ITEMS / 2},
							  .ranges = &(IrtRange){1, 1}};
	double information[N_ITEMS][N_POINTS], target[N_POINTS], squares = 0;
	const IrtBlueprint blueprint = {3,
									1,
									1,
									.goal = trial % 2,
									.line = {thetas, N_POINTS},
									.target = target,
									.group = IRT_ALL_GROUPS,
									.rules = &even,
									.n_rules = 1};
	IrtAssembly assembly;

	for (int i = 0; i < N_ITEMS; i++)
	{
		even.set.items[i / 2] = i / 2 * 2;
		for (int k = 0; k < N_POINTS; k++)
			information[i][k] = bank_information(model, i, thetas[k]);
	}
	for (int k = 0; k < N_POINTS; k++)
	{
		target[k] = (1 + trial % 3) * draw_between(&stream, 0.4, 0.7);
		squares += target[k] * target[k];
	}
	if (!CHECK(irt_assemble_forms(&host, model, &blueprint, &assembly)))
		return;

	const double best = best_of_three(information, N_ITEMS, target, blueprint.goal);
	const double gap = blueprint.goal == IRT_GOAL_MATCH
						   ? (assembly.forms[0].deviation - best) / sqrt(squares / N_POINTS)
						   : best / assembly.forms[0].ratio - 1;

	if (!CHECK(gap > -1e-9 && gap <= assembly.gap + 1e-9 && gap < 0.005))
		fprintf(stderr, "    trial %d is %g from the best, and claims %g\n", trial, gap,
				assembly.gap);
	irt_release(&host, NULL);
}

/* Forms are dealt first, and the counts of three crossed classifications are made to fit them. */
static void
check_planted(int n_forms, int length, int n_items)
{
	const IrtModel *model = draw_bank(&host, &stream, "hybrid", n_items, 2);
	IrtFormRule rules[MAX_RULES] = {0};
	IrtRange ranges[MAX_RULES] = {0};
	const IrtBlueprint blueprint = {.length = length,
									.n_forms = n_forms,
									.max_uses = 1,
									.goal = IRT_GOAL_MAXIMIZE,
									.line = {thetas, N_POINTS, NULL},
									.group = IRT_ALL_GROUPS,
									.rules = rules,
									.n_rules = 12};
	bool *member = IRT_NEW(&host, bool, (size_t) 12 * n_items);
	int *uses = IRT_NEW(&host, int, n_items), *labels = IRT_NEW(&host, int, n_items);
	IrtAssembly assembly, again;

	for (int r = 0; r < 12; r++)
		rules[r] = (IrtFormRule){IRT_RULE_CONTENT,
								 .label = "label",
								 {IRT_NEW(&host, int, n_items), 0},
								 .ranges = &ranges[r]};
	for (int way = 0; way < 3; way++)
		for (int i = 0; i < n_items; i++)
		{
			/* A later form has the first one's labels, rotated differently in each way. */
			labels[i] = i >= length && i < n_forms * length
							? labels[(i + i / length * way) % length]
							: 4 * way + draw_below(&stream, 4);

			IrtFormRule *rule = &rules[labels[i]];

			rule->set.items[rule->set.n++] = i;
			ranges[labels[i]].low = ranges[labels[i]].high += i < length;
			member[labels[i] * n_items + i] = true;
		}
	if (!CHECK(irt_assemble_forms(&host, model, &blueprint, &assembly)) ||
		!CHECK(irt_assemble_forms(&host, model, &blueprint, &again)))
		return;
	for (int f = 0; f < n_forms; f++)
	{
		const int *items = assembly.forms[f].items;

		for (int r = 0; r < 12; r++)
		{
			int count = 0;

			for (int i = 0; i < length; i++)
				count += member[r * n_items + items[i]];
			CHECK(count == ranges[r].low);
		}
		for (int i = 0; i < length; i++)
			CHECK(uses[items[i]]++ == 0 && items[i] == again.forms[f].items[i]);
	}
	irt_release(&host, NULL);
}

int
main(void)
{
	host = test_host();
	stream = irt_random_seed(1);
	check_small_banks();
	check_planted(4, 30, 120);
	check_planted(12, 20, 240);
	check_planted(6, 40, 260);
	check_planted(4, 60, 2000);
	for (int trial = 0; trial < 30; trial++)
		check_gap(trial);
	check_bound_by_one_form();
	check_walk();
	irt_release(&host, NULL);
	return check_status();
}
