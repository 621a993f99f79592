import assert from 'node:assert/strict';
import { describeMismatch, runScript, type ScriptOptions } from '../../scripts/conformance/run.ts';
import { isQuery } from '../../scripts/conformance/script.ts';

export function assertNoMismatch(script, mismatches) {
  if (mismatches.length > 0) assert.fail(mismatches.map((mismatch) => describeMismatch(script, mismatch)).join('\n'));
}

/** A script passes, unless it `waitsFor` a feature: then it must be refused by that name, and never answered wrongly. */
export async function assertConforms(script: string, waitsFor: RegExp | undefined, options?: ScriptOptions) {
  const mismatches = await runScript(script, options);
  if (waitsFor === undefined) return assertNoMismatch(script, mismatches);
  assert.notEqual(mismatches.length, 0, `${script} passes: it no longer waits for ${waitsFor}`);
  // Once a change has been refused, the recorded answers are those of another table.
  const diverged = mismatches.findIndex(({ step }) => !isQuery(step.sql));
  const judged = diverged < 0 ? mismatches : mismatches.slice(0, diverged + 1);
  assertNoMismatch(
    script,
    judged.filter(({ error }) => error?.kind !== 'unsupported' || !waitsFor.test(error.message)),
  );
}
