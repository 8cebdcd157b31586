#include "core/data/spelling.h"

#define LONGEST_NUMBER 32

/* From R, pandas, SAS, Stata, SPSS and SQL. A spreadsheet's errors all begin with #. */
static const char *const missing_words[] = {"na",   "n/a", "n.a.",   "<na>",    "nan",
											"null", "\\n", "(null)", "missing", ".",
											"-",    "--",  "?",      NULL};
static const char *const truth_words[] = {"true", "false", "t", "f", "yes", "no", NULL};

/* The no-break space, the zero-width space and the byte order mark. */
static const char *const invisibles[] = {"\xc2\xa0", "\xe2\x80\x8b", "\xef\xbb\xbf", NULL};

/* Not tolower(), which follows the locale. */
static int
lower(char c)
{
	return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool
irt_spelled_alike(IrtKey a, IrtKey b)
{
	bool alike = a.text && b.text && a.number == b.number;

	for (int64_t i = 0; alike && i < a.number; i++)
		alike = lower(a.text[i]) == lower(b.text[i]);
	return alike;
}

static bool
is_among(IrtKey label, const char *const *words)
{
	for (; *words; words++)
		if (irt_spelled_alike(label, (IrtKey){*words, (int64_t) strlen(*words)}))
			return true;
	return false;
}

static bool
is_padded(IrtKey label)
{
	for (const char *const *mark = invisibles; *mark; mark++)
	{
		const size_t n = strlen(*mark);

		if ((size_t) label.number >= n && (memcmp(label.text, *mark, n) == 0 ||
										   memcmp(label.text + label.number - n, *mark, n) == 0))
			return true;
	}
	return false;
}

static IrtSpelling
decimal_spelling(IrtKey label)
{
	char text[LONGEST_NUMBER + 1] = {0};

	if (label.number > LONGEST_NUMBER)
		return IRT_SPELLS_NOTHING;
	memcpy(text, label.text, (size_t) label.number);

	const char *point = text + strspn(text, "+-0123456789");

	if ((*point != ',' && *point != '.') || point[1 + strspn(point + 1, "0123456789")] != '\0')
		return IRT_SPELLS_NOTHING;
	if (point[1 + strspn(point + 1, "0")] != '\0')
		return IRT_SPELLS_FRACTION;
	return *point == ',' ? IRT_SPELLS_COMMA : IRT_SPELLS_NOTHING;
}

IrtSpelling
irt_spelling(IrtKey item, IrtKey value)
{
	if (!value.text || value.number == 0)
		return IRT_SPELLS_NOTHING;
	if (is_among(value, missing_words) ||
		(value.number > 3 && value.text[0] == '#' && value.text[1] >= 'A' && value.text[1] <= 'Z'))
		return IRT_SPELLS_MISSING;
	if (value.number > 1 && irt_spelled_alike(item, value))
		return IRT_SPELLS_HEADER;
	if (is_padded(value))
		return IRT_SPELLS_PADDED;
	return is_among(value, truth_words) ? IRT_SPELLS_TRUTH : decimal_spelling(value);
}

IrtKey
irt_boolean_as_code(IrtKey value)
{
	if (irt_key_equal(value, (IrtKey){"true", 4}))
		return irt_key_integer(1);
	return irt_key_equal(value, (IrtKey){"false", 5}) ? irt_key_integer(0) : value;
}

const char *
irt_response_literal(IrtHost *host, IrtKey value)
{
	return irt_format(host, value.text ? "'%s'" : "%s", irt_key_text(host, value));
}

const char *
irt_spelling_advice(IrtHost *host, IrtKey item, IrtKey value)
{
	const char *literal = irt_response_literal(host, value);

	switch (irt_spelling(item, value))
	{
		case IRT_SPELLS_MISSING:
			return irt_format(
				host,
				"If %s means \"missing\", pass NULLIF(response, %s), or load the file "
				"with NULL %s.",
				literal, literal, literal);
		case IRT_SPELLS_HEADER:
			return "That is the item's own name. If a header line was loaded as a person, delete "
				   "that row.";
		case IRT_SPELLS_PADDED:
			return "It has an invisible character, such as a no-break space, at one end. Pass "
				   "btrim(response, U&'\\00A0\\200B\\FEFF').";
		case IRT_SPELLS_TRUTH:
			return "If the text stands for true and false, cast it to boolean, which counts as 1 "
				   "and 0.";
		case IRT_SPELLS_COMMA:
			return "If that is a decimal comma, pass replace(response, ',', '.').";
		case IRT_SPELLS_FRACTION:
			return irt_key_as_fraction(value).text
					   ? "Recode fractions to whole numbers, as with irt_code()."
					   : "Text is a label. If it is a score, cast it to numeric.";
		default:
			return NULL;
	}
}

const char *
irt_unknown_response_advice(IrtHost *host, IrtKey item, IrtKey value, IrtKey least,
							IrtKeyList categories)
{
	const char *advice = irt_spelling_advice(host, item, value);
	const char *literal = irt_response_literal(host, value);
	const IrtKey lowest = categories.keys[0], highest = categories.keys[categories.n - 1];

	if (advice)
		return advice;
	if (highest.text)
		return "Labels match exactly, and irt_items(model) lists the categories.";
	if (value.text && value.number == 1)
		return "If that is an option as it was chosen, turn it into points with irt_recode().";
	if (irt_key_is_fraction(value))
		return "That is part of a point, which this item does not give.";
	if (!value.text && irt_key_compare(value, lowest) > 0 && irt_key_compare(value, highest) < 0)
		return "That lies between two of its codes.";
	return irt_format(host, "%sIf %s means \"missing\", pass NULLIF(response, %s).",
					  !value.text && irt_key_value(lowest) == 0 && irt_key_value(least) > 0 &&
							  irt_key_value(value) == irt_key_value(highest) + 1
						  ? "If the answers count from 1, subtract 1. "
						  : "",
					  literal, literal);
}
