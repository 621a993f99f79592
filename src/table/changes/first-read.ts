// A snapshot's rows in steps of bounded size, which a later run can take up again.

import { column } from '../../engine/relation.ts';
import { selectList } from '../../engine/sql-text.ts';
import type { Work } from '../../engine/work.ts';
import { allOf, type Predicate, predicateSql } from '../../expr/predicate.ts';
import type { DataFile } from '../../format/manifest.ts';
import { isFloating } from '../../types/data-type.ts';
import { compareRows, type Datum } from '../../types/datum.ts';
import { contentFields, withContent, withDescriptors } from '../blob/content.ts';
import type { BucketFiles } from '../log/live-files.ts';
import { placeFiles } from '../scan/deletion-vectors.ts';
import { mergeSections } from '../scan/merged.ts';
import { allFields, columnList, readRecords } from '../scan/records.ts';
import { planScan, type ScanMode, scanBuckets, type TableRead } from '../scan/scan.ts';
import type { Table } from '../table.ts';
import { joinRanges, partsOf, rowsInMainFiles } from '../tracking/ranges.ts';
import { changeOptions, STEP_ROWS } from './options.ts';

/** Sections are counted in an order that the snapshot alone decides. One that is too large is read in pieces. */
export type FirstReadPlace = Readonly<{ section: number; piece: number; pieces: number; rows: number }>;

export const FIRST_PLACE: FirstReadPlace = { section: 0, piece: 0, pieces: 1, rows: 0 };

const SAMPLES_PER_PIECE = 16;

const sum = (sections: readonly BucketFiles[], of: (file: DataFile) => number): number =>
  sections.reduce((total, { files }) => files.reduce((part, file) => part + of(file), total), 0);
const rowsIn = (sections: readonly BucketFiles[]): number => rowsInMainFiles(sections.flatMap(({ files }) => files));

export class FirstRead {
  readonly estimatedRows: number;
  place: FirstReadPlace;
  private readonly sections: readonly BucketFiles[];
  private readonly stepBytes: number;
  /** Where the pieces of a section meet. */
  private bounds: { readonly section: number; readonly keys: readonly Datum[] } | undefined;

  constructor(
    table: Table,
    buckets: readonly BucketFiles[],
    place: FirstReadPlace | undefined,
    private readonly mode: ScanMode,
  ) {
    this.stepBytes = changeOptions.stepSize.read(table.options);
    this.estimatedRows = rowsIn(buckets);
    this.place = place ?? FIRST_PLACE;
    this.sections = place || this.stepsFor(buckets) > 1 ? sectionsInOrder(table, buckets) : buckets;
  }

  get done(): boolean {
    return this.place.section >= this.sections.length;
  }

  /** The next rows, with the read's columns as `c0`, `c1`, …; undefined if the filter leaves no file of them. */
  async step(work: Work, table: Table, read: TableRead): Promise<{ sql: string | undefined; rowCount: number }> {
    const { sections, place } = this;
    const first = sections[place.section];
    if (!first) return { sql: undefined, rowCount: 0 };
    const pieces = place.piece > 0 ? place.pieces : canSplit(table) ? Math.ceil(this.stepsFor([first])) : 1;
    let end = place.section + 1;
    for (let load = this.stepsFor([first]); pieces <= 1 && end < sections.length; end++) {
      load += this.stepsFor([sections[end]!]);
      if (load > 1) break;
    }
    const taken = sections.slice(place.section, end);
    const matches = (await planScan(table, taken, read.filter)).length > 0;
    const isPiece = matches && pieces > 1;
    const rowCount = Math.ceil(rowsIn(taken) / (isPiece ? pieces : 1));
    const sql = isPiece
      ? await this.piece(work, table, read, pieces)
      : matches
        ? (await scanBuckets(work, table, taken, read, this.mode)).sql
        : undefined;
    const rows = Math.min(this.estimatedRows, place.rows + rowCount);
    this.place =
      isPiece && place.piece + 1 < pieces
        ? { section: place.section, piece: place.piece + 1, pieces, rows }
        : { section: end, piece: 0, pieces: 1, rows };
    return { sql, rowCount: matches ? rowCount : 0 };
  }

  private stepsFor(sections: readonly BucketFiles[]): number {
    return sum(sections, (file) =>
      Math.max(file.rowCount / STEP_ROWS, Math.min(file.rowCount, file.size / this.stepBytes)),
    );
  }

  /** Of a file without a key, a range of positions; otherwise a range of the key's first column. */
  private async piece(work: Work, table: Table, { columns, filter }: TableRead, pieces: number): Promise<string> {
    const { piece, section: index } = this.place;
    const section = this.sections[index]!;
    const [key] = table.trimmedKey;
    const selected =
      selectList(columns.map((position) => `piece.${column(position)}`)) + (this.mode.keepRetractions ? ', kind' : '');
    if (key === undefined) {
      const [from, to] = [piece, piece + 1].map((i) => Math.floor((rowsIn([section]) * i) / pieces));
      const [files, fields] = [await placeFiles(table, section, 0), [...new Set(columns)]];
      const all = await readRecords(work, withDescriptors(table), files, fields);
      const records = `SELECT * FROM (${all}) WHERE pos >= ${from} AND pos < ${to}`;
      return `SELECT ${selected} FROM (${await withContent(work, table, files, records, contentFields(table, fields))}) AS piece`;
    }
    if (this.bounds?.section !== index)
      this.bounds = { section: index, keys: await boundsOf(work, table, section, pieces) };
    const edge = (i: number, operator: '>=' | '<'): Predicate[] =>
      i > 0 && i < pieces ? [{ kind: 'compare', column: key, operator, value: this.bounds!.keys[i]! }] : [];
    const range = allOf([...edge(piece, '>='), ...edge(piece + 1, '<')]);
    const fields = [...new Set([key, ...columns])];
    const { sql } = await scanBuckets(
      work,
      table,
      [section],
      { columns: fields, filter: allOf([filter, range]) },
      this.mode,
    );
    return `SELECT ${selected} FROM (${sql}) AS piece(${columnList(fields)}) WHERE ${predicateSql(range, table.typesOf(allFields(table)))}`;
  }
}

/** Statistics cannot tell where NaN lies among the keys. */
const canSplit = (table: Table): boolean => !table.typesOf(table.trimmedKey.slice(0, 1)).some(isFloating);

/** Each piece's first key, from an even sample of the section's. */
async function boundsOf(work: Work, table: Table, section: BucketFiles, pieces: number): Promise<Datum[]> {
  const key = table.trimmedKey.slice(0, 1);
  const stride = Math.ceil(rowsIn([section]) / (pieces * SAMPLES_PER_PIECE));
  const files = section.files.map((file) => ({ bucket: section, file }));
  const records = await readRecords(work, table, files, key);
  const sample = await work.rows(
    `SELECT ${columnList(key)} FROM (${records}) WHERE pos % ${stride} = 0 ORDER BY 1`,
    table.typesOf(key),
  );
  return Array.from({ length: pieces }, (_, i) => sample[Math.floor((sample.length * i) / pieces)]![0]!);
}

/** Each as a bucket of just those files that must be read together. */
function sectionsInOrder(table: Table, buckets: readonly BucketFiles[]): BucketFiles[] {
  const byWriting = (left: DataFile, right: DataFile): number =>
    Number(left.minSequence - right.minSequence) ||
    (left.creationTime ?? 0) - (right.creationTime ?? 0) ||
    left.name.length - right.name.length ||
    (left.name < right.name ? -1 : 1);
  return buckets
    .toSorted(
      (left, right) =>
        compareRows(left.partition.values, right.partition.values) ||
        Buffer.compare(left.partition.bytes, right.partition.bytes) ||
        left.bucket - right.bucket,
    )
    .flatMap((bucket) => {
      const files = bucket.files.toSorted(byWriting).map((file) => ({ bucket, file }));
      const sections =
        table.primaryKey.length > 0 ? mergeSections(table, files) : joinRanges(table, files).map((placed) => [placed]);
      return sections.map((section) => ({ ...bucket, files: section.flatMap(partsOf) }));
    });
}
