#include "core/base/host.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* In a sanitized build, padding and spare blocks are out of bounds. */
#ifdef IRT_POISON
#include <sanitizer/asan_interface.h>
#define CUTS_SLABS false
#else
#define CUTS_SLABS true
#define ASAN_POISON_MEMORY_REGION(start, size) ((void) 0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void) 0)
#endif

#define ALIGNMENT 64

/* Fresh pages are slow to touch: a large matrix would take tenths of a second. */
#define ZEROED_PER_POLL ((size_t) 8 << 20)

/* The system takes blocks this large back at once, and each page then faults on its next use. */
#define LEAST_SPARE 131072

/*
 * A large model has small blocks for each item. The host would scatter them, and each would then
 * miss the cache in every pass. So once a call holds this much, they are cut from slabs in order.
 */
#define HELD_BEFORE_SLABS 262144
#define MOST_CUT 256
#define SLAB 8192
#define CUT (SIZE_MAX / 2 + 1)

struct IrtAllocation
{
	struct IrtAllocation *below;
	size_t size; /* or, if it was cut from a slab, CUT plus the room that the slab had before */
};

static void
free_spares(IrtHost *host)
{
	while (host->spares)
	{
		struct IrtAllocation *spare = host->spares;

		host->spares = spare->below;
		host->used -= spare->size;
		host->free(host, spare);
	}
}

/* A fit asks for the same sizes in every pass. Another request clears the spares away, unless it is
 * slight beside all that is held, and fits beside them. */
static struct IrtAllocation *
obtain(IrtHost *host, size_t bytes)
{
	for (IrtMark *link = &host->spares; bytes >= LEAST_SPARE && *link; link = &(*link)->below)
		if ((*link)->size >= bytes && (*link)->size - bytes <= bytes / 4)
		{
			struct IrtAllocation *spare = *link;

			*link = spare->below;
			return spare;
		}
	if ((bytes >= LEAST_SPARE && bytes >= host->used / 32) || host->used + bytes > host->limit)
		free_spares(host);

	struct IrtAllocation *allocation = host->allocate(host, bytes);

	allocation->size = bytes;
	host->used += bytes;
	return allocation;
}

static char *
push(IrtHost *host, struct IrtAllocation *allocation, size_t alignment)
{
	char *start = (char *) (allocation + 1);

	allocation->below = host->top;
	host->top = allocation;
	return start + (-(uintptr_t) start & (alignment - 1));
}

/* A slab lies below its blocks in the stack, and so outlives them. */
static char *
cut_from_slab(IrtHost *host, size_t bytes)
{
	const size_t header = sizeof(struct IrtAllocation), padded = (bytes + header - 1) & -header;

	if (host->n_room < header + ALIGNMENT + padded)
	{
		host->room = push(host, obtain(host, SLAB), ALIGNMENT);
		host->n_room = SLAB - header - ALIGNMENT;
	}

	struct IrtAllocation *allocation = (struct IrtAllocation *) host->room;
	char *start = push(host, allocation, bytes < ALIGNMENT / 2 ? header : ALIGNMENT);

	allocation->size = CUT + host->n_room;
	host->n_room -= (size_t) (start + padded - host->room);
	host->room = start + padded;
	return start;
}

void *
irt_alloc_raw(IrtHost *host, size_t count, size_t size)
{
	size_t bytes;

	/* A size that overflows becomes one that no host can give. */
	if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 4)
		bytes = SIZE_MAX / 4;
	if (CUTS_SLABS && bytes <= MOST_CUT && host->used >= HELD_BEFORE_SLABS)
		return cut_from_slab(host, bytes);

	struct IrtAllocation *allocation =
		obtain(host, bytes + sizeof(struct IrtAllocation) + ALIGNMENT);
	char *start = push(host, allocation, ALIGNMENT);

	ASAN_POISON_MEMORY_REGION(allocation + 1, allocation->size - sizeof *allocation);
	ASAN_UNPOISON_MEMORY_REGION(start, bytes);
	return start;
}

void *
irt_alloc(IrtHost *host, size_t count, size_t size)
{
	char *memory = irt_alloc_raw(host, count, size), *rest = memory;
	size_t left = count * size;

	for (; left > ZEROED_PER_POLL; left -= ZEROED_PER_POLL, rest += ZEROED_PER_POLL)
	{
		memset(rest, 0, ZEROED_PER_POLL);
		host->poll(host);
	}
	memset(rest, 0, left);
	return memory;
}

void *
irt_copy(IrtHost *host, const void *source, size_t count, size_t size)
{
	return source ? memcpy(irt_alloc_raw(host, count, size), source, count * size) : NULL;
}

void
irt_release(IrtHost *host, IrtMark mark)
{
	while (host->top != mark)
	{
		struct IrtAllocation *allocation = host->top;

		host->top = allocation->below;
		if (allocation->size >= CUT)
		{
			host->room = (char *) allocation;
			host->n_room = allocation->size - CUT;
			continue;
		}
		if ((uintptr_t) host->room - (uintptr_t) allocation < allocation->size)
			host->n_room = 0;
		if (allocation->size >= LEAST_SPARE)
		{
			ASAN_POISON_MEMORY_REGION(allocation + 1, allocation->size - sizeof *allocation);
			allocation->below = host->spares;
			host->spares = allocation;
			continue;
		}
		host->used -= allocation->size;
		host->free(host, allocation);
	}
	if (!mark)
		free_spares(host);
}

char *
irt_format(IrtHost *host, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	const size_t size = (size_t) vsnprintf(NULL, 0, format, arguments) + 1;
	va_end(arguments);

	char *text = IRT_NEW_RAW(host, char, size);

	va_start(arguments, format);
	(void) vsnprintf(text, size, format, arguments);
	va_end(arguments);
	return text;
}

void
irt_set_error(IrtHost *host, IrtStatus status, const char *hint, const char *format, ...)
{
	va_list arguments;

	host->error.status = status;
	host->error.hint = hint;
	va_start(arguments, format);
	(void) vsnprintf(host->error.message, IRT_MESSAGE_SIZE, format, arguments);
	va_end(arguments);
}
