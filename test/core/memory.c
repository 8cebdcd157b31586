/* A fit that lacks memory is refused as its search starts, and one with just enough is unchanged.
 */
#include <setjmp.h>

#include "study.h"

/* Limits are tried in steps of this ratio. */
#define STEP 1.03

typedef struct Watch
{
	size_t peak;
	int n_iterations;
	jmp_buf refusal;
} Watch;

static void *
allocate(IrtHost *host, size_t size)
{
	Watch *watch = host->context;

	if (host->used + size > host->limit)
		longjmp(watch->refusal, 1);
	watch->peak = IRT_MAX(watch->peak, host->used + size);
	return test_host_allocate(host, size);
}

static void
count_iteration(IrtHost *host, const char *state)
{
	((Watch *) host->context)->n_iterations++;
}

typedef struct Outcome
{
	bool refused;
	size_t peak;
	int n_iterations;
	double loglik;
	double variance; /* of the first item's slope */
} Outcome;

static Outcome
fit_within(const Study *study, size_t limit)
{
	static Watch watch;
	static IrtHost host;
	static Outcome outcome;

	watch = (Watch){0};
	host = test_host();
	host.allocate = allocate;
	host.progress = count_iteration;
	host.context = &watch;
	host.limit = limit;
	outcome = (Outcome){.refused = true};
	if (setjmp(watch.refusal) == 0)
	{
		const IrtModel *model = study_fit(&host, study).model;

		outcome = (Outcome){.loglik = model->fit->loglik,
							.variance = model->group_items[0].covariance[0]};
	}
	outcome.peak = watch.peak;
	outcome.n_iterations = watch.n_iterations;
	irt_release(&host, NULL);
	return outcome;
}

static void
check_design(const Design *design)
{
	IrtHost host = test_host();
	const Study study = study_new(&host, design, 1);
	const Outcome unlimited = fit_within(&study, SIZE_MAX);
	double limit = STEP * (double) unlimited.peak;
	Outcome limited = fit_within(&study, (size_t) limit);

	/* Blocks that are kept for reuse make way under a limit, so less than the peak may serve. */
	CHECK(!limited.refused);
	while (!limited.refused)
	{
		CHECK(limited.loglik == unlimited.loglik && limited.variance == unlimited.variance);
		limit /= STEP;
		limited = fit_within(&study, (size_t) limit);
	}
	printf("%s, %d items: refused after %d of %d iterations\n", design->family, design->n_items,
		   limited.n_iterations, unlimited.n_iterations);

	/* The nodes follow the slopes, which the first iterations find, or a rough search. */
	CHECK(limited.n_iterations <= (design->n_factors == 1 ? 3 : 4) && unlimited.n_iterations > 6);
	irt_release(&host, NULL);
}

/* Blocks of mixed sizes, released to random marks, stay aligned and keep what was put in them. */
static void
check_stack(void)
{
	enum
	{
		MOST_BLOCKS = 3000
	};
	static unsigned char *blocks[MOST_BLOCKS];
	static size_t sizes[MOST_BLOCKS];
	static IrtMark marks[MOST_BLOCKS];
	IrtHost host = test_host();
	IrtRandom random = irt_random_seed(1);
	int n = 0, n_faults = 0;

	for (int round = 0; round < 2000; round++)
	{
		const double reach = irt_random_uniform(&random);

		for (int more = (int) (200 * irt_random_uniform(&random)); more-- > 0 && n < MOST_BLOCKS;
			 n++)
		{
			sizes[n] = (size_t) exp(8 * irt_random_uniform(&random)) - 1;
			marks[n] = irt_mark(&host);
			blocks[n] = memset(irt_alloc_raw(&host, sizes[n], 1), n % 251, sizes[n]);
			n_faults += (uintptr_t) blocks[n] % (sizes[n] >= 32 ? 64 : 16) != 0;
		}
		for (int fewer = (int) (190 * reach); fewer-- > 0 && n > 0; irt_release(&host, marks[n]))
			for (size_t i = sizes[--n]; i-- > 0;)
				n_faults += blocks[n][i] != n % 251;
	}
	CHECK(n_faults == 0);
	CHECK(blocks[MOST_BLOCKS - 1] != NULL);
	irt_release(&host, NULL);
	CHECK(host.used == 0);
}

int
main(void)
{
	check_stack();
	check_design(&(Design){"2pl", IRT_LOGIT, 2, 200, 500, 1, .weighted = true});
	check_design(&(Design){"grm", IRT_LOGIT, 5, 60, 500, 1, .varied = true});
	check_design(&(Design){"gpcm", IRT_LOGIT, 5, 620, 60, 1});
	check_design(&(Design){"3pl", IRT_LOGIT, 2, 60, 300, 1});
	check_design(&(Design){"2pl", IRT_LOGIT, 2, 60, 300, 2});
	return check_status();
}
