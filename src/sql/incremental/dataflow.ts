// Runs planned streams step by step.
import { column as columnName } from '../../engine/relation.ts';
import type { Work } from '../../engine/work.ts';
import { allDone } from '../../types/all-done.ts';
import type { Environment } from '../../types/environment.ts';
import type { Json } from '../../types/json.ts';
import { nameOf } from '../emit/scalars.ts';
import type { Delivery, JobContext, Reader, RowBatch, Standing } from '../streams.ts';
import { listOf, staged } from './changes.ts';
import type { Delta, Operator, Step, Stream } from './operator.ts';
import type { Output } from './output.ts';
import { isScan, SharedSource, type SourcePosition } from './sources.ts';
import { StateStore } from './state/store.ts';

export interface StreamBatch extends Standing {
  /** One for each statement, unless it has nothing new. */
  readonly deliveries: readonly (Delivery | undefined)[];
}

interface Setup {
  readonly outputs: readonly Output[];
  readonly ttlMillis: number | undefined;
  /** What the plan's expressions take for the current time. */
  readonly clock: { now: number };
  readonly job: JobContext;
  readonly environment: Environment;
}

type Position = {
  readonly sources: readonly SourcePosition[];
  /** In the order of `inOrder`. */
  readonly operators: readonly { readonly reached?: number; readonly watermark?: number; readonly saved?: Json }[];
  readonly state?: Json;
  /** The processing time of the last step that did anything. */
  readonly time: number;
};

export const sourcePositions = (saved: Json): Json[] => (saved as Position).sources.map(({ position }) => position);

/** The position of a job that has no state yet. */
export const positionFrom = (sources: readonly SourcePosition[]): Position => ({
  sources,
  operators: [],
  time: 0,
});

interface Node {
  readonly stream: Stream;
  readonly operator: Operator;
  /** More than one operator or output reads it. */
  readonly shared: boolean;
  /** The watermarks of its inputs together, and of its output. */
  reached: number;
  watermark: number;
}

/** Each stream once, after its inputs. */
export function inOrder(roots: readonly Stream[], found = new Set<Stream>()): Set<Stream> {
  for (const root of roots) if (!found.has(root)) inOrder(root.inputs, found).add(root);
  return found;
}

const NONE = Number.NEGATIVE_INFINITY;
const FINAL = Number.MAX_SAFE_INTEGER;
const stored = (watermark: number): number | undefined => (watermark === NONE ? undefined : Math.min(watermark, FINAL));
const restored = (watermark = NONE): number => (watermark === FINAL ? Number.POSITIVE_INFINITY : watermark);

export class Dataflow implements Reader<StreamBatch> {
  private readonly nodes = new Map<Stream, Node>();
  private stateful = false;
  private stepped = false;
  private time: number;

  private constructor(
    private readonly setup: Setup,
    streams: readonly Stream[],
    private readonly sources: readonly SharedSource[],
    private readonly store: StateStore,
    position: Position | undefined,
  ) {
    const { job, environment, ttlMillis, outputs } = setup;
    const uses = [...streams.flatMap(({ inputs }) => inputs), ...outputs.map(({ stream }) => stream)];
    this.time = position?.time ?? 0;
    streams.forEach((stream, i) => {
      const { reached, watermark, saved } = position?.operators[i] ?? {};
      const operator = stream.open({
        job,
        environment,
        ttlMillis,
        saved,
        state: (name, shape) => {
          this.stateful = true;
          return store.state(`${i}-${name}`, shape);
        },
      });
      const shared = uses.indexOf(stream) !== uses.lastIndexOf(stream);
      this.nodes.set(stream, { stream, operator, shared, reached: restored(reached), watermark: restored(watermark) });
    });
  }

  static async open(setup: Setup, saved: Json | undefined): Promise<Dataflow> {
    const position = saved as Position | undefined;
    const streams = [...inOrder(setup.outputs.map(({ stream }) => stream))];
    const store = await StateStore.open(setup.job, setup.environment, position?.state);
    const sources = await SharedSource.openAll(streams.filter(isScan), setup.job, position?.sources);
    return new Dataflow(setup, streams, sources, store, position);
  }

  async wait(signal: AbortSignal): Promise<void> {
    const open = this.sources.filter(({ ended }) => !ended);
    if (!this.stepped || open.length === 0 || signal.aborted) return;
    const { environment } = this.setup;
    const first = new AbortController();
    const stop = (): void => first.abort();
    signal.addEventListener('abort', stop);
    const waits = open.map((source) => source.wait(first.signal));
    const wakeAt = Math.min(...[...this.nodes.values()].map(({ operator }) => operator.wakeAt?.() ?? FINAL));
    const delay = wakeAt - environment.now();
    // Timers overflow at 2^31 ms, and a spare step does no harm.
    if (wakeAt < FINAL) waits.push(environment.sleep(Math.min(Math.max(0, delay), 2 ** 30), first.signal).catch(stop));
    await allDone(waits.map((wait) => wait.finally(stop))).finally(() => signal.removeEventListener('abort', stop));
  }

  async read(work: Work): Promise<StreamBatch> {
    const { clock, environment, outputs } = this.setup;
    const arrivals = new Map<Stream, Delta>();
    // A row that left before its partner had come back would never be taken out of the sinks, which hold it already.
    const rebuilds = this.sources.some(({ rebuilding }) => rebuilding);
    const read = await allDone(
      this.sources.map((source) => source.read(work, arrivals, rebuilds && !source.rebuilding)),
    );
    const batches = read.filter((batch) => batch !== undefined);
    clock.now = Math.max(this.stepped ? clock.now : this.time, environment.now());
    this.stepped = true;
    const ended = this.sources.every((source) => source.ended);
    const last = this.sources.every((source) => source.finished);
    const begun = ended || batches.some(({ rows }) => rows !== undefined);
    const deltas = await this.step({ work, now: clock.now, earlier: this.time, last, begun }, arrivals);
    if ([...deltas.values()].some(({ changes }) => changes)) this.time = clock.now;
    const deliveries = await allDone(outputs.map((output) => this.delivery(work, output, deltas.get(output.stream)!)));
    return { ...standingOf(batches), ended, deliveries, position: await this.save(work) };
  }

  async committed(): Promise<void> {
    await allDone([this.store.committed(), ...this.sources.map((source) => source.committed())]);
  }

  private async step(
    step: Omit<Step, 'watermark' | 'before'>,
    arrivals: ReadonlyMap<Stream, Delta>,
  ): Promise<Map<Stream, Delta>> {
    const deltas = new Map<Stream, Delta>();
    const before = new Map([...this.nodes].map(([stream, { watermark }]) => [stream, watermark]));
    for (const node of this.nodes.values()) {
      const { stream } = node;
      const inputs = arrivals.has(stream)
        ? [{ ...arrivals.get(stream)!, before: node.reached }]
        : stream.inputs.map((input) => ({ ...deltas.get(input)!, before: before.get(input)! }));
      const reached = Math.max(node.reached, combined(inputs));
      const result = await node.operator.step(inputs, { ...step, watermark: reached, before: node.reached });
      node.reached = reached;
      node.watermark = Math.max(node.watermark, result.watermark ?? reached);
      deltas.set(stream, {
        changes: node.shared ? await staged(step.work, result.changes) : result.changes,
        watermark: node.watermark,
        idle: result.idle ?? (inputs.some(({ idle }) => idle) && inputs.every(holdsNothingBack)),
        batch: inputs.length === 1 ? inputs[0]!.batch : undefined,
      });
    }
    return deltas;
  }

  private async delivery(work: Work, output: Output, delta: Delta): Promise<Delivery | undefined> {
    if (!delta.changes) return undefined;
    const changes = output.mode !== 'inserts';
    const columns = output.columns.map((column, i) => `${nameOf(column)} AS ${columnName(i)}`);
    const sql = `SELECT ${listOf(columns, changes ? 'kind' : '')} FROM (${delta.changes.sql})`;
    const rows = { sql, types: output.fields.map(({ type }) => type), changes };
    const watermark = Number.isFinite(delta.watermark) ? delta.watermark : undefined;
    // Without state, the rows flow from the source to the sink in one query.
    if (!this.stateful) return { rows, rowCount: delta.changes.rowCount, watermark };
    const kept = await work.stage(rows);
    return kept.rowCount === 0 ? undefined : { rows: kept, rowCount: kept.rowCount, watermark };
  }

  private async save(work: Work): Promise<Position> {
    return {
      sources: this.sources.map(({ saved }) => saved!),
      operators: [...this.nodes.values()].map(({ reached, watermark, operator }) => ({
        reached: stored(reached),
        watermark: stored(watermark),
        saved: operator.save?.(),
      })),
      state: await this.store.save(work),
      time: this.time,
    };
  }
}

const holdsNothingBack = ({ idle, watermark }: Delta): boolean => idle === true || watermark > FINAL;

/** The least watermark of the inputs that are awake. If all that have not ended are idle, the greatest of those. */
function combined(inputs: readonly Delta[]): number {
  const watermarks = (some: readonly Delta[]): number[] => some.map(({ watermark }) => watermark);
  const going = inputs.filter(({ watermark }) => watermark < FINAL);
  const awake = going.filter(({ idle }) => !idle);
  return awake.length === 0 && going.length > 0 ? Math.max(...watermarks(going)) : Math.min(...watermarks(awake));
}

function standingOf(batches: readonly RowBatch[]): Omit<Standing, 'position' | 'ended'> {
  const times = batches.flatMap(({ sourceTime }) => sourceTime ?? []);
  return {
    rowCount: batches.reduce((sum, { rowCount }) => sum + rowCount, 0),
    behind: batches.some(({ behind }) => behind),
    sourceTime: times.length > 0 ? Math.min(...times) : undefined,
    copies: batches.flatMap(({ copies }) => copies ?? []),
  };
}
