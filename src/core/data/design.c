/*
 * The first question is whether the answer to some item is correlated with being given another. If
 * so, the second is why. A rule that routes persons leaves those of two forms all but apart on the
 * items that they share, or leaves nearly everybody with a set of their own. Ability does neither.
 * The limits here are held by test/calibration/fit_checks.sql.
 */
#include "core/data/design.h"

#include <math.h>

#include "core/base/distributions.h"
#include "core/base/vector.h"
#include "core/data/key_table.h"

/* Of larger data an even sample is read. */
#define MOST_PATTERNS 30000

/* The items whose presence is looked at: those given to nearest half of the persons. */
#define MOST_PROBES 32

/* A correlation counts if it is surely above this, which omitted answers seldom reach. */
#define LEAST_CORRELATION 0.08
#define LEAST_POOLED_CORRELATION 0.04
#define FALSE_ALARMS 0.002

/* With fewer persons on either side, a correlation is far from normal. */
#define LEAST_PERSONS 10

/* Of reciprocal averaging, which needs only to find some smooth order of the items. */
#define PLACING_STEPS 12

#define FORM_PERSONS 50
#define FORMS_COMPARED 6

/* The chance that of two persons, the one with the harder form has the higher score. */
#define ROUTED_SEPARATION 0.97

typedef struct Reader
{
	const IrtData *data;
	int first;
	int end;
	int stride;
	bool within_groups;
	bool frequencies;
	int *cells; /* of the pattern last read */
	int n_cells;
} Reader;

int
irt_pattern_group(const IrtData *data, int pattern)
{
	int low = 0, high = data->n_groups - 1;

	while (low < high)
	{
		const int middle = (low + high + 1) / 2;

		if (data->first_pattern[middle] <= pattern)
			low = middle;
		else
			high = middle - 1;
	}
	return low;
}

/* Unpacks a pattern, and returns how many persons it stands for. */
static double
read_pattern(IrtHost *host, Reader *reader, int pattern)
{
	const IrtData *data = reader->data;
	const double weight = irt_data_weight(data, pattern);

	host->poll(host);
	reader->n_cells = weight > 0 ? irt_data_cells(data, pattern, reader->cells) : 0;
	return reader->frequencies || weight == 0 ? weight : data->counts[pattern];
}

static int
group_of(const Reader *reader, int pattern)
{
	return reader->within_groups ? irt_pattern_group(reader->data, pattern) : 0;
}

static int
rank_of(const IrtData *data, int cell)
{
	return cell - data->first_cell[data->cell_item[cell]];
}

/* Numbers the probes from 1, by item. Returns how many there are. */
static int
choose_probes(IrtHost *host, Reader *reader, int *probe_of)
{
	const IrtData *data = reader->data;
	double *takers = IRT_NEW(host, double, data->n_items), n = 0;
	int n_probes = 0;

	for (int p = reader->first; p < reader->end; p += reader->stride)
	{
		const double weight = read_pattern(host, reader, p);

		n += weight;
		for (int c = 0; c < reader->n_cells; c++)
			takers[data->cell_item[reader->cells[c]]] += weight;
	}
	while (n_probes < MOST_PROBES)
	{
		int best = -1;

		for (int i = 0; i < data->n_items; i++)
			if (!probe_of[i] && fmin(takers[i], n - takers[i]) >= LEAST_PERSONS &&
				(best < 0 || fabs(takers[i] - n / 2) < fabs(takers[best] - n / 2)))
				best = i;
		if (best < 0)
			break;
		probe_of[best] = ++n_probes;
	}
	return n_probes;
}

/* Over an item's takers: x is the rank of the answer, and r is 1 if a probe was given too. */
typedef struct Sums
{
	double n, x, xx;
	double r[MOST_PROBES], xr[MOST_PROBES];
} Sums;

/* Moves one group's sums to the pool, which holds those about each group's means. */
static void
pool_group(Sums *group, Sums *pool)
{
	if (group->n == 0)
		return;
	pool->n += group->n - 1;
	pool->xx += group->xx - group->x * group->x / group->n;
	for (int j = 0; j < MOST_PROBES; j++)
	{
		pool->r[j] += group->r[j] * (1 - group->r[j] / group->n);
		pool->xr[j] += group->xr[j] - group->x * group->r[j] / group->n;
	}
	*group = (Sums){0};
}

IRT_VECTORIZED static void
add_pattern(const Reader *reader, const int *probe_of, double weight, Sums *sums)
{
	double given[1 + MOST_PROBES] = {0};

	for (int c = 0; c < reader->n_cells; c++)
		given[probe_of[reader->data->cell_item[reader->cells[c]]]] = weight;
	for (int c = 0; c < reader->n_cells; c++)
	{
		Sums *item = &sums[reader->data->cell_item[reader->cells[c]]];
		const double x = rank_of(reader->data, reader->cells[c]);

		item->n += weight;
		item->x += weight * x;
		item->xx += weight * x * x;
		IRT_SIMD
		for (int j = 0; j < MOST_PROBES; j++)
		{
			item->r[j] += given[1 + j];
			item->xr[j] += x * given[1 + j];
		}
	}
}

static bool
answers_predict_items(IrtHost *host, Reader *reader)
{
	const int n_items = reader->data->n_items;
	int *probe_of = IRT_NEW(host, int, n_items);
	const int n_probes = choose_probes(host, reader, probe_of);

	if (n_probes == 0)
		return false;

	Sums *sums = IRT_NEW(host, Sums, n_items), *pool = IRT_NEW(host, Sums, n_items);

	for (int p = reader->first; p < reader->end; p += reader->stride)
	{
		const int next = p + reader->stride;

		add_pattern(reader, probe_of, read_pattern(host, reader, p), sums);
		if (next >= reader->end || group_of(reader, next) != group_of(reader, p))
			for (int i = 0; i < n_items; i++)
				pool_group(&sums[i], &pool[i]);
	}

	const double z = -irt_normal_quantile(FALSE_ALARMS / (2.0 * n_items * n_probes));

	for (const Sums *item = pool; item < pool + n_items; item++)
		for (int j = 0; j < n_probes; j++)
			if (item->xx * item->r[j] >= item->n && item->r[j] >= LEAST_PERSONS / 2.0 &&
				fabs(item->xr[j]) / sqrt(item->xx * item->r[j]) >
					LEAST_CORRELATION + z / sqrt(item->n))
				return true;
	return false;
}

/* An item, in a design in which each person has few. */
typedef struct Placed
{
	double place; /* the mean of its takers' places in the step before */
	double n;
	double takers_place;
	double rank;     /* their mean */
	double products; /* so far, of their deviations from those two */
} Placed;

/* Of the person last read: the mean of their items' places. */
static double
place_of(const Reader *reader, const Placed *items)
{
	double sum = 0;

	for (int c = 0; c < reader->n_cells; c++)
		sum += items[reader->data->cell_item[reader->cells[c]]].place;
	return sum / IRT_MAX(1, reader->n_cells);
}

/* Reciprocal averaging (Hill, 1973) puts items that are given together near each other. */
static void
place_items(IrtHost *host, Reader *reader, Placed *items)
{
	const IrtData *data = reader->data;

	for (int step = 0; step < PLACING_STEPS; step++)
	{
		double total = 0, n = 0;

		for (int i = 0; i < data->n_items; i++)
			items[i] = (Placed){.place = step ? items[i].takers_place : sin(1.0 + i * (double) i)};
		for (int p = reader->first; p < reader->end; p += reader->stride)
		{
			const double weight = read_pattern(host, reader, p), place = place_of(reader, items);

			for (int c = 0; c < reader->n_cells; c++)
			{
				Placed *item = &items[data->cell_item[reader->cells[c]]];

				item->n += weight;
				item->takers_place += weight * place;
				item->rank += weight * rank_of(data, reader->cells[c]);
			}
			total += weight * place * reader->n_cells;
			n += weight * reader->n_cells;
		}
		for (Placed *item = items; item < items + data->n_items; item++)
		{
			/* Centring keeps the digits, and moves no person's place relative to another's. */
			item->place -= total / n;
			item->takers_place = item->n > 0 ? item->takers_place / item->n - total / n : 0;
			item->rank /= fmax(item->n, 1e-100);
		}
	}
}

/*
 * In a large adaptive bank no pair of items has enough takers, so this pools all items: do answers
 * go with the place of a person's items? An item counts in the direction that earlier persons
 * showed, so that its key does not matter and each person's term still has a mean of 0.
 */
static bool
answers_predict_places(IrtHost *host, Reader *reader, double z)
{
	const IrtData *data = reader->data;
	const IrtMark mark = irt_mark(host);
	Placed *items = IRT_NEW(host, Placed, data->n_items);
	double sum = 0, variance = 0, rank_squares = 0, place_squares = 0, place_scale = 0;

	place_items(host, reader, items);
	for (int p = reader->first; p < reader->end; p += reader->stride)
	{
		const double weight = read_pattern(host, reader, p), place = place_of(reader, items);
		double term = 0;

		for (int c = 0; c < reader->n_cells; c++)
		{
			Placed *item = &items[data->cell_item[reader->cells[c]]];
			const double x = rank_of(data, reader->cells[c]) - item->rank,
						 y = place - item->takers_place;

			term += ((item->products > 0) - (item->products < 0)) * x * y;
			item->products += weight * x * y;
			rank_squares += weight * x * x;
			place_squares += weight * y * y;
			place_scale += weight * place * place;
		}
		sum += weight * term;
		variance += weight * weight * term * term;
	}
	irt_release(host, mark);
	return place_squares > 1e-10 * place_scale &&
		   sum - z * sqrt(variance) > LEAST_POOLED_CORRELATION * sqrt(rank_squares * place_squares);
}

static bool
is_informative(IrtHost *host, Reader *reader)
{
	const IrtData *data = reader->data;
	const int first = group_of(reader, reader->first), last = group_of(reader, reader->end - 1);
	const double z = -irt_normal_quantile(FALSE_ALARMS / (last + 1 - first));
	bool found = answers_predict_items(host, reader);

	for (int g = first;
		 !found && g <= last && 2 * data->n_responses < data->n_persons * data->n_items; g++)
	{
		Reader group = *reader;

		if (last > first)
		{
			group.first = IRT_MAX(reader->first, data->first_pattern[g]);
			group.end = IRT_MIN(reader->end, data->first_pattern[g + 1]);
		}
		found = group.first < group.end && answers_predict_places(host, &group, z);
	}
	return found;
}

/* A form is a set of items in one group. Returns each one's persons. */
static double *
number_forms(IrtHost *host, Reader *reader, int *form_of, int *n_forms)
{
	double *persons = IRT_NEW(host, double, MOST_PATTERNS);
	IrtKeyTable sets = {0};

	for (int p = reader->first; p < reader->end; p += reader->stride, form_of++)
	{
		const double weight = read_pattern(host, reader, p);
		uint64_t hash = (uint64_t) group_of(reader, p);

		for (int c = 0; c < reader->n_cells; c++)
			hash = irt_mix(hash + 1) + (uint64_t) reader->data->cell_item[reader->cells[c]];
		*form_of = (int) irt_key_table_probe(
			host, &sets, irt_key_integer((int64_t) (hash % IRT_KEY_INTEGER_LIMIT)));
		persons[*form_of] += weight;
	}
	*n_forms = (int) sets.n;
	return persons;
}

typedef struct Form
{
	int number;
	int group;
	double *means; /* by item: 1 more than the mean rank, and so 0 outside the form */
} Form;

/* A shared item counts in the direction in which the forms differ, whatever its key. */
static bool
are_apart(IrtHost *host, Reader *reader, const int *form_of, const Form *a, const Form *b)
{
	const IrtData *data = reader->data;
	const IrtMark mark = irt_mark(host);
	const size_t n_scores = 2 * (size_t) data->n_cells;
	double *scores = IRT_NEW(host, double, 2 * n_scores), below = 0, higher = 0;

	for (int p = reader->first; p < reader->end; p += reader->stride, form_of++)
	{
		if (*form_of != a->number && *form_of != b->number)
			continue;

		const double weight = read_pattern(host, reader, p);
		int score = data->n_cells;

		for (int c = 0; c < reader->n_cells; c++)
		{
			const int i = data->cell_item[reader->cells[c]];

			if (a->means[i] > 0 && b->means[i] > 0)
				score += (a->means[i] > b->means[i] ? 1 : -1) * rank_of(data, reader->cells[c]);
		}
		scores[(*form_of == b->number) * n_scores + score] += weight;
	}
	for (size_t s = 0; s < n_scores; s++)
	{
		higher += scores[s] * (below + scores[n_scores + s] / 2);
		below += scores[n_scores + s];
	}

	const bool apart = higher > ROUTED_SEPARATION * below * irt_sum(scores, n_scores);

	irt_release(host, mark);
	return apart;
}

static Form
describe_form(IrtHost *host, Reader *reader, const int *form_of, int number, double persons)
{
	const IrtData *data = reader->data;
	Form form = {.number = number, .means = IRT_NEW(host, double, data->n_items)};

	for (int p = reader->first; p < reader->end; p += reader->stride)
		if (*form_of++ == number)
		{
			const double share = read_pattern(host, reader, p) / persons;

			form.group = group_of(reader, p);
			for (int c = 0; c < reader->n_cells; c++)
				form.means[data->cell_item[reader->cells[c]]] +=
					share * (1 + rank_of(data, reader->cells[c]));
		}
	return form;
}

static bool
is_routed(IrtHost *host, Reader *reader)
{
	int *form_of = IRT_NEW_RAW(host, int, MOST_PATTERNS), n_forms;
	double *persons = number_forms(host, reader, form_of, &n_forms), excess = 0;
	Form largest[FORMS_COMPARED];

	for (int f = 0; f < n_forms; f++)
		excess += persons[f] < FORM_PERSONS ? persons[f] : -persons[f];
	if (excess > 0)
		return true;
	for (int n = 0; n < FORMS_COMPARED; n++)
	{
		int next = 0;

		for (int f = 1; f < n_forms; f++)
			if (persons[f] > persons[next])
				next = f;
		if (persons[next] < LEAST_PERSONS)
			break;
		largest[n] = describe_form(host, reader, form_of, next, persons[next]);
		persons[next] = 0;
		for (int other = 0; other < n; other++)
			if (largest[other].group == largest[n].group &&
				are_apart(host, reader, form_of, &largest[other], &largest[n]))
				return true;
	}
	return false;
}

IrtDesign
irt_design(IrtHost *host, const IrtData *data, int first, int end, bool within_groups,
		   bool frequencies)
{
	if (first == end || irt_data_complete(data))
		return IRT_DESIGN_PLAIN;

	const IrtMark mark = irt_mark(host);
	Reader reader = {.data = data,
					 .first = first,
					 .end = end,
					 .stride = 1 + (end - first) / MOST_PATTERNS,
					 .within_groups = within_groups,
					 .frequencies = frequencies,
					 .cells = IRT_NEW_RAW(host, int, data->n_items)};
	const IrtDesign design = !is_informative(host, &reader) ? IRT_DESIGN_PLAIN
							 : is_routed(host, &reader)     ? IRT_DESIGN_ROUTED
															: IRT_DESIGN_UNEQUAL_FORMS;

	irt_release(host, mark);
	return design;
}
