
-- Checks of a test and its model

CREATE FUNCTION irt_compare(a irt_model, b irt_model)
RETURNS TABLE (chi2 float8, df integer, p float8, aic_a float8, aic_b float8, bic_a float8,
               bic_b float8, loglik_a float8, loglik_b float8, n_parameters_a integer,
               n_parameters_b integer, boundary boolean, method text, reason text)
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 1000 ROWS 1;
COMMENT ON FUNCTION irt_compare IS
'AIC and BIC of two fits to the same data, and their likelihood-ratio test if it is valid';

CREATE FUNCTION irt_classical(data irt_data, by_group boolean DEFAULT false, weights text DEFAULT NULL,
                              reverse boolean DEFAULT true)
RETURNS TABLE (item text, n float8, mean float8, sd float8, categories text[], shares float8[],
               item_rest float8, alpha_without float8, alpha float8, group_id text, method text,
               reason text)
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10000 ROWS 50;
COMMENT ON FUNCTION irt_classical IS
'each item''s mean, category shares, item-rest correlation and alpha without it';

CREATE FUNCTION irt_reliability(model irt_model, data irt_data DEFAULT NULL,
                                by_group boolean DEFAULT false, weights text DEFAULT NULL,
                                errors text DEFAULT 'posterior')
RETURNS TABLE (marginal float8, empirical float8, alpha float8, factor text, n float8,
               group_id text, method text, reason text)
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10000 ROWS 1;
COMMENT ON FUNCTION irt_reliability IS
'marginal and empirical reliability and Cronbach''s alpha, a row per factor';

CREATE FUNCTION irt_item_fit(model irt_model, data irt_data, method text DEFAULT 'auto',
                             by_group boolean DEFAULT false, weights text DEFAULT NULL,
                             mean_squares text DEFAULT 'posterior')
RETURNS TABLE (item text, s_x2 float8, df integer, p float8, infit float8, outfit float8,
               rmsd float8, p_adjusted float8, rmsea float8, infit_z float8, outfit_z float8,
               n float8, group_id text, method text, reason text, md float8)
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10000 ROWS 50;
COMMENT ON FUNCTION irt_item_fit IS 'each item''s test of fit, infit, outfit, RMSD and mean deviation';

CREATE FUNCTION irt_observed_curves(model irt_model, data irt_data, n_bins integer DEFAULT 10,
                                    by_group boolean DEFAULT false, weights text DEFAULT NULL)
RETURNS TABLE (item text, bin integer, theta float8, n float8, category text, observed float8,
               expected float8, se float8, group_id text, method text)
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION irt_observed_curves IS
'observed and expected proportions of each item''s categories in bins along theta';

CREATE FUNCTION irt_person_fit(model irt_model, pattern irt_pattern,
                               group_id anycompatible DEFAULT NULL::text,
                               covariates float8[] DEFAULT NULL, on_invalid text DEFAULT 'error',
                               mean_squares text DEFAULT 'posterior')
RETURNS TABLE (zh float8, infit float8, outfit float8, zh_corrected float8, p float8,
               n_items integer, method text, reason text)
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100 ROWS 1;
COMMENT ON FUNCTION irt_person_fit IS 'how plausible one person''s answers are: Zh, infit and outfit';

CREATE FUNCTION irt_model_fit(model irt_model, data irt_data, statistic text DEFAULT 'auto',
                              by_group boolean DEFAULT false, weights text DEFAULT NULL)
RETURNS TABLE (m2 float8, df integer, p float8, rmsea float8, srmsr float8, cfi float8, tli float8,
               rmsea_lower float8, rmsea_upper float8, n float8, group_id text, statistic text,
               method text, reason text)
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10000 ROWS 1;
COMMENT ON FUNCTION irt_model_fit IS
'the M2, M2* or C2 test of a whole model, with RMSEA, SRMSR, CFI and TLI';

CREATE FUNCTION irt_local_dependence(model irt_model, data irt_data, by_group boolean DEFAULT false,
                                     weights text DEFAULT NULL)
RETURNS TABLE (item1 text, item2 text, q3 float8, q3_adjusted float8, n float8, group_id text,
               method text, reason text)
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION irt_local_dependence IS 'Yen''s Q3 for each pair of items';
