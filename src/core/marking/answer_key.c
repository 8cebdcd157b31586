#include "core/base/sort.h"
#include "core/marking/answer_key.h"

#include <stdlib.h>

#include "core/data/spelling.h"

#define N_LETTERS 26
#define LETTER_MARKS ((UINT64_C(1) << N_LETTERS) - 1)

/* From 0 for an ASCII letter, or -1. */
static int
letter_number(char c)
{
	return c >= 'A' && c <= 'Z' ? c - 'A' : c >= 'a' && c <= 'z' ? c - 'a' : -1;
}

static uint64_t
digit_mark(int64_t digit)
{
	return UINT64_C(1) << (N_LETTERS + digit);
}

uint64_t
irt_marks_of(IrtKey value)
{
	uint64_t marks = !value.text && value.number == 0 ? digit_mark(0) : 0;

	for (int64_t rest = value.text || irt_key_is_fraction(value) ? 0 : value.number; rest > 0;
		 rest /= 10)
		marks |= digit_mark(rest % 10);
	for (int64_t i = 0; value.text && i < value.number; i++)
	{
		const char c = value.text[i];

		if (letter_number(c) >= 0)
			marks |= UINT64_C(1) << letter_number(c);
		else if (c >= '0' && c <= '9')
			marks |= digit_mark(c - '0');
		else if (!strchr(" ,;|/+&{}[]()\"", c))
			return 0;
	}
	return marks;
}

static bool
is_letter(IrtKey value)
{
	return value.text && value.number == 1 && letter_number(value.text[0]) >= 0;
}

/* 1 for true, t and yes; 0 for their opposites; and otherwise -1. */
static int
truth_of(IrtKey value)
{
	if (irt_spelling(irt_key_integer(0), value) != IRT_SPELLS_TRUTH)
		return -1;
	return strchr("TtYy", value.text[0]) != NULL;
}

static IrtOptionStyle
style_of(const IrtKeyedOption *option)
{
	if (option->marks)
		return option->marks & LETTER_MARKS ? IRT_OPTIONS_LETTERS : IRT_OPTIONS_DIGITS;
	if (!option->value.text)
		return (uint64_t) option->value.number < 10 ? IRT_OPTIONS_DIGITS : IRT_OPTIONS_FREE;
	if (is_letter(option->value))
		return IRT_OPTIONS_LETTERS;
	return truth_of(option->value) >= 0 ? IRT_OPTIONS_TRUTHS : IRT_OPTIONS_FREE;
}

bool
irt_answer_key_of(IrtHost *host, IrtItemKey *entries, int n_items, IrtAnswerKey *key)
{
	IrtKey *items = IRT_NEW_RAW(host, IrtKey, n_items);

	qsort(entries, (size_t) n_items, sizeof *entries, irt_by_first_key);
	*key = (IrtAnswerKey){n_items, items, entries};
	for (IrtItemKey *entry = entries; entry < entries + n_items; entry++)
	{
		host->poll(host);
		*items++ = entry->item;
		for (int k = 0; k < entry->n_options; k++)
		{
			const IrtKeyedOption *option = &entry->options[k];
			const IrtOptionStyle style = style_of(option);

			entry->style = k == 0 || style == entry->style ? style : IRT_OPTIONS_FREE;
			key->has_numbers |= !option->value.text || style == IRT_OPTIONS_DIGITS;
			for (const IrtKeyedOption *before = entry->options; before < option; before++)
				if (irt_key_equal(before->value, option->value))
					return IRT_FAIL(host, IRT_DUPLICATE, NULL,
									"the key lists the option %s of item \"%s\" twice",
									irt_response_literal(host, option->value),
									irt_key_text(host, entry->item));
		}
	}
	return true;
}

const IrtItemKey *
irt_item_key(const IrtAnswerKey *key, IrtKey item)
{
	const int i = irt_key_find(key->items, key->n_items, item);

	return i < 0 ? NULL : &key->entries[i];
}

static bool
stands_for(const IrtKeyedOption *option, IrtKey value)
{
	if (option->marks)
		return irt_marks_of(value) == option->marks;
	if (!value.text || !option->value.text)
		return irt_key_equal(irt_key_as_fraction(value), irt_key_as_fraction(option->value));
	if (irt_spelled_alike(option->value, value))
		return true;
	return value.number + option->value.number > 2 && truth_of(value) >= 0 &&
		   truth_of(value) == truth_of(option->value);
}

int
irt_find_option(const IrtItemKey *entry, IrtKey value)
{
	for (int k = 0; k < entry->n_options; k++)
		if (irt_key_equal(entry->options[k].value, value))
			return k;
	for (int k = 0; k < entry->n_options; k++)
		if (stands_for(&entry->options[k], value))
			return k;
	return -1;
}

static bool
refuse_unkeyed(IrtHost *host, const IrtAnswerKey *key, IrtKey item, IrtKey value)
{
	const char *hint = "Add its key; or null if its responses are points already, or [] to leave "
					   "it out.";

	for (int i = 0; i < key->n_items; i++)
		if (irt_spelled_alike(key->items[i], item))
			hint = irt_format(host, "The key has \"%s\". Letter case counts in the names of items.",
							  irt_key_text(host, key->items[i]));
	return IRT_FAIL(host, IRT_UNKNOWN, hint,
					"item \"%s\" has the response %s, but the key gives it no options",
					irt_key_text(host, item), irt_response_literal(host, value));
}

/* Whether a response that is no listed option cannot be a wrong answer either. */
static bool
is_foreign(const IrtItemKey *entry, IrtKey value, IrtSpelling spelling)
{
	if (spelling == IRT_SPELLS_PADDED || spelling == IRT_SPELLS_HEADER)
		return true;
	if (entry->style == IRT_OPTIONS_DIGITS)
		return is_letter(value) || spelling == IRT_SPELLS_TRUTH || spelling == IRT_SPELLS_COMMA;
	return entry->style != IRT_OPTIONS_FREE && !value.text;
}

static bool
refuse_foreign(IrtHost *host, const IrtItemKey *entry, IrtKey value)
{
	const char *advice = irt_spelling_advice(host, entry->item, value);

	return IRT_FAIL(host, IRT_BAD_DATA,
					advice ? advice
						   : "The answers may be marked already. If it means no answer, list it in "
							 "blank. If it is a wrong answer, give it 0 points in the key.",
					"item \"%s\" has the response %s, which is not like its key %s",
					irt_key_text(host, entry->item), irt_response_literal(host, value),
					irt_response_literal(host, entry->options[0].value));
}

bool
irt_mark_response(IrtHost *host, const IrtAnswerKey *key, const IrtItemKey *entry, IrtKey item,
				  IrtKey *value, IrtMarking *marking)
{
	const int option = entry ? irt_find_option(entry, *value) : -1;
	const IrtSpelling spelling =
		option >= 0 || is_letter(*value) ? IRT_SPELLS_NOTHING : irt_spelling(item, *value);
	const bool keyed = entry && entry->n_options > 0;

	*marking = IRT_MARKED;
	if (option >= 0)
		*value = irt_key_integer(entry->options[option].points);
	/* A short answer may well be "Na" or "-". */
	else if (spelling == IRT_SPELLS_MISSING && !(keyed && entry->style == IRT_OPTIONS_FREE))
		*marking = IRT_MARKED_BLANK;
	else if (irt_item_withdrawn(entry))
		*marking = IRT_MARKED_WITHDRAWN;
	else if (!keyed)
		return (!value->text && (entry || !key->has_numbers)) ||
			   refuse_unkeyed(host, key, item, *value);
	else if (is_foreign(entry, *value, spelling))
		return refuse_foreign(host, entry, *value);
	else
		*value = irt_key_integer(0);
	return true;
}
