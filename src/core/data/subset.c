#include "core/data/subset.h"

#include <math.h>

#define BYTES_HASHED 1024
#define PATTERNS_PER_POLL 4096

bool *
irt_data_used_cells(IrtHost *host, const IrtData *data, int first, int end)
{
	bool *used = IRT_NEW(host, bool, data->n_cells);
	int *cells = IRT_NEW_RAW(host, int, data->n_items);

	for (int p = first; p < end; p++)
	{
		if (p % PATTERNS_PER_POLL == 0)
			host->poll(host);
		for (int n = irt_data_cells(data, p, cells); n-- > 0;)
			used[cells[n]] = true;
	}
	return used;
}

/* The rows of the chosen patterns in an array that has one for each pattern; NULL for NULL. */
static const void *
gather(IrtHost *host, const void *rows, size_t size, const int *patterns, int n)
{
	char *copy = rows ? irt_alloc_raw(host, (size_t) n, size) : NULL;

	for (int p = 0; copy && p < n; p++)
		memcpy(copy + p * size, (const char *) rows + patterns[p] * size, size);
	return copy;
}

static void
keep_groups(IrtHost *host, const IrtData *data, const int *patterns, IrtData *part)
{
	IrtKey *groups = IRT_NEW_RAW(host, IrtKey, data->n_groups);
	int *first_pattern = IRT_NEW(host, int, data->n_groups + 1);

	part->n_groups = 0;
	for (int g = 0, i = 0; g < data->n_groups; g++)
	{
		while (i < part->n_patterns && patterns[i] < data->first_pattern[g + 1])
			i++;
		if (i == first_pattern[part->n_groups])
			continue;
		groups[part->n_groups++] = data->groups[g];
		first_pattern[part->n_groups] = i;
	}
	part->groups = groups;
	part->first_pattern = first_pattern;
}

static void
keep_persons(IrtHost *host, const IrtData *data, const int *patterns, IrtData *part)
{
	uint32_t *first = IRT_NEW(host, uint32_t, part->n_patterns + 1);
	uint32_t *clusters = IRT_NEW_RAW(host, uint32_t, part->n_persons);

	for (int i = 0; i < part->n_patterns; i++)
	{
		memcpy(clusters + first[i], data->person_clusters + data->first_person[patterns[i]],
			   part->counts[i] * sizeof(uint32_t));
		first[i + 1] = first[i] + part->counts[i];
	}
	part->first_person = first;
	part->person_clusters = clusters;
}

/* The patterns are ascending. */
static IrtData *
subset(IrtHost *host, const IrtData *data, const int *patterns, int n)
{
	IrtData *part = IRT_COPY(host, IrtData, data, 1);
	uint32_t *offsets = IRT_NEW(host, uint32_t, n + 1);

	for (int i = 0; i < n; i++)
		offsets[i + 1] = offsets[i] + data->offsets[patterns[i] + 1] - data->offsets[patterns[i]];

	uint8_t *bytes = IRT_NEW_RAW(host, uint8_t, offsets[n]);

	part->n_patterns = n;
	part->offsets = offsets;
	part->bytes = bytes;
	part->counts = gather(host, data->counts, sizeof(uint32_t), patterns, n);
	part->weights = gather(host, data->weights, sizeof(double), patterns, n);
	part->covariates =
		gather(host, data->covariates, data->n_covariates * sizeof(double), patterns, n);
	part->n_persons = part->n_responses = part->n_sampled = 0;
	for (int i = 0; i < n; i++)
	{
		int64_t n_answers = 0;

		memcpy(bytes + offsets[i], data->bytes + data->offsets[patterns[i]],
			   offsets[i + 1] - offsets[i]);
		for (uint32_t at = offsets[i]; at < offsets[i + 1]; at++)
			n_answers += bytes[at] < 0x80;
		part->n_persons += part->counts[i];
		part->n_responses += part->counts[i] * n_answers;
	}
	keep_groups(host, data, patterns, part);
	if (data->clusters.n > 0)
		keep_persons(host, data, patterns, part);
	return part;
}

const IrtData *
irt_data_sample(IrtHost *host, const IrtData *data, double fraction)
{
	const uint64_t hash = irt_mix(
		irt_hash_bytes(data->bytes, IRT_MIN(data->offsets[data->n_patterns], BYTES_HASHED)) +
		(data->n_sampled > 0 ? data->sampled_persons[0] : 0));
	const double start = ldexp((double) (hash >> 32), -32);
	int *patterns = IRT_NEW_RAW(host, int, (size_t) (data->n_patterns * fraction) + 2), n = 0;

	for (; (start + n) / fraction < data->n_patterns; n++)
		patterns[n] = (int) ((start + n) / fraction);
	return subset(host, data, patterns, n);
}

const IrtData *
irt_data_every_nth(IrtHost *host, const IrtData *data, int nth)
{
	IrtData thinned = *data;
	uint32_t *counts = IRT_NEW_RAW(host, uint32_t, data->n_patterns);
	int *patterns = IRT_NEW_RAW(host, int, data->n_patterns), n = 0;
	int64_t waiting = 0;

	for (int p = 0; p < data->n_patterns; p++)
	{
		waiting += data->counts[p];
		if (waiting < nth)
			continue;
		counts[p] = (uint32_t) (waiting / nth);
		waiting %= nth;
		patterns[n++] = p;
	}
	thinned.counts = counts;
	thinned.clusters = (IrtClusters){0};
	thinned.first_person = thinned.person_clusters = NULL;
	return subset(host, &thinned, patterns, n);
}

const IrtData *
irt_data_of_clusters(IrtHost *host, const IrtData *data, const IrtClusters *clusters)
{
	IrtData within = *data;
	int *places = IRT_NEW_RAW(host, int, data->clusters.n);
	int *patterns = IRT_NEW_RAW(host, int, data->n_patterns), n = 0;
	uint32_t *counts = IRT_NEW(host, uint32_t, data->n_patterns);
	uint32_t *first = IRT_NEW(host, uint32_t, data->n_patterns + 1);
	uint32_t *kept = IRT_NEW_RAW(host, uint32_t, data->n_persons);

	for (int c = 0; c < data->clusters.n; c++)
		places[c] = irt_clusters_find(clusters, &data->clusters.list[c]);
	for (int p = 0; data->clusters.n > 0 && p < data->n_patterns; p++)
	{
		for (uint32_t i = data->first_person[p]; i < data->first_person[p + 1]; i++)
			if (places[data->person_clusters[i]] >= 0)
				kept[first[p] + counts[p]++] = (uint32_t) places[data->person_clusters[i]];
		first[p + 1] = first[p] + counts[p];
		if (counts[p] > 0)
			patterns[n++] = p;
	}
	within.counts = counts;
	within.clusters = *clusters;
	within.first_person = first;
	within.person_clusters = kept;
	return subset(host, &within, patterns, n);
}

/* Keeps only the items and values that are used, and returns each old cell's new number. */
static int *
renumber_cells(IrtHost *host, const bool *used, IrtCodebook *codebook)
{
	const IrtCodebook all = *codebook;
	int *numbers = IRT_NEW(host, int, all.n_cells);
	int *first_cell = IRT_NEW(host, int, all.n_items + 1);
	IrtKey *items = IRT_NEW(host, IrtKey, all.n_items),
		   *values = IRT_NEW(host, IrtKey, all.n_cells);

	codebook->n_items = codebook->n_cells = 0;
	for (int i = 0; i < all.n_items; i++)
	{
		for (int cell = all.first_cell[i]; cell < all.first_cell[i + 1]; cell++)
			if (used[cell])
			{
				values[codebook->n_cells] = all.values[cell];
				numbers[cell] = codebook->n_cells++;
			}
		if (codebook->n_cells > first_cell[codebook->n_items])
		{
			items[codebook->n_items++] = all.items[i];
			first_cell[codebook->n_items] = codebook->n_cells;
		}
	}
	codebook->items = items;
	codebook->first_cell = first_cell;
	codebook->values = values;
	return numbers;
}

/* Renumbering only shortens the distances between cells, so no pattern grows. */
static void
keep_cells(IrtHost *host, IrtData *data, const bool *used)
{
	int *cells = IRT_NEW(host, int, data->n_items); /* of an old pattern, so before items go */
	const int *numbers = renumber_cells(host, used, &data->codebook);
	uint8_t *bytes = IRT_NEW_RAW(host, uint8_t, data->offsets[data->n_patterns]), *next = bytes;
	uint32_t *offsets = IRT_NEW(host, uint32_t, data->n_patterns + 1);

	for (int p = 0; p < data->n_patterns; p++)
	{
		const int n = irt_data_cells(data, p, cells);

		if (p % PATTERNS_PER_POLL == 0)
			host->poll(host);
		for (int i = 0, previous = 0; i < n; i++)
			if (used[cells[i]])
			{
				next = irt_put_varint(next, (uint64_t) (numbers[cells[i]] - previous));
				previous = numbers[cells[i]];
			}
		offsets[p + 1] = (uint32_t) (next - bytes);
	}
	data->bytes = bytes;
	data->offsets = offsets;
	data->cell_item = irt_cell_items(host, &data->codebook);
}

const IrtData *
irt_data_of_groups(IrtHost *host, const IrtData *data, int one, int other)
{
	if (data->n_groups == 2)
		return data;

	const int groups[2] = {IRT_MIN(one, other), IRT_MAX(one, other)};
	int *patterns = IRT_NEW_RAW(host, int, data->n_patterns), n = 0;

	for (int g = 0; g < 2; g++)
		for (int p = data->first_pattern[groups[g]]; p < data->first_pattern[groups[g] + 1]; p++)
			patterns[n++] = p;

	IrtData *pair = subset(host, data, patterns, n);

	keep_cells(host, pair, irt_data_used_cells(host, pair, 0, n));
	return pair;
}

const IrtData *
irt_data_of_items(IrtHost *host, const IrtData *data, const bool *items)
{
	IrtData fewer = *data;
	bool *used = IRT_NEW(host, bool, data->n_cells);
	int *patterns = IRT_NEW_RAW(host, int, data->n_patterns), n = 0;

	for (int cell = 0; cell < data->n_cells; cell++)
		used[cell] = items[data->cell_item[cell]];
	keep_cells(host, &fewer, used);
	for (int p = 0; p < data->n_patterns; p++)
		if (fewer.offsets[p + 1] > fewer.offsets[p])
			patterns[n++] = p;
	return subset(host, &fewer, patterns, n);
}

const IrtData *
irt_data_without_covariates(IrtHost *host, const IrtData *data)
{
	IrtData *plain = IRT_COPY(host, IrtData, data, 1);

	plain->n_covariates = 0;
	plain->covariates = NULL;
	plain->terms = NULL;
	return plain;
}
