#include "core/base/bytes.h"

#include "core/base/byte_order.h"
#include "core/base/limits.h"
#include "core/base/utf8.h"

#define FIRST_CAPACITY 256
#define FORMAT_PLAIN 1
#define FORMAT_WITH_SECTIONS 2
#define LATER_VERSION "It is damaged, or a later version of irt wrote it."

uint8_t *
irt_writer_reserve(IrtWriter *writer, size_t size)
{
	if (!writer->bytes || writer->size + size > writer->capacity)
	{
		writer->capacity = IRT_MAX(writer->size + size, 2 * writer->capacity + FIRST_CAPACITY);

		uint8_t *larger = IRT_NEW_RAW(writer->host, uint8_t, writer->capacity);

		if (writer->bytes)
			memcpy(larger, writer->bytes, writer->size);
		writer->bytes = larger;
	}
	return writer->bytes + writer->size;
}

void
irt_write_bytes(IrtWriter *writer, const void *bytes, size_t size)
{
	if (size > 0)
		memcpy(irt_writer_reserve(writer, size), bytes, size);
	writer->size += size;
}

void
irt_write_varint(IrtWriter *writer, uint64_t value)
{
	uint8_t *start = irt_writer_reserve(writer, IRT_VARINT_BYTES);

	writer->size += (size_t) (irt_put_varint(start, value) - start);
}

void
irt_write_signed(IrtWriter *writer, int64_t value)
{
	irt_write_varint(writer, irt_zigzag(value));
}

void
irt_write_uint64(IrtWriter *writer, uint64_t value)
{
	const uint64_t little = irt_little_endian(value);

	irt_write_bytes(writer, &little, sizeof little);
}

void
irt_write_double(IrtWriter *writer, double value)
{
	uint64_t bits;

	memcpy(&bits, &value, sizeof bits);
	irt_write_uint64(writer, bits);
}

void
irt_write_doubles(IrtWriter *writer, const double *values, size_t n)
{
	irt_writer_reserve(writer, n * sizeof(double));
	for (size_t i = 0; i < n; i++)
		irt_write_double(writer, values[i]);
}

void
irt_write_key(IrtWriter *writer, IrtKey key)
{
	uint8_t *start = irt_writer_reserve(writer, irt_key_room(key));

	writer->size += (size_t) (irt_put_key(start, key) - start);
}

void
irt_write_keys(IrtWriter *writer, const IrtKey *keys, int n)
{
	for (int i = 0; i < n; i++)
		irt_write_key(writer, keys[i]);
}

void
irt_write_string(IrtWriter *writer, const char *string)
{
	irt_write_varint(writer, strlen(string));
	irt_write_bytes(writer, string, strlen(string));
}

void
irt_write_header(IrtWriter *writer, const IrtWriter *sections, int n)
{
	uint64_t n_present = 0;

	for (int tag = 0; tag < n; tag++)
		n_present += sections[tag].size > 0;
	irt_write_varint(writer, n_present > 0 ? FORMAT_WITH_SECTIONS : FORMAT_PLAIN);
	if (n_present > 0)
		irt_write_varint(writer, n_present);
	for (int tag = 0; tag < n; tag++)
		if (sections[tag].size > 0)
		{
			irt_write_varint(writer, (uint64_t) tag);
			irt_write_varint(writer, sections[tag].size);
			irt_write_bytes(writer, sections[tag].bytes, sections[tag].size);
		}
}

bool
irt_read_header(IrtReader *reader, const char *type_name, IrtReader *sections, int n)
{
	const int format = irt_read_count(reader, INT32_MAX);

	if (!reader->failed && format != FORMAT_PLAIN && format != FORMAT_WITH_SECTIONS)
		return IRT_FAIL(reader->host, IRT_CORRUPT, LATER_VERSION,
						"%s value has format %d, but this version reads formats 1 and 2", type_name,
						format);

	const int n_present = format == FORMAT_PLAIN ? 0 : irt_read_count(reader, INT32_MAX);

	irt_reader_require(reader, format == FORMAT_PLAIN || n_present > 0);
	for (int tag = 0; tag < n; tag++)
		sections[tag] = irt_reader(reader->host, reader->next, 0);
	for (int i = 0, last = -1; i < n_present; i++)
	{
		const int tag = irt_read_count(reader, INT32_MAX);
		const size_t size = (size_t) irt_read_count(reader, INT32_MAX);
		const uint8_t *bytes = irt_read_bytes(reader, size);

		if (!irt_reader_require(reader, tag > last && size > 0))
			break;
		if (tag >= n)
			return IRT_FAIL(reader->host, IRT_CORRUPT, LATER_VERSION,
							"%s value has section %d, which this version does not know", type_name,
							tag);
		sections[tag] = irt_reader(reader->host, bytes, size);
		last = tag;
	}
	return !reader->failed || irt_reader_finish(reader, type_name);
}

void
irt_reader_join(IrtReader *reader, const IrtReader *sections, int n)
{
	for (int tag = 0; tag < n; tag++)
		irt_reader_require(reader, !sections[tag].failed && irt_reader_left(&sections[tag]) == 0);
}

bool
irt_reader_finish(IrtReader *reader, const char *type_name)
{
	return irt_reader_require(reader, reader->next == reader->end) ||
		   IRT_FAIL(reader->host, IRT_CORRUPT, "The value was cut short or altered.",
					"malformed %s value", type_name);
}

const uint8_t *
irt_read_bytes(IrtReader *reader, size_t size)
{
	if (!irt_reader_require(reader, size <= irt_reader_left(reader)))
		return NULL;
	reader->next += size;
	return reader->next - size;
}

uint64_t
irt_read_varint(IrtReader *reader)
{
	uint64_t value = 0;

	for (int shift = 0; irt_reader_require(reader, reader->next < reader->end); shift += 7)
	{
		const uint64_t byte = *reader->next++;

		if (!irt_reader_require(reader, (byte > 0 || shift == 0) && (byte <= 1 || shift < 63)))
			break;
		value |= (byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
	return 0;
}

int64_t
irt_read_signed(IrtReader *reader)
{
	return irt_unzigzag(irt_read_varint(reader));
}

int
irt_read_count(IrtReader *reader, int largest)
{
	const uint64_t count = irt_read_varint(reader);

	return irt_reader_require(reader, largest >= 0 && count <= (uint64_t) largest) ? (int) count
																				   : 0;
}

uint64_t
irt_read_uint64(IrtReader *reader)
{
	uint64_t little = 0;
	const uint8_t *bytes = irt_read_bytes(reader, sizeof little);

	if (bytes)
		memcpy(&little, bytes, sizeof little);
	return irt_little_endian(little);
}

double
irt_read_double(IrtReader *reader)
{
	const uint64_t bits = irt_read_uint64(reader);
	double value;

	memcpy(&value, &bits, sizeof value);
	return value;
}

double *
irt_read_doubles(IrtReader *reader, size_t n)
{
	if (!irt_reader_require(reader, n <= irt_reader_left(reader) / sizeof(double)))
		return NULL;

	double *values = IRT_NEW_RAW(reader->host, double, n);

	for (size_t i = 0; i < n; i++)
		values[i] = irt_read_double(reader);
	return values;
}

static const char *
read_text(IrtReader *reader, size_t length)
{
	const char *text = (const char *) irt_read_bytes(reader, length);

	for (const char *next = text; !reader->failed && next < text + length;)
		irt_reader_require(reader, irt_utf8_take(&next, length - (size_t) (next - text)) != 0);
	return irt_reader_require(reader, text != NULL) ? text : NULL;
}

IrtKey
irt_read_code(IrtReader *reader)
{
	const uint64_t tag = irt_read_varint(reader);
	IrtKey key = irt_key_integer(irt_unzigzag(tag >> 1));

	if (tag & 1)
	{
		const char *text = read_text(reader, tag >> 1);

		if (text)
			key = irt_key_from_text(text, tag >> 1);
		irt_reader_require(reader, key.text && key.number <= IRT_MAX_KEY_BYTES);
	}
	irt_reader_require(reader, irt_key_is_fraction(key) ? key.number % IRT_QUARTERS != 0
														: key.number > -IRT_KEY_INTEGER_LIMIT &&
															  key.number < IRT_KEY_INTEGER_LIMIT);
	return reader->failed ? irt_key_integer(0) : key;
}

IrtKey
irt_read_key(IrtReader *reader)
{
	const IrtKey key = irt_read_code(reader);

	return irt_reader_require(reader, !irt_key_is_fraction(key)) ? key : irt_key_integer(0);
}

IrtKey *
irt_read_sorted_keys(IrtReader *reader, int n)
{
	if (!irt_reader_require(reader, (size_t) n <= irt_reader_left(reader)))
		return NULL;

	IrtKey *keys = IRT_NEW_RAW(reader->host, IrtKey, n);

	for (int i = 0; i < n; i++)
	{
		keys[i] = irt_read_key(reader);
		if (!irt_reader_require(reader, i == 0 || irt_key_compare(keys[i - 1], keys[i]) < 0))
			return NULL;
	}
	return keys;
}

const char *
irt_read_string(IrtReader *reader)
{
	const int length = irt_read_count(reader, INT32_MAX - 1);
	const char *text = read_text(reader, (size_t) length);

	return text ? irt_format(reader->host, "%.*s", length, text) : "";
}
