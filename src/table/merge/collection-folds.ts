// The aggregate functions that grow arrays and maps.
import { member } from '../../engine/relation.ts';
import { lambda, shareInLambdas } from '../../expr/share.ts';
import type { Field, TypeOf } from '../../types/data-type.ts';
import { invalid } from '../../types/errors.ts';
import type { Options } from '../../types/options.ts';
import { didYouMean } from '../../types/suggest.ts';
import { type Fold, stepwise } from './fold.ts';
import { mergeOptions } from './options.ts';

/** `test` gets each element and its position from 1. */
const filter = (list: string, test: (element: string, position: string) => string): string =>
  `list_filter(${list}, ${lambda(2, test)})`;

/** Values that are equal exactly if the elements' identities are, NULL included. */
const identities = (list: string, identity: Identity): string => `list_transform(${list}, ${lambda(1, identity)})`;
type Identity = (element: string) => string;
const identityOf = (...values: string[]): string =>
  `create_sort_key(${values.map((value) => `${value}, 'ASC NULLS FIRST'`).join(', ')})`;

/** The first element of each identity. */
function firstOfEach(list: string, identity: Identity): string {
  return shareInLambdas([list], (all) =>
    shareInLambdas([identities(all, identity)], (keys) =>
      filter(all, (_, position) => `list_position(${keys}, ${keys}[${position}]) = ${position}`),
    ),
  );
}

function lastOfEach(list: string, identity: Identity): string {
  return `list_reverse(${firstOfEach(`list_reverse(${list})`, identity)})`;
}

function without(list: string, unwanted: string, identity: Identity): string {
  return shareInLambdas([list, identities(unwanted, identity)], (all, keys) =>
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
  const names = ((type as TypeOf<'ARRAY'>).element as TypeOf<'ROW'>).fields.map((field) => field.name);
  const key = mergeOptions.nestedKey.read(options, name).map((part) => {
    if (names.includes(part)) return member(names.indexOf(part));
    throw invalid(
      `option 'fields.${name}.nested-key' names '${part}', which is not a field of its rows${didYouMean(part, names)}`,
    );
  });
  const limit = mergeOptions.countLimit.read(options, name);
  const identity: Identity = (row) =>
    key.length === 0 ? identityOf(row) : identityOf(...key.map((part) => `${row}.${part}`));
  const present = (rows: string): string => filter(rows, (row) => `${row} IS NOT NULL`);
  const updated = (rows: string): string => (key.length === 0 ? rows : lastOfEach(rows, identity));
  return {
    canRetract: true,
    sql: (input) =>
      stepwise(input, type, {
        add(total, next) {
          if (limit === undefined) return updated(present(`list_concat(${total}, ${next})`));
          const rows = `list_concat(${present(total)}, ${present(next)}[:${limit} - len(${total})])`;
          return `CASE WHEN len(${total}) >= ${limit} THEN ${total} ELSE ${updated(rows)} END`;
        },
        retract: (total, next) => without(updated(present(total)), present(next), identity),
      }),
  };
}
