import { encodeIndexManifest } from '../../format/index-manifest-codec.ts';
import type { IndexEntry, ManifestEntry, ManifestFile, Stats } from '../../format/manifest.ts';
import { encodeManifest, encodeManifestList } from '../../format/manifest-codec.ts';
import { encodeStats } from '../../format/stats.ts';
import type { NewFile } from '../../storage/file-store.ts';
import { compareDatums, type Datum } from '../../types/datum.ts';
import { option, optionTypes } from '../../types/options.ts';
import { rememberRecords } from '../log/manifests.ts';
import { decodePartition, partitionKeyOf } from '../log/partition.ts';
import type { Table } from '../table.ts';

export const manifestOptions = {
  targetSize: option(optionTypes.size, {
    key: 'manifest.target-file-size',
    default: '8 mb',
    description: 'About how large a manifest grows, before compression.',
  }),
  mergeCount: option(optionTypes.integer(1), {
    key: 'manifest.merge-min-count',
    default: '30',
    description: 'How many small manifests gather before a commit merges some.',
  }),
};

const TYPICAL_ENTRY_SIZE = 1024;

export function entriesPerManifest(table: Table): number {
  return Math.max(2, Math.floor(manifestOptions.targetSize.read(table.options) / TYPICAL_ENTRY_SIZE));
}

export interface ListFile {
  readonly name: string;
  readonly size: number;
}

/** The manifests and lists of one attempt to commit, encoded first so that they reach the disk together. */
export class MetadataFiles {
  private readonly files: NewFile[] = [];

  constructor(private readonly table: Table) {}

  /** Spreads the entries evenly, so that a large batch leaves no small manifest. */
  addManifests(entries: readonly ManifestEntry[]): ManifestFile[] {
    const count = Math.ceil(entries.length / entriesPerManifest(this.table));
    const boundary = (i: number): number => Math.floor((entries.length * i) / count);
    return Array.from({ length: count }, (_, i) => this.addManifest(entries.slice(boundary(i), boundary(i + 1))));
  }

  addList(manifests: readonly ManifestFile[]): ListFile {
    return this.add('manifest-list', manifests, encodeManifestList);
  }

  addIndexManifest(entries: readonly IndexEntry[]): string {
    return this.add('index-manifest', entries, encodeIndexManifest).name;
  }

  write(): Promise<void> {
    return this.table.context.store.write(this.files);
  }

  /** What cannot be deleted now is an orphan, which harms nothing. */
  async discard(): Promise<void> {
    await Promise.allSettled(this.files.map(({ path }) => this.table.context.store.delete(path)));
  }

  private addManifest(entries: readonly ManifestEntry[]): ManifestFile {
    const addedFiles = entries.filter(({ kind }) => kind === 'add').length;
    const [minBucket, maxBucket] = extremes(entries.map(({ bucket }) => bucket));
    const [minLevel, maxLevel] = extremes(entries.map(({ file }) => file.level));
    return {
      ...this.add('manifest', entries, encodeManifest),
      addedFiles,
      deletedFiles: entries.length - addedFiles,
      partitionStats: partitionStats(this.table, entries),
      schemaId: extremes(entries.map(({ file }) => file.schemaId))[1]!,
      minBucket,
      maxBucket,
      minLevel,
      maxLevel,
    };
  }

  private add<T>(
    kind: 'manifest' | 'manifest-list' | 'index-manifest',
    records: readonly T[],
    encode: (records: readonly T[]) => Buffer,
  ): ListFile {
    const name = this.table.paths.newManifestName(kind);
    const bytes = encode(records);
    this.files.push({ path: this.table.paths.manifest(name), bytes });
    rememberRecords(this.table, name, records);
    return { name, size: bytes.length };
  }
}

function extremes<T extends Datum>(values: readonly T[]): [min?: T, max?: T] {
  let min: T | undefined = values[0];
  let max = min;
  for (const value of values) {
    // A NaN takes over both ends, which leaves the column without bounds.
    if (Number.isNaN(value)) return [value, value];
    if (compareDatums(value, min!) < 0) min = value;
    if (compareDatums(value, max!) > 0) max = value;
  }
  return [min, max];
}

function partitionStats(table: Table, entries: readonly ManifestEntry[]): Stats {
  const distinct = new Map(entries.map(({ partition }) => [partitionKeyOf(partition), partition]));
  const decoded = new Map([...distinct].map(([key, bytes]) => [key, decodePartition(table, bytes).values]));
  const rows = entries.map(({ partition }) => decoded.get(partitionKeyOf(partition))!);
  const columns = table.partitionKey.map((_, i) => {
    const values = rows.map((row) => row[i]!).filter((value) => value !== null);
    const [min = null, max = null] = extremes(values);
    return { min, max, nullCount: rows.length - values.length };
  });
  return encodeStats(columns, table.typesOf(table.partitionKey));
}
