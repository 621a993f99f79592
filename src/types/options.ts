import { invalid } from './errors.ts';
import { didYouMean } from './suggest.ts';

/** Options as users write and tables store them. */
export type Options = Readonly<Record<string, string>>;

export function withoutOptions(options: Options, keys: readonly string[]): Options {
  return Object.fromEntries(Object.entries(options).filter(([key]) => !keys.includes(key)));
}

/** Text such as `a=1,b=2`. */
export function parsePairs(list: string): Options | undefined {
  const pairs = list.split(',').map((pair) => pair.split(/=(.*)/s, 2).map((side) => side.trim()));
  return pairs.every((pair) => pair.length === 2) ? Object.fromEntries(pairs) : undefined;
}

/** How an option's text becomes a value. */
export interface OptionType<T> {
  /** Completes "must be …", in errors and in the reference. */
  readonly expected: string;
  readonly choices?: readonly string[];
  parse(text: string): T | undefined;
}

interface Declaration {
  /** The option's name. A part in angle brackets, as in `fields.<field>.distinct`, stands for any text. */
  readonly key: string;
  readonly description: string;
  /** Older names that mean the same. */
  readonly aliases?: readonly string[];
  /** It cannot change once the table holds data. */
  readonly immutable?: boolean;
}

/** One option, declared beside the code that reads it. Validation and the reference pages use the same declaration. */
export interface Option<T> extends Declaration {
  readonly type: OptionType<unknown>;
  readonly default?: string;
  /** The value in effect; `subject` fills the key's placeholder. Throws if the text is malformed. */
  read(options: Options, subject?: string): T;
  isSet(options: Options, subject?: string): boolean;
}

export function option<T>(type: OptionType<T>, declaration: Declaration & { readonly default: string }): Option<T>;
export function option<T>(type: OptionType<T>, declaration: Declaration): Option<T | undefined>;
export function option<T>(
  type: OptionType<T>,
  declaration: Declaration & { readonly default?: string },
): Option<T | undefined> {
  const names = [declaration.key, ...(declaration.aliases ?? [])];
  const nameInUse = (options: Options, subject: string | undefined): string | undefined =>
    (subject === undefined ? names : names.map((name) => name.replace(/<\w+>/, () => subject))).find((name) =>
      Object.hasOwn(options, name),
    );
  return {
    ...declaration,
    type,
    isSet: (options, subject) => nameInUse(options, subject) !== undefined,
    read(options, subject) {
      const name = nameInUse(options, subject);
      const text = name === undefined ? declaration.default : options[name];
      if (text === undefined) return undefined;
      const value = type.parse(text);
      if (value !== undefined) return value;
      throw invalid(`option '${name}' must be ${type.expected}, not '${text}'${didYouMean(text, type.choices ?? [])}`);
    },
  };
}

function withUnit(expected: string, units: readonly [names: string, factor: number][]): OptionType<number> {
  const factors = new Map(units.flatMap(([names, factor]) => names.split('|').map((name) => [name, factor] as const)));
  return {
    expected,
    parse(text) {
      const [, amount, unit = ''] = /^(\d+)\s*(\S*)$/.exec(text.trim().toLowerCase()) ?? [];
      const factor = factors.get(unit);
      return amount === undefined || factor === undefined ? undefined : Number(amount) * factor;
    },
  };
}

const WHOLE_NUMBER = /^\s*[+-]?\d+\s*$/;

export const optionTypes = {
  text: { expected: 'text', parse: (text) => text } satisfies OptionType<string>,
  boolean: {
    expected: 'true or false',
    parse: (text) => (/^true$/i.test(text) ? true : /^false$/i.test(text) ? false : undefined),
  } satisfies OptionType<boolean>,
  integer: (least = Number.NEGATIVE_INFINITY): OptionType<number> => ({
    expected: Number.isFinite(least) ? `a whole number of at least ${least}` : 'a whole number',
    parse: (text) => (WHOLE_NUMBER.test(text) && Number(text) >= least ? Number(text) : undefined),
  }),
  long: {
    expected: 'a whole number',
    parse: (text) => (WHOLE_NUMBER.test(text) ? BigInt(text) : undefined),
  } satisfies OptionType<bigint>,
  share: {
    expected: 'a number from 0 to 1',
    parse: (text) => (/^\+?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text) && Number(text) <= 1 ? Number(text) : undefined),
  } satisfies OptionType<number>,
  /** Comma-separated names. */
  names: {
    expected: 'names separated by commas',
    parse: (text) => text.split(',').flatMap((name) => name.trim() || []),
  } satisfies OptionType<string[]>,
  choice: <const Choice extends string>(...choices: Choice[]): OptionType<Choice> => ({
    expected: `one of ${choices.join(', ')}`,
    choices,
    parse: (text) => choices.find((choice) => choice.toLowerCase() === text.toLowerCase()),
  }),
  /** A value for each of some levels of a primary-key table. */
  byLevel: <T>(type: OptionType<T>, what: string, example: string): OptionType<Map<number, T>> => ({
    expected: `levels with their ${what}, such as '${example}'`,
    parse(text) {
      const values = new Map<number, T>();
      for (const pair of text.trim() === '' ? [] : text.split(',')) {
        const [, level, name] = /^\s*(\d+)\s*:(.*)$/.exec(pair) ?? [];
        const value = name === undefined ? undefined : type.parse(name.trim());
        if (value === undefined) return undefined;
        values.set(Number(level), value);
      }
      return values;
    },
  }),
  /** In milliseconds. */
  duration: withUnit("a duration such as '30 s' or '1 h'", [
    ['ns|nano|nanos|nanosecond|nanoseconds', 1e-6],
    ['µs|micro|micros|microsecond|microseconds', 1e-3],
    ['|ms|milli|millis|millisecond|milliseconds', 1],
    ['s|sec|secs|second|seconds', 1000],
    ['m|min|minute|minutes', 60_000],
    ['h|hour|hours', 3_600_000],
    ['d|day|days', 86_400_000],
  ]),
  /** In bytes. */
  size: withUnit("a size such as '128 mb'", [
    ['|b|bytes', 1],
    ['k|kb|kib|kibibytes', 2 ** 10],
    ['m|mb|mib|mebibytes', 2 ** 20],
    ['g|gb|gib|gibibytes', 2 ** 30],
    ['t|tb|tib|tebibytes', 2 ** 40],
  ]),
} as const;

export type OptionGroup = Readonly<Record<string, Option<unknown>>>;

/** Options under their heading in the reference. Groups may share one. */
export type OptionSection = readonly [heading: string, options: OptionGroup];
