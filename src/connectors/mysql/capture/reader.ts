// Gives a job the pump's drafts as batches. When a connection is lost, a new pump starts after the last batch given.
import { setMaxListeners } from 'node:events';
import type { Relation } from '../../../engine/relation.ts';
import type { Work } from '../../../engine/work.ts';
import type { Reader } from '../../../sql/streams.ts';
import { LochanError, messageOf } from '../../../types/errors.ts';
import type { CaptureBatch, CapturedRows } from '../../capture.ts';
import { checkBinlogSettings } from '../checks.ts';
import { mysqlOptions } from '../options.ts';
import { MysqlConnection } from '../wire/connection.ts';
import { isPassing } from '../wire/errors.ts';
import { progressOf } from './copier.ts';
import { withMetadata } from './metadata.ts';
import type { Draft, Part } from './outbox.ts';
import { overlay } from './overlay.ts';
import { type Position, placeText } from './position.ts';
import { Pump } from './pump.ts';
import { Server } from './server.ts';
import type { Setup } from './setup.ts';
import type { TableRows } from './table-rows.ts';

const FIRST_PAUSE_MILLIS = 100;
const LONGEST_PAUSE_MILLIS = 10_000;

/** Connections that end together. */
export function connectionGroup(): AbortController {
  const group = new AbortController();
  setMaxListeners(0, group.signal);
  return group;
}

export class MysqlReader implements Reader<CaptureBatch> {
  private pump: Pump | undefined;
  private reconnecting: Promise<void> | undefined;
  private failure: { readonly error: unknown } | undefined;
  /** For ordering keys, while the pump's connection reads ahead. */
  private comparer: Promise<MysqlConnection> | undefined;
  private isClosed = false;
  /** Since the last batch. */
  private losses = 0;

  constructor(
    private readonly setup: Setup,
    private position: Position,
    pump: Pump,
    private group: AbortController,
  ) {
    this.pump = pump;
  }

  async wait(signal: AbortSignal): Promise<void> {
    const isReady = (): boolean => {
      const { pump } = this;
      if (pump?.failure && !pump.outbox.hasDraft && isPassing(pump.failure.error)) this.recover(pump.failure.error);
      return this.failure !== undefined || this.pump?.isReady === true;
    };
    await this.setup.bell.until(isReady, signal).catch(() => undefined);
  }

  async read(work: Work): Promise<CaptureBatch> {
    if (this.failure) throw this.failure.error;
    const draft = this.pump?.take();
    try {
      if (draft) {
        const batch = this.batchOf(work, draft);
        this.setup.tallies.settled = batch;
        return await batch;
      }
      if (this.pump?.failure) throw this.pump.failure.error;
    } catch (error) {
      if (!(error instanceof LostComparer) && (draft || !isPassing(error))) throw error;
      this.recover(error);
    }
    const { position } = this;
    return {
      position,
      place: placeText(position.place),
      events: [],
      changes: [],
      rowCount: 0,
      copies: position.copies.map((copy) => progressOf(copy)),
      behind: true,
      ended: false,
    };
  }

  async close(): Promise<void> {
    this.isClosed = true;
    this.group.abort();
    await this.reconnecting;
  }

  private async batchOf(work: Work, { parts, readings = [], recounts, ...draft }: Draft): Promise<CaptureBatch> {
    const changes: CapturedRows[] = [];
    for (const part of parts) changes.push(...(await this.rowsOf(work, part)));
    const rereads = readings.map(({ rows, suspicion }) => {
      const { rowCount } = rows.buffer;
      return { ...this.captured(rows, rows.take(work, rowCount), rowCount), suspicion };
    });
    const tallies = await this.setup.tallies.add(work, { ...draft, recounts: recounts ?? [] }, changes);
    const { seen } = this.setup.epochKeys;
    const position = { ...draft.position, ...(tallies && { tallies }), ...(seen.length > 0 && { epochKeys: seen }) };
    this.position = position;
    this.losses = 0;
    return { ...draft, position, changes, rereads, place: placeText(position.place) };
  }

  private async rowsOf(work: Work, { rows, count, copying }: Part): Promise<CapturedRows[]> {
    const copied = copying?.chunk?.rows.buffer.rowCount ?? 0;
    if (count + copied === 0) return [];
    const chunk = copying?.chunk && { ...copying.chunk, rows: copying.chunk.rows.take(work, copied) };
    let relation = count > 0 ? rows.take(work, count) : chunk!.rows;
    if (count > 0 && copying) {
      const { table } = rows;
      const given = { table, changes: relation, after: copying.after, chunk };
      relation = await overlay(work, given, (ask) => this.compare(ask));
    }
    return [this.captured(rows, relation, count + copied)];
  }

  private captured({ captured: table }: TableRows, rows: Relation, rowCount: number): CapturedRows {
    return { table, rows: withMetadata(rows, table, this.setup.request.metadata), rowCount };
  }

  private async compare<T>(ask: (connection: MysqlConnection) => Promise<T>): Promise<T> {
    try {
      this.comparer ??= MysqlConnection.open(this.setup.settings, this.group.signal);
      return await ask(await this.comparer);
    } catch (cause) {
      throw isPassing(cause) ? new LostComparer(messageOf(cause)) : cause;
    }
  }

  private recover(error: unknown): void {
    this.group.abort();
    this.pump?.release();
    this.pump = undefined;
    this.comparer = undefined;
    const endOutage = this.setup.request.job.outage?.();
    this.reconnecting = this.reconnect(error)
      .then(endOutage)
      .catch((error) => {
        this.failure = { error };
      })
      .finally(() => this.setup.bell.ring());
  }

  private async reconnect(lost: unknown): Promise<void> {
    const { setup } = this;
    const { job } = setup.request;
    const most = mysqlOptions.maxRetries.read(setup.options) ?? Number.POSITIVE_INFINITY;
    for (let error = lost; !this.isClosed; ) {
      if (this.losses >= most) {
        throw new LochanError('unavailable', `${messageOf(error)}; gave up after ${most} attempts to reconnect`);
      }
      const pause = Math.min(LONGEST_PAUSE_MILLIS, FIRST_PAUSE_MILLIS * 2 ** this.losses++);
      job.notice('warning', `${messageOf(error)}; reconnecting in ${pause / 1000} s`);
      this.group = connectionGroup();
      const { signal } = this.group;
      try {
        await setup.environment.sleep(pause, signal);
        const server = await Server.connect(setup, signal);
        await checkBinlogSettings(server);
        this.pump = await Pump.start(setup, server, this.position);
        return job.notice('info', `reconnected to MySQL, and going on from ${placeText(this.position.place)}`);
      } catch (next) {
        this.group.abort();
        if (!isPassing(next)) throw next;
        error = next;
      }
    }
  }
}

/** Tells a lost connection from the engine's own passing failures, such as a full disk. */
class LostComparer extends Error {}
