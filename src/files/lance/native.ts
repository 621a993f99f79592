// Versions 2.1 and later have a dozen compressions, and are left to Lance's own code. Its package takes 180 MB, so it
// is an optional peer. It opens only data sets, so a file is dressed up as one.
import { mkdir, symlink, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import type { Work } from '../../engine/work.ts';
import { bytesOf } from '../../types/bytes/views.ts';
import { LochanError } from '../../types/errors.ts';
import type { LocalFile } from '../file-format.ts';
import { arrowPages } from './arrow-batch.ts';
import type { FileMetadata } from './layout.ts';
import { datasetManifest, MAGIC, type StoredField } from './metadata.ts';
import type { Page } from './page.ts';

/** What is used of the package is internal to it, so no other version will do. */
export const NATIVE_VERSION = '0.37.1';
const DATASET = 'file';
const DATA_FILE = 'data.lance';

interface Closable {
  close(): void;
}

interface NativeTable extends Closable {
  query(): { execute(batchRows: number): Promise<{ next(): Promise<Buffer | null> }> };
}

interface Native {
  readonly Connection: {
    new: (folder: string, options: object) => Promise<Closable & { openTable(name: string): Promise<NativeTable> }>;
  };
}

function nativePackage(): string {
  const { platform, arch } = process;
  const { glibcVersionRuntime } = (process.report.getReport() as { header: { glibcVersionRuntime?: string } }).header;
  const library = platform === 'win32' ? '-msvc' : platform !== 'linux' ? '' : glibcVersionRuntime ? '-gnu' : '-musl';
  return `@lancedb/lancedb-${platform}-${arch}${library}`;
}

let loaded: Native | undefined;

function loadNative(file: LocalFile, version: string): Native {
  try {
    loaded ??= createRequire(import.meta.url)(nativePackage()) as Native;
    return loaded;
  } catch (cause) {
    const remedy = `run 'npm install ${nativePackage()}@${NATIVE_VERSION}' where Lochan is installed`;
    const problem = `${file.path} has version ${version} of the Lance format, which needs Lance's native package`;
    throw new LochanError('unsupported', `${problem}; ${remedy}`, { cause });
  }
}

/** For each batch of rows, a page for each of `wanted`, which are whole top-level fields of the file, in its order. */
export async function* nativeBatches(
  work: Work,
  file: LocalFile,
  metadata: FileMetadata,
  wanted: readonly StoredField[],
  batchRows: number,
): AsyncIterable<Page[]> {
  const { Connection } = loadNative(file, metadata.version);
  await file.fetch?.([{ offset: 0, length: file.size }]);
  const folder = await work.scratchPath();
  const dataset = join(folder, `${DATASET}.lance`);
  for (const name of ['data', '_versions']) await mkdir(join(dataset, name), { recursive: true });
  await symlink(resolve(file.path), join(dataset, 'data', DATA_FILE));
  await writeFile(join(dataset, '_versions', '1.manifest'), manifestOf(file, metadata, wanted));
  const connection = await Connection.new(folder, {});
  let table: NativeTable | undefined;
  try {
    table = await connection.openTable(DATASET);
    const batches = await table.query().execute(batchRows);
    for (let batch = await batches.next(); batch; batch = await batches.next()) yield arrowPages(batch, wanted);
  } finally {
    table?.close();
    connection.close();
  }
}

function manifestOf(
  file: LocalFile,
  { version, rowCount, fields }: FileMetadata,
  wanted: readonly StoredField[],
): Uint8Array[] {
  // In these versions only the leaves have columns.
  const parents = new Set(fields.map(({ parentId = 0 }) => parentId));
  const leaves = fields.map(({ id = 0 }) => id).filter((id) => !parents.has(id));
  const [major, minor] = version.split('.').map(Number);
  const dataFile = { path: DATA_FILE, fieldIds: leaves, columns: [...leaves.keys()], major, minor, size: file.size };
  const manifest = datasetManifest.encode({
    fields: wanted,
    fragments: [{ files: [dataFile], rowCount }],
    version: 1,
    format: { name: 'lance', version },
  });
  // The message with its length, and then its offset and the version of this frame, which is 0.2.
  return [bytesOf(Uint32Array.of(manifest.length)), manifest, bytesOf(Uint16Array.of(0, 0, 0, 0, 0, 2)), MAGIC];
}
