/* Recodes many persons at once. Unlike one pattern, they can show a scale, and betray booklets. */
#include "core/data/design.h"
#include "core/loading/builder.h"
#include "core/marking/recode.h"

/* No exam has this share of its items skipped, and most designs with booklets have more. */
#define MOST_SKIPPED (1.0 / 3)
#define FEWEST_TO_JUDGE 20 /* persons */

/* Two items are on different forms if nobody has both, though this many would by chance. */
#define EXPECTED_TOGETHER 10.0
#define MOST_PATTERNS_PAIRED 4096
#define WORD_BITS 64

#define BOOKLET_HINT                                                                               \
	"Recode each person's pattern with the item_order of their own form, and collect those with "  \
	"irt_collect. That also serves if these really are omissions."

IrtRecoded *
irt_recode_cells(IrtHost *host, const IrtRecoding *recoding, const IrtData *data)
{
	IrtRecoded *cells = IRT_NEW_RAW(host, IrtRecoded, data->n_cells);

	for (int c = 0; c < data->n_cells; c++)
	{
		const IrtResponse response = {data->items[data->cell_item[c]], data->values[c]};

		host->poll(host);
		if (!irt_recode_response(host, recoding, response, &cells[c]))
			return NULL;
	}
	return cells;
}

/* Unpacks a pattern's recoded answers, and returns their number. `cells` is scratch. */
static int
answers_of(const IrtData *data, const IrtRecoded *by_cell, int pattern, int *cells,
		   IrtRecoded *answers)
{
	const int n = irt_data_cells(data, pattern, cells);

	for (int a = 0; a < n; a++)
		answers[a] = by_cell[cells[a]];
	return n;
}

/*
 * The codes are the scale only if they leave no doubt: every reversed item has all the codes that
 * any item without a key has, and those have no gap. NULL after an error.
 */
static const int64_t *
find_scale(IrtHost *host, const IrtRecoding *recoding, const IrtData *data)
{
	const IrtRecoded *cells = irt_recode_cells(host, recoding, data);
	int64_t *scale = IRT_COPY(host, int64_t, ((int64_t[]){INT64_MAX, INT64_MIN}), 2);
	int *n_codes = IRT_NEW(host, int, data->n_items);

	for (int c = 0; cells && c < data->n_cells; c++)
		if (cells[c].marking == IRT_MARKED && !data->values[c].text &&
			!irt_key_is_fraction(data->values[c]) &&
			(!recoding->key || !irt_item_key(recoding->key, cells[c].response.item) ||
			 irt_key_find(recoding->reversed, recoding->n_reversed, cells[c].response.item) >= 0))
		{
			scale[0] = IRT_MIN(scale[0], data->values[c].number);
			scale[1] = IRT_MAX(scale[1], data->values[c].number);
			n_codes[data->cell_item[c]]++;
		}
	for (int r = 0; cells && r < recoding->n_reversed; r++)
	{
		const int i = irt_key_find(data->items, data->n_items, recoding->reversed[r]);

		if (i < 0 || n_codes[i] == 0 || (n_codes[i] > 1 && n_codes[i] > scale[1] - scale[0]))
			continue;
		irt_set_error(
			host, IRT_BAD_ARGUMENT,
			"Pass its lowest and highest code, as in scale => '{1, 5}'. List codes for "
			"no answer in blank.",
			"the scale of reversed item \"%s\" is unclear: it has %d of the data's codes, "
			"which run from %lld to %lld",
			irt_key_text(host, data->items[i]), n_codes[i], (long long) scale[0],
			(long long) scale[1]);
		return NULL;
	}
	return cells ? scale : NULL;
}

static bool
check_share_skipped(IrtHost *host, const IrtRecoding *recoding, const IrtData *data,
					const IrtRecoded *by_cell)
{
	int *cells = IRT_NEW_RAW(host, int, data->n_items);
	IrtRecoded *answers = IRT_NEW_RAW(host, IrtRecoded, data->n_items);
	double reached = 0, present = 0;

	for (int p = 0; p < data->n_patterns; p++)
	{
		const int n = answers_of(data, by_cell, p, cells, answers);

		host->poll(host);
		reached += (double) data->counts[p] * irt_places_reached(recoding, answers, n);
		for (int a = 0; a < n; a++)
			present += answers[a].marking != IRT_MARKED_BLANK ? data->counts[p] : 0;
	}
	return data->n_persons < FEWEST_TO_JUDGE || present >= (1 - MOST_SKIPPED) * reached ||
		   IRT_FAIL(host, IRT_BAD_DATA, BOOKLET_HINT,
					"%.0f%% of the answers would be omitted, so persons seem to have had different "
					"forms",
					100 * (1 - present / reached));
}

static bool
overlap(const uint64_t *a, const uint64_t *b, size_t n_words)
{
	for (size_t w = 0; w < n_words; w++)
		if (a[w] & b[w])
			return true;
	return false;
}

/* Looks in an even sample of the persons for two items that exclude each other. */
static bool
check_pairs(IrtHost *host, const IrtData *data, const IrtRecoded *by_cell)
{
	const int n = (int) IRT_MIN(data->n_persons, MOST_PATTERNS_PAIRED);
	const size_t n_words = (size_t) n / WORD_BITS + 1;
	uint64_t *takers = IRT_NEW(host, uint64_t, n_words * data->n_items);
	int *n_takers = IRT_NEW(host, int, data->n_items);
	int *cells = IRT_NEW_RAW(host, int, data->n_items);

	for (int64_t s = 0, p = 0, before = 0; s < n; s++)
	{
		while (before + data->counts[p] <= s * data->n_persons / n)
			before += data->counts[p++];
		host->poll(host);
		for (int a = irt_data_cells(data, (int) p, cells); a-- > 0;)
			if (by_cell[cells[a]].marking == IRT_MARKED)
			{
				const int item = data->cell_item[cells[a]];

				takers[item * n_words + s / WORD_BITS] |= UINT64_C(1) << s % WORD_BITS;
				n_takers[item]++;
			}
	}
	for (int i = 0; i < data->n_items; i++)
	{
		host->poll(host);
		for (int j = 0; 2 * n_takers[i] <= n && j < data->n_items; j++)
			if ((double) n_takers[i] * n_takers[j] >= EXPECTED_TOGETHER * n &&
				!overlap(takers + i * n_words, takers + j * n_words, n_words))
				return IRT_FAIL(host, IRT_BAD_DATA, BOOKLET_HINT,
								"items \"%s\" and \"%s\" are not answered together, so persons "
								"seem to have had different forms",
								irt_key_text(host, data->items[i]),
								irt_key_text(host, data->items[j]));
	}
	return true;
}

static IrtAttributes
attributes_of(const IrtData *data, int pattern)
{
	return (IrtAttributes){.weight = data->weights ? data->weights[pattern] : 1,
						   .group = data->grouped ? &data->groups[irt_pattern_group(data, pattern)]
												  : NULL,
						   .n_covariates = data->n_covariates,
						   .covariates = data->covariates + (size_t) pattern * data->n_covariates,
						   .terms = data->terms,
						   .stratified = data->clusters.stratified};
}

static bool
collect(IrtHost *host, const IrtRecoding *recoding, const IrtData *data, const IrtRecoded *by_cell,
		IrtData *recoded)
{
	IrtBuilder builder = {.host = host};
	int *cells = IRT_NEW_RAW(host, int, data->n_items);
	IrtRecoded *answers = IRT_NEW_RAW(host, IrtRecoded, data->n_items);
	IrtResponse *responses = IRT_NEW_RAW(
		host, IrtResponse, data->n_items + (recoding->order ? recoding->order->n_items : 0));

	for (int p = 0; p < data->n_patterns; p++)
	{
		const int n = irt_fill_form(recoding, answers, answers_of(data, by_cell, p, cells, answers),
									responses);
		IrtAttributes attributes = attributes_of(data, p);

		host->poll(host);
		for (uint32_t person = 0; n > 0 && person < data->counts[p]; person++)
		{
			irt_builder_next_person(&builder);
			if (data->clusters.n > 0)
				attributes.cluster =
					&data->clusters.list[data->person_clusters[data->first_person[p] + person]];
			if (!irt_builder_describe(&builder, &attributes))
				return false;
			for (int a = 0; a < n; a++)
				if (!irt_builder_answer(&builder, responses[a].item, responses[a].value))
					return false;
		}
	}
	if (!irt_builder_finish(host, &builder, recoded))
		return false;
	recoded->n_sampled = (int) IRT_MIN(data->n_sampled, recoded->n_persons);
	recoded->sampled_persons = data->sampled_persons;
	return true;
}

bool
irt_recode_data(IrtHost *host, const IrtRecoding *recoding, const IrtData *data, IrtData *recoded)
{
	IrtRecoding settled = *recoding;

	if (settled.n_reversed > 0 && !settled.scale)
	{
		settled.scale = find_scale(host, recoding, data);
		if (!settled.scale)
			return false;
	}
	if (settled.omitted_wrong && !settled.order)
	{
		settled.order = irt_item_order(host, recoding, data->items, data->n_items);
		settled.not_reached_wrong = true;
	}

	const IrtRecoded *cells = irt_recode_cells(host, &settled, data);

	return cells &&
		   (!settled.omitted_wrong ||
			(check_share_skipped(host, &settled, data, cells) && check_pairs(host, data, cells))) &&
		   collect(host, &settled, data, cells, recoded);
}

const IrtData *
irt_keyed_data(IrtHost *host, const IrtRecoding *recoding, const IrtData *data)
{
	IrtData *keyed = IRT_NEW(host, IrtData, 1);

	if (!irt_recode_data(host, recoding, data, keyed))
		return NULL;
	if (keyed->n_patterns > 0)
		return keyed;
	irt_set_error(host, IRT_BAD_DATA, NULL, "every answer is blank or to a withdrawn item");
	return NULL;
}
