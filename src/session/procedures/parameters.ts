import { localTime } from '../../table/history/wall-clock.ts';
import type { Table } from '../../table/table.ts';
import { type DataType, isInteger, isText } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import { type Options, type OptionType, optionTypes, parsePairs } from '../../types/options.ts';
import type { ProcedureContext } from './procedure.ts';

export interface ParameterType<Value> {
  readonly sqlType: 'STRING' | 'INT' | 'BIGINT' | 'BOOLEAN';
  /** Completes "must be …". */
  readonly expected: string;
  /** Undefined if the argument does not fit. */
  read(
    value: NonNullable<Datum>,
    type: DataType,
    context: ProcedureContext,
  ): Value | undefined | Promise<Value | undefined>;
}

export interface Parameter<Value> {
  readonly type: ParameterType<Value>;
  /** A repeated parameter comes last, and takes all further arguments as an array. */
  readonly presence: 'required' | 'optional' | 'repeated';
  readonly description: string;
}

export function required<Value>(type: ParameterType<Value>, description: string): Parameter<Value> {
  return { type, presence: 'required', description };
}

/** NULL and blank text leave it out. */
export function optional<Value>(type: ParameterType<Value>, description: string): Parameter<Value | undefined> {
  return { type, presence: 'optional', description };
}

export function repeated<Value>(type: ParameterType<Value>, description: string): Parameter<Value[]> {
  return { type: type as ParameterType<never>, presence: 'repeated', description };
}

function textual<Value>({ expected, parse }: OptionType<Value>): ParameterType<Value> & OptionType<Value> {
  return {
    sqlType: 'STRING',
    expected,
    parse,
    read: (value, type) => (isText(type) ? parse(value as string) : undefined),
  };
}

export const text = textual<string>(optionTypes.text);
export const names = textual<string[]>(optionTypes.names);
export const duration = textual(optionTypes.duration);
export const time = textual(localTime);

export function choice<const Choice extends string>(...choices: Choice[]): ParameterType<Choice> {
  return textual(optionTypes.choice(...choices));
}

export const boolean: ParameterType<boolean> = {
  sqlType: 'BOOLEAN',
  expected: 'TRUE or FALSE',
  read: (value) => (typeof value === 'boolean' ? value : undefined),
};

export const long: ParameterType<bigint> = {
  sqlType: 'BIGINT',
  expected: 'a whole number',
  read: (value, type) => (isInteger(type) ? BigInt(value as bigint) : undefined),
};

/** A snapshot's id or a time in milliseconds. */
export const number: ParameterType<number> = {
  ...long,
  read: (value, type) => (isInteger(type) ? Number(value) : undefined),
};

export function count(least: number): ParameterType<number> {
  return {
    sqlType: 'INT',
    expected: `a whole number of at least ${least}`,
    read: (value, type) => (isInteger(type) && Number(value) >= least ? Number(value) : undefined),
  };
}

/** Matches whole names. */
export const pattern = textual<RegExp>({
  expected: 'a regular expression',
  parse(source) {
    try {
      return new RegExp(`^(?:${new RegExp(source).source})$`);
    } catch {
      return undefined;
    }
  },
});

export const pairs = textual<Options>({ expected: "pairs such as 'a=1,b=2'", parse: parsePairs });

export const pairLists = textual<Options[]>({
  expected: "partitions such as 'day=mon,shop=1;day=tue'",
  parse(lists) {
    const parsed = lists.split(';').flatMap((list) => (list.trim() === '' ? [] : [parsePairs(list)]));
    return parsed.length > 0 && parsed.every((list) => list !== undefined) ? parsed : undefined;
  },
});

export interface TableName {
  readonly database: string;
  readonly name: string;
}

/** As in Paimon, the first dot ends the database's name. */
export const tableName = textual<TableName>({
  expected: "a name such as 'database.table'",
  parse(written) {
    const [, database, name] = /^([^.]+)\.(.+)$/s.exec(written) ?? [];
    return database && name ? { database, name } : undefined;
  },
});

export const TABLE: Parameter<Table> = required(
  {
    ...tableName,
    async read(value, type, context) {
      const id = await tableName.read(value, type, context);
      return id && context.table(id.database, id.name);
    },
  },
  "`'database.table'`, or `'database.table$branch_name'`.",
);

export const OPTIONS = optional(pairs, "Table options for this call, as in `'a=1,b=2'`.");

/** For what only tunes how Flink spreads the work. */
export const PARALLELISM = optional(count(1), "Accepted for Flink's sake; it has no effect.");
