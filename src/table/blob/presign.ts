// URLs that give exactly one blob, to anyone, for a short time.

import { posix } from 'node:path';
import { type BlobDescriptor, encodeDescriptor } from '../../files/blob/descriptor.ts';
import { copiesOf } from '../../storage/file-store.ts';
import type { Copies } from '../../storage/remote/client.ts';
import { sha256 } from '../../types/digest.ts';
import { invalid, unsupported } from '../../types/errors.ts';
import { MILLIS_PER_DAY } from '../../types/temporal.ts';
import type { Table } from '../table.ts';
import { BlobSource } from './source.ts';
import { ownBlob, requireRecord } from './stored.ts';

/** The most that S3 and OSS allow. */
const LONGEST_VALIDITY = 7 * MILLIS_PER_DAY;
/** URLs that expire within the same hour share a copy. */
const COPY_PERIOD = 3_600_000;
const COPY_NAME = /\/_bloburl_[\da-f]{64}_(\d+)$/;

/** A server's way to hand out a blob of the local disk. `expires` is in milliseconds since 1970. */
export type LocalLinks = (blob: BlobDescriptor, expires: number) => string;

export type Presigner = (descriptor: Uint8Array, validity: number) => Promise<string>;

/** In milliseconds. */
export function requireValidity(validity: number): void {
  if (validity > 0 && validity <= LONGEST_VALIDITY && validity % 1000 === 0) return;
  throw invalid(`a presigned URL must be valid for whole seconds, from 1 up to 7 days, not for ${validity / 1000} s`);
}

/** Throws if no blob of the table can have a URL. */
export function presignerOf(table: Table, local: LocalLinks | undefined): Presigner {
  const { store, environment } = table.context;
  const copies = copiesOf(store);
  if (store.remote && !copies)
    throw unsupported(`a presigned URL for table ${table.name}, which is stored on HDFS,`, {
      remedy: 'select the blob itself',
    });
  if (!copies && !local) {
    throw invalid(
      `table ${table.name} is on the local disk, so only a server can give out its blobs; run the query through 'lochan serve'`,
    );
  }
  return async (descriptor, validity) => {
    requireValidity(validity);
    const blob = ownBlob(table, descriptor);
    const source = new BlobSource(table, { readAhead: 0 });
    await requireRecord(source, blob).finally(() => source.close());
    const expires = environment.now() + validity;
    return copies ? copies.presign(await copyOf(table, copies, blob, expires), validity / 1000) : local!(blob, expires);
  };
}

/** A signature cannot bind a URL to a range, so the blob becomes an object of its own, beside its file. */
async function copyOf(table: Table, copies: Copies, blob: BlobDescriptor, expires: number): Promise<string> {
  const fingerprint = sha256(encodeDescriptor(blob));
  // The period to spare covers the time that the copy takes.
  const neededUntil = (Math.ceil(expires / COPY_PERIOD) + 1) * COPY_PERIOD;
  const path = `${posix.dirname(blob.location)}/_bloburl_${fingerprint}_${neededUntil}`;
  const known = await table.context.store.remote!.status(path);
  if (known?.size !== blob.length) await copies.copyRange(blob.location, path, blob);
  return path;
}

/** Whether the file is a blob's copy to which a URL may still lead. */
export const isLinkedCopy = (path: string, now: number): boolean => Number(COPY_NAME.exec(path)?.[1]) > now;
