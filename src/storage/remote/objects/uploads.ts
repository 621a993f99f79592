// Uploads and copies: in one request up to two parts' size, and in parts beyond.

import pLimit from 'p-limit';
import { allDone } from '../../../types/all-done.ts';
import { LochanError } from '../../../types/errors.ts';
import type { ByteRange } from '../../file-store.ts';
import { encodeKey, type Query } from '../address.ts';
import type { Body, Headers } from '../http/exchange.ts';
import { BULK_BYTES } from '../http/service.ts';
import { element, textOf } from '../xml.ts';
import type { Bucket } from './bucket.ts';

export interface Target {
  readonly action: string;
  readonly key: string;
}

const MAX_PARTS = 10_000;
const PARTS_AT_ONCE = 8;
/** The bytes of a copy stay within the service, so its parts can be larger. OSS copies at most 1 GB at once. */
const COPY_PART_FACTOR = 8;
const MAX_COPY_PART = 2 ** 29;

export async function upload(bucket: Bucket, target: Target, body: Body): Promise<void> {
  const { partSize, newObjectHeaders } = bucket.settings;
  if (body.length <= 2 * partSize) {
    await bucket.send({ ...target, method: 'PUT', headers: newObjectHeaders, body, isBulk: body.length > BULK_BYTES });
    return;
  }
  await inParts(bucket, target, body.length, partSize, async (query, { offset, length }) => {
    const part =
      body instanceof Uint8Array
        ? body.subarray(offset, offset + length)
        : { ...body, offset: body.offset + offset, length };
    return (await bucket.send({ ...target, method: 'PUT', query, body: part, isBulk: true })).headers.etag;
  });
}

const copyPartSize = ({ settings }: Bucket): number => Math.min(COPY_PART_FACTOR * settings.partSize, MAX_COPY_PART);

function copySource({ dialect }: Bucket, key: string): Headers {
  return { [`${dialect.headerPrefix}copy-source`]: `/${dialect.bucket}/${encodeKey(key)}` };
}

export async function copyObject(bucket: Bucket, target: Target, sourceKey: string, size: number): Promise<void> {
  if (size > copyPartSize(bucket)) return copyRange(bucket, target, sourceKey, { offset: 0, length: size });
  const headers = { ...copySource(bucket, sourceKey), ...bucket.settings.newObjectHeaders };
  await bucket.send({ ...target, method: 'PUT', headers, isBulk: true, expects: 'CopyObjectResult' });
}

/** Only a part of an upload can be copied from a range. */
export async function copyRange(bucket: Bucket, target: Target, sourceKey: string, range: ByteRange): Promise<void> {
  if (range.length === 0) return upload(bucket, target, Buffer.alloc(0));
  await inParts(bucket, target, range.length, copyPartSize(bucket), async (query, { offset, length }) => {
    const first = range.offset + offset;
    const headers = {
      ...copySource(bucket, sourceKey),
      [`${bucket.dialect.headerPrefix}copy-source-range`]: `bytes=${first}-${first + length - 1}`,
    };
    const { document } = await bucket.send({
      ...target,
      method: 'PUT',
      query,
      headers,
      isBulk: true,
      expects: 'CopyPartResult',
    });
    return textOf(document, 'ETag');
  });
}

/** `sendPart` gives the part's ETag. A failed upload is aborted, as its parts would be billed without showing. */
async function inParts(
  bucket: Bucket,
  target: Target,
  size: number,
  leastPartSize: number,
  sendPart: (query: Query, range: ByteRange) => Promise<string | undefined>,
): Promise<void> {
  const partSize = Math.max(leastPartSize, Math.ceil(size / MAX_PARTS));
  const { document } = await bucket.send({
    ...target,
    method: 'POST',
    query: { uploads: '' },
    headers: bucket.settings.newObjectHeaders,
    expects: 'InitiateMultipartUploadResult',
  });
  const query = { uploadId: textOf(document, 'UploadId') ?? '' };
  let hasFailed = false;
  const send = async (index: number): Promise<string> => {
    if (hasFailed) return '';
    const [partNumber, offset] = [String(index + 1), index * partSize];
    try {
      const tag = await sendPart({ ...query, partNumber }, { offset, length: Math.min(partSize, size - offset) });
      return element('Part', [element('PartNumber', partNumber), element('ETag', tag ?? '')]);
    } catch (error) {
      hasFailed = true;
      throw error;
    }
  };
  try {
    const limit = pLimit(PARTS_AT_ONCE);
    const parts = await allDone(Array.from({ length: Math.ceil(size / partSize) }, (_, index) => limit(send, index)));
    await complete(bucket, target, query, parts, size);
  } catch (error) {
    await bucket.send({ ...target, method: 'DELETE', query }).catch(() => {});
    throw error;
  }
}

async function complete(bucket: Bucket, target: Target, query: Query, parts: string[], size: number): Promise<void> {
  let inDoubt = false;
  const { refused } = await bucket.send({
    ...target,
    method: 'POST',
    query,
    headers: { 'content-type': 'application/xml' },
    body: Buffer.from(element('CompleteMultipartUpload', parts)),
    expects: 'CompleteMultipartUploadResult',
    onDoubt: () => {
      inDoubt = true;
    },
    accepts: ({ code }) => inDoubt && code === 'NoSuchUpload',
  });
  if (!refused) return;
  // The try whose reply was lost has ended the upload, unless something aborted it.
  const found = await bucket.send({ ...target, method: 'HEAD', accepts: ({ reply }) => reply.status === 404 });
  if (found.refused || Number(found.headers['content-length']) !== size) {
    throw new LochanError('unavailable', `cannot ${target.action}: the store has dropped the upload`);
  }
}
