/* The sections of a report, and the pieces of HTML that they share. */
#ifndef IRT_HTML_REPORT_SECTIONS_H
#define IRT_HTML_REPORT_SECTIONS_H

#include "core/checking/classical.h"
#include "core/findings/findings.h"
#include "core/html_report/page.h"
#include "core/model/estimates.h"
#include "core/plots/draw/markup.h"

/* The findings, and what of them there is room to show. It belongs to the host. */
typedef struct IrtPage
{
	IrtHost *host;
	const IrtModel *model;
	const IrtReportOptions *options;
	IrtFindings *findings;
	const IrtClassical *classical; /* NULL without data */
	const bool *tabled;            /* by key: it has a row in the table of items */
	const bool *plotted;           /* by key: it has a plot */
} IrtPage;

void irt_write_attention(const IrtPage *page, IrtWriter *out);
void irt_write_summary(const IrtPage *page, IrtWriter *out);
void irt_write_reliability(const IrtPage *page, IrtWriter *out);
void irt_write_items(const IrtPage *page, IrtWriter *out);
void irt_write_options(const IrtPage *page, IrtWriter *out);
void irt_write_dif(const IrtPage *page, IrtWriter *out);
void irt_write_dependence(const IrtPage *page, IrtWriter *out);

/* These add to the omissions, and so are written before the section that lists them. */
bool irt_write_effects(IrtPage *page, IrtWriter *out);
bool irt_write_test_plots(IrtPage *page, IrtWriter *out);
bool irt_write_item_plots(IrtPage *page, IrtWriter *out);

/* The kinds of finding in an item, as a few words each. */
void irt_write_tags(IrtWriter *out, unsigned kinds);

/* An item's name, linked to its plot or its row if it has one. */
void irt_write_item_link(const IrtPage *page, IrtWriter *out, int item, bool to_plot);

/* Table cells. */
void irt_name_cell(IrtHost *host, IrtWriter *out, IrtKey name);
void irt_number_cell(IrtHost *host, IrtWriter *out, double value, int decimals);
void irt_estimate_cell(IrtHost *host, IrtWriter *out, IrtEstimate estimate);

const char *irt_p_text(IrtHost *host, double p);

#endif
