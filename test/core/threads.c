/*
 * Every threaded step gives the same bits on three threads as on one. The fits are cut short, so
 * that this is quick under ThreadSanitizer.
 */
#include "core/model/codec.h"

#include "study.h"

static IrtWriter
fit_briefly(IrtHost *host, const Study *study, int threads)
{
	IrtWriter writer = {.host = host};
	IrtFit fit;

	host->threads = threads;
	if (CHECK(irt_estimate_data(host, &study->data, &study->options, &fit)) &&
		CHECK(fit.model->group_items[0].covariance != NULL))
		irt_model_encode(&writer, fit.model);
	return writer;
}

static void
check_design(const Design *design)
{
	IrtHost host = test_host();
	Study study = study_new(&host, design, 1);

	study.options.max_iterations = 2;

	const IrtWriter alone = fit_briefly(&host, &study, 1), shared = fit_briefly(&host, &study, 3);

	CHECK(alone.size > 0 && alone.size == shared.size &&
		  memcmp(alone.bytes, shared.bytes, alone.size) == 0);
	irt_release(&host, NULL);
}

int
main(void)
{
	check_design(&(Design){"2pl", IRT_LOGIT, 2, 1600, 1000, 1});
	check_design(&(Design){"gpcm", IRT_LOGIT, 3, 20, 14000, 1, .varied = true, .weighted = true});
	check_design(&(Design){"2pl", IRT_LOGIT, 2, 12, 2000, 2, .weighted = true});
	check_design(&(Design){"2pl", IRT_LOGIT, 2, 24, 3000, 2, CROSS_LOADING, .grouped = true});
	check_design(&(Design){"grm", IRT_LOGIT, 3, 18, 3500, 4, BIFACTOR, .grouped = true});
	check_design(&(Design){"2pl", IRT_LOGIT, 2, 20, 400, 5});
	return check_status();
}
