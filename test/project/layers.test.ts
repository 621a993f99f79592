import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, relative } from 'node:path';
import { test } from 'node:test';
import { projectPath, scratchFolder } from '../support/folders.ts';

/** From the top down. */
const LAYERS =
  'cli server index.ts library session cluster ingest jobs connectors sql catalog table expr files engine storage format types'.split(
    ' ',
  );

const filesOf = (layer) => (layer === 'index.ts' ? [layer] : [`${layer}/a.ts`, `${layer}/nested/b.ts`]);

function importOf(file, layer) {
  const path = relative(dirname(file), filesOf(layer).at(-1));
  return path.startsWith('.') ? path : `./${path}`;
}

test('every part of src is a layer', () => {
  assert.deepEqual(readdirSync(projectPath('src')).sort(), LAYERS.toSorted());
});

test('the linter rejects exactly the imports that point up, and DuckDB outside the engine', () => {
  const sources = {};
  const forbidden = [];
  for (const [depth, layer] of LAYERS.entries()) {
    for (const file of filesOf(layer)) {
      const imports = [...LAYERS.map((target) => importOf(file, target)), '@duckdb/node-api'];
      sources[`src/${file}`] = imports.map((path) => `import '${path}';\n`).join('');
      forbidden.push(...imports.slice(0, depth).map((_, line) => `src/${file}:${line + 1}`));
      if (layer !== 'engine') forbidden.push(`src/${file}:${imports.length}`);
    }
  }
  const cwd = scratchFolder({ ...sources, 'biome.json': readFileSync(projectPath('biome.json')) });
  const { stdout } = spawnSync(
    projectPath('node_modules/.bin/biome'),
    ['lint', '--vcs-enabled=false', '--reporter=github', '--max-diagnostics=none', 'src'],
    { cwd, encoding: 'utf8' },
  );
  const rejected = [...stdout.matchAll(/noRestrictedImports,file=.*?(src\/[^,]+),line=(\d+)/g)];
  assert.deepEqual(rejected.map(([, file, line]) => `${file}:${line}`).sort(), forbidden.sort());
});
