// OSS has no emulator. This keeps to its API reference, and lets Alibaba's own SDK judge each signature.
import '../../scripts/no-cloud.ts';
import { createHash, randomUUID } from 'node:crypto';
import signUtils from 'ali-oss/lib/common/signUtils.js';
import { childrenOf, element, parseDocument, textOf } from '../../src/storage/remote/xml.ts';
import { standIn, xmlError } from './stand-in.ts';

export const OSS_KEYS = { keyId: 'LTAIlochanTestKey', secret: 'oss-s3cret' };
const REGION = 'cn-hangzhou';
const BUCKET = 'lake';

const md5 = (bytes: Buffer) => createHash('md5').update(bytes);
const tagOf = (bytes: Buffer) => `"${md5(bytes).digest('hex').toUpperCase()}"`;
const document = (name: string, parts: string[]) => ({ body: element(name, parts) });
const byBytes = (a: string, b: string) => Buffer.compare(Buffer.from(a), Buffer.from(b));

/** It has the bucket `lake`, whose listings have at most `pageSize` entries a page. */
export async function startOss({ pageSize = 1000 } = {}) {
  const objects = new Map<string, { bytes: Buffer; modified: Date; headers: object }>();
  const uploads = new Map<string, { parts: Map<string, Buffer>; headers: object }>();
  const oss = {
    objects,
    uploads,
    /** By key id. */
    accounts: new Map<string, { secret: string; token?: string }>([[OSS_KEYS.keyId, OSS_KEYS]]),
    /** With versioning, OSS passes over `x-oss-forbid-overwrite`. */
    versioning: false,
    /** Stands before each request that is signed well. */
    intercept: (_request, proceed) => proceed(),
  };

  function refusalOf({ method, query, headers }, bucket: string, key: string) {
    const keyId = /Credential=([^/]*)/.exec(headers.authorization ?? '')?.[1] ?? '';
    const account = oss.accounts.get(keyId);
    if (!account || account.token !== headers['x-oss-security-token']) return xmlError(403, 'InvalidAccessKeyId');
    const queries = Object.fromEntries(Object.entries(query).map(([name, value]) => [name, value || null]));
    const expected = signUtils.authorizationV4(
      keyId,
      account.secret,
      REGION,
      method,
      { headers, queries },
      bucket,
      key,
    );
    if (headers.authorization !== expected) return xmlError(403, 'SignatureDoesNotMatch');
    return bucket === BUCKET ? undefined : xmlError(404, 'NoSuchBucket');
  }

  function list({ prefix = '', delimiter, 'continuation-token': token = '', ...query }) {
    const folderOf = (key: string) => delimiter && /^.*?\//s.exec(key.slice(prefix.length))?.[0];
    const keys = [...objects.keys()].filter((key) => key.startsWith(prefix));
    const after = Buffer.from(token, 'base64').toString();
    const names = [...new Set(keys.map((key) => (folderOf(key) ? prefix + folderOf(key) : key)))];
    const rest = names.filter((name) => byBytes(name, after) > 0).sort(byBytes);
    const page = rest.slice(0, Math.min(Number(query['max-keys'] ?? 100), pageSize));
    const encode = query['encoding-type'] ? encodeURIComponent : String;
    const entry = (name: string) =>
      folderOf(name)
        ? element('CommonPrefixes', [element('Prefix', encode(name))])
        : element('Contents', [
            element('Key', encode(name)),
            element('Size', String(objects.get(name)!.bytes.length)),
            element('LastModified', objects.get(name)!.modified.toISOString()),
          ]);
    const next = rest.length > page.length && Buffer.from(page.at(-1)!).toString('base64');
    return document('ListBucketResult', [
      element('EncodingType', query['encoding-type'] ?? ''),
      element('IsTruncated', String(Boolean(next))),
      ...(next ? [element('NextContinuationToken', encode(next))] : []),
      ...page.map(entry),
    ]);
  }

  function get({ headers }, key: string) {
    const object = objects.get(key);
    if (!object) return xmlError(404, 'NoSuchKey');
    const { length } = object.bytes;
    const [first, last] = rangeOf(headers.range);
    const isStandard = headers['x-oss-range-behavior'] === 'standard';
    if (isStandard && first >= length) return xmlError(416, 'InvalidRange');
    const isPart = headers.range !== undefined && (isStandard || last < length);
    const body = isPart ? object.bytes.subarray(first, last + 1) : object.bytes;
    const facts = { 'content-length': body.length, 'last-modified': object.modified.toUTCString() };
    return { status: isPart ? 206 : 200, headers: { ...object.headers, ...facts, etag: tagOf(object.bytes) }, body };
  }

  function keep(key: string, bytes: Buffer, headers: object) {
    const kept = Object.entries(headers).filter(([name]) => /^x-oss-(meta|server-side)-/.test(name));
    objects.set(key, { bytes, modified: new Date(), headers: Object.fromEntries(kept) });
  }

  function put({ query, headers, body }, key: string) {
    const source = headers['x-oss-copy-source'];
    const [first = 0, last = Number.POSITIVE_INFINITY] = rangeOf(headers['x-oss-copy-source-range']);
    const copied = source && objects.get(decodeURIComponent(source.slice(`/${BUCKET}/`.length)));
    if (source && !copied) return xmlError(404, 'NoSuchKey');
    const bytes = copied ? copied.bytes.subarray(first, last + 1) : body;
    if (headers['x-oss-forbid-overwrite'] === 'true' && objects.has(key) && !oss.versioning) {
      return xmlError(409, 'FileAlreadyExists');
    }
    if (query.uploadId) uploads.get(query.uploadId)!.parts.set(query.partNumber, bytes);
    else keep(key, bytes, headers);
    if (!source) return { headers: { etag: tagOf(bytes) } };
    return document(query.uploadId ? 'CopyPartResult' : 'CopyObjectResult', [element('ETag', tagOf(bytes))]);
  }

  function post({ query, headers, body }, key: string) {
    if ('uploads' in query) {
      const id = randomUUID();
      uploads.set(id, { parts: new Map(), headers });
      return document('InitiateMultipartUploadResult', [element('UploadId', id)]);
    }
    if ('delete' in query) {
      if (headers['content-md5'] !== md5(body).digest('base64')) return xmlError(400, 'InvalidDigest');
      const named = childrenOf(parseDocument(body), 'Object');
      if (named.length > 1000) return xmlError(400, 'MalformedXML');
      for (const object of named) objects.delete(textOf(object, 'Key')!);
      return {};
    }
    const upload = uploads.get(query.uploadId)!;
    const named = childrenOf(parseDocument(body), 'Part');
    const parts = named.map((part) => upload.parts.get(textOf(part, 'PartNumber')!)!);
    if (parts.some((bytes, i) => !bytes || tagOf(bytes) !== textOf(named[i], 'ETag')))
      return xmlError(400, 'InvalidPart');
    keep(key, Buffer.concat(parts), upload.headers);
    uploads.delete(query.uploadId);
    return document('CompleteMultipartUploadResult', []);
  }

  function carryOut(request, key: string) {
    const { method, query } = request;
    if (query.uploadId && !uploads.has(query.uploadId)) return xmlError(404, 'NoSuchUpload');
    if (method === 'PUT') return put(request, key);
    if (method === 'POST') return post(request, key);
    if (method !== 'DELETE') return key === '' ? list(query) : get(request, key);
    if (query.uploadId) uploads.delete(query.uploadId);
    else objects.delete(key);
    return { status: 204 };
  }

  const { endpoint, requests } = await standIn((request) => {
    const [, bucket, ...steps] = decodeURIComponent(request.path).split('/');
    const key = steps.join('/');
    return refusalOf(request, bucket, key) ?? oss.intercept({ ...request, key }, () => carryOut(request, key));
  });
  const options = {
    'fs.oss.endpoint': endpoint,
    'fs.oss.region': REGION,
    'fs.oss.accessKeyId': OSS_KEYS.keyId,
    'fs.oss.accessKeySecret': OSS_KEYS.secret,
  };
  return Object.assign(oss, { endpoint, requests, options });
}

function rangeOf(header: string | undefined) {
  return header?.match(/\d+/g)?.map(Number) ?? [];
}
