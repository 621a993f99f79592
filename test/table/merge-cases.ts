// Tables for every merge engine and aggregate function, and random records for them.
import fc from 'fast-check';
import { types, withNullable } from '../../src/types/data-type.ts';

const orNull = (values) => fc.option(values, { freq: 4 });
const word = fc.constantFrom('a', 'b', '', 'a word of more than twelve bytes');
const pair = types.row([
  { name: 'k', type: types.int },
  { name: 'v', type: types.string },
]);
const tiny = { type: types.tinyint, values: fc.constantFrom(-128, -3, 1, 2, 100, 127) };
const long = { type: types.bigint, values: fc.constantFrom(-(2n ** 63n), -1n, 5n, 2n ** 63n - 1n) };
const double = { type: types.double, values: fc.constantFrom(0.1, 0.2, -0.7, 1e17) };
const float = { type: types.float, values: double.values.map(Math.fround) };
const string = { type: types.string, values: word };
const flag = { type: types.boolean, values: fc.boolean() };
const array = { type: types.array(types.string), values: fc.array(orNull(word), { maxLength: 3 }) };
const map = {
  type: types.map(types.string, types.int),
  values: fc.uniqueArray(fc.tuple(word, orNull(fc.nat(9))), { maxLength: 3, selector: ([key]) => key }),
};
const rows = { type: types.array(pair), values: fc.array(orNull(fc.tuple(orNull(fc.nat(2)), word)), { maxLength: 3 }) };
const required = (column) => ({ ...column, type: withNullable(column.type, false) });
const using = (aggregate, column, more = {}) => ({ ...column, aggregate, ...more });

const retractable = [
  ...[tiny, long, double, float, { type: types.decimal(20, 2), values: fc.bigInt(-999n, 999n) }].map((column) =>
    using('sum', column),
  ),
  ...[tiny, long, double].map((column) => using('product', column)),
  using('last_value', string),
  using('last_non_null_value', array),
  using('collect', array),
  using('collect', array, { distinct: true }),
  using('merge_map', map),
  ...[{}, { keyed: true }, { limit: 3 }, { keyed: true, limit: 2 }].map((more) => using('nested_update', rows, more)),
];
const oneWay = [
  using('min', string),
  using('max', double),
  using('bool_and', flag),
  using('bool_or', flag),
  using('listagg', string),
  using('first_value', string),
  using('first_non_null_value', long),
];
const ignoring = (columns) => columns.map((column) => ({ ...column, ignoreRetract: true }));
const grouped = (group, columns) => columns.map((column) => ({ ...column, group }));
const plain = [long, string, double, array, required(string)];
const twoGroups = [
  ...grouped([0], [long]),
  ...grouped([1, 2], [string, tiny]),
  ...grouped([0], [string, required(tiny)]),
  ...grouped([1, 2], [map]),
  string,
];
const groupOfAll = grouped([0], [tiny, ...retractable, ...ignoring(oneWay)]);

export const tables = {
  deduplicate: { engine: 'deduplicate', columns: plain },
  'deduplicate by a number': { engine: 'deduplicate', columns: plain, sequence: [0] },
  'deduplicate by two fields, descending': {
    engine: 'deduplicate',
    columns: plain,
    sequence: [1, 2],
    descending: true,
  },
  'first row': { engine: 'first-row', columns: plain },
  'partial update': { engine: 'partial-update', columns: plain },
  'partial update that removes, by a sequence': {
    engine: 'partial-update',
    columns: plain,
    removes: true,
    sequence: [0],
  },
  'sequence groups': { engine: 'partial-update', columns: twoGroups },
  'sequence groups and a sequence': { engine: 'partial-update', columns: twoGroups, sequence: [6] },
  'sequence groups that remove': { engine: 'partial-update', columns: twoGroups, removes: [0, 2] },
  'a required sequence that removes': {
    engine: 'partial-update',
    columns: grouped([0], [required(tiny), string]),
    removes: [0],
  },
  'aggregates in a group': { engine: 'partial-update', columns: groupOfAll },
  'aggregates in a group that removes': { engine: 'partial-update', columns: groupOfAll, removes: [0] },
  'a group that cannot retract': { engine: 'partial-update', columns: grouped([0], [tiny, using('max', long)]) },
  aggregation: { engine: 'aggregation', columns: [...retractable, ...ignoring([...oneWay, retractable[0]])] },
  'aggregation by a sequence': { engine: 'aggregation', columns: [double, string, ...retractable], sequence: [0] },
  'aggregation that cannot retract': { engine: 'aggregation', columns: oneWay },
  'aggregation that removes': {
    engine: 'aggregation',
    columns: [...oneWay, using('sum', required(tiny)), retractable[1]],
    removes: true,
  },
};

/** The key comes after the columns. */
export function shapeOf({ engine: name, columns, sequence, descending, removes }) {
  const names = (positions) => positions.map((i) => `f${i}`).join(',');
  const options = { 'merge-engine': name };
  if (sequence) options['sequence.field'] = names(sequence);
  if (descending) options['sequence.field.sort-order'] = 'descending';
  if (removes === true) options[`${name}.remove-record-on-delete`] = 'true';
  else if (removes) options['partial-update.remove-record-on-sequence-group'] = names(removes);
  for (const [i, column] of columns.entries()) {
    const own = {
      'aggregate-function': column.aggregate,
      'ignore-retract': column.ignoreRetract,
      distinct: column.distinct,
      'nested-key': column.keyed && 'k',
      'count-limit': column.limit,
    };
    for (const [key, value] of Object.entries(own)) if (value) options[`fields.f${i}.${key}`] = String(value);
    if (column.group && !column.group.includes(i)) {
      const key = `fields.${names(column.group)}.sequence-group`;
      options[key] = options[key] ? `${options[key]},f${i}` : `f${i}`;
    }
  }
  const fields = [...columns, { type: types.int }].map(({ type }, i) => ({ name: `f${i}`, type }));
  return { name: 't', fields, primaryKey: [columns.length], partitionKey: [], options };
}

/** For each of `count` keys, its records in their order of arrival. */
export function histories({ columns }, kinds, count = 300) {
  const values = fc.tuple(...columns.map((column) => (column.type.nullable ? orNull(column.values) : column.values)));
  const history = fc.array(fc.tuple(values, fc.constantFrom(...kinds)), { minLength: 1, maxLength: 6 });
  return fc
    .sample(history, { seed: 7, numRuns: count })
    .map((records) => records.map(([values, kind], seq) => ({ values, kind, seq })));
}
