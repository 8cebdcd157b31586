/* What each kind of finding is called, how grave it is, and what it tells the user. */
#include <math.h>

#include "core/findings/findings.h"

#define TEXT_OF(number) #number
#define TEXT(macro) TEXT_OF(macro)

#define DIF_ADVICE(class)                                                                          \
	"Groups of equal standing answer differently: ETS class " class ", and an adjusted p "         \
																	"below " TEXT(                 \
																		IRT_SIGNIFICANT) "."

const IrtFindingWords irt_finding_words[IRT_N_FINDING_KINDS] = {
	[IRT_FOUND_NOT_CONVERGED] = {"serious", "not_converged", NULL, "The fit did not converge",
								 "Every number from it is provisional."},
	[IRT_FOUND_LATENT_REGULARIZED] =
		{"serious", "latent_regularized", NULL,
		 "A latent variance ran to 0, a correlation to 1, or a mean to infinity",
		 "It is held by a weak prior. The data may have fewer factors than the model, or a group "
		 "that passes or fails everything."},
	[IRT_FOUND_UNEQUAL_FORMS] = {"serious", "unequal_forms", NULL,
								 "Forms were taken by persons of unequal ability",
								 "One population shrinks the gap between them. Fit with the grade, "
								 "cohort or form as group_id."},
	[IRT_FOUND_LATENT_WEAK] =
		{"serious", "latent_weak", NULL, "A group's mean or variance that the data leave open",
		 "irt_latent shows its limits. Collect more answers, or join small groups."},
	[IRT_FOUND_MISKEY] = {"serious", "miskey", "miskey", "A likely wrong key",
						  "This option draws the abler persons, as the key should."},
	[IRT_FOUND_UNCHOSEN_KEY] = {"serious", "unchosen_key", "unchosen key",
								"A key that nobody chose", "Look for a slip in the key."},
	[IRT_FOUND_MISSING_CODE] =
		{"serious", "missing_code", "missing code", "A code that is no end of the scale",
		 "It is fitted as the lowest or highest answer, but those who gave it are less extreme "
		 "than those who gave the next. If it means \"missing\" or \"don't know\", pass it through "
		 "NULLIF."},
	[IRT_FOUND_ATTRACTIVE] = {"warning", "attractive_option", "attractive option",
							  "A wrong option that draws the abler",
							  "It may be a second right answer, or the item may mislead."},
	[IRT_FOUND_REGULARIZED] =
		{"serious", "regularized", "regularized", "No finite estimate",
		 "Fitted under a weak prior. Look for duplicated items, or too few answers."},
	[IRT_FOUND_NO_DIF_ANCHORS] =
		{"serious", "no_dif_anchors", NULL, "No majority of the items is free of DIF",
		 "The data cannot say which items are the fair ones. Name anchors in irt_dif_mh."},
	[IRT_FOUND_LARGE_DIF] = {"serious", "dif", "large DIF", "Large differential item functioning",
							 DIF_ADVICE("C")},
	[IRT_FOUND_DRIFT] = {"serious", "drift", "drift", "Drift",
						 "These answers no longer follow the parameters at which the fit held "
						 "them, which biases the scale. Leave them out of fixed."},
	[IRT_FOUND_NEGATIVE_SLOPE] =
		{"warning", "negative_slope", "negative slope", "Negative slope",
		 "Higher scorers answer lower. Look for a wrong key or reversed wording."},
	[IRT_FOUND_WEAK] =
		{"warning", "weak", "weak", "An estimate that the data leave open",
		 "Its standard error spans nearly all real values. Collect more answers, or give a prior."},
	[IRT_FOUND_STATUS] = {"warning", "status", "status", "A status other than ok",
						  "See the status in irt_summary and irt_items."},
	[IRT_FOUND_MODERATE_DIF] = {"warning", "dif", "DIF", "Moderate differential item functioning",
								DIF_ADVICE("B")},
	[IRT_FOUND_NOT_NORMAL] = {"warning", "not_normal", NULL, "The trait is not normal",
							  "That biases slopes, scores and percentile ranks. Fit with latent => "
							  "'smooth'. Guessing that the model lacks can look the same."},
	[IRT_FOUND_MISFIT] =
		{"warning", "misfit", "misfit", "Item misfit",
		 "Answers depart from the curve: the test has an adjusted p below " TEXT(
			 IRT_SIGNIFICANT) " and an RMSEA of at least " TEXT(IRT_MISFIT_RMSEA) "."},
	[IRT_FOUND_NOISY] = {"warning", "noisy", "noisy", "Noisy answers",
						 "Infit is above " TEXT(IRT_NOISY_INFIT) "."},
	[IRT_FOUND_LOW_SLOPE] = {"warning", "low_slope", "low slope", "Low discrimination",
							 "The slope is below " TEXT(IRT_LOW_SLOPE) " per SD of the trait."},
	[IRT_FOUND_FLAT] = {"warning", "flat", "flat", "A slope that may be 0",
						"The item may not measure the trait, and its difficulty means little."},
	[IRT_FOUND_DEPENDENCE] = {"warning", "local_dependence", "dependent", "Local dependence",
							  "These share more than the trait explains, which makes the test look "
							  "more precise than it is."},
	[IRT_FOUND_POOR_FIT] = {"warning", "poor_fit", NULL, "Poor overall fit",
							"The RMSEA is above " TEXT(IRT_POOR_RMSEA) " or the SRMSR above " TEXT(
								IRT_POOR_SRMSR) "."},
	[IRT_FOUND_LOW_RELIABILITY] =
		{"warning", "low_reliability", NULL, "Low reliability",
		 "Below " TEXT(
			 IRT_LOW_RELIABILITY) ", scores are too imprecise for decisions about one person."},
	[IRT_FOUND_THIN] =
		{"note", "thin", "thin", "Few answers",
		 "Much of what is known about such an item comes from the rest of the bank."},
	[IRT_FOUND_CONSTANT] = {"note", "constant", NULL, "Everybody gave the same answer",
							"Such an item has no parameters, and scoring skips it."},
	[IRT_FOUND_UNSEEN_CATEGORY] = {"note", "unseen_category", "unseen category",
								   "A category that nobody chose",
								   "Its threshold only holds its place in the order."},
};

static const char *
naming(IrtHost *host, const char *words, const IrtKey *key)
{
	return key ? irt_format(host, "%s \"%s\"", words, irt_key_text(host, *key)) : "";
}

const char *
irt_finding_message(IrtHost *host, const IrtFinding *finding)
{
	const IrtFindingWords *words = &irt_finding_words[finding->kind];
	const char *evidence = "";

	if (finding->statistic)
		evidence = isnan(finding->value)
					   ? irt_format(host, " (%s)", finding->statistic)
					   : irt_format(host, " (%s %.3g)", finding->statistic, finding->value);
	return irt_format(
		host, "%s%s%s%s%s%s%s. %s", words->heading, naming(host, " in item", finding->item),
		naming(host, ", option", finding->option), naming(host, " with", finding->other_item),
		naming(host, " for group", finding->group), naming(host, " of factor", finding->factor),
		evidence, words->advice);
}
