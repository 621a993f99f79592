import assert from 'node:assert/strict';
import { basename } from 'node:path';
import { describe, test } from 'node:test';
import { runScript, scriptsAt } from '../../scripts/conformance/run.ts';
import { withOptions } from '../../scripts/statements.ts';
import { projectPath } from '../support/folders.ts';
import { assertNoMismatch } from '../support/scripts.ts';

/** Layouts that must not change an answer. Each applies to the tables whose definition fits. */
const PROFILES = {
  'seven buckets': { fits: /'bucket' = '\d+'/, unless: /^(?!.*PRIMARY KEY)/s, options: { bucket: '7' } },
  'dynamic buckets': {
    fits: /PRIMARY KEY.*'bucket' = '\d+'/s,
    unless: /bucket-key/,
    options: { bucket: '-1', 'dynamic-bucket.target-row-num': '2' },
  },
  'deletion vectors': {
    unless: /first-row|full-compaction|write-only/,
    options: { 'deletion-vectors.enabled': 'true' },
  },
  'lookup changelog': {
    fits: /PRIMARY KEY/,
    unless: /changelog-producer/,
    options: { 'changelog-producer': 'lookup' },
  },
  'eager compaction': { options: { 'num-sorted-run.compaction-trigger': '2', 'compaction.min.file-num': '2' } },
  'no compaction': { unless: /first-row|deletion-vectors|changelog-producer/, options: { 'write-only': 'true' } },
  'tiny files without statistics': { options: { 'target-file-size': '1 b', 'metadata.stats-mode': 'none' } },
  ORC: { options: { 'file.format': 'orc' } },
  Avro: { unless: /TIMESTAMP(_LTZ)?\([7-9]\)|MULTISET/, options: { 'file.format': 'avro' } },
  Lance: { unless: /MAP|MULTISET/, options: { 'file.format': 'lance' } },
  Mosaic: { unless: /ARRAY|MAP|MULTISET|ROW/, options: { 'file.format': 'mosaic' } },
  'a format for each level': {
    unless: /TIMESTAMP(_LTZ)?\([7-9]\)|MULTISET/,
    options: { 'file.format.per.level': '0:avro,5:orc', 'num-sorted-run.compaction-trigger': '2', 'num-levels': '6' },
  },
};

/** These are about one layout. */
const LAYOUT_SCRIPTS = new Set(['buckets.sql', 'file-formats.sql']);

/** System tables and time travel show the layout itself. */
const SHOWS_LAYOUT = /\$\w+|'scan\./;

function withProfile(sql, { fits = /^/, unless = /(?!)/, options }) {
  if (!/^CREATE TABLE \w+ \(/.test(sql) || !fits.test(sql) || unless.test(sql)) return sql;
  const [, definition, given = ''] = /^(.*?)(?:\s*WITH \((.*)\))?$/s.exec(sql);
  const own = Object.fromEntries([...given.matchAll(/'([^']*)' = '([^']*)'/g)].map(([, key, value]) => [key, value]));
  return `${definition} ${withOptions({ ...own, ...options })}`;
}

const scripts = scriptsAt(projectPath('test/conformance/tables')).filter((path) => !LAYOUT_SCRIPTS.has(basename(path)));

for (const [name, profile] of Object.entries(PROFILES)) {
  describe(name, () => {
    let changedTables = 0;
    const rewrite = (sql) => {
      const changed = withProfile(sql, profile);
      if (changed !== sql) changedTables++;
      return changed;
    };
    for (const script of scripts) {
      test(basename(script), async () => {
        const mismatches = await runScript(script, { rewrite });
        assertNoMismatch(
          script,
          mismatches.filter(({ step, error }) => error !== undefined || !SHOWS_LAYOUT.test(step.sql)),
        );
      });
    }
    test('the profile applied', () => assert.ok(changedTables >= 10, `only to ${changedTables} tables`));
  });
}
