#include "core/model/codec.h"
#include "core/model/item_design.h"

#include <math.h>

#include "core/base/limits.h"

enum
{
	TERM_FACET = 1 << 0,
	TERM_ERRORS = 1 << 1,
	TERM_ALL_FLAGS = (1 << 2) - 1
};

/* Keeps a product of an effect and a predictor finite. */
#define LARGEST_NUMBER 1e100

int
irt_design_facet(IrtHost *host, const IrtItemDesign *design, IrtKey name, const char *argument)
{
	for (int t = 0; t < design->n_terms; t++)
		if (design->terms[t].is_facet && irt_key_equal(design->terms[t].name, name))
			return t;
	irt_set_error(host, IRT_UNKNOWN,
				  "A facet is a field of item_design whose values are text. Names are "
				  "case-sensitive.",
				  "%s is \"%s\", which is not a facet of the item design", argument,
				  irt_key_text(host, name));
	return -1;
}

bool
irt_design_validate_size(IrtHost *host, int n_items, int n_terms)
{
	if (n_items == 0 || n_terms == 0)
		return IRT_FAIL(host, IRT_BAD_ARGUMENT,
						"It looks like {\"k1:r07\": {\"criterion\": \"k1\", \"rater\": \"r07\"}}.",
						"the item design has no %s", n_items == 0 ? "items" : "facet or predictor");
	return (n_items <= IRT_MAX_ITEMS && n_terms <= IRT_MAX_DESIGN_TERMS &&
			(int64_t) n_items * n_terms <= IRT_MAX_DESIGN_VALUES) ||
		   IRT_FAIL(host, IRT_TOO_LARGE, "List fewer items, or write dummies as one facet.",
					"the item design has %d items with %d fields; the limits are %d items, %d "
					"fields and %d values",
					n_items, n_terms, IRT_MAX_ITEMS, IRT_MAX_DESIGN_TERMS, IRT_MAX_DESIGN_VALUES);
}

static bool
ascend(const IrtKey *keys, int n)
{
	for (int i = 1; i < n; i++)
		if (irt_key_compare(keys[i - 1], keys[i]) >= 0)
			return false;
	return true;
}

/* NULL passes; NaN does not. */
static bool
are_within(const double *values, int n, double low, double high)
{
	for (int i = 0; values && i < n; i++)
		if (!(values[i] >= low && values[i] <= high))
			return false;
	return true;
}

static bool
is_valid(const IrtDesignTerm *term, int n_items)
{
	for (int i = 0; term->is_facet && i < n_items; i++)
		if (term->values[i] != floor(term->values[i]))
			return false;
	return (term->is_facet
				? ascend(term->levels, term->n_effects) &&
					  are_within(term->values, n_items, IRT_NO_LEVEL, term->n_effects - 1)
				: are_within(term->values, n_items, -LARGEST_NUMBER, LARGEST_NUMBER)) &&
		   term->n_effects <= n_items &&
		   are_within(term->effects, term->n_effects, -LARGEST_NUMBER, LARGEST_NUMBER) &&
		   are_within(term->errors, term->n_effects, 0, LARGEST_NUMBER);
}

bool
irt_design_validate(IrtHost *host, const IrtItemDesign *design)
{
	if (!irt_design_validate_size(host, design->n_items, design->n_terms))
		return false;
	if (!ascend(design->items, design->n_items))
		return IRT_FAIL(host, IRT_BAD_ARGUMENT, NULL, "the item design's items are out of order");
	for (int t = 0; t < design->n_terms; t++)
	{
		const IrtDesignTerm *term = &design->terms[t];

		if (!is_valid(term, design->n_items) || (t == design->steps_by && !term->is_facet) ||
			(t > 0 && irt_key_compare(term[-1].name, term->name) >= 0))
			return IRT_FAIL(
				host, IRT_BAD_ARGUMENT, NULL,
				"\"%s\" in the item design is out of order, or has a value out of range",
				irt_key_text(host, term->name));
	}
	return true;
}

void
irt_design_write(IrtWriter *writer, const IrtItemDesign *design)
{
	if (!design)
		return;
	irt_write_varint(writer, design->n_items);
	irt_write_keys(writer, design->items, design->n_items);
	irt_write_varint(writer, design->n_terms);
	irt_write_varint(writer, design->steps_by + 1);
	for (const IrtDesignTerm *term = design->terms; term < design->terms + design->n_terms; term++)
	{
		irt_write_key(writer, term->name);
		irt_write_varint(writer,
						 (term->is_facet ? TERM_FACET : 0) | (term->errors ? TERM_ERRORS : 0));
		if (term->is_facet)
		{
			irt_write_varint(writer, term->n_effects);
			irt_write_keys(writer, term->levels, term->n_effects);
			for (int i = 0; i < design->n_items; i++)
				irt_write_varint(writer, irt_term_level(term, i) + 1);
		}
		else
			irt_write_numbers(writer, term->values, design->n_items);
		irt_write_numbers(writer, term->effects, term->n_effects);
		irt_write_numbers(writer, term->errors, term->n_effects);
	}
}

static void
read_term(IrtReader *reader, int n_items, IrtDesignTerm *term)
{
	term->name = irt_read_key(reader);

	const int flags = irt_read_count(reader, TERM_ALL_FLAGS);

	term->is_facet = flags & TERM_FACET;
	term->n_effects = term->is_facet ? irt_read_count(reader, n_items) : 1;
	if (!term->is_facet)
		term->values = irt_read_doubles(reader, (size_t) n_items);
	else
	{
		term->levels = irt_read_sorted_keys(reader, term->n_effects);
		term->values = IRT_NEW_RAW(reader->host, double, n_items);
		for (int i = 0; i < n_items; i++)
			term->values[i] = irt_read_count(reader, term->n_effects) - 1;
	}
	term->effects = irt_read_doubles(reader, (size_t) term->n_effects);
	term->errors = flags & TERM_ERRORS ? irt_read_doubles(reader, (size_t) term->n_effects) : NULL;
}

const IrtItemDesign *
irt_design_read(IrtReader *reader)
{
	IrtItemDesign *design = IRT_NEW(reader->host, IrtItemDesign, 1);

	design->n_items = irt_read_count(reader, IRT_MAX_ITEMS);
	design->items = irt_read_sorted_keys(reader, design->n_items);
	design->n_terms = irt_read_count(reader, IRT_MAX_DESIGN_TERMS);
	design->steps_by = irt_read_count(reader, design->n_terms) - 1;
	design->terms = IRT_NEW(reader->host, IrtDesignTerm, design->n_terms);
	for (int t = 0; t < design->n_terms && !reader->failed; t++)
		read_term(reader, design->n_items, &design->terms[t]);
	return design;
}
