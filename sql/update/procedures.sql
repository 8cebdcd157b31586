-- How ALTER EXTENSION irt UPDATE works. An update script is this file, from_VERSION.sql, and then
-- the statements of the install script, so each definition stands only once (scripts/update-script).
--
-- 1. irt_begin gives every old function a temporary name.
-- 2. irt_apply runs one statement. If an old function can take the new definition, it gets its name
--    back and keeps its OID, so whatever depends on it is untouched. The others are "retired".
-- 3. irt_finish hands privileges and views from the retired functions to the new ones, and drops them.
--
-- All this runs as a superuser, so nothing is looked up in a schema that users may write to.

-- Not pg_temp: Citus updates its nodes in prepared transactions, which cannot use temporary objects.
-- The tables are unlogged, so that no publication covers them.
CREATE SCHEMA irt_updating;

CREATE UNLOGGED TABLE irt_updating.irt_old (
    id oid, name text, signature text, arguments oid[], columns bigint, immutable boolean,
    temporary_name text, retired boolean
);
-- Patterns for the install script's statements whose objects the old version already has.
CREATE UNLOGGED TABLE irt_updating.irt_unchanged (pattern text);

CREATE FUNCTION irt_updating.irt_members(catalog regclass) RETURNS SETOF oid
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT objid FROM pg_depend JOIN pg_extension e ON e.oid = refobjid AND extname = 'irt'
    WHERE refclassid = 'pg_extension'::regclass AND deptype = 'e' AND classid = catalog
$$;

CREATE FUNCTION irt_updating.irt_functions()
RETURNS TABLE (id oid, name text, arguments oid[], columns bigint, immutable boolean)
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT p.oid, proname::text, ARRAY(SELECT unnest(proargtypes)),
           (SELECT count(*) FROM unnest(proargmodes) mode WHERE mode IN ('o', 'b', 't')), provolatile = 'i'
    FROM irt_updating.irt_members('pg_proc') id JOIN pg_proc p ON p.oid = id
    WHERE pronamespace <> 'irt_updating'::regnamespace AND starts_with(proname, 'irt_')
$$;

CREATE PROCEDURE irt_updating.irt_begin() LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    command text;
BEGIN
    INSERT INTO irt_updating.irt_old
    SELECT id, name, id::regprocedure, arguments, columns, immutable, format('irt_retired_%s_', id), true
    FROM irt_updating.irt_functions();

    -- Nothing depends on a cast but through its function, so casts are simply made again.
    FOR command IN
        SELECT format('ALTER ROUTINE %s RENAME TO %I', signature, temporary_name) FROM irt_updating.irt_old
        UNION ALL
        SELECT format('DROP CAST (%s AS %s)', castsource::regtype, casttarget::regtype)
        FROM irt_updating.irt_members('pg_cast') id JOIN pg_cast c ON c.oid = id
    LOOP
        EXECUTE command;
    END LOOP;
END $$;

CREATE PROCEDURE irt_updating.irt_run_in_schema(statement text)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM set_config('search_path', extnamespace::regnamespace::text || ', pg_temp', true)
    FROM pg_extension WHERE extname = 'irt';
    EXECUTE statement;
END $$;

CREATE PROCEDURE irt_updating.irt_apply(statement text) LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    routine name := substring(statement FROM '^CREATE (?:FUNCTION|AGGREGATE) (\w+)');
    earlier oid[] := ARRAY(SELECT oid FROM pg_proc WHERE proname = routine);
    pair record;
BEGIN
    IF statement ~ ANY (SELECT pattern FROM irt_updating.irt_unchanged) THEN
        RETURN;
    END IF;
    CALL irt_updating.irt_run_in_schema(statement);

    SELECT p.oid AS new_id, o.id AS old_id INTO pair
    FROM pg_proc p JOIN irt_updating.irt_old o ON o.name = routine AND o.arguments = ARRAY(SELECT unnest(p.proargtypes))
    WHERE p.proname = routine AND p.oid <> ALL (earlier);
    IF FOUND THEN
        BEGIN
            EXECUTE format('DROP ROUTINE %s', pair.new_id::regprocedure);
            EXECUTE format('ALTER ROUTINE %s RENAME TO %I', pair.old_id::regprocedure, routine);
            CALL irt_updating.irt_run_in_schema(regexp_replace(statement, '^CREATE', 'CREATE OR REPLACE'));
            UPDATE irt_updating.irt_old SET retired = false WHERE id = pair.old_id;
        EXCEPTION WHEN invalid_function_definition OR wrong_object_type THEN
            NULL; -- The result, an argument's name or a default's type differs, so the new function stays.
        END;
    END IF;
END $$;

-- A new function takes the owner and privileges of the old one of its name that is most like it.
CREATE PROCEDURE irt_updating.irt_carry_privileges() LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    f record;
    command text;
BEGIN
    FOR f IN
        SELECT DISTINCT ON (n.id) n.id::regprocedure AS id, proowner::regrole AS owner, proacl AS acl
        FROM irt_updating.irt_functions() n JOIN irt_updating.irt_old o ON o.name = n.name JOIN pg_proc p ON p.oid = o.id
        WHERE n.id NOT IN (SELECT id FROM irt_updating.irt_old)
        ORDER BY n.id, (SELECT count(*) FROM unnest(n.arguments, o.arguments) t (a, b) WHERE a <> b),
                 abs(cardinality(n.arguments) - cardinality(o.arguments)), o.id
    LOOP
        EXECUTE format('ALTER ROUTINE %s OWNER TO %s', f.id, f.owner);
        -- These commands record which roles the function depends on. The list is then copied whole,
        -- since GRANT cannot name another grantor.
        FOR command IN
            SELECT format('REVOKE ALL ON ROUTINE %s FROM %s', f.id, grantee::regrole)
            FROM pg_proc, aclexplode(proacl) WHERE oid = f.id AND grantee <> 0
            UNION ALL
            SELECT format('GRANT ALL ON ROUTINE %s TO %s', f.id, grantee::regrole) FROM aclexplode(f.acl) WHERE grantee <> 0
        LOOP
            EXECUTE command;
        END LOOP;
        UPDATE pg_proc SET proacl = f.acl WHERE oid = f.id AND proacl IS DISTINCT FROM f.acl;
        -- The server takes a GRANT in this script for the extension's own, and pg_dump would omit it.
        DELETE FROM pg_init_privs WHERE classoid = 'pg_proc'::regclass AND objoid = f.id;
        DELETE FROM pg_shdepend
        WHERE classid = 'pg_proc'::regclass AND objid = f.id AND deptype = 'i'
          AND dbid = (SELECT oid FROM pg_database WHERE datname = current_database());
    END LOOP;
END $$;

-- Where a view has "f(...) alias(columns)" in FROM, puts a subquery with only the old columns of f.
-- It reads what pg_get_viewdef prints, where f has a schema and an alias always lists its columns.
CREATE FUNCTION irt_updating.irt_hide_new_columns(definition text, f irt_updating.irt_old) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    identifier CONSTANT text := '(?:(?:"[^"]*")+|\w+)';
    columns CONSTANT text := (SELECT string_agg('column' || i, ', ') FROM generate_series(1, f.columns) i);
    parts text[]; -- what precedes the last call, its schema, and the rest from its parenthesis
    token text;
    arguments text;
    rest text;
    ordinality text;
    depth integer;
BEGIN
    LOOP
        parts := regexp_match(definition, format('^(.*[ (])(%s)\.%s(\(.*)$',
                              regexp_replace(split_part(f.id::regproc::text, '.' || f.temporary_name, 1), '(\W)', '\\\1', 'g'),
                              f.temporary_name));
        EXIT WHEN parts IS NULL;
        arguments := '';
        depth := 0;
        FOR token IN SELECT (regexp_matches(parts[3], $r$'[^']*'|"[^"]*"|[()]|[^'"()]+$r$, 'g'))[1] LOOP
            arguments := arguments || token;
            depth := depth + CASE token WHEN '(' THEN 1 WHEN ')' THEN -1 ELSE 0 END;
            EXIT WHEN depth = 0;
        END LOOP;
        rest := substr(parts[3], length(arguments) + 1);
        ordinality := coalesce(substring(rest FROM '^ WITH ORDINALITY'), '');
        IF substr(rest, length(ordinality) + 1) ~ ('^ ' || identifier || '\(') THEN
            definition := format('%sLATERAL (SELECT %s%s FROM %s.%I%s%s %5$I(%2$s))%8$s', regexp_replace(parts[1], 'LATERAL $', ''),
                                 columns, CASE WHEN ordinality <> '' THEN ', ordinality' END, parts[2], f.name, arguments,
                                 ordinality, substr(rest, length(ordinality) + 1));
        ELSIF parts[1] ~ 'ROWS FROM\([^\n]*$' THEN
            RAISE 'new columns would shift those of ROWS FROM';
        ELSE
            definition := format('%s%s.%I%s', parts[1], parts[2], f.name, parts[3]);
        END IF;
    END LOOP;
    RETURN definition;
END $$;

-- Defines a view again in place, so it keeps its OID, owner, grants, comments, triggers and dependents.
CREATE PROCEDURE irt_updating.irt_redefine_view(view regclass, hide_new_columns boolean)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET extra_float_digits = 3 SET DateStyle = ISO
SET standard_conforming_strings = on SET quote_all_identifiers = off AS $$
DECLARE
    definition text := pg_get_viewdef(view);
    options text := (SELECT 'WITH (' || string_agg(format('%I = %L', option_name, option_value), ', ') || ')'
                     FROM pg_class, pg_options_to_table(reloptions) WHERE oid = view);
    f irt_updating.irt_old;
BEGIN
    -- In these forms a new column would be taken for another, or join a whole row, with no error.
    hide_new_columns := hide_new_columns OR definition ~ 'WITH ORDINALITY|ROWS FROM|\.\*';
    FOR f IN SELECT * FROM irt_updating.irt_old WHERE retired AND strpos(definition, temporary_name) > 0 LOOP
        IF hide_new_columns AND f.columns > 0
           AND f.columns < ANY (SELECT columns FROM irt_updating.irt_functions() WHERE name = f.name) THEN
            definition := irt_updating.irt_hide_new_columns(definition, f);
        END IF;
        definition := replace(definition, f.temporary_name, f.name);
    END LOOP;

    -- A script may replace only its own extension's members.
    EXECUTE format('ALTER EXTENSION irt ADD VIEW %s', view);
    EXECUTE format('CREATE OR REPLACE VIEW %s %s AS %s', view, options, definition);
    EXECUTE format('ALTER EXTENSION irt DROP VIEW %s', view);
END $$;

-- Returns why the view cannot be carried over, or NULL.
CREATE FUNCTION irt_updating.irt_carry_view(view regclass, hide_new_columns boolean DEFAULT false) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    CALL irt_updating.irt_redefine_view(view, hide_new_columns);
    RETURN NULL;
EXCEPTION WHEN OTHERS THEN
    RETURN CASE WHEN hide_new_columns THEN SQLERRM ELSE irt_updating.irt_carry_view(view, true) END;
END $$;

-- Users' objects on a retired function, and those that need a function to be immutable which no
-- longer is. The server would allow that change, but a dump could then not be restored.
CREATE FUNCTION irt_updating.irt_dependents() RETURNS TABLE (description text, view regclass, functions text)
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT CASE WHEN r.rulename = '_RETURN' THEN pg_describe_object('pg_class'::regclass, r.ev_class, 0)
                WHEN a.attgenerated <> '' THEN pg_describe_object('pg_class'::regclass, a.attrelid, a.attnum)
                ELSE pg_describe_object(d.classid, d.objid, d.objsubid) END,
           v.oid::regclass, string_agg(DISTINCT o.name, ', ')
    FROM irt_updating.irt_old o JOIN pg_proc p ON p.oid = o.id
    JOIN pg_depend d ON d.refclassid = 'pg_proc'::regclass AND d.refobjid = o.id
    LEFT JOIN pg_rewrite r ON d.classid = 'pg_rewrite'::regclass AND r.oid = d.objid
    LEFT JOIN pg_class v ON v.oid = r.ev_class AND r.rulename = '_RETURN' AND v.relkind = 'v'
    LEFT JOIN pg_attrdef e ON d.classid = 'pg_attrdef'::regclass AND e.oid = d.objid
    LEFT JOIN pg_attribute a ON a.attrelid = e.adrelid AND a.attnum = e.adnum
    WHERE NOT (d.classid = 'pg_proc'::regclass AND d.objid IN (SELECT id FROM irt_updating.irt_old WHERE retired))
      AND (o.retired OR o.immutable AND p.provolatile <> 'i' AND (d.classid = 'pg_class'::regclass OR a.attgenerated <> ''))
    GROUP BY 1, 2 ORDER BY 1
$$;

CREATE PROCEDURE irt_updating.irt_finish() LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    dependent record;
    reason text;
    obstacles text[];
    retired_functions text := (SELECT string_agg(id::regprocedure::text, ', ') FROM irt_updating.irt_old WHERE retired);
BEGIN
    CALL irt_updating.irt_carry_privileges();
    FOR dependent IN SELECT * FROM irt_updating.irt_dependents() LOOP
        reason := CASE WHEN dependent.view IS NOT NULL THEN irt_updating.irt_carry_view(dependent.view) END;
        IF dependent.view IS NULL OR reason IS NOT NULL THEN
            obstacles := obstacles || format('%s uses %s%s', dependent.description, dependent.functions, ': ' || reason);
        END IF;
    END LOOP;
    IF obstacles IS NOT NULL THEN
        RAISE dependent_objects_still_exist USING
            MESSAGE = 'cannot update extension "irt", because other objects depend on functions that change',
            DETAIL = array_to_string(obstacles, E'\n'),
            HINT = 'Nothing was changed. In one transaction, drop these objects, run ALTER EXTENSION irt UPDATE, and create them again.';
    END IF;
    IF retired_functions IS NOT NULL THEN
        EXECUTE 'DROP ROUTINE ' || retired_functions;
    END IF;

    EXECUTE (SELECT 'DROP ROUTINE ' || string_agg(id::regprocedure::text, ', ')
             FROM irt_updating.irt_members('pg_proc') id JOIN pg_proc p ON p.oid = id WHERE pronamespace = 'irt_updating'::regnamespace);
    DROP TABLE irt_updating.irt_old, irt_updating.irt_unchanged;
    DROP SCHEMA irt_updating;
END $$;
