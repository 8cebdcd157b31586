#include "core/simulation/simulate.h"

IrtSimulator *
irt_simulator_new(IrtHost *host, const IrtModel *model, int group, const double *covariates,
				  uint64_t seed, int most_persons)
{
	const size_t n = (size_t) model->n_factors;
	const size_t block = (size_t) IRT_MIN(most_persons, IRT_SIMULATED_BLOCK);

	if (!irt_model_require_usable(host, model) || !irt_model_require_group(host, model, &group))
		return NULL;

	IrtSimulator *simulator = IRT_NEW(host, IrtSimulator, 1);
	const IrtForm form = simulator->form = irt_form_of_group(host, model, group);

	simulator->item_labels = IRT_NEW_RAW(host, uint64_t, form.n_items);
	for (int j = 0; j < form.n_items; j++)
		simulator->item_labels[j] = irt_key_hash(model->keys[form.keys[j]]);
	simulator->thetas = IRT_NEW_RAW(host, double, block *n);
	simulator->categories = IRT_NEW_RAW(host, uint8_t, block * form.n_items);
	simulator->random = irt_random_branch(irt_random_seed(seed), (uint64_t) group);
	irt_latent_of(model, group, covariates, &simulator->latent);
	for (size_t f = 0; f < n; f++)
		if (!(fabs(simulator->latent.mean[f]) <= IRT_MAX_PARAMETER))
		{
			irt_set_error(host, IRT_BAD_ARGUMENT, "Pass covariates on the scale of the fit.",
						  "the covariates give a latent mean of %g", simulator->latent.mean[f]);
			return NULL;
		}
	return simulator;
}

static void
draw_answers(IrtSimulator *simulator, int64_t first_person, int n_persons)
{
	const IrtModel *model = simulator->form.model;
	const size_t n = (size_t) n_persons;
	double eta[IRT_SIMULATED_BLOCK], p[IRT_MAX_CATEGORIES * IRT_SIMULATED_BLOCK];
	IrtRandom persons[IRT_SIMULATED_BLOCK];

	for (size_t i = 0; i < n; i++)
		persons[i] = irt_random_branch(simulator->random, (uint64_t) first_person + i);
	for (int j = 0; j < simulator->form.n_items; j++)
	{
		const IrtItem *item = simulator->form.items[j];

		for (size_t i = 0; i < n; i++)
			eta[i] = irt_item_eta(item, simulator->thetas + i * model->n_factors);
		irt_item_probabilities(item, eta, n_persons, p, n);
		for (size_t i = 0; i < n; i++)
		{
			IrtRandom random = irt_random_branch(persons[i], simulator->item_labels[j]);
			double left = irt_random_uniform(&random);
			int category = 0;

			for (int k = 0; k < item->n_categories - 1; k++)
			{
				left -= p[k * n + i];
				category += left > 0;
			}
			simulator->categories[i * simulator->form.n_items + j] = (uint8_t) category;
		}
	}
}

void
irt_simulate_answers(IrtSimulator *simulator, int64_t first_person, int n_persons,
					 const double *thetas)
{
	for (int i = 0; i < n_persons * simulator->latent.n; i++)
		simulator->thetas[i] = fmax(-IRT_MAX_PARAMETER, fmin(thetas[i], IRT_MAX_PARAMETER));
	draw_answers(simulator, first_person, n_persons);
}

void
irt_simulate_person(IrtSimulator *simulator, IrtKey person, const double *theta)
{
	irt_simulate_answers(simulator, person.text ? (int64_t) irt_key_hash(person) : person.number, 1,
						 theta);
}

void
irt_simulate_block(IrtSimulator *simulator, int64_t first_person, int n_persons)
{
	for (int i = 0; i < n_persons; i++)
	{
		IrtRandom random = irt_random_branch(simulator->random, (uint64_t) (first_person + i));

		irt_latent_draw(&simulator->latent, &random,
						simulator->thetas + (size_t) i * simulator->latent.n);
	}
	draw_answers(simulator, first_person, n_persons);
}

bool
irt_simulate_into(IrtBuilder *builder, IrtSimulator *simulator, int64_t first_person,
				  int64_t n_persons, const IrtAttributes *attributes)
{
	const IrtForm *form = &simulator->form;
	IrtHost *host = builder->host;

	if (n_persons * simulator->form.n_items > IRT_MAX_RESPONSES)
		return irt_builder_refuse_size(builder);
	/* An answer takes two bytes in the log and one in its pattern. Lacking those is said now. */
	host->free(host, host->allocate(host, 1 + 3 * (size_t) n_persons * form->n_items));
	for (int64_t done = 0; done < n_persons; done += IRT_SIMULATED_BLOCK)
	{
		const int n = (int) IRT_MIN(IRT_SIMULATED_BLOCK, n_persons - done);
		const uint8_t *category = simulator->categories;

		host->poll(host);
		irt_simulate_block(simulator, first_person + done, n);
		for (int i = 0; i < n; i++)
		{
			irt_builder_next_person(builder);
			if (attributes && !irt_builder_describe(builder, attributes))
				return false;
			for (int j = 0; j < form->n_items; j++)
				if (!irt_builder_answer(builder, form->model->keys[form->keys[j]],
										form->items[j]->categories[*category++]))
					return false;
		}
	}
	return true;
}
