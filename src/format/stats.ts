import { type DataType, type Field, isBinary, isNested } from '../types/data-type.ts';
import type { Datum } from '../types/datum.ts';
import { type Options, type OptionType, option, optionTypes } from '../types/options.ts';
import { EMPTY_ROW, encodeRow, rowReader } from './binary-row.ts';
import type { DataFile, Stats } from './manifest.ts';

export interface ColumnStats {
  /** Bounds that hold but need not be tight; null if unknown. */
  readonly min: Datum;
  readonly max: Datum;
  readonly nullCount: number | null;
  /** The bounds are known to be values of the column. */
  readonly exact?: boolean;
}

/** A number is the count of code points to which strings are cut. */
type StatsMode = 'none' | 'counts' | number;

const statsMode: OptionType<StatsMode> = {
  expected: 'none, counts, full or truncate(n)',
  parse(text) {
    const mode = text.trim().toLowerCase();
    if (mode === 'none' || mode === 'counts') return mode;
    return mode === 'full' ? Number.POSITIVE_INFINITY : Number(/^truncate\((\d+)\)$/.exec(mode)?.[1]) || undefined;
  },
};

export const statsOptions = {
  mode: option(statsMode, {
    key: 'metadata.stats-mode',
    default: 'truncate(16)',
    description: "What manifests keep of each column's values, so that reads can skip files.",
  }),
  modeByLevel: option(optionTypes.byLevel(statsMode, 'modes', '0:none,1:counts'), {
    key: 'metadata.stats-mode.per.level',
    description: 'The statistics mode for the files of some levels.',
  }),
  fieldMode: option(statsMode, {
    key: 'fields.<field>.stats-mode',
    description: 'The statistics mode of one column.',
  }),
  keepFirst: option(optionTypes.integer(-1), {
    key: 'metadata.stats-keep-first-n-columns',
    default: '-1',
    description: 'How many leading columns get statistics; -1 for all.',
  }),
  dense: option(optionTypes.boolean, {
    key: 'metadata.stats-dense-store',
    default: 'true',
    description: 'Whether columns without statistics are left out of manifests altogether.',
  }),
};

const UNKNOWN: ColumnStats = { min: null, max: null, nullCount: null };

/** The key statistics of an append file. */
export const EMPTY_STATS: Stats = { min: EMPTY_ROW, max: EMPTY_ROW, nullCounts: [] };

/** Stores bounds uncut, as keys and partitions have them, but for those that Paimon cannot order. */
export function encodeStats(columns: readonly ColumnStats[], types: readonly DataType[]): Stats {
  const row = (end: 'min' | 'max'): Uint8Array =>
    encodeRow(
      columns.map((column, i) => (hasBounds(column, types[i]!) ? widenZero(column[end], end, types[i]!) : null)),
      types,
    );
  return { min: row('min'), max: row('max'), nullCounts: columns.map((column) => column.nullCount) };
}

function hasBounds({ min, max }: ColumnStats, type: DataType): boolean {
  return min !== null && max !== null && !Number.isNaN(min) && !Number.isNaN(max) && !isNested(type) && !isBinary(type);
}

/** Java orders -0.0 below 0.0, and a bound of zero does not say which of them there is. */
function widenZero(bound: Datum, end: 'min' | 'max', type: DataType): Datum {
  if (bound !== 0 || (type.kind !== 'FLOAT' && type.kind !== 'DOUBLE')) return bound;
  return end === 'min' ? -0 : 0;
}

/** A data file's value statistics under the table's modes. `columns` has an entry for each of `fields`. */
export function valueStatsOf(
  columns: readonly ColumnStats[],
  fields: readonly Field[],
  options: Options,
  level: number,
): Pick<DataFile, 'valueStats' | 'valueStatsColumns'> {
  const general = statsOptions.modeByLevel.read(options)?.get(level) ?? statsOptions.mode.read(options);
  const keepFirst = statsOptions.keepFirst.read(options);
  const dense = statsOptions.dense.read(options);
  const kept = fields.flatMap((field, i) => {
    const mode =
      statsOptions.fieldMode.read(options, field.name) ?? (keepFirst >= 0 && i >= keepFirst ? 'none' : general);
    return mode === 'none' && dense ? [] : { field, stats: underMode(columns[i]!, mode) };
  });
  return {
    valueStats: encodeStats(
      kept.map(({ stats }) => stats),
      kept.map(({ field }) => field.type),
    ),
    valueStatsColumns: kept.length === fields.length ? undefined : kept.map(({ field }) => field.name),
  };
}

function underMode(stats: ColumnStats, mode: StatsMode): ColumnStats {
  if (mode === 'none') return UNKNOWN;
  if (mode === 'counts') return { ...UNKNOWN, nullCount: stats.nullCount };
  if (typeof stats.min !== 'string' || typeof stats.max !== 'string') return stats;
  return { ...stats, min: leadingCodePoints(stats.min, mode).join(''), max: cutUpperBound(stats.max, mode) };
}

export function leadingCodePoints(text: string, count: number): string[] {
  return [...text.slice(0, count * 2)].slice(0, count);
}

/** A string of at most `length` code points that is not below `text`; null if there is none. */
export function cutUpperBound(text: string, length: number): string | null {
  const kept = leadingCodePoints(text, length);
  if (kept.join('') === text) return text;
  while (kept.length > 0) {
    const last = kept.pop()!.codePointAt(0)!;
    // Surrogates have no UTF-8.
    if (last < 0x10ffff) return kept.join('') + String.fromCodePoint(last === 0xd7ff ? 0xe000 : last + 1);
  }
  return null;
}

/** One column of stored statistics. */
export function statsAt(stats: Stats, index: number, type: DataType): ColumnStats {
  const nullCount = stats.nullCounts?.[index] ?? null;
  // PyPaimon may store empty rows for a file without statistics.
  if (isNested(type) || isBinary(type) || type.kind === 'VARIANT' || stats.min.length <= EMPTY_ROW.length)
    return { ...UNKNOWN, nullCount };
  const bound = (row: Uint8Array): Datum => rowReader(row, 'the statistics in a manifest')(index, type);
  return { min: bound(stats.min), max: bound(stats.max), nullCount };
}

/** What a file's value statistics say of `fields[position]`, where `fields` are those of the file's own schema. */
export function columnStatsOf(file: DataFile, fields: readonly Field[], position: number): ColumnStats {
  const field = fields[position]!;
  const index = (file.valueStatsColumns ?? file.writeColumns)?.indexOf(field.name) ?? position;
  return index < 0 ? UNKNOWN : statsAt(file.valueStats, index, field.type);
}
