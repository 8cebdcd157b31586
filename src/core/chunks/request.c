#include "core/chunks/request.h"

#include <float.h>
#include <math.h>

#include "core/base/linalg.h"
#include "core/base/vector.h"
#include "core/model/codec.h"
#include "core/model/validate.h"

#define REQUEST_NAME "request"

/* Several times what irt_quadrature_update() allows itself, since a fit checks itself on wider
 * grids. */
#define MOST_AXIS_NODES 16384
#define MOST_GRID_NODES 400000
#define MOST_GRID_VALUES 4e8 /* with several factors: nodes times categories */
#define MOST_POINTS 16384
#define MOST_EXPONENT 200
#define MOST_VARIANT 16
#define LARGEST 1e8 /* of any coordinate */

/* ---- The quadrature */

_Static_assert(sizeof(IrtQuadrature) ==
				   (6 + IRT_MAX_FACTORS) * sizeof(int) +
					   (2 + 2 * IRT_MAX_FACTORS * (1 + IRT_MAX_FACTORS)) * sizeof(double),
			   "IrtQuadrature has changed: so must its writer and its reader");

static void
write_quadrature(IrtWriter *writer, const IrtQuadrature *quadrature, int n)
{
	irt_write_varint(writer, quadrature->method);
	irt_write_varint(writer, (uint64_t) quadrature->n_primary);
	irt_write_varint(writer, (uint64_t) quadrature->n_points);
	irt_write_varint(writer, (uint64_t) quadrature->variant);
	irt_write_varint(writer, (uint64_t) quadrature->interpolated);
	irt_write_double(writer, quadrature->radius);
	irt_write_double(writer, quadrature->exponent);
	for (int i = 0; i < n; i++)
	{
		irt_write_varint(writer, (uint64_t) quadrature->factors[i]);
		irt_write_double(writer, quadrature->centre[i]);
		irt_write_double(writer, quadrature->steps[i]);
		for (int f = 0; f < n; f++)
		{
			irt_write_double(writer, quadrature->axes[i][f]);
			irt_write_double(writer, quadrature->duals[i][f]);
		}
	}
}

static double
read_between(IrtReader *reader, double low, double high)
{
	const double value = irt_read_double(reader);

	irt_reader_require(reader, value >= low && value <= high);
	return value;
}

static void
read_quadrature(IrtReader *reader, IrtQuadrature *quadrature, int n)
{
	quadrature->method = (IrtIntegration) irt_read_count(reader, IRT_SAMPLING);
	quadrature->n_primary = irt_read_count(reader, n);
	quadrature->n_points = irt_read_count(reader, MOST_POINTS);
	quadrature->variant = irt_read_count(reader, quadrature->method == IRT_GRID ? 1 : MOST_VARIANT);
	quadrature->interpolated = irt_read_count(reader, n == 1 ? IRT_MAX_INTERPOLATED : 0);
	quadrature->radius = read_between(reader, 1, LARGEST);
	quadrature->exponent = read_between(reader, 1, MOST_EXPONENT);
	for (int i = 0; i < n; i++)
	{
		quadrature->factors[i] = irt_read_count(reader, n - 1);
		quadrature->centre[i] = read_between(reader, -LARGEST, LARGEST);
		/* A step of more than half the radius might leave no tile inside the ball. */
		quadrature->steps[i] =
			read_between(reader, 2 * quadrature->radius / MOST_AXIS_NODES, quadrature->radius / 2);
		for (int f = 0; f < n; f++)
		{
			quadrature->axes[i][f] = read_between(reader, -LARGEST, LARGEST);
			quadrature->duals[i][f] = read_between(reader, -LARGEST, LARGEST);
		}
	}
}

/* Each factor comes once, the duals invert the axes, and a specific factor's axis is its own. */
static bool
spans_factors(const IrtQuadrature *quadrature, int n)
{
	bool listed[IRT_MAX_FACTORS] = {0};

	for (int i = 0; i < n; i++)
	{
		if (listed[quadrature->factors[i]] ||
			(i >= quadrature->n_primary &&
			 quadrature->axes[i][quadrature->factors[i]] < 1 / LARGEST))
			return false;
		listed[quadrature->factors[i]] = true;
		for (int j = 0; j < n; j++)
			if (fabs(irt_dot(quadrature->duals[i], quadrature->axes[j], (size_t) n) - (i == j)) >
				1e-3)
				return false;
	}
	return true;
}

static bool
is_sound_grid(const IrtModel *model, const IrtQuadrature *quadrature)
{
	const int n = quadrature->n_primary;
	double gram[IRT_MAX_GRID_FACTORS * IRT_MAX_GRID_FACTORS];
	double n_nodes = 1, depth = 1, n_categories = 0;

	if (n < 1 || n > IRT_MAX_GRID_FACTORS)
		return false;
	for (int i = 0; i < n; i++)
	{
		n_nodes *= irt_quadrature_axis_size(quadrature, i);
		for (int j = 0; j < n; j++)
			gram[i * n + j] = quadrature->steps[i] * quadrature->steps[j] *
							  irt_dot(quadrature->axes[i], quadrature->axes[j], IRT_MAX_FACTORS);
	}
	for (int i = n; i < model->n_factors; i++)
		depth = fmax(depth, irt_quadrature_axis_size(quadrature, i));
	for (int e = 0; e < model->n_group_items; e++)
		n_categories += model->group_items[e].item.n_categories;
	return irt_cholesky(gram, n) && n_nodes * depth <= MOST_GRID_NODES &&
		   (model->n_factors == 1 || n_nodes * depth * n_categories <= MOST_GRID_VALUES);
}

static bool
is_sound_quadrature(const IrtRequest *request)
{
	const IrtModel *model = request->model;
	const IrtQuadrature *quadrature = &request->quadrature;

	/* With several factors, observed information is sampled even beside a grid. */
	const bool on_grid = quadrature->method == IRT_GRID;
	const bool samples = !on_grid || (model->n_factors > 1 && irt_asks_matrix(request->question));

	return quadrature->method != IRT_NO_QUADRATURE &&
		   !(model->shapes && quadrature->interpolated) &&
		   spans_factors(quadrature, model->n_factors) &&
		   (!on_grid || is_sound_grid(model, quadrature)) &&
		   (!samples || (model->n_factors > 1 && quadrature->n_points >= IRT_LANES &&
						 (quadrature->n_points & (quadrature->n_points - 1)) == 0));
}

/* ---- Splits */

static void
write_splits(IrtWriter *writer, const IrtSplitItem *items, int n)
{
	for (const IrtSplitItem *item = items; item < items + n; item++)
	{
		irt_write_varint(writer, (uint64_t) item->links << 32 | item->blocks);
		irt_write_double(writer, item->scale);
		irt_write_double(writer, item->offset);
		irt_write_double(writer, item->share);
	}
}

static const IrtSplitItem *
read_splits(IrtReader *reader, int n)
{
	IrtSplitItem *items = IRT_NEW_RAW(reader->host, IrtSplitItem, n);

	for (IrtSplitItem *item = items; item < items + n; item++)
	{
		const uint64_t masks = irt_read_varint(reader);

		item->blocks = (uint32_t) masks;
		item->links = (uint32_t) (masks >> 32);
		item->scale = read_between(reader, -LARGEST, LARGEST);
		item->offset = read_between(reader, -LARGEST * LARGEST, LARGEST * LARGEST);
		item->share = read_between(reader, 0, 1);
	}
	return items;
}

/* ---- The request */

static const double *
read_values(IrtReader *reader, size_t n, double low, double high)
{
	double *values = IRT_NEW(reader->host, double, n);

	for (size_t i = 0; i < n && !reader->failed; i++)
		values[i] = read_between(reader, low, high);
	return values;
}

static void
write_covariate_map(IrtWriter *writer, const IrtCovariateMap *map)
{
	irt_write_varint(writer, map ? (uint64_t) map->n_terms : 0);
	if (!map)
		return;
	irt_write_varint(writer, map->terms != NULL);
	irt_terms_write(writer, map->terms, map->n_terms);
	irt_write_varint(writer, map->matrix != NULL);
	irt_write_doubles(writer, map->matrix,
					  map->matrix ? (size_t) map->n_columns * map->n_terms : 0);
}

static const IrtCovariateMap *
read_covariate_map(IrtReader *reader, int n_columns)
{
	IrtCovariateMap map = {irt_read_count(reader, IRT_MAX_COVARIATES), .n_columns = n_columns};

	if (map.n_terms == 0)
		return NULL;
	if (irt_read_count(reader, 1))
		map.terms = irt_terms_read(reader, map.n_terms);
	if (irt_read_count(reader, 1))
		map.matrix = read_values(reader, (size_t) n_columns * map.n_terms, -DBL_MAX, DBL_MAX);
	irt_reader_require(reader, map.matrix || n_columns == map.n_terms);
	return IRT_COPY(reader->host, IrtCovariateMap, &map, 1);
}

void
irt_request_encode(IrtWriter *writer, const IrtRequest *request)
{
	IrtWriter model = {.host = writer->host};
	IrtModel sent = *request->model;

	if (irt_asks_before_search(request->question))
		sent.population = NULL;
	irt_model_encode(&model, &sent);
	irt_write_header(writer, NULL, 0);
	irt_write_varint(writer, request->question);
	irt_write_double(writer, request->fraction);
	irt_write_varint(writer, sent.shape_basis != NULL);
	irt_write_varint(writer, model.size);
	irt_write_bytes(writer, model.bytes, model.size);
	if (irt_asks_posteriors(request->question))
		write_quadrature(writer, &request->quadrature, request->model->n_factors);
	if (irt_asks_splits(request->question))
		write_splits(writer, request->splits, request->model->n_group_items);
	for (int c = 0; c < request->model->n_covariates; c++)
		irt_write_double(writer, request->centre ? request->centre[c] : 0);
	irt_write_varint(writer, request->by_item);
	irt_write_varint(writer, request->shape_information);
	irt_write_varint(writer, request->limits != NULL);
	irt_write_doubles(writer, request->limits,
					  request->limits ? (size_t) request->model->n_covariates : 0);
	irt_write_varint(writer, (uint64_t) request->n_scores / IRT_LANES);
	irt_write_doubles(writer, request->scores, irt_request_n_scores(request));
	write_covariate_map(writer, request->covariates);
	irt_clusters_write(writer, &request->clusters);
}

bool
irt_request_decode(IrtHost *host, const void *bytes, size_t size, IrtRequest *request)
{
	IrtReader reader = irt_reader(host, bytes, size);

	if (!irt_read_header(&reader, REQUEST_NAME, NULL, 0))
		return false;
	*request = (IrtRequest){.question = (IrtQuestion) irt_read_count(&reader, IRT_N_QUESTIONS - 1)};
	request->fraction = read_between(&reader, 1e-12, 1);

	const bool free_shapes = irt_read_count(&reader, 1);
	const size_t model_size = (size_t) irt_read_count(&reader, INT32_MAX);
	const uint8_t *model_bytes = irt_read_bytes(&reader, model_size);

	if (reader.failed)
		return irt_reader_finish(&reader, REQUEST_NAME);

	const IrtModel *model = request->model =
		(free_shapes ? irt_model_decode_free_shapes : irt_model_decode)(host, model_bytes,
																		model_size);

	if (!model || !irt_model_validate(host, model))
		return false;
	if (irt_asks_posteriors(request->question))
	{
		read_quadrature(&reader, &request->quadrature, model->n_factors);
		irt_reader_require(&reader, !reader.failed && is_sound_quadrature(request));
	}
	if (irt_asks_splits(request->question))
		request->splits = read_splits(&reader, model->n_group_items);
	request->centre = read_values(&reader, (size_t) model->n_covariates, -DBL_MAX, DBL_MAX);
	request->by_item = irt_read_count(&reader, 1);
	request->shape_information = irt_read_count(&reader, free_shapes);
	if (irt_read_count(&reader, 1))
		request->limits = read_values(&reader, (size_t) model->n_covariates, 0, DBL_MAX);
	request->n_scores = IRT_LANES * irt_read_count(&reader, IRT_MOST_SCORES / IRT_LANES);
	request->scores = read_values(&reader, irt_request_n_scores(request), -LARGEST, LARGEST);
	request->covariates = read_covariate_map(&reader, model->n_covariates);
	request->clusters = irt_clusters_read(&reader);
	irt_reader_require(&reader, request->clusters.n == 0 || request->question == IRT_ASK_OBSERVED);
	irt_reader_require(&reader, request->question != IRT_ASK_COVARIATES || request->limits);
	irt_reader_require(&reader,
					   request->question != IRT_ASK_LEVELS || request->n_scores == IRT_LANES);
	request->map = irt_map_new(host, model);
	return irt_reader_finish(&reader, REQUEST_NAME);
}
