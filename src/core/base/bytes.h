/*
 * The byte format under every stored type: little-endian, unaligned, the same on every machine.
 *
 * A varint holds seven bits a byte, low first. A key is a varint whose low bit tells an integer
 * (zigzag coded in the other bits) from the length of the text that follows.
 *
 * A stored value is a header and then its type's body, which never changes. What a type gains later
 * goes into the header as a section: a tag, a length and that many bytes.
 *
 *   format 1   1, body
 *   format 2   2, the number of sections, the sections in order of their tags, body
 *
 * An empty section is left out, and a value without sections is written as format 1. So a value has
 * one form, and keeps its bytes when its type gains a field that it does not use. A reader refuses
 * a tag that it does not know, since it cannot tell what the value would mean without it.
 */
#ifndef IRT_BASE_BYTES_H
#define IRT_BASE_BYTES_H

#include "core/base/key.h"

#define IRT_VARINT_BYTES 10 /* at most */

/* ---- Unchecked, for memory known to have room and bytes known to be valid. */

static inline uint8_t *
irt_put_varint(uint8_t *next, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*next++ = (uint8_t) (value | 0x80);
	*next++ = (uint8_t) value;
	return next;
}

static inline uint64_t
irt_take_varint(const uint8_t **next)
{
	uint64_t value = *(*next)++;

	if (__builtin_expect(value < 0x80, 1))
		return value;
	value &= 0x7f;
	for (int shift = 7;; shift += 7)
	{
		const uint64_t byte = *(*next)++;

		value |= (byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
}

static inline uint64_t
irt_zigzag(int64_t value)
{
	return (uint64_t) value << 1 ^ -(uint64_t) (value < 0);
}

static inline int64_t
irt_unzigzag(uint64_t code)
{
	return (int64_t) (code >> 1 ^ -(code & 1));
}

/* The most bytes that irt_put_key() writes. */
static inline size_t
irt_key_room(IrtKey key)
{
	return IRT_VARINT_BYTES + (key.text ? (size_t) key.number : 0);
}

static inline uint8_t *
irt_put_key(uint8_t *next, IrtKey key)
{
	if (!key.text)
		return irt_put_varint(next, irt_zigzag(key.number) << 1);
	next = irt_put_varint(next, (uint64_t) key.number << 1 | 1);
	memcpy(next, key.text, (size_t) key.number);
	return next + key.number;
}

static inline IrtKey
irt_take_key(const uint8_t **next)
{
	const uint64_t tag = irt_take_varint(next);

	if (!(tag & 1))
		return irt_key_integer(irt_unzigzag(tag >> 1));

	const IrtKey key = {.text = (const char *) *next, .number = (int64_t) (tag >> 1)};

	*next += key.number;
	return key;
}

/* ---- Writing. Start from `IrtWriter writer = {.host = host}`; the bytes belong to the host. */

typedef struct IrtWriter
{
	IrtHost *host;
	uint8_t *bytes;
	size_t size;
	size_t capacity;
} IrtWriter;

/* Makes room for `size` more bytes and returns where they would go. */
uint8_t *irt_writer_reserve(IrtWriter *writer, size_t size);

void irt_write_bytes(IrtWriter *writer, const void *bytes, size_t size);
void irt_write_varint(IrtWriter *writer, uint64_t value);
void irt_write_signed(IrtWriter *writer, int64_t value);
void irt_write_uint64(IrtWriter *writer, uint64_t value);
void irt_write_double(IrtWriter *writer, double value);
void irt_write_doubles(IrtWriter *writer, const double *values, size_t n);
void irt_write_key(IrtWriter *writer, IrtKey key);
void irt_write_keys(IrtWriter *writer, const IrtKey *keys, int n);
void irt_write_string(IrtWriter *writer, const char *string);

/* Begins a value. `sections` has the content of each of its type's n tags. */
void irt_write_header(IrtWriter *writer, const IrtWriter *sections, int n);

/*
 * ---- Reading bytes that cannot be trusted.
 *
 * A read that fails sets `failed` and gives zero (for an array, NULL), and so does every read after
 * it. So a caller checks only before it uses an array, and ends with irt_reader_finish(). Nothing
 * is allocated for an array that the remaining bytes could not fill.
 */

typedef struct IrtReader
{
	IrtHost *host;
	const uint8_t *next;
	const uint8_t *end;
	bool failed;
} IrtReader;

static inline IrtReader
irt_reader(IrtHost *host, const void *bytes, size_t size)
{
	return (IrtReader){.host = host, .next = bytes, .end = (const uint8_t *) bytes + size};
}

static inline size_t
irt_reader_left(const IrtReader *reader)
{
	return (size_t) (reader->end - reader->next);
}

/* Fails the reader unless the condition holds. True if nothing has failed so far. */
static inline bool
irt_reader_require(IrtReader *reader, bool condition)
{
	reader->failed |= !condition;
	return !reader->failed;
}

/*
 * Gives a reader for each of the type's n tags, which is empty if the value has no such section. An
 * unknown format or tag is an error of the host that names the type.
 */
bool irt_read_header(IrtReader *reader, const char *type_name, IrtReader *sections, int n);

/* Fails the value's reader unless each of its sections was read to the end without fault. */
void irt_reader_join(IrtReader *reader, const IrtReader *sections, int n);

/* True if every read succeeded and no byte is left; otherwise IRT_CORRUPT, naming the type. */
bool irt_reader_finish(IrtReader *reader, const char *type_name);

/* Borrowed from the input. */
const uint8_t *irt_read_bytes(IrtReader *reader, size_t size);

/* Only the shortest form of a number is accepted, so equal values have equal bytes. */
uint64_t irt_read_varint(IrtReader *reader);
int64_t irt_read_signed(IrtReader *reader);

/* A varint from 0 to `largest`. */
int irt_read_count(IrtReader *reader, int largest);

uint64_t irt_read_uint64(IrtReader *reader);

/* Any double, NaN and the infinities included. The array belongs to the host. */
double irt_read_double(IrtReader *reader);
double *irt_read_doubles(IrtReader *reader, size_t n);

/* A key in canonical form: UTF-8 without NUL, within IRT_MAX_KEY_BYTES. Its text is borrowed. */
IrtKey irt_read_key(IrtReader *reader);

/* The same for a response or a category, which may be a fraction. */
IrtKey irt_read_code(IrtReader *reader);

/* Keys that must be strictly ascending. The array belongs to the host. */
IrtKey *irt_read_sorted_keys(IrtReader *reader, int n);

/* UTF-8 without NUL, as a terminated copy in host memory; "" after a failure. */
const char *irt_read_string(IrtReader *reader);

#endif
