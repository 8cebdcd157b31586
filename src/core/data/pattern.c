#include "core/base/sort.h"
#include "core/data/pattern.h"

#include <stdlib.h>

#include "core/base/limits.h"

/* The first position whose item does not come after the one before it, or at least n. */
static int
find_disorder(const IrtResponse *responses, int n)
{
	int i = 1;

	while (i < n && irt_key_compare(responses[i - 1].item, responses[i].item) < 0)
		i++;
	return i;
}

bool
irt_responses_sort(IrtHost *host, IrtResponse *responses, int n)
{
	if (find_disorder(responses, n) < n)
	{
		qsort(responses, (size_t) n, sizeof(IrtResponse), irt_by_first_key);

		const int second = find_disorder(responses, n);

		if (second < n)
			return IRT_FAIL(
				host, IRT_DUPLICATE,
				"A pattern holds one person's answers, so GROUP BY the person. Pick one "
				"attempt with SELECT DISTINCT ON (person, item).",
				"a pattern has two responses to item \"%s\"",
				irt_key_text(host, responses[second].item));
	}
	return n <= IRT_MAX_ITEMS ||
		   IRT_FAIL(host, IRT_TOO_LARGE, "Check the order of the arguments: item, response.",
					"a pattern has more than the limit of %d items", IRT_MAX_ITEMS);
}

size_t
irt_pattern_room(const IrtResponse *responses, int n)
{
	size_t room = 1 + IRT_VARINT_BYTES;

	for (int i = 0; i < n; i++)
		room += irt_key_room(responses[i].item) + irt_key_room(responses[i].value);
	return room;
}

uint8_t *
irt_pattern_put(uint8_t *next, const IrtResponse *responses, int n)
{
	next = irt_put_varint(irt_put_varint(next, IRT_PATTERN_VERSION), (uint64_t) n);
	for (int i = 0; i < n; i++)
		next = irt_put_key(irt_put_key(next, responses[i].item), responses[i].value);
	return next;
}

bool
irt_pattern_validate(IrtHost *host, const void *bytes, size_t size)
{
	IrtReader reader = irt_reader(host, bytes, size);
	IrtKey previous = {0};

	if (!irt_read_header(&reader, "irt_pattern", NULL, 0))
		return false;
	for (int i = 0, n = irt_read_count(&reader, IRT_MAX_ITEMS); i < n && !reader.failed; i++)
	{
		const IrtKey item = irt_read_key(&reader);

		irt_reader_require(&reader, i == 0 || irt_key_compare(previous, item) < 0);
		irt_reader_require(&reader, irt_is_response(irt_read_code(&reader)));
		previous = item;
	}
	return irt_reader_finish(&reader, "irt_pattern");
}

static inline bool
is_blank(char c)
{
	return c == ' ' || (c >= '\t' && c <= '\r');
}

/* Reads an optional sign, digits, and an optional point followed only by zeros. */
static bool
spells_integer(const char *next, const char *end, IrtKey *key)
{
	const bool negative = *next == '-';
	int64_t number = 0;

	next += negative || *next == '+';

	const char *const digits = next;

	for (; next < end && *next >= '0' && *next <= '9'; next++)
	{
		if (number >= IRT_KEY_INTEGER_LIMIT / 10)
			return false;
		number = number * 10 + (*next - '0');
	}
	if (next == digits)
		return false;
	if (next < end && *next == '.')
		for (next++; next < end && *next == '0';)
			next++;
	*key = irt_key_integer(negative ? -number : number);
	return next == end;
}

bool
irt_response_from_text(const char *text, size_t length, IrtKey *value)
{
	const char *end = text + length;

	while (text < end && is_blank(*text))
		text++;
	while (text < end && is_blank(end[-1]))
		end--;
	if (text == end)
		return false;
	if (!spells_integer(text, end, value))
		*value = (IrtKey){.text = text, .number = end - text};
	return true;
}

bool
irt_is_response(IrtKey value)
{
	IrtKey read;

	return !value.text || (irt_response_from_text(value.text, (size_t) value.number, &read) &&
						   irt_key_compare(read, value) == 0);
}
