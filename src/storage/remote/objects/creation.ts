import type { Environment } from '../../../types/environment.ts';
import { LochanError } from '../../../types/errors.ts';
import type { Creation } from '../../file-store.ts';
import type { Bucket } from './bucket.ts';
import type { Refusal } from './refusal.ts';
import type { Target } from './uploads.ts';

const isTaken = ({ reply, code }: Refusal): boolean => reply.status === 412 || code === 'FileAlreadyExists';

/** Creates objects only if they are absent, on a store that has shown that it keeps to that condition. */
export class ConditionalCreator {
  readonly #bucket: Bucket;
  readonly #environment: Environment;
  readonly #tagHeader: string;
  #verdict: Promise<boolean> | undefined;
  #cleanUp: Promise<unknown> | undefined;

  constructor(bucket: Bucket, environment: Environment) {
    this.#bucket = bucket;
    this.#environment = environment;
    this.#tagHeader = `${bucket.dialect.headerPrefix}meta-lochan-write`;
  }

  /** Tests the store beside a write that is under way, so that the commit which follows need not wait for it. */
  prepare(target: Target): void {
    this.#keepsCondition(target).catch(() => {});
  }

  async create(target: Target, bytes: Uint8Array): Promise<Creation> {
    try {
      if (await this.#keepsCondition(target)) return await this.#create(target, bytes);
    } finally {
      await this.#cleanUp;
    }
    const { dialect, settings } = this.#bucket;
    throw new LochanError(
      'unsupported',
      `cannot ${target.action}: ${settings.origin.origin} does not keep to '${Object.keys(dialect.ifAbsentHeaders)}', so writers could overwrite each other's commits. Writing to such a store is not supported: ${dialect.conditionRemedy}`,
    );
  }

  /** A repeated try can lose to the first, so each object carries a tag by which its writer knows it. */
  async #create(target: Target, bytes: Uint8Array): Promise<Creation> {
    const tag = this.#environment.uuid();
    let inDoubt = false;
    try {
      const { refused } = await this.#bucket.send({
        ...this.#conditionalPut(target, tag),
        body: bytes,
        accepts: isTaken,
        onDoubt: () => {
          inDoubt = true;
        },
      });
      if (!refused) return 'created';
      if (!inDoubt) return 'taken';
      const { headers } = await this.#bucket.send({ ...target, method: 'HEAD' });
      return headers[this.#tagHeader] === tag ? 'created' : 'unknown';
    } catch (error) {
      if (inDoubt) return 'unknown';
      throw error;
    }
  }

  #conditionalPut(target: Target, tag: string): Parameters<Bucket['send']>[0] {
    const { dialect, settings } = this.#bucket;
    const headers = { ...dialect.ifAbsentHeaders, ...settings.newObjectHeaders, [this.#tagHeader]: tag };
    return { ...target, method: 'PUT', headers };
  }

  #keepsCondition(target: Target): Promise<boolean> {
    this.#verdict ??= this.#probe(target).catch((error: unknown) => {
      this.#verdict = undefined;
      throw error;
    });
    return this.#verdict;
  }

  /** Creates one object twice. It lies beside the target, where the credentials may write, under a name Java skips. */
  async #probe({ action, key }: Target): Promise<boolean> {
    const tag = this.#environment.uuid();
    const probe = { action, key: `${key.slice(0, key.lastIndexOf('/') + 1)}.probe.${tag}.tmp` };
    const put = {
      ...this.#conditionalPut(probe, tag),
      body: Buffer.from(tag),
      accepts: (refusal: Refusal) => isTaken(refusal) || refusal.code === 'NotImplemented',
    };
    if ((await this.#bucket.send(put)).status === 501) return false;
    try {
      const { refused, status } = await this.#bucket.send(put);
      return refused === true && (status === 412 || status === 409);
    } finally {
      this.#cleanUp = this.#bucket.send({ ...probe, method: 'DELETE' }).catch(() => {});
    }
  }
}
