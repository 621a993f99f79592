import { column, type Relation } from '../../engine/relation.ts';
import { selectList } from '../../engine/sql-text.ts';
import type { Staged, Work } from '../../engine/work.ts';
import { anyOf, type Predicate, restrictTo } from '../../expr/predicate.ts';
import type { ManifestEntry } from '../../format/manifest.ts';
import type { Snapshot } from '../../format/snapshot.ts';
import { type Field, types } from '../../types/data-type.ts';
import { invalid } from '../../types/errors.ts';
import { partitionsOf } from '../buckets/placement.ts';
import { chainRoleOf, requireUnchained } from '../chain/options.ts';
import { rewriteAppendFiles } from '../compact/append-table.ts';
import { maintain } from '../compact/maintain.ts';
import { deletionVectorOptions } from '../compact/options.ts';
import { type BucketFiles, liveBuckets } from '../log/live-files.ts';
import { bucketKeyOf, placeOf } from '../log/partition.ts';
import { mergeEngineOf } from '../merge/engines.ts';
import { requireSupport } from '../options/support.ts';
import { markDeleted, placeFiles } from '../scan/deletion-vectors.ts';
import { allFields, columnList, IS_ROW, type PlacedFile, readRecords, valueAt } from '../scan/records.ts';
import { planScan, scanBuckets, type TableRead } from '../scan/scan.ts';
import { asQueried } from '../schema/vectors.ts';
import type { Table } from '../table.ts';
import { splitsColumns, tracksRows } from '../tracking/options.ts';
import { appendWithIds, writeColumns } from '../tracking/update.ts';
import { admit } from './admit.ts';
import type { Draft } from './draft.ts';
import { entriesOf, type Revision } from './revision.ts';
import { inTurn, untilCommitted } from './turns.ts';
import { commitWrite, type PlannedWrite } from './write.ts';

/** A table's rows, with one more field: an id for each row of an append table, and NULL in a primary-key table. */
export interface RowSource {
  readonly fields: readonly Field[];
  scan(work: Work, read: TableRead): Promise<Relation>;
}

/** A row's id is its file's number times this, plus its position. */
const FILE_STRIDE = 2 ** 32;

/**
 * Runs UPDATE, DELETE or MERGE as one commit, and returns the number of rows changed. `plan` gives changes with the
 * source's fields, and its updates change only the `assigned` ones. It runs again if another writer changes the rows
 * that it read.
 */
export function modifyTable(
  work: Work,
  table: Table,
  statement: 'UPDATE' | 'DELETE' | 'MERGE',
  plan: (current: RowSource) => Promise<Relation>,
  assigned: readonly number[] = allFields(table),
): Promise<number> {
  requireSupport(table, 'read');
  requireUnchained(table, statement);
  const keyed = table.primaryKey.length > 0;
  if (keyed && statement !== 'MERGE') mergeEngineOf(table).requireStatement(statement);
  return commitWrite(work, table, async (draft, base) => {
    const current = new CurrentRows(table, base);
    const changes = await plan(current);
    const planned = keyed
      ? { changes: admit(table, withoutIds(table, changes.sql)), estimate: changes.rowCount }
      : await current.replaceRows(draft, changes, assigned);
    return { ...planned, read: anyOf(current.partitionsRead) };
  });
}

/** Removes whole partitions, in a snapshot of their own. Earlier snapshots still read them. */
export function dropPartitions(work: Work, table: Table, partitions: Predicate): Promise<void> {
  requireSupport(table, 'write');
  return inTurn(table, async () => {
    if (chainRoleOf(table)) await (await import('../chain/upkeep.ts')).requireDroppable(table, partitions);
    await untilCommitted(work, table, (draft, base) =>
      draft.commit({ kind: 'OVERWRITE', base, files: [], overwrite: partitions }),
    );
    await maintain(work, table, []);
  });
}

function withoutIds(table: Table, changes: string): Relation {
  const fields = allFields(table);
  return { sql: `SELECT ${columnList(fields)}, kind FROM (${changes})`, types: table.typesOf(fields), changes: true };
}

class CurrentRows implements RowSource {
  readonly fields: readonly Field[];
  readonly partitionsRead: Predicate[] = [];
  private readonly bucketsRead = new Map<string, BucketFiles>();
  /** The files of an append table that row ids refer to. */
  private readonly numbered: PlacedFile[] = [];
  private readonly numbers = new Map<string, number>();

  constructor(
    private readonly table: Table,
    private readonly base: Snapshot | undefined,
  ) {
    this.fields = [...table.fields.map(asQueried), { name: '$row', type: types.bigint }];
  }

  async scan(work: Work, { columns, filter, condition }: TableRead): Promise<Relation> {
    const { table } = this;
    const own = [...new Set(columns)].filter((position) => position < table.fields.length);
    const ownFilter = restrictTo(filter, allFields(table));
    this.partitionsRead.push(restrictTo(filter, table.partitionKey));
    const buckets = await liveBuckets(table, this.base, ownFilter);
    const select = (id: string, from: string): Relation => ({
      sql: `SELECT ${selectList(columns.map((position) => (position < table.fields.length ? `stored.${column(position)}` : id)))} FROM ${from}`,
      types: columns.map((position) => this.fields[position]!.type),
    });
    if (table.primaryKey.length > 0) {
      const { sql } = await scanBuckets(work, table, buckets, { columns: own, filter: ownFilter });
      return select('NULL::BIGINT', `(${sql}) AS stored${own.length > 0 ? `(${columnList(own)})` : ''}`);
    }
    for (const bucket of buckets)
      this.bucketsRead.set(bucketKeyOf({ ...bucket, partition: bucket.partition.bytes }), bucket);
    const files = (await planScan(table, buckets, ownFilter)).flat();
    const number = valueAt(
      'file',
      files.map((placed) => BigInt(this.numberOf(placed))),
      types.bigint,
    );
    return select(
      `${number} * ${FILE_STRIDE} + pos`,
      `(${await readRecords(work, table, files, own, ownFilter, { condition })}) AS stored`,
    );
  }

  /** In an append table, a changed row is taken out of its file, and its new version is appended, unless it can be updated in place. */
  async replaceRows(draft: Draft, changes: Relation, assigned: readonly number[]): Promise<PlannedWrite> {
    const { work, table } = draft;
    const staged = await work.stage(changes);
    const id = column(table.fields.length);
    const place = `${id} // ${FILE_STRIDE} AS file, ${id} % ${FILE_STRIDE} AS pos`;
    const inPlace = splitsColumns(table);
    const removed = `SELECT DISTINCT ${place} FROM ${staged.table} WHERE ${id} IS NOT NULL${inPlace ? ` AND NOT ${IS_ROW}` : ''}`;
    const marked = (await markDeleted(work, this.numbered, removed)).filter((placed, i) => placed !== this.numbered[i]);
    const byName = new Map(marked.map((placed) => [placed.file.name, placed]));
    const buckets = [...this.bucketsRead.values()].filter(({ files }) => files.some(({ name }) => byName.has(name)));
    const revisions = await Promise.all(
      buckets.map(async (bucket): Promise<Revision> => {
        const before = await placeFiles(table, bucket, 0);
        const after = before.map((placed) => byName.get(placed.file.name) ?? placed);
        return { bucket, before, after: after.filter(({ file, deleted }) => deleted?.length !== file.rowCount) };
      }),
    );
    if (!deletionVectorOptions.enabled.read(table.options)) {
      const jobs = revisions.flatMap((revision) =>
        revision.after.filter(({ deleted }) => deleted).map((placed) => ({ revision, files: [placed] })),
      );
      if (inPlace && jobs.length > 0) {
        throw invalid(
          `table ${table.name} has data evolution, so only deletion vectors can remove some of a file's rows; first run ALTER TABLE … SET ('deletion-vectors.enabled' = 'true')`,
        );
      }
      await rewriteAppendFiles(draft, jobs);
    }
    const { files, indexes } = await entriesOf(draft, revisions);
    const keepsIds = tracksRows(table);
    const updated = keepsIds ? await this.updateTracked(draft, staged, place, assigned) : [];
    const appended = `${staged.sql} WHERE ${IS_ROW}${keepsIds ? ` AND ${id} IS NULL` : ''}`;
    return {
      changes: admit(table, withoutIds(table, appended)),
      estimate: staged.rowCount,
      revised: {
        files: [...files, ...updated],
        indexes,
        partitions: partitionsOf([...buckets, ...updated.map((entry) => placeOf(table, entry))]),
      },
      rowCount: staged.rowCount,
    };
  }

  private updateTracked(
    draft: Draft,
    staged: Staged,
    place: string,
    assigned: readonly number[],
  ): Promise<readonly ManifestEntry[]> {
    const { table } = this;
    const fields = [...table.fields, this.fields.at(-1)!];
    const sql = `${staged.sql} WHERE ${IS_ROW} AND ${column(table.fields.length)} IS NOT NULL`;
    const admitted = admit(table.withSchema({ ...table.schema, fields }), { ...staged, sql, changes: true });
    const updates = {
      files: this.numbered,
      rows: `SELECT ${columnList(allFields(table))}, kind, ${place} FROM (${admitted})`,
      assigned,
    };
    return splitsColumns(table) ? writeColumns(draft, updates) : appendWithIds(draft, this.base, updates);
  }

  private numberOf(placed: PlacedFile): number {
    if (!this.numbers.has(placed.file.name)) this.numbers.set(placed.file.name, this.numbered.push(placed) - 1);
    return this.numbers.get(placed.file.name)!;
  }
}
