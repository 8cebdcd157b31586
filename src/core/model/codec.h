/*
 * Items and models as bytes: their stored form, which is exact and the same on every machine.
 *
 * Encoding needs a valid value. Decoding takes any bytes, but checks only their structure: validate
 * what comes from outside before using it. The result belongs to the host, and its keys borrow
 * from the bytes.
 */
#ifndef IRT_MODEL_CODEC_H
#define IRT_MODEL_CODEC_H

#include "core/base/bytes.h"
#include "core/model/model.h"

/* The "version" of the JSON form, which grows by optional fields. */
#define IRT_MODEL_FORMAT 1

/* Numbers as a model stores them, with 0 for -0. NULL takes no bytes. */
void irt_write_numbers(IrtWriter *writer, const double *values, int n);

void irt_item_encode(IrtWriter *writer, const IrtItem *item);
bool irt_item_decode(IrtHost *host, const void *bytes, size_t size, IrtItem *item);

void irt_model_encode(IrtWriter *writer, const IrtModel *model);
IrtModel *irt_model_decode(IrtHost *host, const void *bytes, size_t size);

/* The same for a model that was encoded while a fit estimated its shapes. */
IrtModel *irt_model_decode_free_shapes(IrtHost *host, const void *bytes, size_t size);

#endif
