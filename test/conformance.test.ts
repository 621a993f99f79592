import { relative } from 'node:path';
import { test } from 'node:test';
import { scriptsAt } from '../scripts/conformance/run.ts';
import { projectPath } from './support/folders.ts';
import { assertConforms } from './support/scripts.ts';

const root = projectPath('test/conformance');
for (const script of scriptsAt(root)) {
  test(relative(root, script), () => assertConforms(script));
}
