import assert from 'node:assert/strict';
import { describeMismatch, runScript, type ScriptOptions } from '../../scripts/conformance/run.ts';

export function assertNoMismatch(script, mismatches) {
  if (mismatches.length > 0) assert.fail(mismatches.map((mismatch) => describeMismatch(script, mismatch)).join('\n'));
}

export async function assertConforms(script: string, options?: ScriptOptions) {
  assertNoMismatch(script, await runScript(script, options));
}
