import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { runSteps } from '../../scripts/conformance/run.ts';
import { parseSteps } from '../../scripts/conformance/script.ts';
import { referencePages } from '../../scripts/reference/pages.ts';
import { projectPath, scratchFolder } from '../support/folders.ts';
import { assertNoMismatch } from '../support/scripts.ts';

const pages = [
  'README.md',
  'CONTRIBUTING.md',
  ...readdirSync(projectPath('docs'), { recursive: true }).map((name) => `docs/${name}`),
]
  .filter((page) => page.endsWith('.md'))
  .map((page) => ({ page, text: readFileSync(projectPath(page), 'utf8') }));

/** The page with everything but its blocks of `language` blanked out, so that line numbers stay. */
function codeOf(text, language) {
  let inside = false;
  const lines = text.split('\n').map((line) => {
    if (!line.startsWith('```')) return inside ? line : '';
    inside = line === `\`\`\`${language}`;
    return '';
  });
  return lines.join('\n').trimEnd();
}

for (const { page, text } of pages) {
  const script = codeOf(text, 'sql');
  if (script !== '') {
    test(`the SQL of ${page} gives the answers that it shows`, async () => {
      assertNoMismatch(page, await runSteps(parseSteps(script), projectPath(dirname(page))));
    });
  }

  const program = codeOf(text, 'ts');
  if (program !== '' && ['README.md', 'docs/library.md'].includes(page)) {
    test(`the TypeScript of ${page} runs against the built package`, () => {
      const cwd = scratchFolder({ 'example.mts': program });
      mkdirSync(join(cwd, 'node_modules'));
      symlinkSync(projectPath(), join(cwd, 'node_modules/lochan'));
      const { status, stderr } = spawnSync(projectPath('node_modules/.bin/tsx'), ['example.mts'], {
        cwd,
        env: { ...process.env, LOCHAN_HOME: scratchFolder() },
        encoding: 'utf8',
        timeout: 120_000,
      });
      assert.equal(status, 0, stderr);
    });
  }
}

test('links between pages lead somewhere', () => {
  const broken = pages.flatMap(({ page, text }) =>
    [...text.replace(/```.*?```|`.*?`/gs, '').matchAll(/\]\(([^):#]+)(?:#[^)]*)?\)/g)]
      .filter(([, target]) => !existsSync(projectPath(dirname(page), target)))
      .map(([, target]) => `${page}: ${target}`),
  );
  assert.deepEqual(broken, []);
});

test('each test that the guarantees name exists', () => {
  const { text } = pages.find(({ page }) => page === 'docs/guarantees.md');
  const named = [...text.matchAll(/\[([^\]]*)\]\(\.\.\/(test\/[^)]+)\)/g)];
  assert.ok(named.length > 30);
  const missing = named.filter(([, words, file]) => {
    const titles = readFileSync(projectPath(file), 'utf8').match(/^\s*(test|it)\(\s*['"`].*/gm);
    return !titles.some((title) => title.includes(words.replace(/^“|”$/g, '')));
  });
  assert.deepEqual(
    missing.map(([link]) => link),
    [],
  );
});

test('the reference pages are current; `npm run docs` renews them', () => {
  const stored = pages.filter(({ page }) => page.startsWith('docs/reference/'));
  assert.deepEqual(Object.fromEntries(stored.map(({ page, text }) => [page, text])), referencePages());
});
