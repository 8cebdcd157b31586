/* A job that needs far more memory than its host has is refused before most of its work. */
#include <setjmp.h>

#include "study.h"

static size_t limit, peak;
static int n_polls, n_iterations;
static jmp_buf refusal;

static void *
allocate(IrtHost *host, size_t size)
{
	if (host->used + size > limit)
		longjmp(refusal, 1);
	peak = IRT_MAX(peak, host->used + size);
	return test_host_allocate(host, size);
}

static void
count_poll(IrtHost *host)
{
	n_polls++;
}

static void
count_iteration(IrtHost *host, const char *state)
{
	n_iterations++;
}

typedef void (*Job)(IrtHost *host, const Study *study);

/* False if it was refused. Leaves its peak, and counts of its work. */
static bool
run(Job job, const Study *study, size_t most)
{
	static IrtHost host;
	volatile bool done = false;

	host = test_host();
	host.allocate = allocate;
	host.poll = count_poll;
	host.progress = count_iteration;
	limit = most;
	peak = 0;
	n_polls = n_iterations = 0;
	if (setjmp(refusal) == 0)
	{
		job(&host, study);
		done = true;
	}
	irt_release(&host, NULL);
	return done;
}

static void
fit(IrtHost *host, const Study *study)
{
	study_fit(host, study);
}

/* With twice what the search needs, only the standard errors lack memory. */
static void
check_fit(IrtHost *host, Design design)
{
	Study study = study_new(host, &design, 1), without = study;

	without.options.se = IRT_SE_NONE;
	CHECK(run(fit, &without, SIZE_MAX));

	const size_t of_search = peak;

	CHECK(run(fit, &study, SIZE_MAX) && peak > 2 * of_search && n_iterations > 5);
	CHECK(!run(fit, &study, 2 * of_search) && n_iterations == 0);
}

static void
simulate(IrtHost *host, const Study *study)
{
	IrtBuilder builder = {.host = host};
	IrtData data;

	CHECK(irt_simulate_into(&builder, irt_simulator_new(host, study->truth, 0, NULL, 1, 20000), 0,
							20000, NULL) &&
		  irt_builder_finish(host, &builder, &data));
}

int
main(void)
{
	IrtHost host = test_host();
	const Study bank = study_new(&host, &(Design){"2pl", IRT_LOGIT, 2, 100, 10, 1}, 1);

	check_fit(&host, (Design){"2pl", IRT_LOGIT, 2, 500, 300, 1});
	check_fit(&host, (Design){"grm", IRT_LOGIT, 5, 150, 400, 1, .weighted = true});
	CHECK(run(simulate, &bank, SIZE_MAX));
	CHECK(!run(simulate, &bank, peak / 2) && n_polls == 0);
	irt_release(&host, NULL);
	return check_status();
}
