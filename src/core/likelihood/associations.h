/*
 * How answers go together, whatever the model's parameters. The request gives every category of
 * every group item a vector of scores. A person's total is the sum of the vectors of their answers,
 * and the answer holds, for each category, the sum of the totals of those who chose it. That is one
 * step of reciprocal averaging (Guttman, 1941), and it costs no more than the data is long.
 */
#ifndef IRT_LIKELIHOOD_ASSOCIATIONS_H
#define IRT_LIKELIHOOD_ASSOCIATIONS_H

#include "core/likelihood/pass.h"

/* By group item, and one more: where its categories start among all. It belongs to the host. */
int *irt_first_categories(IrtHost *host, const IrtModel *model);

/*
 * By group item: the factor with the most items among those that it loads on. A person has a total
 * for each factor, over the items whose main factor it is. The array belongs to the host.
 */
int *irt_main_factors(IrtHost *host, const IrtModel *model);

/*
 * IRT_ASK_LEVELS has IRT_LANES scores. Two are a normal log-likelihood of a standard normal trait:
 * linear * theta - precision * theta^2 / 2. A category gets the sums of its persons' posterior mean
 * and variance, given their other answers, and `squares` has those of the means.
 */
enum
{
	IRT_LEVEL_LINEAR,
	IRT_LEVEL_PRECISION,
	IRT_LEVEL_MEAN = 0,
	IRT_LEVEL_VARIANCE
};

void irt_pass_associations(const IrtPass *pass);

#endif
