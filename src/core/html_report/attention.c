/* The top of a report: the findings, and what was left out. */
#include <math.h>

#include "core/html_report/sections.h"

#define NAMES_LISTED 12

void
irt_write_tags(IrtWriter *out, unsigned kinds)
{
	for (int kind = 0; kind < IRT_N_FINDING_KINDS; kind++)
		if (kinds >> kind & 1)
			irt_markup(out, " <mark>%s</mark>", irt_finding_words[kind].tag);
}

/* A constant item is not among the model's keys, and has no row to link to. */
static void
write_item(const IrtPage *page, IrtWriter *out, IrtKey key)
{
	const int item = irt_key_find(page->model->keys, page->model->n_items, key);

	if (item >= 0)
		irt_write_item_link(page, out, item, false);
	else
		irt_markup(out, "<bdi>%s</bdi>", irt_key_text(page->host, key));
}

static const char *
statistic_label(const char *name)
{
	static const char *const labels[][2] = {
		{"effect_size", "effect size"},       {"ets_delta", "ETS delta"},
		{"point_biserial", "point-biserial"}, {"q3_adjusted", "adjusted Q3"},
		{"rank_shift", "shift in ranks"},     {"rmsea", "RMSEA"},
		{"slope_per_sd", "slope per SD"},     {"srmsr", "SRMSR"}};

	for (size_t i = 0; i < sizeof labels / sizeof labels[0]; i++)
		if (strcmp(name, labels[i][0]) == 0)
			return labels[i][1];
	return name;
}

static void
write_finding(const IrtPage *page, IrtWriter *out, const IrtFinding *row)
{
	IrtHost *host = page->host;

	if (row->item)
		write_item(page, out, *row->item);
	if (row->option)
		irt_markup(out, " option <bdi>%s</bdi>", irt_key_text(host, *row->option));
	if (row->other_item)
	{
		irt_markup(out, " with ");
		write_item(page, out, *row->other_item);
	}
	if (row->group)
		irt_markup(out, " in group <bdi class=\"group\">%s</bdi>", irt_key_text(host, *row->group));
	if (row->factor)
		irt_markup(out, "factor <bdi>%s</bdi>", irt_key_text(host, *row->factor));
	if (!row->statistic)
		return;

	const bool aside = row->item || row->group || row->factor;

	irt_markup(out, aside ? " <span class=\"quiet\">(%s" : "<span>%s",
			   statistic_label(row->statistic));
	if (!isnan(row->value))
		irt_markup(out, "&#160;%s",
				   irt_number_text(host, row->value, fabs(row->value) < 1 ? 3 : 2));
	irt_markup(out, aside ? ")</span>" : "</span>");
}

/* The n findings of one kind. They come worst first, so those that find no room are the mildest. */
static void
write_kind(const IrtPage *page, IrtWriter *out, const IrtFinding *rows, int n)
{
	const IrtFindingWords *words = &irt_finding_words[rows->kind];

	irt_markup(out, "<li class=\"%s\"><b>%s</b>", words->severity, words->heading);
	for (int i = 0; i < IRT_MIN(n, NAMES_LISTED) && (rows->item || rows->group || rows->statistic);
		 i++)
	{
		irt_markup(out, i == 0 ? ": " : ", ");
		write_finding(page, out, &rows[i]);
	}
	if (n > NAMES_LISTED)
		irt_markup(out, ", and %s more, none of them worse (irt_findings lists all)",
				   irt_number_text(page->host, n - NAMES_LISTED, 0));
	irt_markup(out, "<small>%s</small></li>\n", words->advice);
}

void
irt_write_attention(const IrtPage *page, IrtWriter *out)
{
	const IrtFindings *findings = page->findings;

	irt_markup(out, "<section id=\"attention\"><h2>Needs attention</h2><ul>\n");
	for (int first = 0, end = 0; first < findings->n_rows; first = end)
	{
		while (end < findings->n_rows && findings->rows[end].kind == findings->rows[first].kind)
			end++;
		write_kind(page, out, findings->rows + first, end - first);
	}
	if (findings->n_rows == 0)
		irt_markup(out, "<li class=\"fine\">Nothing, in the checks that ran.</li>\n");
	irt_markup(out, "</ul></section>\n");

	if (findings->n_omissions == 0)
		return;
	irt_markup(out, "<section id=\"left-out\"><h2>Left out</h2><ul>\n");
	for (int i = 0; i < findings->n_omissions; i++)
		irt_markup(out, "<li class=\"omitted\"><b>%s</b>: %s</li>\n", findings->omissions[i].what,
				   findings->omissions[i].why);
	irt_markup(out, "</ul></section>\n");
}
