import assert from 'node:assert/strict';
import { test } from 'node:test';
import { aggregate } from '../../src/sql/functions/aggregates.ts';
import { ANY } from '../../src/sql/functions/definition.ts';
import { resolveAggregate } from '../../src/sql/functions/registry.ts';
import { isExtreme, isPositional, primitivesOf } from '../../src/sql/incremental/aggregate/accumulators.ts';
import { types } from '../../src/types/data-type.ts';

const args = [{ kind: 'column', id: 0, name: 'n', type: types.int }];
const context = { timeZone: 'UTC' };
const keepsOneValue = (call) => primitivesOf({ call, args }).some((each) => isExtreme(each) || isPositional(each));

test('a stream keeps a single value only for an aggregate that is that value', () => {
  for (const name of ['MIN', 'MAX', 'FIRST_VALUE', 'LAST_VALUE'])
    assert.equal(keepsOneValue(resolveAggregate(name, args, {}, context)), true, name);
  const compounds = [([x], fold) => `${fold('MAX', x)} - ${fold('MIN', x)}`, ([x], fold) => `${fold('last', x)} > 0`];
  for (const sql of compounds) {
    const call = aggregate({ name: 'F', args, use: {}, context }, { takes: [ANY], returns: ([type]) => type, sql });
    assert.equal(keepsOneValue(call), false);
  }
});
