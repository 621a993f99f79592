import type { BucketFunction } from '../format/binary-row.ts';
import type { TableSchema } from '../format/schema.ts';
import type { Snapshot } from '../format/snapshot.ts';
import type { FileStore } from '../storage/file-store.ts';
import type { DataType, Field } from '../types/data-type.ts';
import type { Environment } from '../types/environment.ts';
import { invalid, unsupported } from '../types/errors.ts';
import { type Options, option, optionTypes } from '../types/options.ts';
import type { TableAuthority } from './authority.ts';
import { branchFolder, MAIN_BRANCH, TablePaths } from './log/paths.ts';
import { SchemaLog } from './log/schema-log.ts';
import { Sighting } from './log/sighting.ts';
import { SnapshotLog } from './log/snapshot-log.ts';
import type { TableMetastore } from './metastore.ts';

export const bucketOptions = {
  bucket: option(optionTypes.integer(-2), {
    key: 'bucket',
    default: '-1',
    description: 'Buckets per partition. -1 means dynamic buckets with a primary key, and no buckets without one.',
  }),
  bucketKey: option(optionTypes.names, {
    key: 'bucket-key',
    immutable: true,
    description: 'The columns whose hash picks the bucket; by default the primary key without partition columns.',
  }),
  bucketFunction: option(optionTypes.choice('default', 'mod', 'hive'), {
    key: 'bucket-function.type',
    default: 'default',
    immutable: true,
    description: 'How a bucket key becomes a bucket: by its hash, or as one integer modulo the count.',
  }),
};

/** Tables that share a store share their caches. */
export interface TableContext {
  readonly store: FileStore;
  readonly environment: Environment;
  /** Throws unless a file may be read where a manifest places it, outside its table. */
  readonly checkExternalPath?: ((path: string) => void) | undefined;
  /** With it, the context is that of one table and its branches. */
  readonly authority?: TableAuthority | undefined;
  /** With it too. */
  readonly metastore?: TableMetastore | undefined;
}

export interface TableLocation {
  /** The table's folder. */
  readonly path: string;
  /** What messages call it. */
  readonly name: string;
  readonly branch?: string | undefined;
  /** Shared by the handles that come of one opening of a remote table. */
  readonly sighting?: Sighting | undefined;
}

export type BucketMode = 'fixed' | 'dynamic' | 'cross-partition' | 'unaware';

/** The table with its newest schema; undefined if there is no such table or branch. */
export async function findTable(context: TableContext, location: TableLocation): Promise<Table | undefined> {
  const schemas = schemaLogAt(context, location);
  const sighting = context.store.remote && new Sighting(context.environment, snapshotLogAt(context, location).latest());
  const schema = await schemas.latest();
  return schema && new Table(context, { ...location, sighting }, schemas, schema, {});
}

export async function openTable(context: TableContext, location: TableLocation): Promise<Table> {
  const table = await findTable(context, location);
  if (table) return table;
  const { name, path, branch = MAIN_BRANCH } = location;
  throw invalid(
    branch === MAIN_BRANCH ? `table ${name} does not exist at ${path}` : `table ${name} has no branch '${branch}'`,
  );
}

/** Differs between a table and one that is made under its name after it is dropped. */
export async function birthOf(table: Table): Promise<number> {
  return (await table.schemas.get(0)).timeMillis;
}

/** True also if another table has since taken its name. */
export async function wasDropped({ schemas, schema }: Table): Promise<boolean> {
  return (await schemas.find(schema.id))?.timeMillis !== schema.timeMillis;
}

/** Publishing schema 0 here creates the table or the branch. */
export function schemaLogAt(context: TableContext, { path, branch }: Omit<TableLocation, 'name'>): SchemaLog {
  return new SchemaLog(context.store, branchFolder(path, branch ?? MAIN_BRANCH));
}

function snapshotLogAt({ store, authority }: TableContext, location: TableLocation): SnapshotLog {
  const { path, name, branch = MAIN_BRANCH } = location;
  const askLatest = authority && ((): Promise<Snapshot | undefined> => authority.latestSnapshot(branch));
  return new SnapshotLog(store, branchFolder(path, branch), name, askLatest);
}

/** Makes `next` the schema after the table's. False if another writer was first. */
export async function publishSchema(table: Table, next: TableSchema): Promise<boolean> {
  const { authority, metastore } = table.context;
  const isPublished = await (authority?.changeSchema(table, next) ?? table.schemas.publish(next));
  if (isPublished && table.branch === MAIN_BRANCH) await metastore?.describe(table.withSchema(next));
  return isPublished;
}

/** One branch of a table under one schema. It holds no snapshot, and never changes. Keys are positions in `fields`. */
export class Table {
  readonly name: string;
  readonly path: string;
  readonly branch: string;
  /** The schema's options, with the overrides of `withOptions`. */
  readonly options: Options;
  readonly fields: readonly Field[];
  readonly primaryKey: readonly number[];
  readonly partitionKey: readonly number[];
  /** The primary key without the partition columns, by which data files are sorted. */
  readonly trimmedKey: readonly number[];
  readonly paths: TablePaths;
  readonly snapshots: SnapshotLog;
  readonly sighting: Sighting | undefined;

  constructor(
    readonly context: TableContext,
    location: TableLocation,
    readonly schemas: SchemaLog,
    readonly schema: TableSchema,
    readonly overrides: Options,
    /** Parts of variants, which a scan reads as further fields. */
    private readonly parts: readonly Field[] = [],
  ) {
    this.name = location.name;
    this.path = location.path;
    this.branch = location.branch ?? MAIN_BRANCH;
    this.options = { ...schema.options, ...overrides };
    this.fields = parts.length > 0 ? [...schema.fields, ...parts] : schema.fields;
    this.primaryKey = this.positionsOf(schema.primaryKeys);
    this.partitionKey = this.positionsOf(schema.partitionKeys);
    this.trimmedKey = this.primaryKey.filter((position) => !this.partitionKey.includes(position));
    const partitionFields = this.partitionKey.map((position) => this.fields[position]!);
    // Hints do not move files.
    this.paths = new TablePaths(this.path, this.branch, partitionFields, schema.options, context);
    this.snapshots = snapshotLogAt(context, location);
    this.sighting = location.sighting;
  }

  /** The snapshot that was the newest at some time since the statement began. */
  recentSnapshot(): Promise<Snapshot | undefined> {
    return this.sighting?.recent ?? this.snapshots.latest();
  }

  /** The `bucket` option. A partition written before a rescale may have another count. */
  get bucketCount(): number {
    const count = bucketOptions.bucket.read(this.options);
    if (count === -2)
      throw unsupported(`postponed bucketing ('bucket' = '-2') in table ${this.name}`, {
        remedy: "use a table with 'bucket' = '-1' or a fixed number, or Paimon itself",
      });
    return count;
  }

  get bucketMode(): BucketMode {
    if (this.bucketCount > 0) return 'fixed';
    if (this.primaryKey.length === 0) return 'unaware';
    return this.partitionKey.every((position) => this.primaryKey.includes(position)) ? 'dynamic' : 'cross-partition';
  }

  /** The columns that pick a fixed bucket. */
  get bucketKey(): readonly number[] {
    const names = bucketOptions.bucketKey.read(this.schema.options) ?? [];
    return names.length > 0 ? this.positionsOf(names) : this.trimmedKey;
  }

  get bucketFunction(): BucketFunction {
    const name = bucketOptions.bucketFunction.read(this.schema.options);
    if (name === 'hive')
      throw unsupported(`'bucket-function.type' = 'hive' in table ${this.name}`, {
        remedy: 'use a table with the default function, or Paimon itself',
      });
    return name;
  }

  typesOf(positions: readonly number[]): DataType[] {
    return positions.map((position) => this.fields[position]!.type);
  }

  withOptions(overrides: Options): Table {
    return new Table(this.context, this, this.schemas, this.schema, { ...this.overrides, ...overrides }, this.parts);
  }

  withPart(part: Field): Table {
    return new Table(this.context, this, this.schemas, this.schema, this.overrides, [...this.parts, part]);
  }

  withSchema(schema: TableSchema): Table {
    return new Table(this.context, this, this.schemas, schema, this.overrides);
  }

  /** The same table with its newest schema. */
  async reopen(): Promise<Table> {
    return (await openTable(this.context, this)).withOptions(this.overrides);
  }

  private positionsOf(names: readonly string[]): number[] {
    return names.map((name) => {
      const position = this.fields.findIndex((field) => field.name === name);
      if (position < 0) throw invalid(`table ${this.name} has no column '${name}' for its key`);
      return position;
    });
  }
}
