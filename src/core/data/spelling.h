/*
 * Labels that are rarely meant as labels: what spreadsheets and statistics programs write for a
 * missing answer, a truth value or a number. Data keeps them as they are, since each may be a real
 * option of a nominal item. Code that has to refuse one names the cause with these.
 */
#ifndef IRT_DATA_SPELLING_H
#define IRT_DATA_SPELLING_H

#include "core/base/key.h"

typedef enum IrtSpelling
{
	IRT_SPELLS_NOTHING, /* an integer, or any other label */
	IRT_SPELLS_MISSING, /* NA, #N/A, NULL, a full stop */
	IRT_SPELLS_HEADER,  /* the item's own name */
	IRT_SPELLS_PADDED,  /* with a no-break space or a byte order mark at one end */
	IRT_SPELLS_TRUTH,   /* TRUE, f, yes */
	IRT_SPELLS_COMMA,   /* 1,0 */
	IRT_SPELLS_FRACTION /* 0.5 */
} IrtSpelling;

IrtSpelling irt_spelling(IrtKey item, IrtKey value);

/* A sentence on how to read the value as it was meant; NULL for IRT_SPELLS_NOTHING. */
const char *irt_spelling_advice(IrtHost *host, IrtKey item, IrtKey value);

/*
 * A sentence on the likely cause of a value that is not among an item's ascending categories.
 * `least` is the lowest of the item's responses at hand.
 */
const char *irt_unknown_response_advice(IrtHost *host, IrtKey item, IrtKey value, IrtKey least,
										IrtKeyList categories);

/* 1 and 0 for the labels true and false, which is how a driver sends a boolean; else the value. */
IrtKey irt_boolean_as_code(IrtKey value);

/* Whether two labels differ at most in the case of ASCII letters. */
bool irt_spelled_alike(IrtKey a, IrtKey b);

/* A value as an SQL literal, for messages. */
const char *irt_response_literal(IrtHost *host, IrtKey value);

#endif
