
-- Fitting

CREATE FUNCTION irt_fit(data irt_data, model text DEFAULT NULL, item_models jsonb DEFAULT NULL,
        link text DEFAULT NULL, factors jsonb DEFAULT NULL, correlated boolean DEFAULT NULL,
        exploratory integer DEFAULT NULL, categories anycompatible DEFAULT NULL::jsonb,
        priors jsonb DEFAULT NULL, fixed irt_model DEFAULT NULL, start irt_model DEFAULT NULL,
        free_items irt_key[] DEFAULT NULL, reference_group irt_key DEFAULT NULL,
        weights text DEFAULT NULL, equivalent_groups boolean DEFAULT false, se text DEFAULT 'auto',
        tolerance float8 DEFAULT NULL, max_iterations integer DEFAULT 1000,
        constraints jsonb DEFAULT NULL, on_error text DEFAULT 'error',
        item_design jsonb DEFAULT NULL, steps_by text DEFAULT NULL, latent text DEFAULT 'normal',
        components float8 DEFAULT NULL)
RETURNS irt_model
AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION irt_fit IS 'fits a model to collected answers by marginal maximum likelihood';
