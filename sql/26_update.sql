
-- Updating a model with new persons' answers

CREATE FUNCTION irt_update(model irt_model, data irt_data, item_models jsonb DEFAULT NULL,
        factors jsonb DEFAULT NULL, categories anycompatible DEFAULT NULL::jsonb, weights text DEFAULT NULL,
        on_error text DEFAULT 'error')
RETURNS irt_model
AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION irt_update IS 'folds new persons'' answers into a model, on the same scale';

-- The arguments are read by position, as those of irt_update.
CREATE FUNCTION irt_update_chunks(model irt_model, chunks regclass, item_models jsonb DEFAULT NULL,
        factors jsonb DEFAULT NULL, categories anycompatible DEFAULT NULL::jsonb, weights text DEFAULT NULL,
        on_error text DEFAULT 'error')
RETURNS irt_model
AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE PARALLEL UNSAFE COST 10000;
COMMENT ON FUNCTION irt_update_chunks IS 'folds a table of irt_data chunks into a model, on the same scale';
