import '../../scripts/no-cloud.ts';
import assert from 'node:assert/strict';
import { after } from 'node:test';
import { answerOf } from '../../scripts/conformance/answer.ts';
import { checkStep, describeMismatch } from '../../scripts/conformance/run.ts';
import { parseSteps } from '../../scripts/conformance/script.ts';
import { connect } from '../../src/index.ts';
import { scratchFolder } from './folders.ts';

const opened = [];
after(() => Promise.all(opened.map((lake) => lake.close())));

/** A lake in UTC, on a scratch warehouse and with a home of its own. It closes after the file's last test. */
export async function openLake(options = {}) {
  const { warehouse = scratchFolder(), home = scratchFolder() } = options;
  const lake = await connect({ ...options, warehouse, home });
  opened.push(lake);
  await lake.query("SET 'table.local-time-zone' = 'UTC'");
  return { lake, warehouse, home };
}

/** Runs a script in the format of peers/README.md, and fails at the first answer that is not the one it records. */
export async function assertScript(lake, script) {
  for (const step of parseSteps(script.replace(/^[ \t]+(?=--)/gm, ''))) {
    const mismatch = await checkStep(lake, step);
    if (mismatch) assert.fail(describeMismatch('script', mismatch));
  }
}

/** A query's rows as a script records them, such as `[1,"3.00"]`. */
export async function recordedRows(lake, sql) {
  return (await answerOf(lake, sql)).rows;
}
