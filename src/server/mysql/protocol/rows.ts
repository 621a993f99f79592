// A result's rows as packets.

import { type Printing, printValue } from '../../../connectors/text/print-value.ts';
import type { Cells } from '../../../engine/cells/cells.ts';
import { numberCells } from '../../../engine/cells/numbers.ts';
import { column, type Relation } from '../../../engine/relation.ts';
import { selectList } from '../../../engine/sql-text.ts';
import { type Vector, valueWidth } from '../../../engine/vector.ts';
import type { ExpressionContext } from '../../../expr/context.ts';
import { MICROSECONDS, microsecondsSql, wallTimeSql } from '../../../expr/timestamps.ts';
import { viewOf } from '../../../types/bytes/views.ts';
import { type DataType, isBinary, isFloating, isNested, isText, isTimestamp, types } from '../../../types/data-type.ts';
import { columnType } from '../column-types.ts';
import { binaryMoments, fixedCells, shortCells, sizedCells, textMoments } from './cells.ts';
import { HEADER, type PacketRun } from './channel.ts';

/** Prepared statements are answered in binary. */
export type RowFormat = 'text' | 'binary';

/** For the values inside JSON. */
const PRINTING: Printing = { separator: ' ', instantSeparator: 'T' };
const NULL_CELL = 0xfb;
/** A binary row starts with a zero and a bit for each NULL, of which the first two are unused. */
const UNUSED_BITS = 2;

export class RowEncoder {
  constructor(
    private readonly types: readonly DataType[],
    private readonly format: RowFormat,
  ) {}

  /** The query whose vectors `encode` takes. */
  prepared(sql: string, context: ExpressionContext): Relation {
    const columns = this.types.map((type, i): [string, DataType] => {
      const value = column(i);
      if (isTimestamp(type)) return [microsecondsSql(wallTimeSql(value, type, context), type), MICROSECONDS];
      const isPrinted =
        isNested(type) ||
        type.kind === 'VARIANT' ||
        (type.kind === 'DECIMAL' && valueWidth(type) > 8) ||
        (isFloating(type) && this.format === 'text');
      return isPrinted ? [printValue(value, type, PRINTING), types.string] : [value, type];
    });
    return {
      sql: `SELECT ${selectList(columns.map(([value]) => value))} FROM (${sql})`,
      types: columns.map(([, type]) => type),
    };
  }

  encode(vectors: readonly Vector[]): PacketRun {
    const { length } = vectors[0]!;
    const isBinaryRow = this.format === 'binary';
    const lead = isBinaryRow ? 1 + Math.ceil((vectors.length + UNUSED_BITS) / 8) : 0;
    const columns = vectors.map((vector, i) => this.cellsOf(vector, this.types[i]!));
    const hasNulls = vectors.map((vector) => vector.hasNulls());
    const bytes = Buffer.allocUnsafe(columns.reduce((sum, { room }) => sum + room + length, length * (HEADER + lead)));
    const into = viewOf(bytes);
    const ends = new Uint32Array(length);
    for (let row = 0, at = 0; row < length; ends[row++] = at) {
      const start = at + HEADER;
      for (at = start; at < start + lead; at++) bytes[at] = 0;
      for (let i = 0; i < columns.length; i++) {
        if (!hasNulls[i] || !vectors[i]!.isNull(row)) at = columns[i]!.put(row, into, at);
        else if (isBinaryRow) bytes[start + 1 + ((i + UNUSED_BITS) >> 3)]! |= 1 << ((i + UNUSED_BITS) & 7);
        else bytes[at++] = NULL_CELL;
      }
    }
    return { bytes, ends };
  }

  private cellsOf(vector: Vector, declared: DataType): Cells {
    const { type } = vector;
    if (isText(type) || isBinary(type)) return sizedCells(vector);
    if (isTimestamp(type) || type.kind === 'DATE' || type.kind === 'TIME')
      return shortCells(
        vector,
        this.format === 'binary'
          ? binaryMoments(vector)
          : textMoments(vector, columnType(declared).fractionDigits ?? 0),
      );
    return this.format === 'binary' && type.kind !== 'DECIMAL'
      ? fixedCells(vector)
      : shortCells(vector, numberCells(vector));
  }
}
