import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { runSteps } from '../../scripts/conformance/run.ts';
import { parseSteps } from '../../scripts/conformance/script.ts';
import { referencePages } from '../../scripts/reference/pages.ts';
import { pipelineOf } from '../../src/library/jobs.ts';
import { projectPath, scratchFolder } from '../support/folders.ts';
import { openLake } from '../support/lake.ts';
import { assertNoMismatch } from '../support/scripts.ts';

const pages = [
  'README.md',
  'CONTRIBUTING.md',
  'CHANGELOG.md',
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

function runProgram(program, cwd) {
  const opening = "import assert from 'node:assert/strict'; const lake = await (await import('lochan')).connect();";
  writeFileSync(
    join(cwd, 'example.mts'),
    /\bconnect\(/.test(program) ? program : `${opening}${program}\nawait lake.close();`,
  );
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(projectPath(), join(cwd, 'node_modules/lochan'));
  const { status, stderr } = spawnSync(projectPath('node_modules/.bin/tsx'), ['example.mts'], {
    cwd,
    env: { ...process.env, LOCHAN_HOME: scratchFolder() },
    encoding: 'utf8',
    timeout: 120_000,
  });
  assert.equal(status, 0, stderr);
}

for (const { page, text } of pages) {
  const [script, program] = [codeOf(text, 'sql'), codeOf(text, 'ts')];
  if (script === '' && program === '') continue;
  test(`the examples of ${page} run, and give the answers that they show`, async () => {
    const cwd = scratchFolder();
    const options = { warehouse: join(cwd, 'warehouse') };
    if (script !== '') assertNoMismatch(page, await runSteps(parseSteps(script), projectPath(dirname(page)), options));
    if (program !== '') runProgram(program, cwd);
  });
}

test("the ingest topics' YAML is that of a valid pipeline", async () => {
  const { lake } = await openLake();
  const ends = 'source: { type: mysql, hostname: db, username: reader, tables: shop.orders }\nsink: { type: paimon }\n';
  const examples = pages
    .filter(({ page }) => page.startsWith('docs/ingest/'))
    .map(({ text }) => codeOf(text, 'yaml'))
    .filter((yaml) => yaml !== '');
  assert.ok(examples.length > 0);
  for (const yaml of examples) await pipelineOf(lake.session, /^source:/m.test(yaml) ? yaml : ends + yaml, {});
});

const links = pages.flatMap(({ page, text }) =>
  [...text.replace(/```.*?```|``.*?``|`.*?`/gs, '').matchAll(/\]\(([^):#]*)(?:#([^)]*))?\)/g)].map(
    ([, path, anchor]) => ({ page, target: path === '' ? page : join(dirname(page), path), anchor }),
  ),
);

/** As GitHub makes them from headings. */
const anchorsOf = (text) =>
  [...text.replace(/^```.*?^```/gms, '').matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/\]\(.*?\)|[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test('links lead to a file, and to a heading in it', () => {
  // The headings of the performance page depend on which benchmarks were recorded.
  const hasHeading = ({ target, anchor }) =>
    target === 'docs/performance.md' || anchorsOf(readFileSync(projectPath(target), 'utf8')).includes(anchor);
  const broken = links.filter((link) => !existsSync(projectPath(link.target)) || (link.anchor && !hasHeading(link)));
  assert.deepEqual(broken, []);
});

test("the manual's index links to every page", () => {
  const index = 'docs/README.md';
  const listed = new Set([index, ...links.filter(({ page }) => page === index).map(({ target }) => target)]);
  assert.deepEqual(
    pages.map(({ page }) => page).filter((page) => page.startsWith('docs/') && !listed.has(page)),
    [],
  );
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
