#include "core/data/covariates.h"

#include "core/base/linalg.h"

#define ROWS_PER_POLL 1024

static const char *
level_mark(IrtKey term)
{
	return term.text ? memchr(term.text, IRT_LEVEL_MARK, (size_t) term.number) : NULL;
}

IrtKey
irt_term_variable(IrtKey term)
{
	const char *mark = level_mark(term);

	return mark ? irt_key_from_text(term.text, (size_t) (mark - term.text)) : term;
}

bool
irt_term_is_missing(IrtKey term)
{
	const char *mark = level_mark(term);
	const size_t length = strlen(IRT_MISSING_LEVEL);

	return mark && (size_t) (term.text + term.number - (mark + 1)) == length &&
		   memcmp(mark + 1, IRT_MISSING_LEVEL, length) == 0;
}

static int
count_terms(const IrtKey *terms, int n, IrtKey variable)
{
	int count = 0;

	for (int t = 0; t < n; t++)
		count += irt_key_equal(irt_term_variable(terms[t]), variable);
	return count;
}

bool
irt_terms_check_count(IrtHost *host, const IrtKey *terms, int n)
{
	int largest = 0, most = 0;

	for (int t = 0; n > IRT_MAX_COVARIATES && t < n; t++)
	{
		const int count = count_terms(terms, n, irt_term_variable(terms[t]));

		largest = count > most ? t : largest;
		most = IRT_MAX(most, count);
	}
	return n <= IRT_MAX_COVARIATES ||
		   IRT_FAIL(host, IRT_TOO_LARGE,
					"Each level of text is a term. Cast text that holds numbers, join rare levels, "
					"and leave out keys.",
					"the covariates have more than the limit of %d terms; \"%s\" has %d of them",
					IRT_MAX_COVARIATES, irt_key_text(host, irt_term_variable(terms[largest])),
					most);
}

IrtKeyList
irt_terms_variables(IrtHost *host, const IrtKey *terms, int n)
{
	IrtKey *variables = IRT_NEW_RAW(host, IrtKey, n);

	for (int t = 0; t < n; t++)
		variables[t] = irt_term_variable(terms[t]);
	return (IrtKeyList){irt_keys_sort_unique(variables, n), variables};
}

static const IrtKey *
first_absent(IrtKeyList wanted, IrtKeyList list)
{
	for (int v = 0; v < wanted.n; v++)
		if (irt_key_find(list.keys, list.n, wanted.keys[v]) < 0)
			return &wanted.keys[v];
	return NULL;
}

bool
irt_terms_require_same_variables(IrtHost *host, const IrtKey *a, int n_a, const IrtKey *b, int n_b,
								 const char *hint)
{
	const IrtKeyList of_a = irt_terms_variables(host, a, n_a),
					 of_b = irt_terms_variables(host, b, n_b);
	const IrtKey *absent = first_absent(of_a, of_b);

	absent = absent ? absent : first_absent(of_b, of_a);
	return !absent || IRT_FAIL(host, IRT_BAD_DATA, hint,
							   "some persons have covariate \"%s\" and others do not",
							   irt_key_text(host, *absent));
}

const int *
irt_terms_place(IrtHost *host, const IrtKey *given, int n_given, const IrtKey *terms, int n)
{
	const IrtKeyList used = irt_terms_variables(host, terms, n);
	const IrtKey *absent = first_absent(used, irt_terms_variables(host, given, n_given));
	int *places = IRT_NEW_RAW(host, int, n_given);

	if (absent)
	{
		irt_set_error(host, IRT_UNKNOWN, "Names match exactly, and irt_latent(model) lists them.",
					  "the model needs covariate \"%s\", which is not given",
					  irt_key_text(host, *absent));
		return NULL;
	}
	for (int t = 0; t < n_given; t++)
	{
		places[t] = irt_key_find(terms, n, given[t]);
		if (places[t] < 0 && irt_key_find(used.keys, used.n, irt_term_variable(given[t])) >= 0)
		{
			const bool numeric = irt_key_find(terms, n, irt_term_variable(given[t])) >= 0;

			irt_set_error(host, IRT_UNKNOWN,
						  numeric && !irt_term_is_missing(given[t])
							  ? "The fit took this covariate as a number, so cast it to one."
						  : !level_mark(given[t])
							  ? "The fit took this covariate as text, so cast it to that."
							  : "Nobody in the fit had it. Recode it as one of the terms that "
								"irt_latent(model) lists.",
						  "the model has no weight for \"%s\"", irt_key_text(host, given[t]));
			return NULL;
		}
	}
	return places;
}

void
irt_terms_write(IrtWriter *writer, const IrtKey *terms, int n)
{
	if (terms)
		irt_write_keys(writer, terms, n);
}

const IrtKey *
irt_terms_read(IrtReader *reader, int n)
{
	return irt_reader_left(reader) > 0 && irt_reader_require(reader, n > 0)
			   ? irt_read_sorted_keys(reader, n)
			   : NULL;
}

/* The covariates in the order of the map's terms, with zeros for levels that the data lacks. */
static const double *
align(IrtHost *host, const IrtData *data, const IrtCovariateMap *map)
{
	const size_t n = (size_t) data->n_covariates, width = (size_t) map->n_terms;

	if (!data->terms || !map->terms)
	{
		if (n == width)
			return data->covariates;
		irt_set_error(host, IRT_BAD_DATA, "Collect the covariates that the model was fitted on.",
					  "the model has %d covariates, but the data has %d", map->n_terms, (int) n);
		return NULL;
	}

	const int *places = irt_terms_place(host, data->terms, (int) n, map->terms, map->n_terms);
	double *aligned = IRT_NEW(host, double, places ? data->n_patterns *width : 0);

	for (size_t p = 0; places && p < (size_t) data->n_patterns; p++)
		for (size_t t = 0; t < n; t++)
			if (places[t] >= 0)
				aligned[p * width + places[t]] = data->covariates[p * n + t];
	return places ? aligned : NULL;
}

const IrtData *
irt_data_map_covariates(IrtHost *host, const IrtData *data, const IrtCovariateMap *map)
{
	IrtData *mapped = IRT_COPY(host, IrtData, data, 1);
	const double *aligned = mapped->covariates = align(host, data, map);

	mapped->terms = NULL;
	mapped->n_covariates = map->n_columns;
	if (!aligned || !map->matrix)
		return aligned ? mapped : NULL;

	double *columns = IRT_NEW(host, double, (size_t) data->n_patterns * map->n_columns);

	for (size_t p = 0; map->n_columns > 0 && p < (size_t) data->n_patterns; p += ROWS_PER_POLL)
	{
		host->poll(host);
		irt_multiply(IRT_MIN(ROWS_PER_POLL, data->n_patterns - (int) p), map->n_columns,
					 map->n_terms, 1, aligned + p * map->n_terms, false, map->matrix, true, 0,
					 columns + p * map->n_columns);
	}
	mapped->covariates = columns;
	return mapped;
}
