import { posix } from 'node:path';
import type { FileStore } from '../../storage/file-store.ts';
import { overlapped } from '../../storage/read-ahead.ts';
import type { Copies } from '../../storage/remote/client.ts';
import { commit, conflictError } from '../../table/commit/commit.ts';
import { CLAIM_PREFIX, isSealed, sealOf } from '../../table/commit/seal.ts';
import { otherBranches } from '../../table/log/branches.ts';
import { openTable, type TableContext } from '../../table/table.ts';
import { LochanError } from '../../types/errors.ts';
import { Claim, findClaim, type Intent, isAlive, SILENCE_MILLIS } from './claim.ts';
import { copyContents, copySchemas } from './copy-table.ts';
import { DRAFT, foldersIn, holdsTable, INCOMING, isAbandonedDraft, type TableFolders } from './table-folders.ts';

const POLL_MILLIS = 250;

/**
 * For an object store, where a table moves by being copied. It appears with its schemas and vanishes with them, and the
 * old folder stays whole until the new one is. Each operation only takes a claim as far as the step that decides it:
 * `finish` does the rest, for its holder and for an heir alike.
 */
export class CopiedFolders implements TableFolders {
  private readonly store: FileStore;

  constructor(
    private readonly context: TableContext,
    private readonly copies: Copies,
  ) {
    this.store = context.store;
  }

  async settle(database: string): Promise<void> {
    for (const { name } of await this.store.list(database)) {
      if (name.startsWith(CLAIM_PREFIX)) await this.recover(`${database}/${name.slice(CLAIM_PREFIX.length)}`);
    }
  }

  create(path: string, publish: () => Promise<boolean>): Promise<boolean> {
    return this.withClaim(path, { step: 'hold' }, publish);
  }

  async install(path: string, replace: boolean, build: (draft: string) => Promise<void>): Promise<boolean> {
    const database = posix.dirname(path);
    const drafts = `${database}/${DRAFT}${this.context.environment.uuid()}`;
    const other = `${drafts}/${INCOMING}/${posix.basename(path)}`;
    let isNeeded = false;
    try {
      await build(other);
      return await this.withClaim(path, { step: 'hold' }, async (claim) => {
        if (!replace && (await holdsTable(this.context, path))) return false;
        isNeeded = true;
        await claim.advance({ step: 'replace', other });
        await this.store.deleteTree(`${path}/schema`);
        return true;
      });
    } finally {
      if (!isNeeded) await this.store.deleteTree(drafts);
      for (const { name } of await this.store.list(database)) {
        if (await isAbandonedDraft(this.context, database, name)) await this.store.deleteTree(`${database}/${name}`);
      }
    }
  }

  drop(path: string): Promise<boolean> {
    return this.withClaim(path, { step: 'hold' }, async (claim) => {
      if (!(await holdsTable(this.context, path))) return false;
      await claim.advance({ step: 'clear' });
      await this.store.deleteTree(`${path}/schema`);
      return true;
    });
  }

  async rename(from: string, to: string): Promise<boolean> {
    if (from === to) return false;
    return this.withClaim(from, { step: 'leave', other: to }, (source) =>
      this.withClaim(
        to,
        { step: 'hold' },
        async (target) => {
          if ((await holdsTable(this.context, to)) || !(await holdsTable(this.context, from))) return false;
          await target.advance({ step: 'clear' });
          // Writers go on during the bulk of the copying.
          await copyContents(this.store, this.copies, from, to);
          await this.seal(from);
          await copyContents(this.store, this.copies, from, to);
          source.requireHeld();
          await target.advance({ step: 'publish', other: from });
          return true;
        },
        source,
      ),
    );
  }

  async dropDatabase(database: string): Promise<boolean> {
    if (!(await this.store.status(database))) return false;
    await this.settle(database);
    await overlapped(this.store, await foldersIn(this.store, database), (name) => this.drop(`${database}/${name}`));
    await this.store.deleteTree(database);
    return true;
  }

  private async seal(path: string): Promise<void> {
    const main = await openTable(this.context, { path, name: posix.basename(path) });
    for (const branch of [main, ...(await otherBranches(main))]) {
      const outcome = await commit(branch, sealOf(branch, await branch.snapshots.latest()));
      if (outcome.kind === 'conflict') throw conflictError(branch, outcome);
      if (!(await isSealed(branch, await branch.snapshots.latest()))) {
        throw conflictError(branch, { reason: 'files', message: 'it went on committing during the rename' });
      }
    }
  }

  /** `source` is this process's claim on the folder from which the table comes. */
  private async withClaim<T>(
    path: string,
    intent: Intent,
    task: (claim: Claim) => Promise<T>,
    source?: Claim,
  ): Promise<T> {
    const claim = await this.waitFor(path, intent);
    try {
      const result = await task(claim);
      await this.finish(claim, source);
      return result;
    } catch (error) {
      // Only the store can tell which step was the last to reach it.
      await claim.abandon();
      await this.recover(path).catch(() => undefined);
      throw error;
    }
  }

  private async waitFor(path: string, intent: Intent): Promise<Claim> {
    const { environment } = this.context;
    for (const deadline = environment.now() + 2 * SILENCE_MILLIS; environment.now() < deadline; ) {
      const claim = await Claim.take(this.context, path, intent);
      if (claim) return claim;
      if (!(await this.recover(path))) await environment.sleep(POLL_MILLIS);
    }
    throw new LochanError('conflict', `another process is still moving or deleting ${path}; run the statement again`);
  }

  /** False if somebody alive has the folder. */
  private async recover(path: string): Promise<boolean> {
    const found = await findClaim(this.context, path);
    if (!found) return true;
    if (isAlive(this.context, found)) return false;
    if (found.intent.step === 'leave') {
      const arrival = (await findClaim(this.context, found.intent.other))?.intent;
      if (arrival?.step === 'publish' && arrival.other === path) return this.recover(found.intent.other);
      // The move may have been finished since the first look, which `inherit` notices.
    }
    const claim = await Claim.inherit(this.context, path, found);
    if (claim) await this.finish(claim);
    return claim !== undefined;
  }

  private async finish(claim: Claim, source?: Claim): Promise<void> {
    const { store, copies, context } = this;
    const { path, intent } = claim;
    try {
      const isClear = (intent.step === 'clear' || intent.step === 'replace') && !(await holdsTable(context, path));
      claim.requireHeld();
      if (intent.step === 'left') await store.deleteTree(`${path}/schema`);
      if (intent.step === 'left' || isClear) await store.deleteTree(path);
      if (intent.step === 'replace' && isClear) {
        await copyContents(store, copies, intent.other, path);
        await claim.advance({ step: 'publish', other: intent.other });
      }
      if (claim.intent.step === 'publish') await copySchemas(store, claim.intent.other, path);
      if (intent.step === 'replace' || intent.step === 'publish') await this.giveUp(intent.other, path, source);
      await claim.release();
    } finally {
      await claim.abandon();
    }
  }

  /** Lets go of the folder from which the table at `to` has come: a draft, or the table's old place. */
  private async giveUp(from: string, to: string, held: Claim | undefined): Promise<void> {
    if (held) return held.advance({ step: 'left' });
    const drafts = posix.dirname(posix.dirname(from));
    if (posix.dirname(drafts) === posix.dirname(to) && posix.basename(drafts).startsWith(DRAFT))
      return this.store.deleteTree(drafts);
    const found = await findClaim(this.context, from);
    if (found?.intent.step !== 'leave' || found.intent.other !== to) return;
    const claim = await Claim.inherit(this.context, from, found);
    if (!claim) throw new LochanError('conflict', `another process is still moving ${from}; run the statement again`);
    await claim.advance({ step: 'left' }).then(
      () => this.finish(claim),
      (error) => claim.abandon().then(() => Promise.reject(error)),
    );
  }
}
