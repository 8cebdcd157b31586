/*
 * A host for test programs: memory from malloc, and no cancelling. irt_release(&host, NULL)
 * frees all that it holds.
 */
#ifndef IRT_TEST_HOST_H
#define IRT_TEST_HOST_H

#include <stdlib.h>

#include "core/base/host.h"

static inline void *
test_host_allocate(IrtHost *host, size_t size)
{
	void *memory = malloc(size);
	if (memory == NULL)
		abort();
	return memory;
}

static inline void
test_host_free(IrtHost *host, void *memory)
{
	free(memory);
}

static inline void
test_host_poll(IrtHost *host)
{
}

static inline IrtHost
test_host(void)
{
	return (IrtHost){.allocate = test_host_allocate,
					 .free = test_host_free,
					 .poll = test_host_poll,
					 .threads = 1,
					 .limit = SIZE_MAX};
}

#endif
