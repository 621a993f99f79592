import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { acceptedOptions } from '../../src/table/options/accepted.ts';
import { declaredOptions } from '../../src/table/options/declared.ts';
import { findOption } from '../../src/table/options/known.ts';
import { requireSupport, unsupportedOptions } from '../../src/table/options/support.ts';

test("each name in Paimon's CoreOptions, FlinkConnectorOptions and RocksDBOptions has a treatment", () => {
  const names = readFileSync(new URL('fixtures/paimon-1.3.1-options.txt', import.meta.url), 'utf8')
    .trim()
    .split('\n');
  assert.ok(names.length > 300);
  assert.deepEqual(
    names.filter((name) => !findOption(name)),
    [],
  );
});

test('no name has two treatments', () => {
  const names = [
    ...declaredOptions.flatMap(([, group]) =>
      Object.values(group).flatMap(({ key, aliases = [] }) => [key, ...aliases]),
    ),
    ...acceptedOptions.flatMap(({ options }) => options.map(([key]) => key)),
    ...unsupportedOptions.flatMap(({ keys }) => keys),
  ];
  assert.deepEqual(
    names.filter((name, i) => names.indexOf(name) < i),
    [],
  );
});

test('the gate refuses only the operations that a feature affects, and only while it is on', () => {
  const table = (value) => ({ name: 't', options: { 'clustering.incremental': value } });
  assert.throws(() => requireSupport(table('TRUE'), 'write'), {
    kind: 'unsupported',
    message: /clustering.incremental/,
  });
  assert.doesNotThrow(() => requireSupport(table('TRUE'), 'read'));
  assert.doesNotThrow(() => requireSupport(table('False'), 'write'));
});
