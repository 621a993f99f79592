// Which rows a search may find: those that are live and meet its filter.
import { column } from '../../engine/relation.ts';
import type { Work } from '../../engine/work.ts';
import type { Probe } from '../../format/vector-index/index-kind.ts';
import { types } from '../../types/data-type.ts';
import { type PlacedFile, readRecords } from '../scan/records.ts';
import type { Table } from '../table.ts';
import type { RowFilter } from './request.ts';
import { overlap, type Span } from './shards.ts';
import { spanOfRange } from './vectors.ts';

interface Candidates extends Span {
  /** One byte for each row of the range, unless all may be found. */
  readonly accepts: Uint8Array | undefined;
}

export type CandidateSet = readonly Candidates[];

export async function candidatesIn(
  work: Work,
  table: Table,
  ranges: readonly PlacedFile[],
  filter: RowFilter | undefined,
): Promise<CandidateSet> {
  if (!filter) return ranges.map((range) => ({ ...spanOfRange(range), accepts: undeleted(range) }));
  const found = ranges.map((range) => ({ ...spanOfRange(range), accepts: new Uint8Array(range.file.rowCount) }));
  const records = await readRecords(work, table, ranges, filter.columns, filter.predicate);
  const sql = `SELECT file::INTEGER AS ${column(0)}, pos::INTEGER FROM (SELECT file, pos FROM (${records}) WHERE ${filter.sql})`;
  for await (const vectors of work.vectors({ sql, types: [types.int, types.int] })) {
    const [files, positions] = [vectors[0]!.view(Int32Array), vectors[1]!.view(Int32Array)];
    for (let i = 0; i < files.length; i++) found[files[i]!]!.accepts[positions[i]!] = 1;
  }
  return found;
}

const ofDeleted = new WeakMap<Uint32Array, Uint8Array>();

function undeleted({ file, deleted }: PlacedFile): Uint8Array | undefined {
  if (!deleted) return undefined;
  if (!ofDeleted.has(deleted)) {
    const accepts = new Uint8Array(file.rowCount).fill(1);
    for (const position of deleted) accepts[position] = 0;
    ofDeleted.set(deleted, accepts);
  }
  return ofDeleted.get(deleted);
}

/** Undefined if every row id of the span may be found. */
export function filterFor(candidates: CandidateSet, span: Span): Probe['filter'] {
  const parts = candidates
    .filter((range) => overlap(range, span))
    .map((range) => ({ range, start: Math.max(range.start, span.start), end: Math.min(range.end, span.end) }));
  const whole = parts.reduce((sum, { range, start, end }) => sum + (range.accepts ? 0 : end - start), 0);
  if (whole === span.end - span.start) return undefined;
  const accepts = new Uint8Array(span.end - span.start);
  for (const { range, start, end } of parts) {
    if (range.accepts) accepts.set(range.accepts.subarray(start - range.start, end - range.start), start - span.start);
    else accepts.fill(1, start - span.start, end - span.start);
  }
  let count = 0;
  for (let i = 0; i < accepts.length; i++) count += accepts[i]!;
  return count === accepts.length ? undefined : { accepts, count };
}
