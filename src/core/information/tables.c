/* Tables of the items' derivatives, from which terms are taken. */
#include "core/information/terms.h"

/*
 * Appends a row, times some factors unless those are NULL. It is stored at *next unless it equals
 * *earlier, the last that was stored for its parameter. Most rows of a loglinear item do.
 */
static void
add_row(IrtGradientRows *rows, int parameter, const double *values, const double *factors,
		size_t width, double **next, const double **earlier)
{
	if (factors || !*earlier || memcmp(values, *earlier, width * sizeof(double)) != 0)
	{
		double *row = *next;
		bool needed = parameter < 0;

		for (size_t q = 0; q < width; q++)
		{
			row[q] = values[q] * (factors ? factors[q] : 1);
			needed |= row[q] != 0;
		}
		if (!needed)
			return;
		*earlier = row;
		*next += width;
	}
	rows->parameters[rows->n] = parameter;
	rows->values[rows->n++] = *earlier;
}

IrtGradientRows *
irt_gradient_table(const IrtPass *pass, int e, int factor, const double *nodes, size_t width)
{
	IrtHost *host = pass->host;
	const IrtGroupItem *group_item = &pass->request->model->group_items[e];
	const IrtItem *item = &group_item->item;
	const int first = pass->request->map->first_full[e], n_shape = irt_item_n_shape(item);
	const size_t n_categories = (size_t) item->n_categories, size = n_categories * width;
	const size_t most = irt_group_item_estimated(group_item) ? n_shape + 1 + (factor < 0) : 0;
	IrtGradientRows *table = IRT_NEW(host, IrtGradientRows, n_categories);
	int *parameters = IRT_NEW(host, int, n_categories *most + IRT_GRADIENT_BATCH);
	const double **rows = IRT_NEW(host, const double *, n_categories *most + IRT_GRADIENT_BATCH);
	double *next = IRT_NEW_RAW(host, double, size *most);

	for (size_t k = 0; k < n_categories; k++)
		table[k] = (IrtGradientRows){0, parameters + k * most, rows + k * most};
	if (most == 0)
		return table;

	const IrtMark mark = irt_mark(host);
	const double **earlier = IRT_NEW(host, const double *, 2 + n_shape);
	double *eta = IRT_NEW_RAW(host, double, width + size * (3 + n_shape));
	const IrtItemValues values = {.stride = width,
								  .log_p = eta + width,
								  .first = eta + width + size,
								  .second = factor < 0 ? eta + width + 2 * size : NULL,
								  .shape = eta + width + 3 * size};

	host->poll(host);
	for (size_t q = 0; q < width; q++)
		eta[q] = nodes[q] * (factor < 0 ? 1 : item->parameters[factor]);
	irt_item_evaluate(item, eta, (int) width, &values);
	for (size_t k = 0; k < n_categories; k++)
	{
		if (factor < 0)
		{
			add_row(&table[k], -1, values.first + k * width, NULL, width, &next, earlier);
			add_row(&table[k], -1, values.second + k * width, NULL, width, &next, earlier + 1);
		}
		else if (!irt_parameter_fixed(group_item, factor))
			add_row(&table[k], first + factor, values.first + k * width, nodes, width, &next,
					earlier);
		for (int s = 0; s < n_shape; s++)
			if (!irt_parameter_fixed(group_item, item->n_factors + s))
				add_row(&table[k], first + item->n_factors + s,
						values.shape + (k * n_shape + s) * width, NULL, width, &next,
						earlier + 2 + s);
	}
	irt_release(host, mark);
	return table;
}
