/* The page around the sections, and its style. */
#include <math.h>

#include "core/html_report/sections.h"

static const char style[] =
	"body{font:14px/1.45 Helvetica,Arial,sans-serif;color:#1a1d21;background:#fff;"
	"max-width:1040px;margin:0 auto;padding:24px 20px 48px}\n"
	"h1{font-size:26px;line-height:1.2;margin:0 0 4px;overflow-wrap:anywhere}\n"
	"h2{font-size:18px;margin:32px 0 10px;padding-bottom:4px;border-bottom:1px solid #c9ced4}\n"
	"h1,h2,h2+p{break-after:avoid}\n"
	"p{margin:6px 0}a{color:#005c91;text-decoration:none}a:hover{text-decoration:underline}\n"
	"nav{display:flex;flex-wrap:wrap;gap:2px 18px;margin-top:10px}\n"
	"bdi{white-space:pre-wrap;overflow-wrap:anywhere}\n"
	".quiet,small,dt{color:#59616b}p.quiet,small{font-size:12.5px}\n"
	"ul{list-style:none;margin:0;padding:0}\n"
	"li{margin:0 0 6px;padding:6px 12px;border-left:4px solid #e69f00;background:#fdf6e7;"
	"break-inside:avoid}\n"
	"li small{display:block}\n"
	"li.note{border-color:#56b4e9;background:#eef6fb}li .quiet{white-space:nowrap}\n"
	"li.serious{border-color:#b3400a;background:#fcece4}li.fine{border-color:#009e73;"
	"background:#e9f6f1}\n"
	"li.omitted{border-color:#c9ced4;background:none;margin:0;padding-block:2px}\n"
	"dl{display:grid;grid-template-columns:repeat(auto-fill,minmax(122px,1fr));gap:10px 8px;"
	"margin:0 0 14px;break-inside:avoid}\n"
	"dt{font-size:12px}dd{margin:0;font-size:16px}\n"
	".table{overflow-x:auto;margin:8px 0}\n"
	"table{border-collapse:collapse;font-size:13px;font-variant-numeric:tabular-nums}\n"
	"#items table{width:100%}\n"
	"th,td{padding:3px 7px;text-align:right;vertical-align:baseline;"
	"border-top:1px solid #e6e8eb}tr.more td{border:0;padding-top:0}\n"
	"td{white-space:nowrap}td small{font-size:88%}\n"
	"th{vertical-align:bottom;border-top:0;border-bottom:1px solid #59616b}\n"
	".words{text-align:left;white-space:normal}td.list{white-space:normal}\n"
	"td>bdi,td>a{display:inline-block;vertical-align:top;width:max-content;max-width:15em}\n"
	"tr,figure{break-inside:avoid}tr:target{background:#e3f1fa}\n"
	"mark{background:#fbe9c2;color:#5e3b00;border-radius:3px;padding:0 4px;font-size:88%;"
	"white-space:nowrap}\n"
	"figure{margin:0;display:inline-block;vertical-align:top;width:50%}figure.wide{width:100%}\n"
	"#item-plots div{display:flex;flex-wrap:wrap}\n"
	"#item-plots "
	"figure{width:25%;display:flex;flex-direction:column;justify-content:space-between}\n"
	"#item-plots.thirds figure{width:33.3%}\n"
	"#options .figures{display:flex;flex-wrap:wrap}#options figure{width:33.3%}"
	"#options .table{margin:0 8px 12px 40px}\n"
	"figcaption{margin:10px 8px -8px;position:relative;font-size:12.5px}\n"
	"svg{display:block;width:100%;height:auto}\n"
	"@media screen and (max-width:760px){figure{width:100%}"
	"#item-plots figure,#item-plots.thirds figure{width:50%}#options figure{width:100%}}\n"
	"#item-plots div figure[data-by-group]{width:100%}\n"
	"@page{margin:14mm 12mm}\n"
	"@media print{body{font-size:11px;padding:0;print-color-adjust:exact}nav{display:none}"
	"h1{font-size:20px}h2{font-size:14px;margin-top:20px}dd{font-size:12px}"
	"dl{grid-template-columns:repeat(6,1fr)}p.quiet,small,dt,figcaption{font-size:9.5px}"
	"a{color:inherit}.table{overflow:visible}table{font-size:9px}th,td{padding:1.5px 4px}}\n";

void
irt_write_item_link(const IrtPage *page, IrtWriter *out, int item, bool to_plot)
{
	const char *name = irt_key_text(page->host, page->model->keys[item]);

	if ((to_plot ? page->plotted : page->tabled)[item])
		irt_markup(out, "<a href=\"#%s-%d\"><bdi>%s</bdi></a>", to_plot ? "plot" : "item", item,
				   name);
	else
		irt_markup(out, "<bdi>%s</bdi>", name);
}

void
irt_name_cell(IrtHost *host, IrtWriter *out, IrtKey name)
{
	irt_markup(out, "<td class=\"words\"><bdi>%s</bdi></td>", irt_key_text(host, name));
}

void
irt_number_cell(IrtHost *host, IrtWriter *out, double value, int decimals)
{
	irt_markup(out, "<td>%s</td>", irt_number_text(host, value, decimals));
}

void
irt_estimate_cell(IrtHost *host, IrtWriter *out, IrtEstimate estimate)
{
	irt_markup(out, "<td>%s", irt_number_text(host, estimate.value, 2));
	if (!isnan(estimate.se))
		irt_markup(out, " <small>(%s)</small>", irt_number_text(host, estimate.se, 2));
	irt_markup(out, "</td>");
}

const char *
irt_p_text(IrtHost *host, double p)
{
	return p < 0.001 ? "<0.001" : irt_number_text(host, p, 3);
}

static void
write_head(const IrtPage *page, IrtWriter *out)
{
	const char *title = page->options->title;

	if (!title || !title[0])
		title = "Item response report";
	irt_markup(out,
			   "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\"/>\n"
			   "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\"/>\n"
			   "<title>%s</title>\n<style>\n",
			   title);
	irt_write_bytes(out, style, strlen(style));
	irt_markup(out,
			   "</style></head>\n<body><h1><bdi>%s</bdi></h1>\n<nav>"
			   "<a href=\"#summary\">Summary</a><a href=\"#reliability\">Reliability</a>"
			   "<a href=\"#items\">Items</a>",
			   title);
	if (page->model->design)
		irt_markup(out, "<a href=\"#effects\">Effects</a>");
	if (page->findings->dif)
		irt_markup(out, "<a href=\"#dif\">DIF</a>");
	if (page->findings->n_dependent_pairs > 0)
		irt_markup(out, "<a href=\"#dependence\">Local dependence</a>");
	irt_markup(out, "<a href=\"#test-plots\">Test plots</a>");
	if (page->options->max_plots > 0)
		irt_markup(out, "<a href=\"#item-plots\">Item plots</a>");
	if (page->findings->distractors && page->options->max_plots > 0)
		irt_markup(out, "<a href=\"#options\">Options</a>");
	irt_markup(out, "</nav>\n");
}

/* Marks the items that most need attention. */
static const bool *
choose_first(IrtFindings *findings, int most, const char *what, const char *option)
{
	IrtHost *host = findings->host;
	const int n = findings->model->n_items;
	bool *chosen = IRT_NEW(host, bool, n);

	for (int i = 0; i < IRT_MIN(n, most); i++)
		chosen[findings->ranked[i]] = true;
	if (n > most)
		irt_omit(findings, "report",
				 irt_format(host, "The %s of %s of %s items", what,
							irt_number_text(host, n - most, 0), irt_number_text(host, n, 0)),
				 irt_format(host, "those that most need attention are shown. Raise %s for more.",
							option));
	return chosen;
}

bool
irt_write_report(IrtHost *host, const IrtModel *model, const IrtData *data,
				 const IrtReportOptions *options, IrtWriter *out)
{
	IrtFindings findings;
	IrtWriter effects = {.host = out->host}, plots = {.host = out->host};

	if (!irt_gather_findings(host, model, data, &options->marking, options->weighting,
							 options->thorough, &findings))
		return false;

	IrtPage page = {host, findings.model, options, &findings};
	IrtClassical classical;

	if (data)
	{
		irt_check_classical(host, findings.data, &findings.check, NULL, &classical);
		page.classical = &classical;
	}
	page.tabled = choose_first(&findings, options->max_rows, "rows", "max_rows");
	page.plotted = choose_first(&findings, options->max_plots, "plots", "max_plots");
	if (!irt_write_effects(&page, &effects) || !irt_write_test_plots(&page, &plots) ||
		!irt_write_item_plots(&page, &plots))
		return false;
	write_head(&page, out);
	irt_write_attention(&page, out);
	irt_write_summary(&page, out);
	irt_write_reliability(&page, out);
	irt_write_items(&page, out);
	irt_write_bytes(out, effects.bytes, effects.size);
	irt_write_dif(&page, out);
	irt_write_dependence(&page, out);
	irt_write_bytes(out, plots.bytes, plots.size);
	irt_write_options(&page, out);
	irt_markup(out, "</body></html>");
	return true;
}
