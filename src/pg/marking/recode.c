/* irt_recode() */
#include "pg/marking/answer_key.h"

#include "utils/datum.h"
#include "utils/memutils.h"

#include "pg/arguments.h"
#include "pg/entry.h"
#include "pg/keys.h"
#include "pg/loading/data.h"
#include "pg/loading/pattern.h"

enum
{
	ANSWERS,
	KEY,
	REVERSE,
	OMITTED,
	ITEM_ORDER,
	NOT_REACHED,
	SCALE,
	BLANK,
	N_ARGUMENTS
};

static const int64_t *
read_scale(IrtHost *host, FunctionCallInfo fcinfo)
{
	int n;
	const IrtKey *codes = pg_arg_keys(fcinfo, SCALE, "scale", &n);

	if (!codes)
		return NULL;
	if (n != 2 || codes[0].text || codes[1].text || codes[0].number >= codes[1].number)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("scale must be the lowest code and then the highest"),
						errhint("For codes from 1 to 5 it is '{1, 5}'.")));
	return IRT_COPY(host, int64_t, ((int64_t[]){codes[0].number, codes[1].number}), 2);
}

/* All but the order, which may differ from row to row. */
static IrtRecoding
read_recoding(IrtHost *host, FunctionCallInfo fcinfo)
{
	static const char *const treatments[] = {"missing", "wrong", NULL};
	IrtRecoding recoding = pg_arg_marking(host, fcinfo, KEY, BLANK);
	IrtKey *reversed = pg_arg_keys(fcinfo, REVERSE, "reverse", &recoding.n_reversed);

	if (reversed)
		recoding.n_reversed = irt_keys_sort_unique(reversed, recoding.n_reversed);
	recoding.reversed = reversed;
	recoding.scale = read_scale(host, fcinfo);
	recoding.omitted_wrong = pg_arg_choice(fcinfo, OMITTED, "omitted", treatments) == 1;
	recoding.not_reached_wrong = pg_arg_choice(fcinfo, NOT_REACHED, "not_reached", treatments) == 1;
	return recoding;
}

static void
read_order(IrtHost *host, FunctionCallInfo fcinfo, bool for_pattern, IrtRecoding *recoding)
{
	int n;
	const IrtKey *items = pg_arg_keys(fcinfo, ITEM_ORDER, "item_order", &n);

	recoding->order = items ? irt_item_order(host, recoding, items, n) : NULL;
	pg_host_check(host,
				  (!items || recoding->order) && irt_recoding_check(host, recoding, for_pattern));
}

PG_MEMOIZED_ENTRY(irt_recode_all, 1)
{
	const IrtData *data = pg_get_data(host, PG_GETARG_DATUM(ANSWERS));
	IrtRecoding recoding = read_recoding(host, fcinfo);
	IrtData recoded;

	read_order(host, fcinfo, false, &recoding);
	pg_host_check(host, irt_recode_data(host, &recoding, data, &recoded));
	for (int r = 0; r < recoding.n_reversed; r++)
		if (irt_key_find(data->items, data->n_items, recoding.reversed[r]) < 0)
		{
			ereport(WARNING, (errmsg("item \"%s\" is in reverse, but not in the data",
									 pg_key_to_cstring(recoding.reversed[r]))));
			break;
		}
	if (recoded.n_patterns == 0)
		PG_RETURN_NULL();
	return pg_data_datum(host, &recoded);
}

/* ---- One pattern after another. What was read from the other arguments is kept while they stay.
 */

typedef struct Kept
{
	MemoryContext context;
	bool valid;
	NullableDatum arguments[N_ARGUMENTS];
	IrtRecoding recoding;
} Kept;

/* A value in a TOAST table is compared by its pointer. One that points into memory may change. */
static bool
is_kept(const Kept *kept, FunctionCallInfo fcinfo, int argument)
{
	const NullableDatum *before = &kept->arguments[argument], *now = &fcinfo->args[argument];

	if (!kept->valid || before->isnull || now->isnull)
		return kept->valid && before->isnull == now->isnull;

	const Pointer value = DatumGetPointer(now->value);

	return (!VARATT_IS_EXTERNAL(value) || VARATT_IS_EXTERNAL_ONDISK(value)) &&
		   datumIsEqual(before->value, now->value, false, -1);
}

/* Reads the order on top of `rest`, or without that everything else. */
static void
keep(Kept *kept, FunctionCallInfo fcinfo, const Kept *rest)
{
	LOCAL_FCINFO(copies, N_ARGUMENTS);
	const MemoryContext outer = MemoryContextSwitchTo(kept->context);
	IrtHost host;

	kept->valid = false;
	MemoryContextReset(kept->context);
	pg_host_init(&host);

	/* Keys borrow from the arguments, so they are read from copies that last. */
	memcpy(copies, fcinfo, SizeForFunctionCallInfo(N_ARGUMENTS));
	for (int a = KEY; a < N_ARGUMENTS; a++)
	{
		if (!PG_ARGISNULL(a) && (a == ITEM_ORDER) == (rest != NULL))
			copies->args[a].value = datumCopy(PG_GETARG_DATUM(a), false, -1);
		kept->arguments[a] = copies->args[a];
	}
	kept->recoding = rest ? rest->recoding : read_recoding(&host, copies);
	if (rest)
		read_order(&host, copies, true, &kept->recoding);
	kept->valid = true;
	MemoryContextSwitchTo(outer);
}

static const IrtRecoding *
kept_recoding(FunctionCallInfo fcinfo)
{
	FmgrInfo *function = fcinfo->flinfo;

	if (!function->fn_extra)
	{
		Kept *both = MemoryContextAllocZero(function->fn_mcxt, 2 * sizeof(Kept));

		for (int i = 0; i < 2; i++)
			both[i].context =
				AllocSetContextCreate(function->fn_mcxt, "irt_recode", ALLOCSET_DEFAULT_SIZES);
		function->fn_extra = both;
	}

	Kept *rest = function->fn_extra, *whole = rest + 1;

	for (int a = KEY; a < N_ARGUMENTS; a++)
		if (a != ITEM_ORDER && !is_kept(rest, fcinfo, a))
		{
			whole->valid = false;
			keep(rest, fcinfo, NULL);
			break;
		}
	if (!is_kept(whole, fcinfo, ITEM_ORDER))
		keep(whole, fcinfo, rest);
	return &whole->recoding;
}

PG_ENTRY(irt_recode, 1)
{
	int n;
	const IrtResponse *responses = irt_recode_pattern(host, kept_recoding(fcinfo),
													  pg_get_pattern(PG_GETARG_DATUM(ANSWERS)), &n);

	pg_host_check(host, responses != NULL);
	return pg_pattern_datum(responses, n);
}
