export type { Batch } from './engine/relation.ts';
export type { Progress, WorkOptions } from './engine/work.ts';
export type { RowDifference, TableReport, VerifyReport } from './ingest/verify/report.ts';
export type { Job, JobNotice, JobOptions, JobStatus } from './jobs/status.ts';
export type { ArrayBatch, ColumnArrays } from './library/arrays.ts';
export type { BlobInput } from './library/blobs.ts';
export type { Change, ChangesOptions } from './library/changes.ts';
export type { Checkup } from './library/doctor.ts';
export type { PipelineOptions } from './library/jobs.ts';
export { type ConnectOptions, connect, type ExecuteOptions, type Lake, type SessionOptions } from './library/lake.ts';
export type { LakeTable } from './library/lake-table.ts';
export type { LoadOptions, LoadResult } from './library/load.ts';
export type {
  CountResult,
  DoneResult,
  JobResult,
  QueryResult,
  RowChange,
  StatementResult,
  StreamResult,
} from './library/result.ts';
export type { RowInput } from './library/row-input.ts';
export type { Rows, ScannedRows } from './library/rows.ts';
export type { ScanOptions } from './library/scan-query.ts';
export type { Match, SearchOptions } from './library/search.ts';
export type { VerifyOptions } from './library/verify.ts';
export type { ScalarFunction } from './session/functions.ts';
export type { Finding } from './table/doctor/finding.ts';
export { type DataType, type Field, typeName } from './types/data-type.ts';
export type { Datum } from './types/datum.ts';
export type { Environment } from './types/environment.ts';
export { type ErrorKind, LochanError, type Position } from './types/errors.ts';
export type { Row, Value } from './types/values.ts';
