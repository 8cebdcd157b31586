#include "core/linking/linking.h"

#include <math.h>

#include "core/base/sort.h"
#include "core/linking/link_error.h"
#include "core/model/estimates.h"

#define ROBUST_ROUNDS 15
#define SMALLEST_DRIFT 0.005 /* below which anchors weigh alike in the robust linking */

const char *const irt_link_method_names[] = {"mean_mean", "mean_sigma", "haebara", "stocking_lord",
											 NULL};

/* Sorts the values. NaN if there are none. */
static double
median(double *values, int n)
{
	qsort(values, (size_t) n, sizeof(double), irt_ascending_doubles);
	return n > 0 ? (values[(n - 1) / 2] + values[n / 2]) / 2 : NAN;
}

double
irt_median_drift(IrtHost *host, const IrtAnchors *anchors)
{
	double *drifts = IRT_NEW_RAW(host, double, anchors->n);

	for (int i = 0; i < anchors->n; i++)
		drifts[i] = anchors->list[i].drift;
	return median(drifts, anchors->n);
}

/* The theta at which an item's log odds are nearest to 0. It moves with the scale in any family. */
static double
centre(const IrtItem *item)
{
	double cross = 0, square = 0;

	for (int k = 1; k < item->n_categories; k++)
	{
		const IrtLogOdds odds = irt_item_log_odds(item, 0, k);

		cross += odds.rate * odds.offset;
		square += odds.rate * odds.rate;
	}
	return -cross / (square * item->parameters[0]);
}

/* Positive if the two items order their categories alike along theta. */
static double
concord(const IrtAnchor *anchor)
{
	double sum = 0;

	for (int k = 1; k < anchor->base->n_categories; k++)
		sum += irt_item_scoring(anchor->base, k) * irt_item_scoring(anchor->fresh, k);
	return sum * anchor->base->parameters[0] * anchor->fresh->parameters[0];
}

static bool
undetermined(IrtHost *host, const char *hint)
{
	return IRT_FAIL(host, IRT_BAD_DATA, hint, "the anchors do not determine a linking");
}

/* The medians of what each anchor alone would give. */
static bool
first_guess(IrtHost *host, const IrtAnchors *anchors, IrtLinking *linking)
{
	double *values = IRT_NEW_RAW(host, double, anchors->n);
	int n = 0;

	if (anchors->n == 0)
		return IRT_FAIL(host, IRT_BAD_DATA, "Items match by key: compare irt_items of the two.",
						"the two models have no anchor item in common");
	for (const IrtAnchor *anchor = anchors->list; anchor < anchors->list + anchors->n; anchor++)
	{
		values[n] =
			copysign(irt_anchor_steepness(anchor->fresh) / irt_anchor_steepness(anchor->base),
					 concord(anchor));
		n += anchor->weight > 0 && isnormal(values[n]);
	}
	qsort(values, (size_t) n, sizeof(double), irt_ascending_doubles);
	linking->slope = n > 0 ? values[n / 2] : NAN; /* one of them: a mean of two could be 0 */
	n = 0;
	for (const IrtAnchor *anchor = anchors->list; anchor < anchors->list + anchors->n; anchor++)
	{
		values[n] = centre(anchor->base) - linking->slope * centre(anchor->fresh);
		n += anchor->weight > 0 && isfinite(values[n]);
	}
	linking->intercept = median(values, n);
	return n > 0 || undetermined(host, "An anchor needs a slope other than 0 in both models.");
}

static bool
match_curves(IrtHost *host, const IrtAnchors *anchors, bool summed, IrtLinking *linking)
{
	return irt_anchors_match(host, anchors, summed, linking) ||
		   undetermined(host, "Curves are compared within 4 SDs of the base model's latent mean: "
							  "irt_with_latent puts that on the items' scale.");
}

/* The least sum of drifts, not of their squares, by reweighting Haebara's criterion. */
bool
irt_link_robustly(IrtHost *host, IrtAnchors *anchors, IrtLinking *linking)
{
	if (!first_guess(host, anchors, linking))
		return false;
	irt_anchors_measure(host, anchors, *linking);
	for (int round = 0; round < ROBUST_ROUNDS; round++)
	{
		for (int i = 0; i < anchors->n; i++)
			anchors->list[i].weight = 1 / fmax(anchors->list[i].drift, SMALLEST_DRIFT);
		if (!match_curves(host, anchors, false, linking))
			return false;
		irt_anchors_measure(host, anchors, *linking);
	}
	return true;
}

bool
irt_link_screen(IrtHost *host, IrtAnchors *anchors, double tolerance)
{
	IrtLinking linking;

	if (tolerance <= 0 || tolerance > 1)
		return IRT_FAIL(host, IRT_BAD_ARGUMENT, "It is a difference between probabilities.",
						"tolerance must be above 0 and at most 1, but is %g", tolerance);
	if (!irt_link_robustly(host, anchors, &linking))
		return false;
	irt_drop_drifted(host, anchors, linking, irt_median_drift(host, anchors), tolerance);
	return true;
}

/* One model's side of the moment methods. */
typedef struct Moments
{
	double slopes; /* their sum */
	double mean;   /* of the difficulties, every threshold or step counting once */
	double squares;
	int n;
} Moments;

static void
add_moments(IrtHost *host, const IrtItem *item, Moments *moments)
{
	const IrtMark mark = irt_mark(host);
	const double *thresholds =
		irt_group_item_summary(host, &(IrtGroupItem){.item = *item}).thresholds;

	moments->slopes += irt_anchor_steepness(item);
	for (int k = 0; k < item->n_categories - 1; k++)
	{
		if (isnan(thresholds[k]) && item->unseen)
			continue;

		const double deviation = thresholds[k] - moments->mean;

		moments->mean += deviation / ++moments->n;
		moments->squares += deviation * (thresholds[k] - moments->mean);
	}
	irt_release(host, mark);
}

/* Loyd and Hoover (1980); Marco (1977). The first guess has settled the sign of the slope. */
static bool
match_moments(IrtHost *host, const IrtAnchors *anchors, IrtLinkMethod method, IrtLinking *linking)
{
	const char *hint = "Use haebara or stocking_lord, which compare curves.";
	Moments base = {0}, fresh = {0};

	for (const IrtAnchor *anchor = anchors->list; anchor < anchors->list + anchors->n; anchor++)
	{
		if (anchor->weight == 0)
			continue;
		if (!irt_family_is_monotone(anchor->base->family) ||
			!irt_families_comparable(anchor->base->family, anchor->fresh->family))
			return IRT_FAIL(host, IRT_UNSUPPORTED, hint,
							"%s cannot compare the difficulties of item \"%s\" (%s and %s)",
							irt_link_method_names[method], irt_key_text(host, anchor->key),
							anchor->base->family->name, anchor->fresh->family->name);
		add_moments(host, anchor->base, &base);
		add_moments(host, anchor->fresh, &fresh);
	}
	if (!anchors->unit_slopes)
		linking->slope = copysign(method == IRT_MEAN_MEAN ? fresh.slopes / base.slopes
														  : sqrt(base.squares / fresh.squares),
								  linking->slope);
	linking->intercept = base.mean - linking->slope * fresh.mean;
	return (isnormal(linking->slope) && isfinite(linking->intercept)) || undetermined(host, hint);
}

bool
irt_link_estimate(IrtHost *host, const IrtAnchors *anchors, IrtLinkMethod method,
				  IrtLinking *linking)
{
	if (!first_guess(host, anchors, linking))
		return false;
	if (method == IRT_MEAN_MEAN || method == IRT_MEAN_SIGMA)
		return match_moments(host, anchors, method, linking);
	return match_curves(host, anchors, method == IRT_STOCKING_LORD, linking);
}
