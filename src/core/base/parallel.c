#include "core/base/parallel.h"

#include <pthread.h>
#include <signal.h>

#define MAX_THREADS 64

/* What the host's own thread usually has. musl would give 128 kB, and macOS 512 kB. */
#define STACK_BYTES ((size_t) 8 << 20)

typedef struct Task
{
	IrtBlockFunction work;
	void *argument;
	int block;
	int slot;
	pthread_t thread;
	bool started;
} Task;

static void *
run_task(void *argument)
{
	const Task *task = argument;

	task->work(task->argument, task->block, task->slot);
	return NULL;
}

/* Threads inherit a mask that blocks everything, so the host's handlers run on its own thread. */
static void
start_threads(Task *tasks, int n)
{
	sigset_t all, before;
	pthread_attr_t attributes;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_BYTES);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	for (int i = 0; i < n; i++)
		tasks[i].started = pthread_create(&tasks[i].thread, &attributes, run_task, &tasks[i]) == 0;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	pthread_attr_destroy(&attributes);
}

int
irt_parallel_slots(const IrtHost *host, int n_blocks)
{
	return IRT_MAX(1, IRT_MIN(IRT_MIN(host->threads, MAX_THREADS), n_blocks));
}

void
irt_parallel(IrtHost *host, int n_blocks, IrtBlockFunction work, IrtBlockFunction reduce,
			 void *argument)
{
	const int n_slots = irt_parallel_slots(host, n_blocks);
	Task tasks[MAX_THREADS];

	for (int first = 0; first < n_blocks; first += n_slots)
	{
		const int n = IRT_MIN(n_slots, n_blocks - first);

		host->poll(host);
		for (int i = 0; i < n; i++)
			tasks[i] = (Task){.work = work, .argument = argument, .block = first + i, .slot = i};
		if (n > 1)
			start_threads(tasks + 1, n - 1);
		for (int i = 0; i < n; i++)
			if (tasks[i].started)
				pthread_join(tasks[i].thread, NULL);
			else
				run_task(&tasks[i]);
		for (int i = 0; reduce && i < n; i++)
			reduce(argument, first + i, i);
	}
}
