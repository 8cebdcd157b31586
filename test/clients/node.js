#!/usr/bin/env node
// The calls of calls.sql through node-postgres, which sends every parameter without a type.
const fs = require('fs');
const path = require('path');
const { Client } = require('pg');

// The driver writes an object as JSON, but an array as an SQL array.
function toValue({ type, value }) {
  if (type === 'timestamp with time zone') return new Date(value);
  return type === 'jsonb' && Array.isArray(value) ? JSON.stringify(value) : value;
}

async function main() {
  const client = new Client();
  let failures = 0;
  await client.connect();
  await client.query(fs.readFileSync(path.join(__dirname, 'calls.sql'), 'utf8'));
  const { rows: calls } = await client.query('SELECT id, statement, parameters, expected FROM calls ORDER BY id');
  for (const plan of ['custom', 'generic']) {
    await client.query(`SET plan_cache_mode = force_${plan}_plan`);
    for (const { id, statement, parameters, expected } of calls) {
      const result = await client
        .query({ text: statement, values: parameters.map(toValue), name: plan === 'generic' ? `call ${id}` : undefined })
        .then(({ rows }) => rows[0].string_agg, (error) => `ERROR: ${error.message}`);
      if (result !== expected) {
        failures++;
        console.log(`${statement}\n  with a ${plan} plan gave ${String(result).slice(0, 300)}\n  and not ${expected.slice(0, 300)}`);
      }
    }
  }
  await client.end();
  console.log(`${calls.length} calls, ${failures} failures`);
  process.exitCode = failures > 0 || calls.length === 0 ? 1 : 0;
}

main();
