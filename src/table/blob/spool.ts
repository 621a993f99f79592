// Blobs on their way into a table wait in a scratch file, so that the engine stages and sorts only their descriptors.
import { column } from '../../engine/relation.ts';
import type { Work } from '../../engine/work.ts';
import { workFunction } from '../../engine/work-function.ts';
import { type BlobDescriptor, encodeDescriptor, findDescriptor } from '../../files/blob/descriptor.ts';
import { BLOB_SUFFIX } from '../../files/blob/layout.ts';
import { LocalOutput } from '../../files/local-output.ts';
import { isBlob, types } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import { invalid } from '../../types/errors.ts';
import { allFields } from '../scan/records.ts';
import type { Table } from '../table.ts';
import { blobOptions } from './options.ts';

const openSpools = new Set<string>();

export class BlobSpool {
  private constructor(private readonly output: LocalOutput) {}

  static async open(work: Work): Promise<BlobSpool> {
    const output = new LocalOutput(await work.scratchPath());
    openSpools.add(output.path);
    work.defer(() => {
      openSpools.delete(output.path);
      output.close();
    });
    return new BlobSpool(output);
  }

  /** Gives the descriptor. */
  add(bytes: Uint8Array): Buffer {
    const offset = this.output.size;
    this.output.write([bytes]);
    return this.since(offset);
  }

  /** One at a time. */
  async addStream(pieces: AsyncIterable<Uint8Array>): Promise<Buffer> {
    const offset = this.output.size;
    for await (const piece of pieces) this.output.write([piece]);
    return this.since(offset);
  }

  private since(offset: number): Buffer {
    return encodeDescriptor({ location: this.output.path, offset, length: this.output.size - offset });
  }
}

export const blobFields = (table: Table): number[] =>
  allFields(table).filter((position) => isBlob(table.fields[position]!.type));

/** The query with a descriptor in place of each blob. */
export async function spoolBlobs(work: Work, table: Table, query: string, blobs = blobFields(table)): Promise<string> {
  if (blobs.length === 0) return query;
  const spool = await BlobSpool.open(work);
  const admit = admission(table);
  const call = workFunction(work, {
    parameters: [types.bytes],
    returns: types.bytes,
    compute([values], length) {
      const descriptors = new Array<Datum>(length).fill(null);
      values!.forEachBytes((row, bytes, start, size) => {
        const value = bytes.subarray(start, start + size);
        const given = findDescriptor(value);
        descriptors[row] = given ? encodeDescriptor(admit(given)) : spool.add(value);
      });
      return descriptors;
    },
  });
  return `SELECT * REPLACE (${blobs.map((position) => `${call(column(position))} AS ${column(position)}`)}) FROM (${query})`;
}

/** Bytes from a stranger may spell a descriptor, so one that names an ordinary file is followed only on request. */
function admission(table: Table): (blob: BlobDescriptor) => BlobDescriptor {
  const admitted = new Set<string>();
  return (blob) => {
    const { location } = blob;
    if (admitted.has(location) || openSpools.has(location)) return blob;
    if (!location.endsWith(BLOB_SUFFIX) && !blobOptions.asDescriptor.read(table.options)) {
      throw invalid(
        `a value for table ${table.name} is a descriptor of ${location}, which is no blob file; to copy that file into the table, write with the option 'blob-as-descriptor' = 'true'`,
      );
    }
    if (!table.paths.isOwn(location)) table.context.checkExternalPath?.(location);
    admitted.add(location);
    return blob;
  };
}
