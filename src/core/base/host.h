/*
 * What the core needs from the program around it: memory, a chance to be cancelled, and a place
 * to put an error.
 *
 * Memory is a stack. Everything allocated belongs to the host until irt_release() passes its
 * mark, so no function frees what it returns. A function that can fail returns false (or NULL)
 * after filling in host->error.
 *
 * The allocate and poll callbacks may leave by a long jump: the core calls them only on the main
 * thread, with no other thread running, and holds nothing but host memory.
 */
#ifndef IRT_BASE_HOST_H
#define IRT_BASE_HOST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum IrtStatus
{
	IRT_OK,
	IRT_BAD_ARGUMENT, /* an option or parameter is out of range or contradicts another */
	IRT_BAD_DATA,     /* the responses cannot be used as they are */
	IRT_DUPLICATE,    /* something that must be unique is not */
	IRT_UNKNOWN,      /* no such item, group or code */
	IRT_CORRUPT,      /* a stored value is malformed */
	IRT_TOO_LARGE,    /* past a stated limit */
	IRT_NOT_READY,    /* the model is not in a state to be used */
	IRT_UNSUPPORTED   /* the method does not apply to this model */
} IrtStatus;

#define IRT_MESSAGE_SIZE 1024

typedef struct IrtError
{
	IrtStatus status;
	char message[IRT_MESSAGE_SIZE]; /* UTF-8; a long one may end inside a character */
	const char *hint;               /* a sentence, or NULL */
} IrtError;

typedef struct IrtAllocation *IrtMark;

typedef struct IrtHost
{
	/* Never returns NULL: without memory, it does not return. */
	void *(*allocate)(struct IrtHost *host, size_t size);
	void (*free)(struct IrtHost *host, void *memory);
	/* Does not return if the work is cancelled. */
	void (*poll)(struct IrtHost *host);
	/* Optional: shows what a long job is doing. */
	void (*progress)(struct IrtHost *host, const char *state);
	void *context; /* the callbacks' own */
	int threads;   /* at least 1 */

	size_t used;  /* bytes held now */
	size_t limit; /* that allocate() holds them to */
	IrtMark top;
	IrtMark spares; /* large blocks, released but kept for the next pass to reuse */
	char *room;     /* what is left of the slab that small blocks are cut from */
	size_t n_room;
	IrtError error;
} IrtHost;

/* Memory aligned for any vector that fits in it. Only irt_alloc() zeroes it. */
void *irt_alloc(IrtHost *host, size_t count, size_t size);
void *irt_alloc_raw(IrtHost *host, size_t count, size_t size);

/* A copy of an array; NULL for NULL. */
void *irt_copy(IrtHost *host, const void *source, size_t count, size_t size);

#define IRT_NEW(host, type, count) ((type *) irt_alloc(host, count, sizeof(type)))
#define IRT_NEW_RAW(host, type, count) ((type *) irt_alloc_raw(host, count, sizeof(type)))
#define IRT_COPY(host, type, source, count) ((type *) irt_copy(host, source, count, sizeof(type)))

/* irt_release() gives up all that was allocated since the mark was taken; for NULL, everything. */
static inline IrtMark
irt_mark(const IrtHost *host)
{
	return host->top;
}

void irt_release(IrtHost *host, IrtMark mark);

char *irt_format(IrtHost *host, const char *format, ...) __attribute__((format(printf, 2, 3)));

void irt_set_error(IrtHost *host, IrtStatus status, const char *hint, const char *format, ...)
	__attribute__((format(printf, 4, 5)));

/* Records an error and is false: `return IRT_FAIL(host, status, hint, format, ...)`. */
#define IRT_FAIL(...) (irt_set_error(__VA_ARGS__), false)

#define IRT_MIN(a, b) ((a) < (b) ? (a) : (b))
#define IRT_MAX(a, b) ((a) > (b) ? (a) : (b))

#endif
