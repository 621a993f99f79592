import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { systemProblem } from '../../src/types/system-problem.ts';

const file = fileURLToPath(import.meta.url);

test("a system's error loses its call and path, and gains a remedy", async () => {
  assert.equal(await readFile(`${file}.absent`).catch(systemProblem), 'it does not exist');
  assert.equal(
    await readFile(`${file}/below`).catch(systemProblem),
    'ENOTDIR: not a directory; a part of that path is a file',
  );
  assert.equal(systemProblem(new Error("it is cut short, somehow 'here'")), "it is cut short, somehow 'here'");
});
