
-- Measurement invariance

-- Up to equivalent_groups, the arguments are those of irt_fit, and are read by position.
CREATE FUNCTION irt_invariance(data irt_data, model text DEFAULT NULL, item_models jsonb DEFAULT NULL,
        link text DEFAULT NULL, factors jsonb DEFAULT NULL, correlated boolean DEFAULT NULL,
        exploratory integer DEFAULT NULL, categories anycompatible DEFAULT NULL::jsonb,
        priors jsonb DEFAULT NULL, fixed irt_model DEFAULT NULL, start irt_model DEFAULT NULL,
        free_items irt_key[] DEFAULT NULL, reference_group irt_key DEFAULT NULL,
        weights text DEFAULT NULL, equivalent_groups boolean DEFAULT false,
        constraints jsonb DEFAULT NULL)
    RETURNS TABLE (step text, n_parameters integer, loglik float8, aic float8, bic float8,
        chi2 float8, df integer, p float8, items text[], partial_p float8,
        partial_constraints jsonb, reason text)
    AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE COST 100000 ROWS 3;
COMMENT ON FUNCTION irt_invariance
    IS 'configural, metric and scalar invariance across groups, with the items that break each';
