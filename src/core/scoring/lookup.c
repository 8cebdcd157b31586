#include "core/scoring/lookup.h"

#include "core/data/key_table.h"
#include "core/data/spelling.h"

#define INVALID_HINT "irt_score() can go on without it: pass on_invalid => 'skip' or 'null'."

/* All that the usual answer needs, in one place. */
typedef struct Slot
{
	IrtKey key;
	int64_t lowest_code;
	int group_item;
	/* 0 unless all groups share the group item and its codes are consecutive integers. */
	int n_codes;
	/* The key as a pattern stores it, if that and a response fit in a word; or else a size of 0. */
	int size;
	uint64_t stored;
	uint64_t mask;
} Slot;

struct IrtLookup
{
	const IrtModel *model;
	Slot *slots; /* by item, and then one that matches no key */
	IrtKeyTable items;
	IrtAnswer *answers;
};

static Slot
slot_of(const IrtModel *model, int item)
{
	Slot slot = {.key = model->keys[item], .group_item = model->first_group_item[item]};
	const IrtGroupItem *group_item = &model->group_items[slot.group_item];
	const int n = group_item->item.n_categories;
	const IrtKey lowest = group_item->item.categories[0],
				 highest = group_item->item.categories[n - 1];

	if (group_item->group == IRT_ALL_GROUPS && !highest.text &&
		highest.number - lowest.number == n - 1 && !irt_item_has_fractions(&group_item->item))
	{
		slot.lowest_code = lowest.number;
		slot.n_codes = n;
	}
	if (irt_key_room(slot.key) < IRT_VARINT_BYTES + sizeof(uint64_t))
	{
		uint8_t bytes[IRT_VARINT_BYTES + sizeof(uint64_t)];
		const size_t size = (size_t) (irt_put_key(bytes, slot.key) - bytes);

		slot.size = size < sizeof(uint64_t) ? (int) size : 0;
		memcpy(&slot.stored, bytes, (size_t) slot.size);
		memset(&slot.mask, 0xff, (size_t) slot.size);
	}
	return slot;
}

IrtLookup *
irt_lookup_new(IrtHost *host, const IrtModel *model)
{
	IrtLookup *lookup = IRT_NEW(host, IrtLookup, 1);

	*lookup = (IrtLookup){.model = model,
						  .slots = IRT_NEW_RAW(host, Slot, model->n_items + 1),
						  .items = irt_key_table_of(host, model->keys, (uint32_t) model->n_items),
						  .answers = IRT_NEW_RAW(host, IrtAnswer, model->n_items)};
	for (int item = 0; item < model->n_items; item++)
		lookup->slots[item] = slot_of(model, item);
	lookup->slots[model->n_items] = (Slot){.key = irt_key_integer(INT64_MAX)};
	return lookup;
}

/* Where a reading stands in the pattern, among the model's items, and in its own list. */
typedef struct Cursor
{
	IrtPattern pattern;
	const Slot *next;
	IrtAnswer *answer;
} Cursor;

static inline bool
usual_answer(const Slot *slot, IrtKey value, IrtAnswer *answer)
{
	const uint64_t rank = (uint64_t) (value.number - slot->lowest_code);

	if (value.text || rank >= (uint64_t) slot->n_codes)
		return false;
	*answer = (IrtAnswer){slot->group_item, (int) rank};
	return true;
}

/*
 * Pattern and model are both in the order of their keys, so the item is most often the next one.
 * This takes answers for as long as it is, in a loop of its own that keeps to registers.
 */
static __attribute__((noinline)) void
take_run(Cursor *cursor)
{
	Cursor at = *cursor;

	/* Four answers fill a word. A response of one byte with these bits clear is from 0 to 31. */
	for (; at.pattern.n_left >= 4 && at.next->size > 0; at.pattern.n_left--, at.answer++)
	{
		const uint8_t *stored = at.pattern.next;
		const int size = at.next->size;

		if ((irt_load((const char *) stored, sizeof(uint64_t)) & at.next->mask) !=
				at.next->stored ||
			stored[size] & 0x83 ||
			!usual_answer(at.next, irt_key_integer(stored[size] >> 2), at.answer))
			break;
		at.pattern.next += size + 1;
		at.next++;
	}

	IrtPattern ahead = at.pattern;

	for (IrtKey key, value; irt_pattern_next(&ahead, &key, &value); at.pattern = ahead)
	{
		if (!irt_key_equal(at.next->key, key) || !usual_answer(at.next, value, at.answer))
			break;
		at.next++;
		at.answer++;
	}
	*cursor = at;
}

/* An item whose codes are 0 and 1 also takes false and true, and one with fractions their text. */
static IrtKey
as_code(const IrtModel *model, int item, int group, IrtKey value)
{
	const int group_item = item >= 0 && value.text ? irt_model_group_item(model, item, group) : -1;
	const IrtItem *known = group_item >= 0 ? &model->group_items[group_item].item : NULL;

	if (known && irt_item_has_fractions(known))
		return irt_key_as_fraction(value);
	return known && known->n_categories == 2 &&
				   irt_key_equal(known->categories[0], irt_key_integer(0)) &&
				   irt_key_equal(known->categories[1], irt_key_integer(1))
			   ? irt_boolean_as_code(value)
			   : value;
}

bool
irt_lookup_pattern(IrtHost *host, IrtLookup *lookup, IrtPattern pattern, int group, bool lenient,
				   IrtReading *reading)
{
	Cursor at = {pattern, lookup->slots, lookup->answers};

	*reading = (IrtReading){.answers = lookup->answers};
	for (IrtKey key, value; irt_pattern_next(&at.pattern, &key, &value);)
	{
		const bool in_run = irt_key_equal(at.next->key, key);
		const int item =
			in_run ? (int) (at.next - lookup->slots) : irt_key_table_find(&lookup->items, key);
		const bool usual = item >= 0 && usual_answer(&lookup->slots[item], value, at.answer);
		IrtAnswer answer;

		if (item >= 0)
			at.next = &lookup->slots[item + 1];
		if (usual)
			at.answer++;
		else if (!irt_bind_answer(host, lookup->model, key, item, group,
								  as_code(lookup->model, item, group, value),
								  lenient ? NULL : INVALID_HINT, &answer))
			return false;
		else if (answer.category >= 0)
			*at.answer++ = answer;
		else if (item < 0 && irt_model_constant(lookup->model, key) >= 0)
			reading->n_constant++;
		else
			reading->n_invalid++;
		if (in_run && usual)
			take_run(&at);
	}
	reading->n_answers = (int) (at.answer - lookup->answers);
	return true;
}
