// Random values are hashes of the row number and a seed, so the engine makes them in parallel and a seed replays them.
import { member, type Relation } from '../engine/relation.ts';
import { engineType, literal, selectList } from '../engine/sql-text.ts';
import { transformList } from '../expr/share.ts';
import type { SourceStream } from '../sql/ports.ts';
import {
  childTypes,
  type DataType,
  dimensionOf,
  type Field,
  isBinary,
  isInteger,
  isNumeric,
  isText,
  isTimestamp,
  MAX_LENGTH,
  type TypeOf,
  typeName,
} from '../types/data-type.ts';
import { invalid, unsupported } from '../types/errors.ts';
import { type Option, type Options, type OptionType, option, optionTypes } from '../types/options.ts';
import { MILLIS_PER_DAY } from '../types/temporal.ts';
import type { Connector } from './connector.ts';
import { type Generator, generatedStream } from './datagen-stream.ts';
import { checkOptions, withoutEffect } from './known-options.ts';

const numeral: OptionType<string> = {
  expected: 'a number',
  parse: (text) => (/^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text) ? text : undefined),
};

const datagenOptions = {
  rows: option(optionTypes.integer(0), {
    key: 'number-of-rows',
    description: 'Ends the table. Batch mode needs it, unless a column is a sequence.',
  }),
  rate: option(optionTypes.integer(1), {
    key: 'rows-per-second',
    description: 'The pace in streaming mode; by default 10000, or none if the table ends.',
  }),
  kind: option(optionTypes.choice('random', 'sequence'), {
    key: 'fields.<field>.kind',
    default: 'random',
    description: 'The parts of a nested column are named like `a.element`, `m.key`, `m.value` and `r.x`.',
  }),
  start: option(optionTypes.long, { key: 'fields.<field>.start', description: "A sequence's first value." }),
  end: option(optionTypes.long, {
    key: 'fields.<field>.end',
    description: "A sequence's last value, which ends the table.",
  }),
  min: option(numeral, { key: 'fields.<field>.min', description: 'The least random number.' }),
  max: option(numeral, { key: 'fields.<field>.max', description: 'The greatest random number.' }),
  maxPast: option(optionTypes.duration, {
    key: 'fields.<field>.max-past',
    default: '0',
    description: 'How long ago a random timestamp may be.',
  }),
  length: option(optionTypes.integer(0), {
    key: 'fields.<field>.length',
    description: 'The length of a text or of bytes (the declared one, or 100), or of a collection (3).',
  }),
  varying: option(optionTypes.boolean, {
    key: 'fields.<field>.var-len',
    default: 'false',
    description: 'Texts and bytes have any length from 1 up to that.',
  }),
  nullRate: option(optionTypes.share, {
    key: 'fields.<field>.null-rate',
    default: '0',
    description: 'The share of NULLs.',
  }),
  ...withoutEffect('scan.parallelism'),
};

const BITS = { TINYINT: 7n, SMALLINT: 15n, INT: 31n, BIGINT: 63n };
const DEFAULT_TEXT_LENGTH = 100;
const DEFAULT_ELEMENTS = 3;
const DEFAULT_RATE = 10_000;
/** In streaming mode a larger table comes in steps. */
const MOST_ROWS_AT_ONCE = 2 ** 24;

function partFields({ name, type }: Field): Field[] {
  const names =
    type.kind === 'ROW' ? type.fields.map((field) => field.name) : type.kind === 'MAP' ? ['key', 'value'] : ['element'];
  return names.flatMap((part, i) =>
    childTypes(type)[i] ? { name: `${name}.${part}`, type: childTypes(type)[i]! } : [],
  );
}

const withParts = (field: Field): Field[] => [field, ...partFields(field).flatMap(withParts)];

function sequenceOf({ name, type }: Field, options: Options): { start: bigint; length: bigint } | undefined {
  if (datagenOptions.kind.read(options, name) !== 'sequence') return undefined;
  const [start, end] = [datagenOptions.start.read(options, name), datagenOptions.end.read(options, name)];
  if (!isNumeric(type) && !isText(type))
    throw invalid(`column '${name}' is ${typeName(type)}, which cannot be a sequence`);
  if (start === undefined || end === undefined || start > end) {
    throw invalid(`the sequence needs 'fields.${name}.start' and a 'fields.${name}.end' that is no less`);
  }
  if (isInteger(type)) requireRange(name, type, start, end);
  return { start, length: end - start + 1n };
}

function requireRange(name: string, type: TypeOf<keyof typeof BITS>, low: bigint, high: bigint): void {
  const limit = 1n << BITS[type.kind];
  if (low > high || low < -limit || high >= limit)
    throw invalid(`column '${name}': ${low} to ${high} is no range of ${type.kind}`);
}

interface Generation {
  readonly options: Options;
  readonly now: number;
  /** Another random 64 bits, from those given. */
  next(bits: string): string;
}

const fraction = (bits: string): string => `((${bits} >> 11) / ${2 ** 53}::DOUBLE)`;

function generate(field: Field, source: string, generation: Generation): string {
  const { name, type } = field;
  const sequence = sequenceOf(field, generation.options);
  const value = sequence ? `${sequence.start} + n` : randomValue(field, generation.next(source), generation);
  const nullRate = type.nullable ? datagenOptions.nullRate.read(generation.options, name) : 0;
  const cast = `CAST(${value} AS ${engineType(type)})`;
  return nullRate === 0 ? cast : `CASE WHEN ${fraction(generation.next(source))} >= ${nullRate} THEN ${cast} END`;
}

function randomValue(field: Field, bits: string, generation: Generation): string {
  const { name, type } = field;
  const { options, now } = generation;
  const read = <T>(declared: Option<T>): T => declared.read(options, name);
  if (type.kind === 'VARIANT')
    throw unsupported(`generating the VARIANT '${name}'`, { remedy: 'compute it from another column with PARSE_JSON' });
  if (isNumeric(type)) return randomNumber(name, type, bits, options);
  if (isTimestamp(type)) {
    const unit = 10 ** Math.max(0, 3 - type.precision);
    return `make_timestamp_ms((${now} - (${bits} % ${Math.floor(read(datagenOptions.maxPast)) + 1})::BIGINT) // ${unit} * ${unit})`;
  }
  if (isText(type) || isBinary(type)) {
    const longest = read(datagenOptions.length) ?? (type.length === MAX_LENGTH ? DEFAULT_TEXT_LENGTH : type.length);
    if (longest > type.length) throw invalid(`'fields.${name}.length' is more than ${typeName(type)} holds`);
    const length = read(datagenOptions.varying) && longest > 0 ? `(${bits} % ${longest} + 1)::BIGINT` : `${longest}`;
    const perUnit = isText(type) ? 1 : 2;
    const blocks = transformList(`range(${Math.ceil((longest * perUnit) / 32)})`, (i) => `md5(${bits} || '.' || ${i})`);
    const hex = `left(${longest * perUnit <= 32 ? `md5(${bits}::VARCHAR)` : `array_to_string(${blocks}, '')`}, ${length} * ${perUnit})`;
    return isText(type) ? hex : `unhex(${hex})`;
  }
  const parts = partFields(field);
  const list = (part: Field): string =>
    transformList(`range(${dimensionOf(type) ?? read(datagenOptions.length) ?? DEFAULT_ELEMENTS})`, (i) =>
      generate(part, `xor(${bits}, hash(${i}))`, generation),
    );
  switch (type.kind) {
    case 'BOOLEAN':
      return `${fraction(bits)} < 0.5`;
    case 'DATE':
      return literal(Math.floor(now / MILLIS_PER_DAY), type);
    case 'TIME':
      return literal((now % MILLIS_PER_DAY) - (now % 10 ** Math.max(0, 3 - type.precision)), type);
    case 'ARRAY':
      return list(parts[0]!);
    case 'MAP':
    case 'MULTISET': {
      const keys = `list_distinct(${list(parts[0]!)})`;
      return `map(${keys}, ${parts[1] ? `${list(parts[1])}[:len(${keys})]` : transformList(keys, () => '1')})`;
    }
    default:
      return `{${parts.map((part, i) => `${member(i)}: ${generate(part, bits, generation)}`)}}`;
  }
}

function randomNumber(name: string, type: DataType, bits: string, options: Options): string {
  const [min, max] = [datagenOptions.min.read(options, name), datagenOptions.max.read(options, name)];
  if (isInteger(type)) {
    if (/[.e]/i.test(`${min ?? ''}${max ?? ''}`)) throw invalid(`the bounds of column '${name}' must be whole numbers`);
    const limit = 1n << BITS[type.kind];
    const [low, high] = [BigInt(min ?? -limit), BigInt(max ?? limit - 1n)];
    requireRange(name, type, low, high);
    const count = high - low + 1n;
    return count < 2n ** 63n
      ? `${low} + (${bits} % ${count}::UBIGINT)::BIGINT`
      : `${low} + ${bits}::HUGEINT % ${count}`;
  }
  const greatest =
    type.kind === 'DECIMAL'
      ? 10 ** (type.precision - type.scale) * (1 - 10 ** -Math.min(15, type.precision))
      : type.kind === 'FLOAT'
        ? 3.4e38
        : Number.MAX_VALUE;
  const [low, high] = [Math.max(-greatest, Number(min ?? 0)), Math.min(greatest, Number(max ?? greatest))];
  if (low > high) throw invalid(`'fields.${name}.min' is above 'fields.${name}.max'`);
  return `'${low}'::DOUBLE * (1 - ${fraction(bits)}) + '${high}'::DOUBLE * ${fraction(bits)}`;
}

export const datagen: Connector = {
  reference: [['datagen', datagenOptions]],
  source(table, { environment }) {
    const { fields, options } = table;
    const all = fields.flatMap(withParts);
    checkOptions(
      table,
      [datagenOptions],
      all.map((field) => field.name),
    );
    if (table.metadata.length > 0) throw invalid(`table ${table.name}: the connector 'datagen' has no metadata`);
    const limits = [datagenOptions.rows.read(options), ...all.map((field) => sequenceOf(field, options)?.length)];
    const rows = Math.min(...limits.flatMap((limit) => (limit === undefined ? [] : Number(limit))));
    const next = (bits: string): string => `hash(xor(${bits}, ${Math.floor(environment.random() * 2 ** 53)}::UBIGINT))`;
    const valuesNow = (): string[] =>
      fields.map((field) => generate(field, 'hash(n)', { options, now: environment.now(), next }));
    const rowsOf = (values: readonly string[], columns: readonly number[], from: number, to: number): Relation => ({
      sql: `SELECT ${selectList(columns.map((position) => values[position]!))} FROM range(${from}, ${to}) AS numbers(n)`,
      types: columns.map((position) => fields[position]!.type),
    });
    const values = valuesNow();
    const bounded = Number.isSafeInteger(rows);
    const rowsPerSecond = datagenOptions.rate.read(options) ?? (bounded ? Number.POSITIVE_INFINITY : DEFAULT_RATE);
    const stream: SourceStream = {
      mode: 'inserts',
      bounded,
      async open(job, { columns }, position) {
        const generator: Generator = {
          rowCount: bounded ? rows : Number.POSITIVE_INFINITY,
          rowsPerSecond,
          rows: (from, to) => rowsOf(valuesNow(), columns, from, to),
        };
        return generatedStream(job, environment, generator, position);
      },
    };
    return {
      fields,
      stream: Number.isFinite(rowsPerSecond) || rows > MOST_ROWS_AT_ONCE ? stream : undefined,
      async scan(_work, { columns }) {
        if (!bounded) throw invalid(`table ${table.name} never ends; set 'number-of-rows' to read it in batch mode`);
        return { ...rowsOf(values, columns, 0, rows), rowCount: Number(rows) };
      },
    };
  },
};
