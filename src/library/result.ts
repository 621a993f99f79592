import { type Batch, batchOf } from '../engine/relation.ts';
import type { Vector } from '../engine/vector.ts';
import type { Work } from '../engine/work.ts';
import type { Job } from '../jobs/status.ts';
import type { Outcome, Piece } from '../session/outcome.ts';
import type { Statement } from '../sql/parse/ast.ts';
import type { Field } from '../types/data-type.ts';
import { ROW_KIND_NAMES, type RowKind } from '../types/datum.ts';
import { invalid, type Position } from '../types/errors.ts';
import { type Row, rowMaker } from '../types/values.ts';
import { type ArrayBatch, arrayBatches } from './arrays.ts';
import { objectReader } from './objects.ts';
import { resultText, shownFields, type TextFormat, withKindField } from './result-text.ts';
import { Rows } from './rows.ts';

interface Ran {
  /** The statement as it was written. */
  readonly text: string;
  readonly position: Position;
}

/** A statement without a result, such as CREATE TABLE. */
export interface DoneResult extends Ran {
  readonly kind: 'done';
}

/** INSERT, UPDATE, DELETE, MERGE or CREATE TABLE AS, once it is committed. */
export interface CountResult extends Ran {
  readonly kind: 'count';
  readonly count: number;
}

/** A statement that has started a job, such as a streaming INSERT. The script goes on beside it. */
export interface JobResult extends Ran {
  readonly kind: 'job';
  readonly job: Job;
}

/** A query runs as it is read, which must happen before the script's next result is asked for. */
export interface QueryResult extends Ran {
  readonly kind: 'rows';
  readonly fields: readonly Field[];
  /** One object per row. */
  readonly rows: Rows<Row>;
  /** One array per field, of raw `Datum`s. In a stream, one more array has each one's `RowKind`. */
  columns(): AsyncIterable<Batch>;
  /** Like `columns`, in typed arrays: no JavaScript value is made of any cell. */
  arrays(): AsyncIterable<ArrayBatch>;
  /** The rows as CSV with a header, or as JSON lines, in pieces of whole lines. */
  format(format: TextFormat): AsyncIterable<string>;
  /** @internal Like `format`, in UTF-8. */
  formatted(format: TextFormat): AsyncIterable<Buffer>;
  /** @internal The rows as the engine has them, for printing there. */
  pieces(): AsyncIterable<Piece>;
  /** @internal Gives the errors of reading the pieces their place in the script, and takes secrets out of them. */
  explained<T>(items: AsyncIterable<T>): AsyncIterable<T>;
}

export interface RowChange<T = Row> {
  /** `+I` and `+U` bring a row, and `-U` and `-D` take one back. */
  readonly kind: (typeof ROW_KIND_NAMES)[number];
  readonly row: T;
}

/** A query in streaming mode. It runs while it is read. */
export interface StreamResult extends Omit<QueryResult, 'kind' | 'rows'> {
  readonly kind: 'changes';
  /** False if it goes on until the loop is left, or the signal aborts. */
  readonly ends: boolean;
  readonly changes: Rows<RowChange>;
}

export type StatementResult = DoneResult | CountResult | JobResult | QueryResult | StreamResult;

export function resultOf(
  statement: Statement,
  outcome: Outcome,
  work: Work,
  explain: (error: unknown) => unknown,
): StatementResult {
  const ran = { text: statement.text, position: statement.at };
  if (outcome.kind === 'done' || outcome.kind === 'count' || outcome.kind === 'job') return { ...ran, ...outcome };
  const { fields } = outcome;
  const explained = async function* <T>(items: AsyncIterable<T>): AsyncIterable<T> {
    try {
      yield* items;
    } catch (error) {
      throw explain(error);
    }
  };
  const pieces = async function* (): AsyncIterable<Piece> {
    if (outcome.kind === 'stream') yield* outcome.pieces();
    else if (outcome.kind === 'relation') yield { work, relation: outcome.relation };
    else
      yield {
        work,
        relation: await work.load(
          fields.map((field) => field.type),
          batches(),
        ),
      };
  };
  const batches = async function* (): AsyncIterable<Batch> {
    if (outcome.kind !== 'values') {
      for await (const piece of pieces()) if (piece.relation) yield* piece.work.batches(piece.relation);
    } else if (outcome.rows.length > 0) yield batchOf(outcome.rows, fields.length);
  };
  const chunks = async function* (): Chunks {
    for await (const piece of pieces()) if (piece.relation) yield* piece.work.vectors(piece.relation);
  };
  const objects = async function* (): AsyncIterable<Row[]> {
    if (outcome.kind !== 'values') yield* objectBatches(fields, chunks());
    else for await (const { columns, length } of batches()) yield rowMaker(fields)(columns, length);
  };
  const columns = (): AsyncIterable<Batch> => explained(batches());
  const formatted = (name: TextFormat): AsyncIterable<Buffer> =>
    explained(resultText(pieces(), shownFields(fields, outcome.kind === 'stream'), name));
  const format = async function* (name: TextFormat): AsyncIterable<string> {
    for await (const bytes of formatted(name)) yield bytes.toString();
  };
  const arrays = (): AsyncIterable<ArrayBatch> => explained(arrayBatches(chunks()));
  const shared = { ...ran, fields, columns, arrays, format, formatted, pieces, explained };
  return outcome.kind === 'stream'
    ? {
        ...shared,
        kind: 'changes',
        ends: outcome.ends,
        changes: new Rows(() => explained(changeBatches(fields, chunks()))),
      }
    : { ...shared, kind: 'rows', rows: new Rows(() => explained(objects())) };
}

/** All the changes, each as its row with a column for its kind. */
export async function changeRows({ ends, fields, changes, position }: StreamResult): Promise<Row[]> {
  if (!ends) {
    throw invalid('this streaming query never ends; read it with stream() or execute(), or pass { once: true }', {
      position,
    });
  }
  const { name } = withKindField(fields)[0]!;
  return (await changes.toArray()).map(({ kind, row }) => ({ [name]: kind, ...row }));
}

type Chunks = AsyncIterable<readonly Vector[]>;

export async function* changeBatches(fields: readonly Field[], chunks: Chunks): AsyncIterable<RowChange[]> {
  const read = objectReader(fields);
  for await (const vectors of chunks) {
    const kinds = vectors.at(-1)!.view(Int8Array);
    yield read(vectors).map((row, i) => ({ kind: ROW_KIND_NAMES[kinds[i] as RowKind], row }));
  }
}

export async function* objectBatches(fields: readonly Field[], chunks: Chunks): AsyncIterable<Row[]> {
  const read = objectReader(fields);
  for await (const vectors of chunks) yield read(vectors);
}
