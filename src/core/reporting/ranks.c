#include "core/reporting/ranks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/random.h"

/* So many draws put a 95% limit within about 0.06 standard errors of its exact place. */
#define DRAWS 2000
#define MOST_LEVEL 0.99
#define MOST_PERSONS UINT16_MAX

typedef struct Scored
{
	double theta;
	double se;
	int place;
} Scored;

static int
compare_scored(const void *left, const void *right)
{
	const Scored *a = left, *b = right;

	if (a->theta != b->theta)
		return a->theta > b->theta ? -1 : 1;
	return a->se != b->se ? (a->se < b->se ? -1 : 1) : a->place - b->place;
}

/* The limits that leave `tail` of these ranks on each side. `counts` is all zeros, and is left so.
 */
static void
find_limits(const uint16_t *ranks, size_t size, size_t tail, size_t *counts, IrtRank *row)
{
	int low = row->rank, high = row->rank;

	for (size_t i = 0; i < size; i++)
	{
		counts[ranks[i]]++;
		low = IRT_MIN(low, ranks[i]);
		high = IRT_MAX(high, ranks[i]);
	}
	row->best = low;
	for (size_t sum = counts[low]; sum <= tail && row->best < row->rank;)
		sum += counts[++row->best];
	row->worst = high;
	for (size_t sum = counts[high]; sum <= tail && row->worst > row->rank;)
		sum += counts[--row->worst];
	for (size_t i = 0; i < size; i++)
		counts[ranks[i]] = 0;
}

typedef struct Drawn
{
	uint64_t key; /* falls as theta rises */
	int place;
} Drawn;

static Drawn
drawn_at(double theta, int place)
{
	uint64_t bits;

	theta += 0.0; /* turns -0 into 0 */
	memcpy(&bits, &theta, sizeof bits);
	return (Drawn){theta < 0 ? bits : bits ^ INT64_MAX, place};
}

/* A stable radix sort, a byte at a time. After an even number of passes the result is in place. */
static void
sort_drawn(Drawn *drawn, Drawn *spare, int n)
{
	for (int shift = 0; shift < 64; shift += 8)
	{
		int next[UINT8_MAX + 2] = {0};
		Drawn *const from = shift % 16 ? spare : drawn, *const to = shift % 16 ? drawn : spare;

		for (int i = 0; i < n; i++)
			next[(uint8_t) (from[i].key >> shift) + 1]++;
		for (int byte = 1; byte <= UINT8_MAX; byte++)
			next[byte] += next[byte - 1];
		for (int i = 0; i < n; i++)
			to[next[(uint8_t) (from[i].key >> shift)]++] = from[i];
	}
}

/* A row of DRAWS ranks for each person. */
static uint16_t *
draw_ranks(IrtHost *host, const Scored *persons, int n)
{
	uint16_t *ranks = IRT_NEW_RAW(host, uint16_t, (size_t) n * DRAWS);
	Drawn *drawn = IRT_NEW_RAW(host, Drawn, 2 * (size_t) n);
	IrtRandom random = irt_random_seed(1);

	for (size_t d = 0; d < DRAWS; d++)
	{
		host->poll(host);
		for (int i = 0; i < n; i++)
			drawn[i] = drawn_at(persons[i].theta + persons[i].se * irt_random_normal(&random), i);
		sort_drawn(drawn, drawn + n, n);
		for (int i = 0; i < n; i++)
			ranks[(size_t) drawn[i].place * DRAWS + d] = (uint16_t) (i + 1);
	}
	return ranks;
}

static bool
check_arguments(IrtHost *host, const double *ses, int n, double level)
{
	if (!(level > 0 && level <= MOST_LEVEL))
		return IRT_FAIL(host, IRT_BAD_ARGUMENT, NULL,
						"level must be above 0 and at most %g, but is %g", MOST_LEVEL, level);
	if (n > MOST_PERSONS)
		return IRT_FAIL(host, IRT_TOO_LARGE,
						"For so many, use irt_percentile_rank on each score's limits.",
						"there are %d persons to rank; the limit is %d", n, MOST_PERSONS);
	for (int i = 0; i < n; i++)
		if (ses[i] < 0)
			return IRT_FAIL(host, IRT_BAD_ARGUMENT, "Pass the thetas before their standard errors.",
							"a standard error cannot be %g", ses[i]);
	return true;
}

IrtRank *
irt_rank_scores(IrtHost *host, const double *thetas, const double *ses, int n, double level)
{
	if (!check_arguments(host, ses, n, level))
		return NULL;

	IrtRank *rows = IRT_NEW_RAW(host, IrtRank, n);
	Scored *persons = IRT_NEW_RAW(host, Scored, n);

	for (int i = 0; i < n; i++)
		persons[i] = (Scored){thetas[i], ses[i], i};
	qsort(persons, (size_t) n, sizeof(Scored), compare_scored);

	const uint16_t *ranks = draw_ranks(host, persons, n);
	size_t *counts = IRT_NEW(host, size_t, n + 1);

	/* Persons who are alike share their draws, so that which of them came first does not matter. */
	for (int first = 0, end = 0; first < n; first = end)
	{
		while (end < n && persons[end].theta == persons[first].theta &&
			   persons[end].se == persons[first].se)
			end++;

		const size_t size = (size_t) (end - first) * DRAWS;
		IrtRank row = {.rank = first > 0 && persons[first - 1].theta == persons[first].theta
								   ? rows[first - 1].rank
								   : first + 1};

		host->poll(host);
		find_limits(ranks + (size_t) first * DRAWS, size,
					(size_t) ((double) size * (1 - level) / 2), counts, &row);
		for (int i = first; i < end; i++)
		{
			rows[i] = row;
			rows[i].place = persons[i].place;
		}
	}
	return rows;
}
