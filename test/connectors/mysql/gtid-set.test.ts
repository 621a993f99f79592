import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { GtidSet } from '../../../src/connectors/mysql/binlog/gtid-set.ts';

const [A, B] = ['3e11fa47-71ca-11e1-9e33-c80aa9429562', 'b0000000-71ca-11e1-9e33-c80aa9429562'];
const SOURCES = [A, `${A}:blue`, B];
const ALL = SOURCES.flatMap((source) => Array.from({ length: 20 }, (_, i) => ({ source, number: i + 1 })));

test('a GTID set reads and prints as the server does', () => {
  const text = `${B}:Tag_1:7,\n${A.toUpperCase()}:4-6:1-3:9:blue:2, ${A}:8`;
  assert.equal(GtidSet.parse(text).toString(), `${A}:1-6:8-9:blue:2,${B}:tag_1:7`);
  assert.ok(GtidSet.parse(' ').isEmpty);
  for (const bad of ['x:1', `${A}:0`, `${A}:5-2`, `${A}:1-`, `${A}::1`, `${A}:99999999999999999999`]) {
    assert.throws(() => GtidSet.parse(bad), { kind: 'invalid', message: /is not a GTID set/ });
  }
});

test('GTID sets agree with sets of single transactions', () => {
  const gtids = fc.array(fc.constantFrom(...ALL), { maxLength: 90, size: 'max' });
  const setOf = (members: typeof ALL) => {
    const set = new GtidSet();
    for (const gtid of members) set.add(gtid);
    return set;
  };
  const check = fc.property(gtids, gtids, (left, right) => {
    const [first, second] = [setOf(left), setOf(right)];
    const only = left.filter((gtid) => !right.includes(gtid));
    assert.equal(first.union(second).toString(), setOf([...right, ...left]).toString());
    assert.equal(first.minus(second).toString(), setOf(only).toString());
    assert.equal(second.contains(first), only.length === 0);
    const again = GtidSet.parse(first.toString());
    for (const gtid of ALL) assert.equal(again.has(gtid), left.includes(gtid));
  });
  fc.assert(check, { seed: 1, numRuns: 300 });
});
