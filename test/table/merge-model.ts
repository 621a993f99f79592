// Paimon's merge functions, one record at a time, for small values: the oracle of the merge engines' tests.
import { hashRow } from '../../src/format/binary-row.ts';
import { types } from '../../src/types/data-type.ts';
import { compareDatums, compareRows } from '../../src/types/datum.ts';

export const REFUSED = Symbol('refused');
const retracts = (record) => record.kind % 2 === 1;
const same = (left, right) => JSON.stringify(left) === JSON.stringify(right);

function fit(value, type) {
  if (type.kind === 'TINYINT') return (value << 24) >> 24;
  if (type.kind === 'BIGINT') return BigInt.asIntN(64, value);
  return type.kind === 'FLOAT' ? Math.fround(value) : value;
}

const both = (combine) => (total, value) =>
  total === null || value === null ? (total ?? value) : combine(total, value);
const ifBoth = (combine) => (total, value) => (total === null || value === null ? total : combine(total, value));
const slotOf = ([key]) => {
  const hash = hashRow([key], [types.int]);
  return (hash ^ (hash >>> 16)) & 15;
};
/** In the order of a Java HashMap. */
const lastOfEach = (rows) =>
  [...new Map(rows.map((row) => [row[0], row])).values()].sort((a, b) => slotOf(a) - slotOf(b));

function functionOf(name, type, { distinct = false, keyed = false, limit = Number.POSITIVE_INFINITY }) {
  const present = (rows) => rows.filter((row) => row !== null);
  switch (name) {
    case 'sum':
      return {
        add: both((a, b) => fit(a + b, type)),
        retract: (a, b) => (b === null ? a : fit(a === null ? -b : a - b, type)),
      };
    case 'product':
      return {
        add: both((a, b) => fit(a * b, type)),
        retract: ifBoth((a, b) => fit(type.kind === 'TINYINT' ? Math.trunc(a / b) : a / b, type)),
      };
    case 'min':
      return { add: both((a, b) => (compareDatums(a, b) < 0 ? a : b)) };
    case 'max':
      return { add: both((a, b) => (compareDatums(a, b) < 0 ? b : a)) };
    case 'bool_and':
      return { add: both((a, b) => a && b) };
    case 'bool_or':
      return { add: both((a, b) => a || b) };
    case 'listagg':
      return { add: both((a, b) => `${a},${b}`) };
    case 'first_value':
      return { add: (a, b, isFirst) => (isFirst ? b : a) };
    case 'first_non_null_value':
      return { add: (a, b) => a ?? b };
    case 'last_value':
      return { add: (_, b) => b, retract: () => null };
    case 'collect':
      return {
        appendsLate: true,
        add: (a, b) => {
          const all = both((x, y) => [...x, ...y])(a, b);
          return all && distinct ? [...new Set(all)] : all;
        },
        retract: ifBoth((a, b) =>
          b.reduce((rest, gone) => (rest.includes(gone) ? rest.toSpliced(rest.indexOf(gone), 1) : rest), a),
        ),
      };
    case 'merge_map':
      return {
        add: both((a, b) => [...new Map([...a, ...b])]),
        retract: ifBoth((a, b) => a.filter(([key]) => !new Map(b).has(key))),
      };
    case 'nested_update':
      return {
        add: both((a, b) => {
          if (a.length >= limit) return a;
          const rows = [...present(a), ...present(b).slice(0, limit - a.length)];
          return keyed ? lastOfEach(rows) : rows;
        }),
        retract: ifBoth((a, b) =>
          (keyed ? lastOfEach(present(a)) : present(a)).filter(
            (row) => !present(b).some((gone) => (keyed ? gone[0] === row[0] : same(gone, row))),
          ),
        ),
      };
    default:
      return { add: (a, b) => b ?? a, retract: (a, b) => (b === null ? a : null) };
  }
}

/**
 * Merges the records of one key. `table` has `engine`, `sequence` (positions), `descending`, `removes` (true, or the
 * positions of sequence fields) and `columns`, each with a `type` and maybe `aggregate`, `ignoreRetract` and `group`.
 */
export function mergeModel(table, unordered) {
  const { engine, sequence = [], columns } = table;
  const bySequence = (a, b) =>
    sequence.reduce((order, i) => {
      const [x, y] = [a.values[i], b.values[i]];
      return order || compareDatums(x, y) * (table.descending && x !== null && y !== null ? -1 : 1);
    }, 0);
  const records = unordered.toSorted((a, b) => bySequence(a, b) || a.seq - b.seq);
  if (records.length === 1 || engine === 'deduplicate') return records.at(-1);
  if (engine === 'first-row') return records.some(retracts) ? REFUSED : records[0];

  const functions = columns.map((column) => functionOf(column.aggregate, column.type, column));
  let row = columns.map(() => null);
  let started = columns.map(() => false);
  let removed = false;
  let restart = row;
  for (const record of records) {
    const { values } = record;
    const inGroup = (group) => group.some((i) => values[i] !== null);
    const before = row;
    const current = (group) =>
      compareRows(
        group.map((i) => values[i]),
        group.map((i) => before[i]),
      ) >= 0;
    const refuses = (column, i) =>
      column.aggregate &&
      !column.ignoreRetract &&
      !functions[i].retract &&
      (engine === 'aggregation' || (column.group && inGroup(column.group)));
    const removing = Array.isArray(table.removes) ? table.removes.map((i) => columns[i].group) : [];
    removed =
      record.kind === 3 && (table.removes === true || removing.some((group) => inGroup(group) && current(group)));
    if (retracts(record) && !(removed && table.removes === true)) {
      const accepts = engine === 'aggregation' || table.removes || columns.some((column) => column.group);
      if (!accepts || columns.some(refuses)) return REFUSED;
    }
    if (removed) {
      row = columns.map((column, i) => (column.type.nullable ? null : values[i]));
      restart = row;
      started = row.map((value) => value !== null);
      continue;
    }
    row = columns.map(({ group, aggregate, ignoreRetract }, i) => {
      const [total, value, { add, retract, appendsLate }] = [before[i], values[i], functions[i]];
      if (engine === 'aggregation' && sequence.includes(i)) return retracts(record) ? null : value;
      if (engine === 'partial-update' && !group) return retracts(record) ? total : (value ?? total);
      if (group && !inGroup(group)) return total;
      if (group && !aggregate) return !current(group) ? total : retracts(record) && !group.includes(i) ? null : value;
      if (retracts(record)) return ignoreRetract ? total : retract(total, value);
      const isFirst = !started[i];
      started[i] = true;
      return group && !current(group) && !appendsLate ? add(value, total, false) : add(total, value, isFirst);
    });
  }
  const last = records.at(-1);
  const deleted = removed || (engine === 'partial-update' && records.every(retracts));
  const values = row.map((value, i) => (columns[i].type.nullable ? value : (value ?? restart[i] ?? last.values[i])));
  return { values, seq: last.seq, kind: deleted ? 3 : 0 };
}
