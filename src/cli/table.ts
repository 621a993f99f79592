// Aligned tables. The first rows settle the widths, so that the rest can stream; no value is ever cut.
import type { QueryResult, StreamResult } from '../index.ts';
import { withKindField } from '../library/result-text.ts';
import { type DataType, type Field, isNested, isNumeric, isText, isTimestamp, isVariant } from '../types/data-type.ts';
import { ROW_KIND_NAMES, type RowKind } from '../types/datum.ts';
import { cellPrinter } from './table-cells.ts';
import { counted, harmless, styled, widthOf, wrap } from './terminal-text.ts';

export interface TableSettings {
  readonly timeZone: string;
  /** The terminal's columns. Text wraps to fit them, and a row that still does not fit gets a line per value. */
  readonly width?: number | undefined;
  readonly maxRows?: number | undefined;
}

type Cells = readonly string[];

interface Layout {
  readonly head: string;
  readonly foot: string;
  row(cells: Cells, number: number): string;
}

const MEASURED_ROWS = 2000;
const LEAST_TEXT_WIDTH = 12;
/** One long value would otherwise pad every row of a large result. */
const MOST_PADDING = 200;

export async function* tableText(result: QueryResult, settings: TableSettings): AsyncIterable<string> {
  const { maxRows = Number.POSITIVE_INFINITY } = settings;
  const printers = result.fields.map((field) => cellPrinter(field.type, settings.timeZone));
  const { fields } = result;
  let layout: Layout | undefined;
  let waiting: Cells[] = [];
  let count = 0;
  let more = false;
  const flush = (): string => {
    const isFirst = !layout;
    layout ??= layoutOf(fields, waiting, settings.width);
    const text = (isFirst ? layout.head : '') + waiting.map((cells, i) => layout!.row(cells, count + i + 1)).join('');
    count += waiting.length;
    waiting = [];
    return text;
  };
  for await (const { columns, length } of result.columns()) {
    const taken = Math.min(length, maxRows - count - waiting.length);
    for (let row = 0; row < taken; row++) waiting.push(printers.map((print, i) => print(columns[i]![row]!)));
    more = taken < length;
    if (more) break;
    if (waiting.length >= MEASURED_ROWS) yield flush();
  }
  yield `${flush()}${layout!.foot}${more ? `the first ${counted(count, 'row')}; \\rows shows more` : counted(count, 'row')}\n`;
}

/** A stream's first rows say little of those to come, so the types settle the widths. */
export async function* changeTableText(
  result: StreamResult,
  { timeZone, width }: TableSettings,
): AsyncIterable<string> {
  const printers = result.fields.map((field) => cellPrinter(field.type, timeZone));
  const sample = ['+I', ...result.fields.map(({ type }) => ' '.repeat(usualWidth(type)))];
  const layout = layoutOf(withKindField(result.fields), [sample], width);
  let count = 0;
  yield layout.head;
  try {
    for await (const { columns, length } of result.columns()) {
      const cells = (row: number): Cells => [
        ROW_KIND_NAMES[columns.at(-1)![row] as RowKind],
        ...printers.map((print, i) => print(columns[i]![row]!)),
      ];
      yield Array.from({ length }, (_, row) => layout.row(cells(row), ++count)).join('');
    }
  } catch (error) {
    yield layout.foot;
    throw error;
  }
  yield `${layout.foot}${counted(count, 'change')}\n`;
}

function usualWidth(type: DataType): number {
  if (isTimestamp(type)) return 20 + type.precision;
  return isText(type)
    ? Math.min(type.length, 20)
    : isNested(type) || isVariant(type)
      ? 30
      : type.kind === 'DOUBLE'
        ? 20
        : 11;
}

const blockWidth = (text: string): number =>
  text.includes('\n') ? text.split('\n').reduce((widest, line) => Math.max(widest, widthOf(line)), 0) : widthOf(text);

function layoutOf(fields: readonly Field[], rows: readonly Cells[], screen: number | undefined): Layout {
  const names = fields.map((field) => harmless(field.name));
  const widths = names.map((name, i) =>
    rows.reduce((widest, row) => Math.max(widest, blockWidth(row[i]!)), Math.max(1, blockWidth(name))),
  );
  if (screen === undefined)
    return grid(
      fields,
      names,
      widths.map((width) => Math.min(width, MOST_PADDING)),
      false,
    );
  const narrowed = (limit: number): number[] =>
    widths.map((width, i) =>
      [isText, isNested, isVariant].some((is) => is(fields[i]!.type)) ? Math.min(width, limit) : width,
    );
  for (let limit = screen; limit >= LEAST_TEXT_WIDTH; limit--) {
    if (narrowed(limit).reduce((sum, width) => sum + width + 3, 1) <= screen)
      return grid(fields, names, narrowed(limit), true);
  }
  return records(names, screen);
}

function grid(fields: readonly Field[], names: Cells, widths: readonly number[], wraps: boolean): Layout {
  const rule = (left: string, middle: string, right: string): string =>
    `${left}${widths.map((width) => '─'.repeat(width + 2)).join(middle)}${right}\n`;
  const right = fields.map((field) => isNumeric(field.type));
  const line = (cells: Cells, paint: (text: string) => string): string => {
    let text = '│';
    cells.forEach((cell, i) => {
      const padding = ' '.repeat(Math.max(0, widths[i]! - widthOf(cell)));
      text += right[i] ? ` ${padding}${paint(cell)} │` : ` ${paint(cell)}${padding} │`;
    });
    return `${text}\n`;
  };
  const row = (cells: Cells, paint = (text: string): string => text): string => {
    if (!wraps && !cells.some((cell) => cell.includes('\n'))) return line(cells, paint);
    const blocks = cells.map((cell, i) =>
      cell.split('\n').flatMap((part) => (wraps && !right[i] ? wrap(part, widths[i]!) : part)),
    );
    const height = Math.max(...blocks.map((block) => block.length));
    return Array.from({ length: height }, (_, n) =>
      line(
        blocks.map((block) => block[n] ?? ''),
        paint,
      ),
    ).join('');
  };
  return {
    head: rule('┌', '┬', '┐') + row(names, (name) => styled(name, 'bold')) + rule('├', '┼', '┤'),
    foot: rule('└', '┴', '┘'),
    row: (cells) => row(cells),
  };
}

function records(names: Cells, screen: number): Layout {
  const margin = Math.max(...names.map(widthOf));
  const room = Math.max(LEAST_TEXT_WIDTH, screen - margin - 3);
  const entry = (name: string, cell: string): string => {
    const lines = cell.split('\n').flatMap((part) => wrap(part, room));
    return `${styled(name, 'bold')}${' '.repeat(margin - widthOf(name))} │ ${lines.join(`\n${' '.repeat(margin)} │ `)}\n`;
  };
  return {
    head: '',
    foot: '',
    row: (cells, number) =>
      `${`─ row ${number} `.padEnd(Math.min(screen, 40), '─')}\n${cells.map((cell, i) => entry(names[i]!, cell)).join('')}`,
  };
}
