/*
 * The codes that the items of one ordered family use, and what their counts say about them: which
 * items have a code that none of their takers chose, and whether a code is a category at all.
 *
 * Items whose categories are still open are a scale's members. Fixed items of the family add their
 * evidence. A scale belongs to the host.
 */
#ifndef IRT_FITTING_SETUP_SCALES_H
#define IRT_FITTING_SETUP_SCALES_H

#include "core/fitting/setup/setup.h"

/* So many answers with one code on one item are no slip of the pen. */
#define IRT_FIRM_ANSWERS 5

/* An item, with the places among the scale's codes of its lowest (0) and highest (1) category. */
typedef struct IrtSpan
{
	int item;
	int ends[2];
} IrtSpan;

typedef struct IrtScale
{
	const IrtSetup *setup;
	const IrtFamily *family;
	int n_codes;
	IrtKey *codes;  /* ascending */
	double *counts; /* by code: how many answers */
	int n_spans;
	IrtSpan *spans;
} IrtScale;

IrtScale irt_scale_survey(const IrtSetup *setup, const IrtFamily *family, bool with_anchors);

/* Of the evenly spaced runs of at most `longest` integer codes, the likeliest true scale. */
IrtKeyList irt_scale_main_run(const IrtScale *scale, int longest);

/* Whether the lowest (0) or highest (1) code is far too rare to be a category. */
bool irt_scale_end_is_stray(const IrtScale *scale, int end);

/* Widens the members' spans by the codes that their takers may have left out by chance. */
void irt_scale_widen(IrtScale *scale);

/* For counts from 0 to at most `top`, by span: its number of trials, or its highest score. */
const int *irt_scale_tops(const IrtScale *scale, int top);

#endif
