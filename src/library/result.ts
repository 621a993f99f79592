import { type Batch, batchOf } from '../engine/relation.ts';
import type { Work } from '../engine/work.ts';
import type { Job } from '../jobs/status.ts';
import type { Outcome } from '../session/outcome.ts';
import type { Statement } from '../sql/parse/ast.ts';
import type { Field } from '../types/data-type.ts';
import type { Position } from '../types/errors.ts';
import { type Row, rowMaker } from '../types/values.ts';
import { resultText, type TextFormat } from './result-text.ts';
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
  /** One array per field, of raw `Datum`s. If the rows are changes, one more array has each one's `RowKind`. */
  columns(): AsyncIterable<Batch>;
  /** The rows as CSV with a header, or as JSON lines, in pieces of whole lines. */
  format(format: TextFormat): AsyncIterable<string>;
}

export type StatementResult = DoneResult | CountResult | JobResult | QueryResult;

export function resultOf(
  statement: Statement,
  outcome: Outcome,
  work: Work,
  explain: (error: unknown) => unknown,
): StatementResult {
  const ran = { text: statement.text, position: statement.at };
  if (outcome.kind === 'done' || outcome.kind === 'count' || outcome.kind === 'job') return { ...ran, ...outcome };
  const { fields } = outcome;
  const columns = async function* (): AsyncIterable<Batch> {
    try {
      if (outcome.kind === 'relation') yield* work.batches(outcome.relation);
      else if (outcome.rows.length > 0) yield batchOf(outcome.rows, fields.length);
    } catch (error) {
      throw explain(error);
    }
  };
  const format = async function* (name: TextFormat): AsyncIterable<string> {
    try {
      const types = fields.map((field) => field.type);
      yield* resultText(
        work,
        outcome.kind === 'relation' ? outcome.relation : await work.load(types, columns()),
        fields,
        name,
      );
    } catch (error) {
      throw explain(error);
    }
  };
  return { ...ran, kind: 'rows', fields, columns, format, rows: new Rows(() => objectBatches(fields, columns())) };
}

export async function* objectBatches(fields: readonly Field[], batches: AsyncIterable<Batch>): AsyncIterable<Row[]> {
  const makeRows = rowMaker(fields);
  for await (const batch of batches) yield makeRows(batch.columns, batch.length);
}
