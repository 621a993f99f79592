// Several sources as one, for a statement set that reads more than one catalog. A database is then called `source.database`.

import type { CaptureBatch, CaptureRequest, CaptureSource, SchemaEvent, TableId } from '../connectors/capture.ts';
import type { Work } from '../engine/work.ts';
import type { Reader } from '../sql/streams.ts';
import { allDone } from '../types/all-done.ts';
import type { Json } from '../types/json.ts';
import { withInnerSignal } from '../types/waiting.ts';

type Positions = Readonly<Record<string, Json | undefined>>;

const within = <T extends TableId>(source: string, table: T): T => ({
  ...table,
  database: `${source}.${table.database}`,
});

const isWithin = (source: string, { database }: TableId): boolean => database.startsWith(`${source}.`);
const outOf = (source: string, table: TableId): TableId => ({
  ...table,
  database: table.database.slice(source.length + 1),
});

export function combinedSource(sources: ReadonlyMap<string, CaptureSource>): CaptureSource {
  const all = [...sources.values()];
  return {
    metadata: all[0]!.metadata.filter((field) =>
      all.every(({ metadata }) => metadata.some(({ name }) => name === field.name)),
    ),
    insertsOnly: all.every(({ insertsOnly }) => insertsOnly),
    copies: (table) =>
      [...sources].some(([name, source]) => isWithin(name, table) && source.copies?.(outOf(name, table))),
    async open(request) {
      const positions = { ...(request.position as Positions | undefined) };
      const parts = [...sources].map(async ([name, source]) => ({
        name,
        reader: await source.open(requestOf(name, request, positions)),
      }));
      return new TakingTurns(await allDone(parts), positions);
    },
  };
}

function requestOf(name: string, request: CaptureRequest, positions: Positions): CaptureRequest {
  return {
    ...request,
    job: { ...request.job, folder: `${request.job.folder}/source-${Buffer.from(name).toString('hex')}` },
    position: positions[name],
    includes: (table) => request.includes(within(name, table)),
    reloads: (table) => request.reloads(within(name, table)),
    needsOldRows: (table) => request.needsOldRows(within(name, table)),
    mirrorsRemovals: (table) => request.mirrorsRemovals?.(within(name, table)) ?? false,
    async planReread(suspicion) {
      const plan = await request.planReread?.({ ...suspicion, table: within(name, suspicion.table) });
      const own = plan?.tables?.filter((table) => isWithin(name, table)) ?? [];
      return { ...plan, tables: own.map((table) => outOf(name, table)) };
    },
  };
}

interface Part {
  readonly name: string;
  readonly reader: Reader<CaptureBatch>;
  last?: CaptureBatch;
}

/** A batch comes from one source, as it holds either events or rows. Each has its turn before the job rests. */
class TakingTurns implements Reader<CaptureBatch> {
  private due: Part[] = [];
  private current: Part | undefined;

  constructor(
    private readonly parts: readonly Part[],
    private positions: Positions,
  ) {}

  private get live(): Part[] {
    return this.parts.filter(({ last }) => !last?.ended);
  }

  async wait(signal: AbortSignal): Promise<void> {
    if (this.due.length > 0) return;
    await withInnerSignal(signal, (waiting, wake) =>
      allDone(this.live.map(({ reader }) => reader.wait(waiting).finally(wake))),
    );
  }

  async read(work: Work): Promise<CaptureBatch> {
    if (this.due.length === 0) this.due = this.live;
    const part = this.due.shift()!;
    const { name } = part;
    const batch = await part.reader.read(work);
    [part.last, this.current, this.positions] = [batch, part, { ...this.positions, [name]: batch.position }];
    const named = (event: SchemaEvent): SchemaEvent =>
      event.kind === 'alter'
        ? { ...event, table: within(name, event.table), before: within(name, event.before) }
        : { ...event, table: within(name, event.table) };
    return {
      ...batch,
      position: this.positions,
      events: batch.events.map(named),
      changes: batch.changes.map((rows) => ({ ...rows, table: within(name, rows.table) })),
      rereads: batch.rereads?.map((rows) => ({ ...rows, table: within(name, rows.table) })) ?? [],
      behind: this.due.length > 0 || this.live.some(({ last }) => last?.behind),
      ended: this.live.length === 0,
      copies: this.parts.flatMap(
        (each) => each.last?.copies?.map((copy) => ({ ...copy, table: `${each.name}.${copy.table}` })) ?? [],
      ),
    };
  }

  async committed(): Promise<void> {
    await this.current?.reader.committed?.();
  }
}
