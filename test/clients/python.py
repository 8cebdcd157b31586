#!/usr/bin/python3
"""The calls of calls.sql through psycopg 3, with Python's own values as parameters and no casts."""
import re
import sys
from datetime import datetime
from pathlib import Path
from uuid import UUID

import psycopg
from psycopg.types.json import Jsonb

CONVERSIONS = {"jsonb": Jsonb, "timestamp with time zone": datetime.fromisoformat, "uuid": UUID}

failures = 0
with psycopg.connect(autocommit=True) as connection:
    connection.execute(Path(__file__).with_name("calls.sql").read_text("utf-8"))
    calls = connection.execute("SELECT statement, parameters, expected FROM calls ORDER BY id").fetchall()
    # A statement that has run a few times is prepared, and may then get a generic plan.
    for plan in "custom", "generic":
        connection.execute(f"SET plan_cache_mode = force_{plan}_plan")
        for statement, parameters, expected in calls:
            query = re.sub(r"\$\d+(::float8(\[\])?)?", "%s", statement)
            values = [CONVERSIONS.get(p["type"], lambda value: value)(p["value"]) for p in parameters]
            try:
                (result,) = connection.execute(query, values, prepare=plan == "generic").fetchone()
            except psycopg.Error as error:
                result = f"ERROR: {error}"
            if result != expected:
                failures += 1
                print(f"{query}\n  with a {plan} plan gave {str(result)[:300]}\n  and not {expected[:300]}")

print(f"{len(calls)} calls, {failures} failures")
sys.exit(failures > 0 or not calls)
