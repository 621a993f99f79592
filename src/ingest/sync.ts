// What a pipeline and a CTAS have in common: tables that are captured from a source and kept in a catalog.
import type { Catalog } from '../catalog/catalog.ts';
import type { CaptureSource, TableId } from '../connectors/capture.ts';
import type { JobDefinition } from '../jobs/flow.ts';
import type { CompileContext, Names } from '../sql/context.ts';
import type { Environment } from '../types/environment.ts';
import type { Options } from '../types/options.ts';
import type { SchemaPolicy } from './schema/policy.ts';
import type { Transform } from './transform/transform.ts';

export interface SinkName extends TableId {
  /** For `Sync.catalog`. A pipeline has only one, which needs no name. */
  readonly catalog?: string | undefined;
}

/** Where a captured table's rows go, and in what shape. */
export interface Destination {
  readonly table: SinkName;
  readonly transform: Transform | undefined;
  readonly policy: SchemaPolicy;
  /** The remaining members describe the table if it has to be created. */
  readonly partitionKeys: readonly string[];
  /** They were given for every table, so those that need a primary key are left out where there is none. */
  readonly sharedOptions: Options;
  readonly options: Options;
  readonly comment?: string | undefined;
  /** The user has asked that a key may move between partitions. */
  readonly crossPartition?: boolean;
}

export interface Sync extends Pick<JobDefinition, 'name' | 'fingerprint'> {
  readonly source: CaptureSource;
  /** For what connects to the source by itself. Absent if there are several. */
  readonly origin?: { readonly type: string; readonly options: Options } | undefined;
  /** The keys of the source's metadata that transforms use. */
  readonly metadata: readonly string[];
  includes(table: TableId): boolean;
  /** At least one for each table that is included, and no sink twice. */
  destinations(table: TableId): readonly Destination[];
  /** A warning for each of the user's rules that applies to none of these tables. */
  unusedRules?(tables: readonly TableId[]): string[];
  catalog(name: string | undefined): Promise<Catalog>;
  /** Whether a table that exists already is checked, unless its own option says so. */
  readonly checksExisting: boolean;
  readonly commitUser?: string | undefined;
  /** Options that apply while the job writes, and are not stored. */
  readonly writeOptions: Options;
  readonly expressions: Pick<CompileContext, 'timeZone' | 'database'> & { readonly functions: Names['function'] };
  readonly environment: Environment;
  /** How the user has a table copied again, to end a sentence such as "drop the table and …". */
  howToReload(table: TableId): string;
}

export const labelOf = ({ database, name }: TableId): string => `${database}.${name}`;

/** Equal for equal names, whatever characters they hold. */
export const keyOf = ({ catalog, database, name }: SinkName): string => JSON.stringify([catalog, database, name]);

/** Undefined if no rule sends the table to that sink. */
export const destinationOf = (sync: Sync, source: TableId, sink: SinkName): Destination | undefined =>
  sync.destinations(source).find(({ table }) => keyOf(table) === keyOf(sink));
