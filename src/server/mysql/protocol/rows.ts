// A result's rows as packets. The engine prints the values, and each column is then copied into its place in all rows.
import { type Printing, printValue } from '../../../connectors/text/print-value.ts';
import { column, type Relation } from '../../../engine/relation.ts';
import { selectList } from '../../../engine/sql-text.ts';
import { type Vector, valueWidth } from '../../../engine/vector.ts';
import type { ExpressionContext } from '../../../expr/context.ts';
import { wallTimeSql } from '../../../expr/timestamps.ts';
import {
  type DataType,
  isBinary,
  isFloating,
  isInteger,
  isInterval,
  isText,
  isTimestamp,
  types,
} from '../../../types/data-type.ts';
import { type Cells, fixedCells, momentCells, momentTextCells, sizedCells } from './cells.ts';
import { HEADER, type PacketRun } from './channel.ts';

/** Prepared statements are answered in binary. */
export type RowFormat = 'text' | 'binary';

const PRINTING: Printing = { separator: ' ', instantSeparator: 'T' };
const NULL_CELL = 0xfb;
/** A binary row starts with a zero and a bit for each NULL, of which the first two are unused. */
const UNUSED_BITS = 2;

const isMoment = (type: DataType): boolean => isTimestamp(type) || type.kind === 'DATE' || type.kind === 'TIME';
const isFixed = (type: DataType): boolean =>
  isInteger(type) || isFloating(type) || isInterval(type) || type.kind === 'BOOLEAN';

export class RowEncoder {
  private readonly cells: readonly Cells[];

  constructor(
    private readonly types: readonly DataType[],
    private readonly format: RowFormat,
  ) {
    this.cells = types.map((type) => {
      if (isMoment(type)) return format === 'text' ? momentTextCells(type) : momentCells(type);
      return format === 'binary' && isFixed(type) ? fixedCells(valueWidth(type)) : sizedCells;
    });
  }

  /** The query whose vectors `encode` takes. */
  printed(sql: string, context: ExpressionContext): Relation {
    const columns = this.types.map((type, i): [string, DataType] => {
      const value = column(i);
      if (isText(type) || isBinary(type) || (this.format === 'binary' && isFixed(type))) return [value, type];
      if (type.kind === 'BOOLEAN') return [`CASE WHEN ${value} THEN '1' WHEN NOT ${value} THEN '0' END`, types.string];
      if (!isTimestamp(type)) return [printValue(value, type, PRINTING), types.string];
      return [printValue(wallTimeSql(value, type, context), types.timestamp(type.precision), PRINTING), types.string];
    });
    return {
      sql: `SELECT ${selectList(columns.map(([value]) => value))} FROM (${sql})`,
      types: columns.map(([, type]) => type),
    };
  }

  encode(vectors: readonly Vector[]): PacketRun {
    const { length } = vectors[0]!;
    const isBinaryRow = this.format === 'binary';
    const lead = HEADER + (isBinaryRow ? 1 + Math.ceil((vectors.length + UNUSED_BITS) / 8) : 0);
    const nulls = vectors.map(nullRows);

    const sizes = new Uint32Array(length).fill(lead);
    for (const [i, vector] of vectors.entries()) {
      this.cells[i]!.measure(vector, sizes);
      if (!isBinaryRow) for (const row of nulls[i]!) sizes[row]! += 1;
    }
    const places = new Uint32Array(length);
    let total = 0;
    for (let row = 0; row < length; total += sizes[row++]!) places[row] = total + lead;
    const bytes = isBinaryRow ? Buffer.alloc(total) : Buffer.allocUnsafe(total);

    if (isBinaryRow) {
      for (const [i, rows] of nulls.entries()) {
        const bit = i + UNUSED_BITS;
        for (const row of rows) bytes[places[row]! - lead + HEADER + 1 + (bit >> 3)]! |= 1 << (bit & 7);
      }
    }
    for (const [i, vector] of vectors.entries()) {
      this.cells[i]!.write(vector, bytes, places);
      if (!isBinaryRow) for (const row of nulls[i]!) bytes[places[row]!++] = NULL_CELL;
    }
    return { bytes, ends: places };
  }
}

function nullRows(vector: Vector): number[] {
  const rows: number[] = [];
  if (vector.hasNulls()) for (let row = 0; row < vector.length; row++) if (vector.isNull(row)) rows.push(row);
  return rows;
}
