-- Seeded answers from known parameters. This shares no code with irt_simulate, so that a mistake in the extension's
-- formulas cannot cancel out. Every draw is a hash of the seed, the person and the item: neither the plan nor the version
-- of PostgreSQL changes it, and two conditions that differ only in their design or in reversed items have the same answers.

-- A condition is one way to make data. Inserting one fills `items`, which a study may then change.
CREATE TABLE conditions (
    condition text PRIMARY KEY,
    family text NOT NULL DEFAULT '2pl'
        CHECK (family ~ '^(rasch|[1-4]pl|grm|gpcm|pcm|rsm|nrm|(3pl|pcm|rsm)_common)$'),
    n_items int NOT NULL DEFAULT 12,
    n_categories int NOT NULL DEFAULT 4,       -- binary families have two
    guessing float8 NOT NULL DEFAULT 0.2,      -- the mean, in families that have it
    reversed_share float8 NOT NULL DEFAULT 0,  -- of items whose codes run backwards
    dif_share float8 NOT NULL DEFAULT 0,       -- of items that are `dif` harder outside group 0
    dif float8 NOT NULL DEFAULT 0.6,
    n_persons int NOT NULL DEFAULT 1000,
    mean float8 NOT NULL DEFAULT 0,            -- of group 0; every SD is 1
    n_groups int NOT NULL DEFAULT 1,           -- of equal size, numbered from 0
    gap float8 NOT NULL DEFAULT 0,             -- how far every other group lies below group 0
    design text NOT NULL DEFAULT 'complete'
        CHECK (design IN ('complete', 'booklet', 'chained', 'sparse', 'routed', 'discontinued', 'adaptive')),
    n_forms int NOT NULL DEFAULT 4,            -- booklet and chained
    form_gap float8 NOT NULL DEFAULT 0,        -- how far each form's takers lie above those of the form before
    length int,                                -- sparse and adaptive: by default a third of the items, from 3 to 20
    quick_replications int NOT NULL DEFAULT 0,
    full_replications int NOT NULL DEFAULT 200,
    -- Of group 0. Skew is lognormal, with a skewness of 1.3. Under a floor 30% lie 4 SDs of the others below those.
    -- With two peaks they lie 3 SDs below, and spread 0.7 as widely.
    trait text NOT NULL DEFAULT 'normal' CHECK (trait IN ('normal', 'skew', 'floor', 'two peaks')));

-- Parameters are those of group 0, before any reversal. Codes start at 0.
CREATE TABLE items (
    condition text REFERENCES conditions,
    item int,
    family text NOT NULL,
    slope float8 NOT NULL CHECK (slope > 0),
    difficulties float8[] NOT NULL,
    step_slopes float8[],                      -- nrm: the slope's multiplier from each category to the next
    guessing float8 NOT NULL,
    upper float8 NOT NULL,
    reversed bool NOT NULL,
    dif float8 NOT NULL,                       -- added to the difficulties outside group 0
    slope_dif float8 NOT NULL DEFAULT 0,       -- added to the slope there
    PRIMARY KEY (condition, item));

-- The fractional parts of an irrational's multiples cover [0, 1) evenly, and those of different roots are unrelated.
CREATE FUNCTION spread(i int, prime int) RETURNS float8 IMMUTABLE
RETURN i * sqrt(prime::float8) - floor(i * sqrt(prime::float8));

CREATE FUNCTION make_items() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO items
    SELECT c.condition, i, c.family,
           CASE WHEN c.family IN ('rasch', 'pcm', 'rsm') THEN 1
                WHEN c.family IN ('1pl', 'pcm_common', 'rsm_common') THEN 1.3
                ELSE 0.7 + 1.3 * spread(i, 2) END,
           ARRAY(SELECT location + step * (k - (top + 1) / 2.0) FROM generate_series(1, top) k),
           CASE c.family WHEN 'nrm' THEN ARRAY(SELECT 0.4 + 0.6 * spread(i + k, 11) FROM generate_series(1, top) k) END,
           CASE WHEN c.family = '3pl_common' THEN c.guessing
                WHEN c.family IN ('3pl', '4pl') THEN c.guessing * (0.8 + 0.4 * spread(i, 7)) ELSE 0 END,
           CASE c.family WHEN '4pl' THEN 0.92 + 0.06 * spread(i, 13) ELSE 1 END,
           rank() OVER (ORDER BY spread(i, 19)) <= round(c.reversed_share * c.n_items),
           CASE WHEN rank() OVER (ORDER BY spread(i, 23)) <= round(c.dif_share * c.n_items) THEN c.dif ELSE 0 END
    FROM (SELECT NEW.*) c, generate_series(1, c.n_items) i,
         LATERAL (SELECT CASE WHEN c.family ~ 'pl|rasch' THEN 1 ELSE c.n_categories - 1 END AS top) categories,
         LATERAL (SELECT (spread(i, 3) - 0.5) * CASE top WHEN 1 THEN 3 ELSE 2 END AS location,
                         least(0.8, 3.0 / top) * CASE WHEN c.family ~ '^rsm' THEN 1 ELSE 0.7 + 0.6 * spread(i, 17) END AS step) place;
    ANALYZE items;
    RETURN NULL;
END $$;
CREATE TRIGGER make_items AFTER INSERT ON conditions FOR EACH ROW EXECUTE FUNCTION make_items();

-- The parameters of the answers as they are coded, under the names of irt_parameters: join USING (item, parameter, category),
-- with coalesce(category, '') on its side. A fit may point the trait the other way if about half the items are reversed.
CREATE VIEW truth AS
WITH steps AS (
    SELECT condition, item, family, k, guessing, upper, reversed, difficulties[source] AS difficulty,
           CASE WHEN reversed THEN -slope ELSE slope END * coalesce(step_slopes[source], 1) AS slope
    FROM items, generate_subscripts(difficulties, 1) k,
         LATERAL (SELECT CASE WHEN reversed THEN cardinality(difficulties) + 1 - k ELSE k END AS source) s),
sums AS (
    SELECT *, sum(slope) OVER up AS slope_sum, sum(-slope * difficulty) OVER up AS intercept_sum
    FROM steps WINDOW up AS (PARTITION BY condition, item ORDER BY k))
SELECT condition, item::text, parameter, category, value
FROM sums, LATERAL (VALUES
    ('slope', '', slope, k = 1 AND family <> 'nrm'),
    ('slope', k::text, slope_sum, family = 'nrm'),
    ('intercept', k::text, CASE family WHEN 'grm' THEN -slope * difficulty ELSE intercept_sum END, true),
    ('difficulty', k::text, CASE family WHEN 'nrm' THEN -intercept_sum / slope_sum ELSE difficulty END, true),
    ('guessing', '', CASE WHEN reversed THEN 1 - upper ELSE guessing END, family ~ '^[34]pl'),
    ('upper', '', CASE WHEN reversed THEN 1 - guessing ELSE upper END, family = '4pl')) v (parameter, category, value, applies)
WHERE applies;

-- A fit's free parameters against the truth. Those of an nrm item are differences from the lowest code that anybody chose on it.
CREATE FUNCTION estimates(condition text, model irt_model)
RETURNS TABLE (parameter text, estimate float8, value float8, covers bool) STABLE LANGUAGE sql AS $$
    WITH known AS MATERIALIZED (SELECT * FROM truth WHERE condition = estimates.condition)
    SELECT p.parameter, estimate, v.value, v.value BETWEEN p.lower AND p.upper
    FROM irt_parameters(model) p JOIN irt_items(model) i USING (item)
    JOIN known t ON (t.item, t.parameter, t.category) = (p.item, p.parameter, coalesce(p.category, ''))
    LEFT JOIN known base ON (base.item, base.parameter, base.category, family) = (p.item, p.parameter, categories[1], 'nrm'),
         LATERAL (SELECT t.value - coalesce(base.value, 0) AS value) v
    WHERE NOT fixed AND p.parameter <> 'difficulty'
$$;

-- ---- Draws. A stream is any 64 bits, and has a draw for each index. A person's answer to an item is at the item's number.

-- This hashes the index and takes the low 32 bits. With plain indexes and the high bits, the two draws behind a normal one are
-- related, and fitted slopes come out 5% too low.
CREATE FUNCTION uniform(stream bigint, index int) RETURNS float8 IMMUTABLE
RETURN ((hashint4extended(hashint4(index), stream) & 4294967295) + 0.5::float8) / 4294967296;

-- Box and Muller's transform, which uses this index and the one below it.
CREATE FUNCTION normal(stream bigint, index int) RETURNS float8 IMMUTABLE
RETURN sqrt(-2 * ln(uniform(stream, index))) * cos(2 * pi() * uniform(stream, index - 1));

-- The generator uses a person's stream from index -999 upwards; a study may use those below, for weights or covariates.
CREATE FUNCTION persons(c conditions, seed int)
RETURNS TABLE (person int, group_id int, form int, theta float8, stream bigint) STABLE LANGUAGE sql AS $$
    SELECT person, group_id, form, c.mean - c.gap * least(group_id, 1) + c.form_gap * form +
           CASE WHEN c.trait = 'normal' OR group_id > 0 THEN normal(stream, 0)
                WHEN c.trait = 'skew' THEN (exp(0.4 * normal(stream, 0) - 0.08) - 1) / sqrt(exp(0.16) - 1)
                WHEN c.trait = 'two peaks' THEN
                    (CASE WHEN uniform(stream, -999) < 0.3 THEN 0.7 * normal(stream, 0) - 3 ELSE normal(stream, 0) END + 0.9) / sqrt(2.737)
                ELSE (CASE WHEN uniform(stream, -999) < 0.3 THEN -4 ELSE normal(stream, 0) END + 1.2) / sqrt(4.06) END, stream
    FROM generate_series(1, c.n_persons) person,
         LATERAL (SELECT person % c.n_groups AS group_id, hashint4extended(person, hashint4extended(seed, 0)) AS stream,
                         CASE WHEN c.design IN ('booklet', 'chained') THEN person / c.n_groups % c.n_forms ELSE 0 END AS form) p
    OFFSET 0
$$;

-- A draw from a model of adjacent categories: gpcm, its special cases, and nrm.
CREATE FUNCTION adjacent_category(slope float8, theta float8, difficulties float8[], step_slopes float8[], u float8)
RETURNS int IMMUTABLE LANGUAGE plpgsql AS $$
DECLARE
    odds float8 := 1;
    total float8 := 1;
    category int := 0;
BEGIN
    -- Each category replaces the choice so far with its share of the total so far. What is left of u is uniform again.
    FOR k IN 1..cardinality(difficulties) LOOP
        odds := odds * exp(slope * coalesce(step_slopes[k], 1) * (theta - difficulties[k]));
        total := total + odds;
        IF u * total < odds THEN
            category := k;
            u := u * total / odds;
        ELSE
            u := (u * total - odds) / (total - odds);
        END IF;
    END LOOP;
    RETURN category;
END $$;

-- An answer before any reversal. The planner inlines this, which makes binary and graded answers cheap.
CREATE FUNCTION keyed_answer(i items, theta float8, focal bool, stream bigint) RETURNS int IMMUTABLE LANGUAGE sql AS $$
    SELECT CASE
        WHEN cardinality(i.difficulties) = 1 THEN
            (uniform(stream, i.item) < i.guessing + (i.upper - i.guessing) / (1 + exp(
                CASE WHEN focal THEN (i.slope + i.slope_dif) * (i.difficulties[1] + i.dif - theta)
                     ELSE i.slope * (i.difficulties[1] - theta) END)))::int
        WHEN i.family = 'grm' THEN
            width_bucket(CASE WHEN focal THEN theta - i.dif + ln(1 / uniform(stream, i.item) - 1) / (i.slope + i.slope_dif)
                              ELSE theta + ln(1 / uniform(stream, i.item) - 1) / i.slope END, i.difficulties)
        ELSE adjacent_category(i.slope + i.slope_dif * focal::int, theta - i.dif * focal::int, i.difficulties, i.step_slopes,
                               uniform(stream, i.item)) END
$$;

-- The planner inlines this only as long as it names `keyed` once.
CREATE FUNCTION coded(i items, keyed int) RETURNS int IMMUTABLE LANGUAGE sql
AS 'SELECT abs(i.reversed::int * cardinality(i.difficulties) - keyed)';

CREATE FUNCTION location(i items) RETURNS float8 IMMUTABLE LANGUAGE sql
AS 'SELECT (i.difficulties[1] + i.difficulties[cardinality(i.difficulties)]) / 2';

\ir designs.sql
