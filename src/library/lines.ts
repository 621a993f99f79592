// Rows as lines of text. The engine makes a stream on one thread, so this one prints all that it can print faster.
import { byteCells, type Respell } from '../engine/cells/bytes.ts';
import type { Cells } from '../engine/cells/cells.ts';
import { hasPlainCells, plainCells } from '../engine/cells/plain.ts';
import type { Relation } from '../engine/relation.ts';
import { selectList } from '../engine/sql-text.ts';
import type { Vector } from '../engine/vector.ts';
import type { Work } from '../engine/work.ts';
import { copyViewed, viewOf } from '../types/bytes/views.ts';
import type { DataType } from '../types/data-type.ts';

export interface LineCell {
  /** The engine's SQL for a text, or for a value that `hasPlainCells`. */
  readonly sql: string;
  readonly type: DataType;
  /** The fixed text in front of it. */
  readonly lead: string;
  readonly isQuoted?: boolean;
  readonly respell?: Respell;
}

export interface LineForm {
  readonly cells: readonly LineCell[];
  readonly nullText: string;
  readonly ending: string;
}

export interface Lines {
  readonly bytes: Buffer;
  /** Where each line ends. */
  readonly ends: Uint32Array;
}

const QUOTE = 0x22;

export async function* printLines(work: Work, relation: Relation, form: LineForm): AsyncIterable<Lines> {
  const sql = `SELECT ${selectList(form.cells.map((cell) => cell.sql))} FROM (${relation.sql})`;
  const print = linePrinter(form);
  for await (const vectors of work.vectors({ sql, types: form.cells.map((cell) => cell.type) })) yield print(vectors);
}

function linePrinter({ cells, nullText, ending }: LineForm): (vectors: readonly Vector[]) => Lines {
  const constant = (text: string): DataView => viewOf(Buffer.from(text));
  const leads = cells.map(({ lead, isQuoted }) => constant(isQuoted ? `${lead}"` : lead));
  const nulls = cells.map(({ lead }) => constant(lead + nullText));
  const isQuoted = cells.map((cell) => cell.isQuoted === true);
  const end = constant(ending);
  const fixedRoom = nulls.reduce((sum, text) => sum + text.byteLength + '""'.length, end.byteLength);
  return (vectors) => {
    const { length } = vectors[0]!;
    const columns = vectors.map(
      (vector, i): Cells => (hasPlainCells(vector.type) ? plainCells(vector) : byteCells(vector, cells[i]!.respell)),
    );
    const bytes = Buffer.allocUnsafe(columns.reduce((sum, { room }) => sum + room, length * fixedRoom));
    const into = viewOf(bytes);
    const ends = new Uint32Array(length);
    for (let row = 0, at = 0; row < length; ends[row++] = at) {
      for (let i = 0; i < columns.length; i++) {
        if (vectors[i]!.isNull(row)) at = putConstant(nulls[i]!, into, at);
        else {
          at = columns[i]!.put(row, into, putConstant(leads[i]!, into, at));
          if (isQuoted[i]) bytes[at++] = QUOTE;
        }
      }
      at = putConstant(end, into, at);
    }
    return { bytes: bytes.subarray(0, ends[length - 1]), ends };
  };
}

function putConstant(text: DataView, into: DataView, at: number): number {
  const { byteLength } = text;
  copyViewed(text, 0, byteLength, into, at);
  return at + byteLength;
}
