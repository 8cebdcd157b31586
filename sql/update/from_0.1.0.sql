-- The types, operators and operator classes of 0.1.0, which stay as they are. A change to one of
-- them needs an ALTER here. Functions, aggregates, casts, comments and new objects need nothing.
INSERT INTO irt_updating.irt_unchanged VALUES
    (E'^CREATE TYPE irt_(pattern|data|item|model|stats)\\M'),
    (E'^CREATE OPERATOR (=|<>) \\(\\s*LEFTARG = irt_(pattern|data), RIGHTARG = irt_\\2,'),
    (E'^CREATE OPERATOR CLASS irt_(pattern|data)_ops\\M');
