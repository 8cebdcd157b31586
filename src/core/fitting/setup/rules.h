/*
 * From the rules of `constraints` to a model's fixed flags and constraints.
 *
 * Each full parameter starts as a row in some variables, as its family wrote it. A rule that frees
 * changes those rows. Everything else is a linear equation in them: that an item is the same in all
 * groups, and each rule that fixes or equates. What the equations leave unsolved are the fit's free
 * parameters. Without rules each step does nothing. Everything belongs to the host.
 */
#ifndef IRT_FITTING_SETUP_RULES_H
#define IRT_FITTING_SETUP_RULES_H

#include "core/fitting/setup/setup.h"
#include "core/model/axes.h"

/* ---- The steps, in order. */

bool irt_rules_check_names(const IrtSetup *setup);

/* Adds the loadings that rules name, and notes which slopes they hold. */
void irt_rules_prepare_slopes(IrtSetup *setup);

/* Decides which items differ by group, and which empty categories have an estimate all the same. */
void irt_rules_prepare_items(IrtSetup *setup);

/* Unfixes the latent parameters that rules fix anew or free. */
void irt_rules_release_latent(const IrtSetup *setup, IrtModel *model);

/* Adds to a group item's counts those of the group items that it is tied to. */
void irt_rules_widen_counts(const IrtSetup *setup, int item, int group, double *counts);

/* Shared parameters that the model has already keep their numbers, unless a rule solves for them.
 */
bool irt_rules_apply(IrtSetup *setup);

/* Joins the group items that rules put on one scale. */
void irt_rules_link(const IrtSetup *setup, int *links);

/* After starting values changed, moves them to the nearest that the rules allow. */
bool irt_rules_settle(const IrtSetup *setup);

/* ---- What those steps share. */

/* A rule's items among the margins', by their place in the rule. */
int irt_rule_n_items(const IrtSetup *setup, const IrtRule *rule);
int irt_rule_item(const IrtSetup *setup, const IrtRule *rule, int place);

/* A bit for each factor of a rule. */
uint32_t irt_rule_factors(const IrtSetup *setup, const IrtRule *rule);

/* A number that a rule is about: a linear form in full parameters, over its scale. */
typedef struct IrtTarget
{
	int e;     /* the group item, or n_group_items for a latent parameter */
	int group; /* or IRT_ALL_GROUPS */
	IrtRole role;
	int kind;  /* targets of one kind are set equal: a factor, a pair of them, a term; or -1 */
	int place; /* the full parameter that it mostly stands for */
	int n_terms;
	int places[3];
	double weights[3];
	int run; /* this many full parameters before the first term's have its weight too */
	/* The scale is the geometric mean of these two full parameters, or 1 if they are -1. */
	int scale[2];
	const char *obstacle; /* why it cannot be fixed or equated, or NULL */
} IrtTarget;

typedef struct IrtTargets
{
	int n;
	int capacity;
	IrtTarget *targets;
} IrtTargets;

typedef struct IrtRuleSystem
{
	const IrtSetup *setup;
	IrtModel *model;
	const IrtRules *rules;
	const IrtParameterMap *map; /* before the rules, for its places */
	int n_shared;               /* the variables that were shared parameters before the rules */
	int n_variables;
	IrtMapRow *rows; /* by full parameter, in the variables */
	int *freed_by;   /* by full parameter: the last rule that freed it, or -1 */
	bool *released;  /* by full parameter: a rule took it out of what its family holds */
	IrtEquations *equations;
	IrtTargets targets; /* of the present rule */
} IrtRuleSystem;

/* The targets of a latent rule, where the latent array starts at full parameter `first`. */
void irt_rule_latent_targets(const IrtSetup *setup, const IrtModel *model, int first,
							 const IrtRule *rule, IrtTargets *list);

/* Fills in the system's targets, by group item and then role. */
void irt_rule_find_targets(IrtRuleSystem *system, int rule);

/* Makes the rows and the equations, with all that rules free and all that stays equal over groups.
 */
bool irt_rules_begin(IrtRuleSystem *system);

/* Writes the present solution as the model's fixed flags and constraints. */
void irt_rules_write_map(IrtRuleSystem *system);

/* Starts the reduced model from `start`, which is moved in place to the scale that the rules set.
 */
void irt_rules_move_start(const IrtSetup *setup, IrtModel *start);

/* Holds the means and variances that nothing identifies, or refuses if a rule asked for them. */
bool irt_rules_identify(IrtRuleSystem *system);

#endif
