#include "core/plots/progress.h"

#include <math.h>

#include "core/model/estimates.h"

/* A longer history shows only every so many attempts. */
#define MOST_POINTS 1000

static void
add_ability(IrtHost *host, const IrtProgress *progress, int stride, IrtPanel *panel)
{
	const int n = (progress->n + stride - 1) / stride;
	double low = INFINITY, high = -INFINITY;

	for (int side = -1; side <= 1; side++)
	{
		double *x = IRT_NEW_RAW(host, double, n), *y = IRT_NEW_RAW(host, double, n);

		for (int point = 0, i = (progress->n - 1) % stride; point < n; point++, i += stride)
		{
			x[point] = i + 1;
			y[point] = progress->theta[i] + side * IRT_LIMIT_SES * progress->se[i];
			low = fmin(low, y[point]);
			high = fmax(high, y[point]);
		}
		irt_panel_add(host, panel,
					  (IrtSeries){n > 1 ? IRT_CURVE : IRT_DOTS,
								  side ? (IrtStyle){IRT_GREY, 1} : irt_style(0),
								  .legend = side ? "95% limits" : "Ability",
								  .role = side ? "limit" : "theta", .n_points = n, .x = x, .y = y});
	}

	const double margin = 0.5 + 1e-3 * fmax(fabs(low), fabs(high));

	panel->y = (IrtAxis){"Ability after the answer", low - margin, high + margin};
}

static void
add_answers(IrtHost *host, const IrtProgress *progress, int stride, bool correct, IrtPanel *panel)
{
	double *x = IRT_NEW_RAW(host, double, MOST_POINTS), *y = IRT_NEW_RAW(host, double, MOST_POINTS);
	double *sizes = IRT_NEW_RAW(host, double, MOST_POINTS);
	int n = 0;

	for (int i = (progress->n - 1) % stride; i < progress->n; i += stride)
		if (progress->correct[i] == correct)
		{
			x[n] = i + 1;
			y[n] = progress->probability[i];
			sizes[n++] = progress->n > 200 ? 0.1 : 0.4;
		}
	if (n > 0)
		irt_panel_add(host, panel,
					  (IrtSeries){IRT_DOTS,
								  {!correct, 2 * !correct},
								  .legend = correct ? "Right" : "Wrong",
								  .role = correct ? "right" : "wrong",
								  .n_points = n,
								  .x = x,
								  .y = y,
								  .sizes = sizes});
}

IrtFigure *
irt_figure_progress(IrtHost *host, const IrtProgress *progress, const char *title, double width)
{
	const int stride = (progress->n + MOST_POINTS - 1) / MOST_POINTS;
	IrtFigure *figure = irt_figure_new(host, 2, width, "A student's progress", title);

	figure->n_columns = 1;
	figure->panel_height = 170;
	if (stride > 1)
		irt_figure_remark(host, figure, irt_format(host, "One attempt in %d is shown.", stride));
	add_ability(host, progress, stride, &figure->panels[0]);
	add_answers(host, progress, stride, true, &figure->panels[1]);
	add_answers(host, progress, stride, false, &figure->panels[1]);
	figure->panels[1].y = (IrtAxis){"Forecast before it", 0, 1};
	for (int p = 0; p < 2; p++)
		figure->panels[p].x =
			(IrtAxis){"Attempt", 0, progress->n + 1, fmax(1, irt_round_step(progress->n, 12))};
	return figure;
}
