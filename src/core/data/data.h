/*
 * Many persons' answers, packed. It knows no model.
 *
 * A cell is one value of one item; cells are numbered by item and then by value. A pattern is a
 * person's cells in ascending order. Persons with the same group, weight, covariates and answers
 * share a pattern. Within a group, patterns are in the order of a hash of their content: the value
 * is the same whatever order its rows came in, and any stretch of it is a random sample.
 *
 * Persons and items with no answer at all are left out. The arrays belong to the host, or to the
 * stored bytes that the data was read from.
 */
#ifndef IRT_DATA_DATA_H
#define IRT_DATA_DATA_H

#include "core/base/byte_order.h"
#include "core/data/clusters.h"
#include "core/data/codebook.h"

#define IRT_PERSON_SAMPLE 64

typedef struct IrtData
{
	IRT_CODEBOOK;
	const int *cell_item;     /* by cell */
	const int *first_pattern; /* n_groups + 1 */

	int n_patterns;
	const uint32_t *offsets; /* into bytes; n_patterns + 1 */
	const uint8_t *bytes;    /* read with irt_data_cells() */
	const uint32_t *counts;  /* persons with each pattern */
	const double *weights;   /* of each such person; NULL if all are 1 */
	int n_covariates;
	const double *covariates; /* n_patterns x n_covariates */
	const IrtKey *terms;      /* their names (see covariates.h); or NULL */

	/* Persons of different clusters still share a pattern, so clusters cost a fit nothing. */
	IrtClusters clusters;
	const uint32_t *first_person;    /* n_patterns + 1; NULL without clusters */
	const uint32_t *person_clusters; /* places in the list, ascending within a pattern */

	int64_t n_persons;
	int64_t n_responses;

	/* The smallest irt_key_hash() of the person keys, ascending: these show chunks that overlap. */
	int n_sampled;
	const uint64_t *sampled_persons;
} IrtData;

/* The total weight of a pattern's persons. */
static inline double
irt_data_weight(const IrtData *data, int pattern)
{
	return data->counts[pattern] * (data->weights ? data->weights[pattern] : 1);
}

/* Whether every person answered every item. */
static inline bool
irt_data_complete(const IrtData *data)
{
	return data->n_responses == data->n_persons * data->n_items;
}

/*
 * Unpacks eight distances at once, if each is under 32, and moves `cell` past them. Their running
 * sums then fit in a byte each, and one multiplication finds them all.
 */
static inline bool
irt_data_eight_cells(const uint8_t *distances, int *cell, int *cells)
{
	typedef uint8_t Bytes __attribute__((vector_size(8)));
	typedef uint16_t Shorts __attribute__((vector_size(8 * sizeof(uint16_t))));
	typedef int Ints __attribute__((vector_size(8 * sizeof(int))));
	uint64_t word;

	memcpy(&word, distances, sizeof word);
	if (word & UINT64_C(0xe0e0e0e0e0e0e0e0))
		return false;

	const uint64_t sums = irt_little_endian(word) * UINT64_C(0x0101010101010101);
	const Shorts widened = __builtin_convertvector((Bytes) irt_little_endian(sums), Shorts);
	const Ints eight = __builtin_convertvector(widened, Ints) + *cell;

	memcpy(cells, &eight, sizeof eight);
	*cell += (int) (sums >> 56);
	return true;
}

/*
 * Unpacks a pattern into `cells`, which needs room for n_items, and returns how many it has. Each
 * is stored as a varint of its distance from the one before (the first, from 0).
 */
static inline int
irt_data_cells(const IrtData *data, int pattern, int *cells)
{
	const uint8_t *next = data->bytes + data->offsets[pattern];
	const uint8_t *const end = data->bytes + data->offsets[pattern + 1];
	int n = 0, cell = 0;

	for (; end - next >= 8 && irt_data_eight_cells(next, &cell, cells + n); n += 8)
		next += 8;
	for (; next < end; cells[n++] = cell)
		cell += (int) irt_take_varint(&next);
	return n;
}

#endif
