import type { Options } from './common.ts';
import type { Preview } from './sql.ts';

export interface ColumnDetails {
  readonly name: string;
  /** As SQL spells it, without NOT NULL. */
  readonly type: string;
  readonly nullable: boolean;
  readonly comment?: string | undefined;
  /** How a computed or metadata column gets its value. */
  readonly extras?: string | undefined;
}

export interface TableDetails {
  /** Only a Paimon table has a history, files and a check-up. */
  readonly kind: 'paimon' | 'connector' | 'view';
  readonly columns: readonly ColumnDetails[];
  readonly primaryKey: readonly string[];
  readonly partitionKeys: readonly string[];
  readonly comment?: string | undefined;
  readonly options: Options;
  /** Of the main branch. */
  readonly ddl: string;
}

export interface SnapshotSummary {
  readonly id: number;
  readonly schemaId: number;
  /** APPEND, COMPACT, OVERWRITE or ANALYZE. */
  readonly kind: string;
  readonly time: number;
  /** Stored records, which count each unmerged version of a row. */
  readonly totalRecords?: number | undefined;
  readonly deltaRecords?: number | undefined;
}

export interface TagSummary {
  readonly name: string;
  /** It may have expired, and be readable only by the tag. */
  readonly snapshot: SnapshotSummary;
}

export interface BranchSummary {
  readonly name: string;
  readonly earliest?: SnapshotSummary | undefined;
  readonly latest?: SnapshotSummary | undefined;
}

export interface TableHistory {
  /** Newest first. */
  readonly snapshots: readonly SnapshotSummary[];
  /** Pass it as `before` for older snapshots; absent if there are none. */
  readonly before?: number | undefined;
  readonly tags: readonly TagSummary[];
  /** All but the one that was asked for. */
  readonly branches: readonly BranchSummary[];
}

export interface FileTotals {
  readonly files: number;
  readonly bytes: number;
  readonly records: number;
}

export interface BucketLayout {
  /** Such as `day=2025-01-31/region=eu`; empty in a table without partitions. */
  readonly partition: string;
  readonly bucket: number;
  /** Those that have files, rising. */
  readonly levels: readonly (FileTotals & { readonly level: number })[];
}

export interface TableFiles {
  /** Absent if the table has none. */
  readonly snapshotId?: number | undefined;
  /** Over all buckets, listed or not. */
  readonly totals: FileTotals & { readonly partitions: number; readonly buckets: number };
  /** By partition and bucket. Past the limit, those with the most files. */
  readonly buckets: readonly BucketLayout[];
}

export interface Finding {
  readonly severity: 'error' | 'warning';
  readonly check: string;
  readonly message: string;
  /** The statements that mend it. */
  readonly sql?: string | undefined;
}

/** Which state of a table is meant; by default the newest of the main branch. */
export interface TableState {
  readonly branch?: string | undefined;
  readonly snapshot?: number | undefined;
  readonly tag?: string | undefined;
}

type TablePath = '/api/catalogs/:catalog/databases/:database/tables/:table';
type Route<Key extends string, Shape> = { readonly [_ in Key]: Shape };

export type TableRoutes = Route<`GET ${TablePath}`, { query: Pick<TableState, 'branch'>; answer: TableDetails }> &
  Route<`GET ${TablePath}/preview`, { query: TableState & { limit?: number | undefined }; answer: Preview }> &
  Route<
    `GET ${TablePath}/history`,
    {
      query: Pick<TableState, 'branch'> & { before?: number | undefined; limit?: number | undefined };
      answer: TableHistory;
    }
  > &
  Route<`GET ${TablePath}/files`, { query: TableState & { limit?: number | undefined }; answer: TableFiles }> &
  /** It reads every file, so it is asked for, not polled. */
  Route<`GET ${TablePath}/checkup`, { answer: readonly Finding[] }>;
