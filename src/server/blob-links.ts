// Presigned URLs for blobs on the local disk. A URL holds the blob's place and its own end, sealed under a key that
// lives as long as the server, so nothing is stored and nothing can be read from it or changed in it.

import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { Readable } from 'node:stream';
import type { FastifyInstance } from 'fastify';
import type { BlobDescriptor } from '../files/blob/descriptor.ts';
import type { LocalLinks } from '../table/blob/presign.ts';
import { BlobSource } from '../table/blob/source.ts';
import { requireRecord, streamBlob } from '../table/blob/stored.ts';
import type { Environment } from '../types/environment.ts';
import { forbidden } from '../types/errors.ts';
import { Refusal } from './failure.ts';

const CIPHER = 'aes-256-gcm';
const NONCE_SIZE = 12;
const TAG_SIZE = 16;

type Grant = BlobDescriptor & { readonly expires: number };

export class BlobLinks {
  readonly #key = randomBytes(32);

  constructor(
    private readonly environment: Environment,
    /** Where clients reach the server. */
    private readonly origin: () => string,
  ) {}

  readonly urlOf: LocalLinks = (blob, expires) => {
    const nonce = randomBytes(NONCE_SIZE);
    const cipher = createCipheriv(CIPHER, this.#key, nonce);
    const sealed = [cipher.update(JSON.stringify({ ...blob, expires } satisfies Grant)), cipher.final()];
    return `${this.origin()}/blobs/${Buffer.concat([nonce, cipher.getAuthTag(), ...sealed]).toString('base64url')}`;
  };

  mount(app: FastifyInstance): void {
    app.get<{ Params: { '*': string } }>('/blobs/*', { exposeHeadRoute: false }, async (request, reply) => {
      const blob = this.unseal(request.params['*']);
      if (!blob) throw forbidden('this URL is not valid; the server may have restarted since it was made');
      if (this.environment.now() >= blob.expires)
        throw forbidden('this URL has expired; run the query that made it again');
      const source = new BlobSource(undefined, { readAhead: 0 });
      await requireRecord(source, blob)
        .catch(() => Promise.reject(new Refusal('not-found', 'this blob has been removed')))
        .finally(() => source.close());
      const headers = {
        'content-type': 'application/octet-stream',
        'content-length': blob.length,
        'cross-origin-resource-policy': 'cross-origin',
      };
      return reply.headers(headers).send(Readable.from(streamBlob(undefined, blob), { objectMode: false }));
    });
  }

  private unseal(token: string): Grant | undefined {
    const bytes = Buffer.from(token, 'base64url');
    try {
      const decipher = createDecipheriv(CIPHER, this.#key, bytes.subarray(0, NONCE_SIZE), { authTagLength: TAG_SIZE });
      decipher.setAuthTag(bytes.subarray(NONCE_SIZE, NONCE_SIZE + TAG_SIZE));
      return JSON.parse(
        Buffer.concat([decipher.update(bytes.subarray(NONCE_SIZE + TAG_SIZE)), decipher.final()]).toString(),
      );
    } catch {
      return undefined;
    }
  }
}
