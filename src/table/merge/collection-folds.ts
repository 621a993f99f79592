// The aggregate functions that grow arrays and maps.
import { member, rowsOf } from '../../engine/relation.ts';
import type { Work } from '../../engine/work.ts';
import { lambda, shareInLambdas, transformList } from '../../expr/share.ts';
import { hashRow } from '../../format/binary-row.ts';
import { type DataType, type Field, isNested, type TypeOf, typeName, types } from '../../types/data-type.ts';
import { invalid } from '../../types/errors.ts';
import type { Options } from '../../types/options.ts';
import { didYouMean } from '../../types/suggest.ts';
import { type Fold, stepwise } from './fold.ts';
import { mergeOptions } from './options.ts';

/** `test` gets each element and its position from 1. */
const filter = (list: string, test: (element: string, position: string) => string): string =>
  `list_filter(${list}, ${lambda(2, test)})`;

/** Gives an element a value that is never NULL and is equal exactly for elements that count as the same. */
type Identity = (element: string) => string;
const identityOf = (...values: string[]): string =>
  `create_sort_key(${values.map((value) => `${value}, 'ASC NULLS FIRST'`).join(', ')})`;

/** The first element of each identity. */
function firstOfEach(list: string, identity: Identity): string {
  return shareInLambdas([list], (all) =>
    shareInLambdas([transformList(all, identity)], (keys) =>
      filter(all, (_, position) => `list_position(${keys}, ${keys}[${position}]) = ${position}`),
    ),
  );
}

/** The last element of each identity, in the place of the first. */
function lastOfEach(list: string, identity: Identity): string {
  return shareInLambdas([list], (all) =>
    shareInLambdas([transformList(`list_reverse(${all})`, identity)], (keys) =>
      transformList(firstOfEach(all, identity), (first) => `${all}[-list_position(${keys}, ${identity(first)})]`),
    ),
  );
}

function without(list: string, unwanted: string, identity: Identity): string {
  return shareInLambdas([list, transformList(unwanted, identity)], (all, keys) =>
    filter(all, (element) => `NOT list_contains(${keys}, ${identity(element)})`),
  );
}

export function collect({ name, type }: Field, options: Options): Fold {
  const distinct = mergeOptions.distinct.read(options, name);
  const reduced = (list: string): string => (distinct ? firstOfEach(list, identityOf) : list);
  const count = (list: string, element: string): string =>
    `len(${filter(list, (other) => `${identityOf(other)} = ${identityOf(element)}`)})`;
  return {
    // Paimon appends late elements too.
    commutes: true,
    canRetract: true,
    altersOne: distinct,
    sql(input) {
      if (!input.retracts) {
        return reduced(`flatten(list(${input.value} ORDER BY ${input.arrival}) FILTER (${input.value} IS NOT NULL))`);
      }
      const value = distinct
        ? `CASE WHEN ${input.retracts} THEN ${input.value} ELSE ${reduced(input.value)} END`
        : input.value;
      return stepwise({ ...input, value }, type, {
        add: (total, next) => reduced(`list_concat(${total}, ${next})`),
        // Each retracted element takes out one occurrence.
        retract: (total, next) =>
          filter(total, (element, position) => `${count(`${total}[:${position}]`, element)} > ${count(next, element)}`),
      });
    },
  };
}

export function mergeMap({ type }: Field): Fold {
  const keyOf: Identity = (entry) => identityOf(`${entry}.key`);
  return {
    canRetract: true,
    sql: (input) =>
      stepwise(input, type, {
        add: (total, next) => `map_concat(${total}, ${next})`,
        retract: (total, next) =>
          `map_from_entries(${without(`map_entries(${total})`, `map_entries(${next})`, keyOf)})`,
      }),
  };
}

export function nestedUpdate({ name, type }: Field, options: Options): Fold {
  const { fields } = (type as TypeOf<'ARRAY'>).element as TypeOf<'ROW'>;
  const names = fields.map((field) => field.name);
  const key = mergeOptions.nestedKey.read(options, name).map((part) => {
    if (names.includes(part)) return names.indexOf(part);
    throw invalid(
      `option 'fields.${name}.nested-key' names '${part}', which is not a field of its rows${didYouMean(part, names)}`,
    );
  });
  const limit = mergeOptions.countLimit.read(options, name);
  const keyOf = (row: string): string[] => key.map((position) => `${row}.${member(position)}`);
  const identity: Identity = (row) => (key.length === 0 ? identityOf(row) : identityOf(...keyOf(row)));
  const present = (rows: string): string => filter(rows, (row) => `${row} IS NOT NULL`);
  const keyTypes = key.map((position) => fields[position]!.type);
  return {
    canRetract: true,
    sql(input) {
      const updated = (rows: string): string => {
        if (key.length === 0) return rows;
        const latest = lastOfEach(rows, identity);
        return keyTypes.some(isNested) ? latest : inHashOrder(input.work, latest, keyOf, keyTypes);
      };
      return stepwise(input, type, {
        add(total, next) {
          if (limit === undefined) return updated(present(`list_concat(${total}, ${next})`));
          const rows = `list_concat(${present(total)}, ${present(next)}[:${limit} - len(${total})])`;
          return `CASE WHEN len(${total}) >= ${limit} THEN ${total} ELSE ${updated(rows)} END`;
        },
        retract: (total, next) => without(updated(present(total)), present(next), identity),
      });
    },
  };
}

/** The order in which Java's HashMap gives the rows back, so that both implementations read the same array. */
function inHashOrder(
  work: Work,
  rows: string,
  keyOf: (row: string) => string[],
  keyTypes: readonly DataType[],
): string {
  const spreadHash = work.function({
    key: `spread hash of ${keyTypes.map(typeName)}`,
    parameters: keyTypes,
    returns: types.int,
    compute(vectors, length) {
      const columns = vectors.map((vector) => vector.values());
      return Int32Array.from(rowsOf({ length, columns }), (values) => {
        const hash = hashRow(values, keyTypes);
        return hash ^ (hash >>> 16);
      });
    },
  });
  return shareInLambdas([rows], (all) => {
    // It starts with 16 slots, and doubles them when three quarters are taken.
    const slots = `(1 << ceil(log2(greatest(len(${all}), 12) / 0.75))::INTEGER)`;
    const place = lambda(
      2,
      (row, position) => `[${spreadHash}(${keyOf(row).join(', ')}) & (${slots} - 1), ${position}]`,
    );
    return `list_select(${all}, list_grade_up(list_transform(${all}, ${place})))`;
  });
}
