#include "core/marking/recode.h"

#include "core/data/spelling.h"

static bool
is_reversed(const IrtRecoding *recoding, IrtKey item)
{
	return recoding->n_reversed > 0 &&
		   irt_key_find(recoding->reversed, recoding->n_reversed, item) >= 0;
}

static const IrtItemKey *
entry_of(const IrtRecoding *recoding, IrtKey item)
{
	return recoding->key ? irt_item_key(recoding->key, item) : NULL;
}

const IrtItemOrder *
irt_item_order(IrtHost *host, const IrtRecoding *recoding, const IrtKey *items, int n_items)
{
	IrtKey *sorted = IRT_COPY(host, IrtKey, items, n_items);
	const int n = irt_keys_sort_unique(sorted, n_items);
	int *places = IRT_NEW_RAW(host, int, n);
	bool *counts = IRT_NEW_RAW(host, bool, n);

	memset(places, -1, n * sizeof(int));
	for (int place = 0; place < n_items; place++)
	{
		const int i = irt_key_find(sorted, n, items[place]);

		if (places[i] >= 0)
		{
			irt_set_error(host, IRT_DUPLICATE, "List the items of one form, each once.",
						  "item_order has item \"%s\" twice", irt_key_text(host, sorted[i]));
			return NULL;
		}
		places[i] = place;
		counts[i] =
			!is_reversed(recoding, sorted[i]) && !irt_item_withdrawn(entry_of(recoding, sorted[i]));
	}
	return IRT_COPY(host, IrtItemOrder, (&(IrtItemOrder){n, sorted, places, counts}), 1);
}

bool
irt_recoding_check(IrtHost *host, const IrtRecoding *recoding, bool for_pattern)
{
	for (int i = 0; i < recoding->n_reversed; i++)
	{
		const IrtItemKey *entry = entry_of(recoding, recoding->reversed[i]);

		if (entry && entry->n_options > 0)
			return IRT_FAIL(host, IRT_BAD_ARGUMENT, "Give its options their points in the key.",
							"item \"%s\" is both in key and in reverse",
							irt_key_text(host, entry->item));
	}
	if (recoding->not_reached_wrong && !recoding->omitted_wrong)
		return IRT_FAIL(host, IRT_BAD_ARGUMENT, "Pass omitted => 'wrong' too.",
						"items that were not reached cannot be wrong while skipped ones are not");
	if (for_pattern && recoding->n_reversed > 0 && !recoding->scale)
		return IRT_FAIL(host, IRT_BAD_ARGUMENT, "Pass scale => '{1, 5}' for codes from 1 to 5.",
						"reversing a pattern needs scale, since one person does not show it");
	if (for_pattern && recoding->omitted_wrong && !recoding->order)
		return IRT_FAIL(host, IRT_BAD_ARGUMENT,
						"List the items of this person's form. To count those after the last "
						"answer too, add not_reached => 'wrong'.",
						"a pattern needs item_order to tell which items were omitted");
	return true;
}

static bool
is_blank(const IrtRecoding *recoding, IrtKey value)
{
	for (int i = 0; i < recoding->n_blank; i++)
		if (irt_key_equal(recoding->blank[i], value) ||
			irt_spelled_alike(recoding->blank[i], value))
			return true;
	return false;
}

static bool
reverse(IrtHost *host, const int64_t *scale, IrtRecoded *recoded)
{
	const IrtKey item = recoded->response.item;
	IrtKey *value = &recoded->response.value;

	if (irt_spelling(item, *value) == IRT_SPELLS_MISSING)
		recoded->marking = IRT_MARKED_BLANK;
	else if (value->text || (scale && (irt_key_distance(irt_key_integer(scale[0]), *value) < 0 ||
									   irt_key_distance(*value, irt_key_integer(scale[1])) < 0)))
		return IRT_FAIL(host, IRT_BAD_DATA,
						"If it means no answer, list it in blank. Labels get points from a key.",
						"reversed item \"%s\" has the response %s, which is not on its scale",
						irt_key_text(host, item), irt_response_literal(host, *value));
	else if (scale && irt_key_is_fraction(*value))
		return irt_key_from_number((double) (scale[0] + scale[1]) - irt_key_value(*value), value) ||
			   IRT_FAIL(host, IRT_TOO_LARGE, "Recode the answers to whole numbers.",
						"the scale of reversed item \"%s\" is too long for fractions",
						irt_key_text(host, item));
	else if (scale)
		value->number = scale[0] + scale[1] - value->number;
	return true;
}

/* A misspelt name would leave its item as it is, and nothing later could tell. */
static bool
check_not_misspelt(IrtHost *host, const IrtRecoding *recoding, IrtKey item)
{
	for (int i = 0; i < recoding->n_reversed; i++)
		if (irt_spelled_alike(recoding->reversed[i], item))
			return IRT_FAIL(host, IRT_UNKNOWN, "Letter case counts in the names of items.",
							"reverse has \"%s\", but the answers have \"%s\"",
							irt_key_text(host, recoding->reversed[i]), irt_key_text(host, item));
	return true;
}

bool
irt_recode_response(IrtHost *host, const IrtRecoding *recoding, IrtResponse response,
					IrtRecoded *recoded)
{
	const IrtItemKey *entry = entry_of(recoding, response.item);
	bool ok = true;

	*recoded = (IrtRecoded){response, IRT_MARKED, -1};
	if (is_blank(recoding, response.value) &&
		!(entry && irt_find_option(entry, response.value) >= 0))
		recoded->marking = IRT_MARKED_BLANK;
	else if (is_reversed(recoding, response.item) && !irt_item_withdrawn(entry))
		ok = reverse(host, recoding->scale, recoded);
	else
		ok = (entry || check_not_misspelt(host, recoding, response.item)) &&
			 (!recoding->key || irt_mark_response(host, recoding->key, entry, response.item,
												  &recoded->response.value, &recoded->marking));
	if (!ok || !recoding->omitted_wrong || !recoding->order)
		return ok;
	recoded->on_form =
		irt_key_find(recoding->order->items, recoding->order->n_items, response.item);
	return recoded->on_form >= 0 || recoded->marking != IRT_MARKED ||
		   IRT_FAIL(host, IRT_UNKNOWN, "Each person needs the order of their own form.",
					"item \"%s\" has an answer, but is not in item_order",
					irt_key_text(host, response.item));
}

int
irt_places_reached(const IrtRecoding *recoding, const IrtRecoded *answers, int n)
{
	int reached = 0;

	for (int a = 0; a < n; a++)
		if (answers[a].on_form >= 0 && answers[a].marking != IRT_MARKED_BLANK)
			reached = IRT_MAX(reached, recoding->order->places[answers[a].on_form] + 1);
	return recoding->not_reached_wrong ? recoding->order->n_items : reached;
}

int
irt_fill_form(const IrtRecoding *recoding, const IrtRecoded *answers, int n, IrtResponse *responses)
{
	const IrtItemOrder *order = recoding->omitted_wrong ? recoding->order : NULL;
	const int reached = order ? irt_places_reached(recoding, answers, n) : 0;
	int n_responses = 0;

	for (int a = 0, next = 0; a <= n; a++)
	{
		if (a < n && answers[a].marking != IRT_MARKED)
			continue;
		for (; order && next < (a < n ? answers[a].on_form : order->n_items); next++)
			if (order->counts[next] && order->places[next] < reached)
				responses[n_responses++] = (IrtResponse){order->items[next], irt_key_integer(0)};
		if (a < n)
			responses[n_responses++] = answers[a].response;
		next++;
	}
	return n_responses;
}

IrtResponse *
irt_recode_pattern(IrtHost *host, const IrtRecoding *recoding, IrtPattern pattern, int *n_responses)
{
	const int n = pattern.n_answers;
	IrtRecoded *answers = IRT_NEW_RAW(host, IrtRecoded, n);
	IrtResponse *responses =
		IRT_NEW_RAW(host, IrtResponse, n + (recoding->order ? recoding->order->n_items : 0));
	IrtResponse given;

	for (int a = 0; irt_pattern_next(&pattern, &given.item, &given.value); a++)
	{
		if (recoding->n_blank + recoding->n_reversed > 0)
			host->poll(host);
		if (!irt_recode_response(host, recoding, given, &answers[a]))
			return NULL;
	}
	*n_responses = irt_fill_form(recoding, answers, n, responses);
	return responses;
}
