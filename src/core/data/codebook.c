#include "core/data/codebook.h"

#include "core/data/pattern.h"

void
irt_write_codebook(IrtWriter *writer, const IrtCodebook *codebook)
{
	const int n_group_keys = codebook->grouped ? codebook->n_groups : 0;

	irt_write_varint(writer, (uint64_t) codebook->n_items);
	irt_write_varint(writer, (uint64_t) codebook->n_cells);
	irt_write_keys(writer, codebook->items, codebook->n_items);
	for (int item = 0; item < codebook->n_items; item++)
	{
		const int *first = codebook->first_cell + item;

		irt_write_varint(writer, (uint64_t) (first[1] - first[0]));
		irt_write_keys(writer, codebook->values + first[0], first[1] - first[0]);
	}
	irt_write_varint(writer, (uint64_t) n_group_keys);
	irt_write_keys(writer, codebook->groups, n_group_keys);
}

bool
irt_read_codebook(IrtReader *reader, IrtCodebook *codebook)
{
	static const IrtKey no_group = {0};
	const int n_items = irt_read_count(reader, IRT_MAX_ITEMS);
	const int n_cells = irt_read_count(reader, n_items * IRT_MAX_CATEGORIES);
	const IrtKey *items = irt_read_sorted_keys(reader, n_items);

	if (!irt_reader_require(reader, n_cells > 0 && (size_t) n_cells <= irt_reader_left(reader)))
		return false;

	int *first_cell = IRT_NEW(reader->host, int, n_items + 1), cell = 0;
	IrtKey *values = IRT_NEW_RAW(reader->host, IrtKey, n_cells);

	for (int item = 0; item < n_items && !reader->failed; item++)
	{
		const int n = irt_read_count(reader, IRT_MIN(IRT_MAX_CATEGORIES, n_cells - cell));

		irt_reader_require(reader, n > 0);
		for (int i = 0; i < n; i++, cell++)
		{
			values[cell] = irt_read_code(reader);
			irt_reader_require(reader, irt_is_response(values[cell]));
			irt_reader_require(reader,
							   i == 0 || irt_key_compare(values[cell - 1], values[cell]) < 0);
		}
		first_cell[item + 1] = cell;
	}

	const int n_keys = irt_read_count(reader, IRT_MAX_GROUPS);

	*codebook =
		(IrtCodebook){.n_items = n_items,
					  .items = items,
					  .first_cell = first_cell,
					  .n_cells = n_cells,
					  .values = values,
					  .grouped = n_keys > 0,
					  .n_groups = IRT_MAX(n_keys, 1),
					  .groups = n_keys > 0 ? irt_read_sorted_keys(reader, n_keys) : &no_group};
	return irt_reader_require(reader, cell == n_cells);
}

int *
irt_cell_items(IrtHost *host, const IrtCodebook *codebook)
{
	int *items = IRT_NEW_RAW(host, int, codebook->n_cells);

	for (int item = 0; item < codebook->n_items; item++)
		for (int cell = codebook->first_cell[item]; cell < codebook->first_cell[item + 1]; cell++)
			items[cell] = item;
	return items;
}

void
irt_write_person_sample(IrtWriter *writer, const uint64_t *hashes, int n)
{
	irt_write_varint(writer, (uint64_t) n);
	for (int i = 0; i < n; i++)
		irt_write_uint64(writer, hashes[i]);
}

const uint64_t *
irt_read_person_sample(IrtReader *reader, int most, int *n)
{
	*n = irt_read_count(reader, most);

	uint64_t *hashes = IRT_NEW_RAW(reader->host, uint64_t, *n);

	for (int i = 0; i < *n; i++)
	{
		hashes[i] = irt_read_uint64(reader);
		irt_reader_require(reader, i == 0 || hashes[i - 1] < hashes[i]);
	}
	return hashes;
}
