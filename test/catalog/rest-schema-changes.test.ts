import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { changesBetween } from '../../src/catalog/rest/schema-changes.ts';
import { decodeJson, encodeJson } from '../../src/format/json.ts';
import { applyChanges, decodeChanges } from '../../src/server/rest/schema-changes.ts';
import { definitionOf, physicalFields } from '../../src/table/schema/definition.ts';
import { assignIds } from '../../src/table/schema/field-ids.ts';
import { types, withNullable } from '../../src/types/data-type.ts';

const SCALARS = [types.int, types.bigint, types.string, types.decimal(9, 2)];
const NAMES = ['a', 'b', 'c', 'element', 'value', 'x.y'];

/** A schema, and a later one that has dropped, added, renamed, moved and retyped fields at any depth. */
function evolution(next: () => number) {
  const pick = (choices) => choices[next() % choices.length];
  const shuffled = (items) =>
    items
      .map((item) => [next(), item])
      .sort(([a], [b]) => a - b)
      .map(([, item]) => item);
  const texts = () => ({
    ...pick([{}, {}, { description: 'one' }, { description: 'two' }]),
    ...pick([{}, {}, { defaultValue: '1' }]),
  });
  const newFields = (depth) =>
    shuffled(NAMES)
      .slice(0, pick([1, 2, 3]))
      .map((name) => ({ name, type: newType(depth), ...texts() }));
  const newType = (depth) => {
    const nested = [
      () => types.row(newFields(depth + 1)),
      () => types.array(newType(depth + 1)),
      () => types.map(types.int, newType(depth + 1)),
    ];
    return withNullable(depth < 3 && pick([true, false]) ? pick(nested)() : pick(SCALARS), pick([true, true, false]));
  };
  const laterType = (type) => {
    const nullable = pick([type.nullable, true]);
    if (type.kind === 'ROW') return { ...type, nullable, fields: laterFields(type.fields, false) };
    if (type.kind === 'ARRAY') return { ...type, nullable, element: laterType(type.element) };
    if (type.kind === 'MAP') return { ...type, nullable, value: laterType(type.value) };
    return withNullable(pick([type, pick(SCALARS)]), nullable);
  };
  const laterFields = (fields, mayMove) => {
    const kept = fields
      .filter(() => pick([true, true, false]))
      .map(({ id, name, type }) => ({ id, name, type: laterType(type), ...texts() }));
    const taken = kept.length > 0 ? kept : fields;
    const free = shuffled(NAMES.filter((name) => !taken.some((field) => field.name === name)));
    if (kept.length > 0 && pick([true, false])) pick(kept).name = free.pop();
    const result = mayMove ? shuffled(kept) : kept;
    for (const name of free.slice(0, pick([kept.length > 0 ? 0 : 1, 1, 2]))) {
      result.splice(next() % (result.length + 1), 0, { name, type: newType(2), ...texts() });
    }
    return result;
  };
  const rest = () => ({
    primaryKeys: [],
    partitionKeys: [],
    options: pick([{}, { k: '1' }, { k: '2', l: '' }]),
    comment: pick([undefined, 'c']),
  });
  const old = { ...assignIds(newFields(0), -1), ...rest() };
  return [old, { ...assignIds(laterFields(old.fields, true), old.highestFieldId), ...rest() }];
}

test('the changes that a client sends bring the server to the schema that it meant', () => {
  const actions = new Set();
  const property = fc.property(fc.infiniteStream(fc.noBias(fc.nat())), (numbers) => {
    const [old, next] = evolution(() => numbers.next().value);
    const changes = changesBetween(old, next);
    for (const { action } of changes) actions.add(action);
    const applied = applyChanges(definitionOf(old), decodeJson(encodeJson({ changes }), 'request', decodeChanges));
    assert.deepEqual(assignIds(physicalFields(applied), old.highestFieldId).fields, next.fields);
    assert.deepEqual([applied.options, applied.comment], [next.options, next.comment]);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
  assert.equal(actions.size, 11);
});

test('renames wait for their names, and a swap is refused', () => {
  const schema = (...names) => ({ fields: names.map((name, id) => ({ id, name, type: types.int })), options: {} });
  const renames = changesBetween(schema('a', 'b'), schema('b', 'c')).map(({ newName }) => newName);
  assert.deepEqual(renames, ['c', 'b']);
  assert.throws(() => changesBetween(schema('a', 'b'), schema('b', 'a')), { kind: 'unsupported' });
});
