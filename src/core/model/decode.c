#include "core/model/codec.h"

#include "core/model/format.h"
#include "core/model/shape.h"
#include "core/model/regression_error.h"
#include "core/data/covariates.h"

#define LARGEST_BLOCK ((size_t) 64 * 1024)
#define SMALLEST_GROUP_ITEM (1 + 2 * sizeof(double)) /* its flags, a slope and an intercept */

/* A model has many small arrays, so they are cut from larger blocks. */
typedef struct Decoder
{
	IrtReader reader;
	char *block;
	size_t room;
	bool free_shapes;
} Decoder;

static void *
take(Decoder *decoder, size_t count, size_t size)
{
	const size_t needed = (count * size + sizeof(double) - 1) / sizeof(double) * sizeof(double);

	if (!decoder->block || needed > decoder->room)
	{
		decoder->room = needed + IRT_MIN(2 * irt_reader_left(&decoder->reader), LARGEST_BLOCK);
		decoder->block = IRT_NEW_RAW(decoder->reader.host, char, decoder->room);
	}
	decoder->room -= needed;
	decoder->block += needed;
	return decoder->block - needed;
}

static void
read_numbers(IrtReader *reader, double *values, int n)
{
	for (int i = 0; i < n; i++)
		values[i] = irt_read_double(reader);
}

static bool *
read_bits(Decoder *decoder, int n)
{
	const uint8_t *bytes = irt_read_bytes(&decoder->reader, ((size_t) n + 7) / 8);
	bool *bits = bytes ? take(decoder, n, sizeof(bool)) : NULL;

	for (int i = 0; bits && i < n; i++)
		bits[i] = bytes[i / 8] >> i % 8 & 1;
	return bits;
}

/* NULL only if the reader has failed. */
static const IrtFamily *
read_family(IrtReader *reader)
{
	const size_t length = (size_t) irt_read_count(reader, IRT_MAX_KEY_BYTES);
	const uint8_t *name = irt_read_bytes(reader, length);
	const IrtFamily *family;

	for (int i = 0; name && (family = irt_family_at(i)); i++)
		if (strlen(family->name) == length && memcmp(family->name, name, length) == 0)
			return family;
	irt_reader_require(reader, false);
	return NULL;
}

static void
read_kind(Decoder *decoder, IrtItem *item)
{
	IrtReader *reader = &decoder->reader;

	item->family = read_family(reader);
	item->link = (IrtLink) irt_read_count(reader, IRT_PROBIT);
	item->n_categories = irt_read_count(reader, IRT_MAX_CATEGORIES);
	irt_reader_require(reader, item->n_categories >= 2);

	IrtKey *categories = take(decoder, item->n_categories, sizeof(IrtKey));

	for (int k = 0; k < item->n_categories; k++)
		categories[k] = irt_read_code(reader);
	item->categories = categories;
}

/* Returns how many there are. */
static int
read_parameters(Decoder *decoder, IrtItem *item)
{
	const int n = decoder->reader.failed ? 0 : irt_item_n_parameters(item);

	item->parameters = take(decoder, n, sizeof(double));
	read_numbers(&decoder->reader, item->parameters, n);
	return n;
}

bool
irt_item_decode(IrtHost *host, const void *bytes, size_t size, IrtItem *item)
{
	Decoder decoder = {.reader = irt_reader(host, bytes, size)}, unseen = {0};

	if (!irt_read_header(&decoder.reader, "irt_item", &unseen.reader, 1))
		return false;
	item->n_factors = irt_read_count(&decoder.reader, IRT_MAX_FACTORS);
	read_kind(&decoder, item);
	read_parameters(&decoder, item);
	item->unseen =
		irt_reader_left(&unseen.reader) > 0 ? read_bits(&unseen, item->n_categories) : NULL;
	irt_reader_join(&decoder.reader, &unseen.reader, 1);
	return irt_reader_finish(&decoder.reader, "irt_item");
}

static double *
read_triangle(Decoder *decoder, IrtReader *reader, size_t n)
{
	double *matrix = take(decoder, n * n, sizeof(double));

	for (size_t i = 0; i < n; i++)
		for (size_t j = 0; j <= i; j++)
			matrix[i * n + j] = matrix[j * n + i] = irt_read_double(reader);
	return matrix;
}

static void
read_group_item(Decoder *decoder, IrtModel *model, int e)
{
	IrtReader *reader = &decoder->reader;
	IrtGroupItem *group_item = &model->group_items[e];
	const int flags = irt_read_count(reader, GROUP_ITEM_ALL_FLAGS);

	group_item->key = (e > 0 ? group_item[-1].key : -1) + (flags & GROUP_ITEM_KEY ? 1 : 0);
	if (!irt_reader_require(reader, group_item->key >= 0 && group_item->key < model->n_items &&
										(e > 0 || flags & GROUP_ITEM_KIND)))
		return;
	if (flags & GROUP_ITEM_KEY)
		model->keys[group_item->key] = irt_read_key(reader);
	group_item->group =
		flags & GROUP_ITEM_GROUP ? irt_read_count(reader, model->n_groups - 1) : IRT_ALL_GROUPS;
	if (flags & GROUP_ITEM_KIND)
		read_kind(decoder, &group_item->item);
	else
		group_item->item = group_item[-1].item;
	group_item->item.n_factors = model->n_factors;

	const int n = read_parameters(decoder, &group_item->item);

	group_item->n = flags & GROUP_ITEM_N ? irt_read_double(reader) : 0;
	group_item->regularized = flags & GROUP_ITEM_REGULARIZED;
	if (flags & GROUP_ITEM_FIXED)
		group_item->fixed = read_bits(decoder, n);
	group_item->item.unseen =
		flags & GROUP_ITEM_UNSEEN ? read_bits(decoder, group_item->item.n_categories) : NULL;
	if (flags & GROUP_ITEM_COVARIANCE)
		group_item->covariance = read_triangle(decoder, reader, (size_t) n);
}

static void
read_prior(IrtReader *reader, IrtPrior *prior)
{
	prior->kind = (IrtPriorKind) irt_read_count(reader, IRT_PRIOR_LOGIT_NORMAL);
	read_numbers(reader, prior->arguments, prior->kind == IRT_PRIOR_NONE ? 0 : 2);
}

static IrtFitSummary *
read_fit(IrtReader *reader)
{
	IrtFitSummary *fit = IRT_NEW(reader->host, IrtFitSummary, 1);
	const int flags = irt_read_count(reader, FIT_ALL_FLAGS);

	fit->converged = flags & FIT_CONVERGED;
	fit->accepted = flags & FIT_ACCEPTED;
	fit->priors.given = flags & FIT_PRIORS_GIVEN;
	fit->latent_regularized = flags & FIT_LATENT_REGULARIZED;
	fit->n_persons = irt_read_double(reader);
	fit->n_responses = irt_read_signed(reader);
	fit->n_parameters = irt_read_count(reader, INT32_MAX);
	fit->loglik = irt_read_double(reader);
	fit->log_prior = irt_read_double(reader);
	fit->iterations = irt_read_count(reader, INT32_MAX);
	fit->weighting = (IrtWeighting) irt_read_count(reader, IRT_SAMPLING_WEIGHTS);
	for (int role = 0; role < ROLES_IN_BODY; role++)
		read_prior(reader, &fit->priors.by_role[role]);
	fit->se_method = irt_read_string(reader);
	fit->integration = irt_read_string(reader);
	fit->n_nodes = irt_read_count(reader, INT32_MAX);
	fit->integration_error = irt_read_double(reader);
	fit->data_digest = irt_read_uint64(reader);
	return fit;
}

static void
read_latent(Decoder *decoder, IrtModel *model, int flags)
{
	IrtReader *reader = &decoder->reader;
	const int n_latent = irt_latent_size(model);

	for (int f = 0; f < model->n_factors; f++)
		model->factors[f] = irt_read_key(reader);
	for (int g = 0; model->grouped && g < model->n_groups; g++)
		model->groups[g] = irt_read_key(reader);
	read_numbers(reader, model->group_n, model->n_groups);
	model->reference_group = irt_read_count(reader, model->n_groups - 1);
	read_numbers(reader, model->latent, n_latent);
	if (flags & MODEL_LATENT_FIXED)
		model->latent_fixed = read_bits(decoder, n_latent);
	if (flags & MODEL_LATENT_SE)
		model->latent_se = irt_read_doubles(reader, n_latent);
	if (flags & MODEL_POPULATION)
		model->population =
			irt_read_doubles(reader, (size_t) model->n_groups * irt_group_size(model));
}

static void
read_constant_items(Decoder *decoder, IrtModel *model)
{
	IrtReader *reader = &decoder->reader;

	model->n_constant =
		irt_read_count(reader, (int) IRT_MIN(IRT_MAX_ITEMS, irt_reader_left(reader)));
	model->constant = take(decoder, model->n_constant, sizeof(IrtConstantItem));
	for (int c = 0; c < model->n_constant; c++)
	{
		model->constant[c].key = irt_read_key(reader);
		model->constant[c].family = read_family(reader);
		model->constant[c].n = irt_read_double(reader);
	}
}

/* NULL only if the reader has failed. */
static IrtModel *
read_model(Decoder *decoder)
{
	IrtReader *reader = &decoder->reader;
	const int flags = irt_read_count(reader, MODEL_ALL_FLAGS);
	const int n_items = irt_read_count(reader, IRT_MAX_ITEMS);
	const int n_group_items = irt_read_count(reader, INT32_MAX);
	const int n_factors = irt_read_count(reader, IRT_MAX_FACTORS);
	const int n_groups = irt_read_count(reader, IRT_MAX_GROUPS);
	const int n_covariates = irt_read_count(reader, IRT_MAX_COVARIATES);

	if (!irt_reader_require(reader,
							n_items > 0 && n_items <= n_group_items && n_factors > 0 &&
								n_group_items * SMALLEST_GROUP_ITEM <= irt_reader_left(reader)))
		return NULL;

	IrtModel *model =
		irt_model_new(reader->host, n_items, n_group_items, n_factors, n_groups, n_covariates);

	if (decoder->free_shapes && irt_reader_require(reader, n_factors == 1 && n_covariates == 0))
		irt_model_free_shapes(reader->host, model);
	model->name = irt_read_string(reader);
	model->grouped = flags & MODEL_GROUPED;
	model->exploratory = flags & MODEL_EXPLORATORY;
	read_latent(decoder, model, flags);
	if (flags & MODEL_FIT)
		model->fit = read_fit(reader);
	for (int e = 0; e < n_group_items && !reader->failed; e++)
		read_group_item(decoder, model, e);
	read_constant_items(decoder, model);
	if (!irt_reader_require(reader, model->group_items[n_group_items - 1].key == n_items - 1))
		return NULL;
	irt_model_index(model);
	return model;
}

static double
read_coefficient(IrtReader *reader)
{
	const uint64_t code = irt_read_varint(reader);

	irt_reader_require(reader, code == 1 || code % 2 == 0);
	return code == 1 ? irt_read_double(reader) : (double) irt_unzigzag(code / 2);
}

static IrtMapRow
read_row(Decoder *decoder)
{
	IrtReader *reader = &decoder->reader;
	const int n = irt_read_count(reader, (int) irt_reader_left(reader));
	int *free = take(decoder, n, sizeof(int));
	double *weight = take(decoder, n, sizeof(double));
	const IrtMapRow row = {n, free, weight, n > 0 ? read_coefficient(reader) : 0};

	for (int t = 0; t < n; t++)
	{
		free[t] = (int) irt_unzigzag((uint64_t) irt_read_count(reader, INT32_MAX));
		weight[t] = read_coefficient(reader);
	}
	return row;
}

static void
read_constraints(IrtReader *section, IrtModel *model)
{
	Decoder decoder = {.reader = *section};

	for (int e = 0; !decoder.reader.failed && irt_reader_left(&decoder.reader) > 0; e++)
	{
		e += irt_read_count(&decoder.reader, model->n_group_items - e);

		const bool latent = e >= model->n_group_items;
		const int n =
			latent ? irt_latent_size(model) : irt_item_n_parameters(&model->group_items[e].item);
		IrtMapRow *rows = take(&decoder, n, sizeof(IrtMapRow));

		for (int i = 0; i < n; i++)
			rows[i] = read_row(&decoder);
		*(latent ? &model->latent_constraints : &model->group_items[e].constraints) = rows;
	}
	*section = decoder.reader;
}

static void
read_specification(IrtReader *reader, IrtSpecification *specification)
{
	specification->family = read_family(reader);
	specification->link = (IrtLink) irt_read_count(reader, IRT_PROBIT);
	specification->correlation = (IrtCorrelation) irt_read_count(reader, IRT_UNCORRELATED);
	specification->equivalent_groups = irt_read_count(reader, 1);
}

static void
read_shapes(IrtReader *reader, IrtModel *model)
{
	for (int g = 0; g < model->n_groups; g++)
	{
		const int n = irt_read_count(reader, IRT_MAX_KNOTS);
		double *weights = n > 0 ? irt_read_doubles(reader, (size_t) n) : NULL;

		if (model->shape_basis && g == 0 && n == IRT_MOST_FITTED_KNOTS)
			irt_model_set_knots(reader->host, model, n);
		if (!irt_reader_require(reader, !reader->failed &&
											(!model->shape_basis || n == model->shapes[g].n)))
			return;
		if (n > 0)
			irt_model_set_shape(reader->host, model, g, weights, n);
	}
}

static void
read_sections(Decoder *decoder, IrtReader *sections, IrtModel *model)
{
	for (int role = ROLES_IN_BODY; model->fit && role < IRT_N_ROLES; role++)
		if (irt_reader_left(&sections[SECTION_PRIORS]) > 0)
			read_prior(&sections[SECTION_PRIORS], &model->fit->priors.by_role[role]);
	if (model->fit && irt_reader_left(&sections[SECTION_SPECIFICATION]) > 0)
		read_specification(&sections[SECTION_SPECIFICATION], &model->fit->specification);
	if (model->fit && irt_reader_left(&sections[SECTION_UNEQUAL_FORMS]) > 0)
		model->fit->unequal_forms = irt_read_count(&sections[SECTION_UNEQUAL_FORMS], 1);
	if (model->fit && irt_reader_left(&sections[SECTION_STOPPED_BY]) > 0)
		model->fit->stopped_by =
			(IrtStopCause) irt_read_count(&sections[SECTION_STOPPED_BY], IRT_CAUSE_INTEGRATION);
	if (irt_reader_left(&sections[SECTION_SHAPES]) > 0)
		read_shapes(&sections[SECTION_SHAPES], model);
	if (model->fit && model->fit->specification.family &&
		irt_reader_left(&sections[SECTION_RULES]) > 0)
		model->fit->specification.rules = irt_rules_read(&sections[SECTION_RULES]);
	if (irt_reader_left(&sections[SECTION_DESIGN]) > 0)
		model->design = irt_design_read(&sections[SECTION_DESIGN]);
	if (model->fit && irt_reader_left(&sections[SECTION_CLUSTERS]) > 0)
	{
		model->fit->n_clusters = irt_read_count(&sections[SECTION_CLUSTERS], IRT_MAX_CLUSTERS);
		model->fit->design_df = irt_read_count(&sections[SECTION_CLUSTERS], IRT_MAX_CLUSTERS);
	}
	if (irt_reader_left(&sections[SECTION_INHERITED_DF]) > 0)
		model->inherited_df = irt_read_count(&sections[SECTION_INHERITED_DF], IRT_MAX_CLUSTERS);
	if (irt_reader_left(&sections[SECTION_LINK_SE]) > 0)
		for (int i = 0; i < 2 * model->n_group_items; i++)
			model->group_items[i / 2].link_se[i % 2] = irt_read_double(&sections[SECTION_LINK_SE]);
	model->terms = irt_terms_read(&sections[SECTION_TERMS], model->n_covariates);
	if (irt_reader_left(&sections[SECTION_REGRESSION_ERROR]) > 0)
		model->regression_error = irt_read_doubles(&sections[SECTION_REGRESSION_ERROR],
												   (size_t) irt_regression_error_size(model));
	read_constraints(&sections[SECTION_CONSTRAINTS], model);
	if (irt_reader_left(&sections[SECTION_SCALE_ERROR]) > 0)
		model->scale_error =
			read_triangle(decoder, &sections[SECTION_SCALE_ERROR], (size_t) irt_scale_size(model));
	if (irt_reader_left(&sections[SECTION_CHANGE_SE]) > 0)
		model->change_se =
			irt_read_doubles(&sections[SECTION_CHANGE_SE], (size_t) irt_correlations_size(model));
	if (irt_reader_left(&sections[SECTION_CORRELATION_SE]) > 0)
		model->correlation_se = irt_read_doubles(&sections[SECTION_CORRELATION_SE],
												 (size_t) irt_correlations_size(model));
}

static IrtModel *
decode(IrtHost *host, const void *bytes, size_t size, bool free_shapes)
{
	Decoder decoder = {.reader = irt_reader(host, bytes, size), .free_shapes = free_shapes};
	IrtReader sections[N_MODEL_SECTIONS];

	if (!irt_read_header(&decoder.reader, "irt_model", sections, N_MODEL_SECTIONS))
		return NULL;

	IrtModel *model = read_model(&decoder);

	if (model && !decoder.reader.failed)
		read_sections(&decoder, sections, model);
	irt_reader_join(&decoder.reader, sections, N_MODEL_SECTIONS);
	return irt_reader_finish(&decoder.reader, "irt_model") ? model : NULL;
}

IrtModel *
irt_model_decode(IrtHost *host, const void *bytes, size_t size)
{
	return decode(host, bytes, size, false);
}

IrtModel *
irt_model_decode_free_shapes(IrtHost *host, const void *bytes, size_t size)
{
	return decode(host, bytes, size, true);
}
