import { posix } from 'node:path';
import type { DataFile, IndexFile } from '../../format/manifest.ts';
import { partitionPath } from '../../format/partition-path.ts';
import { serviceOf } from '../../storage/locations.ts';
import type { Field } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import { corrupt, invalid, unsupported } from '../../types/errors.ts';
import { type Options, option, optionTypes } from '../../types/options.ts';
import type { TableContext } from '../table.ts';

export const pathOptions = {
  dataPrefix: option(optionTypes.text, {
    key: 'data-file.prefix',
    default: 'data-',
    description: 'How the names of data files start.',
  }),
  changelogPrefix: option(optionTypes.text, {
    key: 'changelog-file.prefix',
    default: 'changelog-',
    description: 'How the names of changelog files start.',
  }),
  dataDirectory: option(optionTypes.text, {
    key: 'data-file.path-directory',
    immutable: true,
    description: "A folder within the table's own that holds the partitions.",
  }),
  indexBesideData: option(optionTypes.boolean, {
    key: 'index-file-in-data-file-dir',
    default: 'false',
    immutable: true,
    description: "Whether index files lie in their bucket's folder instead of in `index/`.",
  }),
};

export const MAIN_BRANCH = 'main';

/** A bucket of a partition. `BucketFiles` is one. */
export interface BucketPlace {
  readonly partition: { readonly values: readonly Datum[] };
  readonly bucket: number;
}

/** The path of `name` in `folder`. Names come from users and from metadata, and none may lead elsewhere. */
export function childPath(folder: string, name: string): string {
  if (/^\.{0,2}$|[/\\\0]/.test(name)) throw invalid(`'${name}' cannot be the name of a file in ${folder}`);
  return `${folder}/${name}`;
}

/** The folder that holds a branch's `schema`, `snapshot`, `tag` and `consumer` folders. */
export function branchFolder(tablePath: string, branch: string): string {
  return branch === MAIN_BRANCH ? tablePath : childPath(`${tablePath}/branch`, `branch-${branch}`);
}

/** Where a table's files lie, and what new ones are called. */
export class TablePaths {
  readonly branchFolder: string;
  private uuid: string | undefined;
  private count = 0;

  constructor(
    private readonly root: string,
    branch: string,
    private readonly partitionFields: readonly Field[],
    private readonly options: Options,
    private readonly context: Pick<TableContext, 'environment' | 'checkExternalPath'>,
  ) {
    this.branchFolder = branchFolder(root, branch);
  }

  manifest(name: string): string {
    return childPath(`${this.root}/manifest`, name);
  }

  statistics(name: string): string {
    return childPath(`${this.root}/statistics`, name);
  }

  /** Relative to the data folder, such as `dt=19782/hour=3`; empty without partitions. */
  partitionName(values: readonly Datum[]): string {
    return partitionPath(this.partitionFields, values, this.options);
  }

  bucketFolder({ partition, bucket }: BucketPlace): string {
    const directory = pathOptions.dataDirectory.read(this.options) ?? '';
    const steps = `${directory}/${this.partitionName(partition.values)}/bucket-${bucket}`.split('/');
    return steps.filter((step) => step !== '').reduce(childPath, this.root);
  }

  /** A data file or a changelog file. */
  dataFile(place: BucketPlace, file: Pick<DataFile, 'name' | 'externalPath'>): string {
    return file.externalPath
      ? this.externalFile(file.externalPath, file.name)
      : childPath(this.bucketFolder(place), file.name);
  }

  /** The data file, and the extra files that lie beside it. */
  dataFileWithExtras(place: BucketPlace, file: DataFile): string[] {
    const path = this.dataFile(place, file);
    return [path, ...file.extraFiles.map((name) => childPath(path.slice(0, path.lastIndexOf('/')), name))];
  }

  indexFile(place: BucketPlace, file: Pick<IndexFile, 'name' | 'externalPath'>): string {
    if (file.externalPath) return this.externalFile(file.externalPath, file.name);
    const besideData = pathOptions.indexBesideData.read(this.options);
    return childPath(besideData ? this.bucketFolder(place) : `${this.root}/index`, file.name);
  }

  /** A manifest can place a file anywhere, so only those in the table's folder may be deleted on its word. */
  isOwn(path: string): boolean {
    return posix.normalize(path).startsWith(posix.normalize(`${this.root}/`));
  }

  newDataName(format: string): string {
    return `${this.newName(pathOptions.dataPrefix.read(this.options))}.${format}`;
  }

  newChangelogName(format: string): string {
    return `${this.newName(pathOptions.changelogPrefix.read(this.options))}.${format}`;
  }

  newIndexName(): string {
    return this.newName('index-');
  }

  newManifestName(kind: 'manifest' | 'manifest-list' | 'index-manifest'): string {
    return this.newName(`${kind}-`);
  }

  private externalFile(location: string, name: string): string {
    const path = externalFile(this.root, location, name);
    if (!this.isOwn(path)) this.context.checkExternalPath?.(path);
    return path;
  }

  private newName(prefix: string): string {
    this.uuid ??= this.context.environment.uuid();
    return `${prefix}${this.uuid}-${this.count++}`;
  }
}

/** Java prints a path after its scheme as it is, with no percent-encoding. */
function externalFile(root: string, location: string, name: string): string {
  const path = location.replace(/^file:(\/\/)?/, '');
  if (!/^(\/|\w+:\/\/)/.test(path))
    throw corrupt(`a manifest places the file ${name} at ${location}, which is no whole path`);
  if (serviceOf(path) !== serviceOf(root))
    throw unsupported(`the external file ${location}, which is not in the same storage as its table,`, {
      remedy: 'read this table with Paimon itself',
    });
  if (!path.endsWith(`/${name}`))
    throw corrupt(`a manifest places the file ${name} at ${location}, under another name`);
  return path;
}
