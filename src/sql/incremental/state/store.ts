import type { Work } from '../../../engine/work.ts';
import { allDone } from '../../../types/all-done.ts';
import type { Environment } from '../../../types/environment.ts';
import { invalid, invariant } from '../../../types/errors.ts';
import type { Json } from '../../../types/json.ts';
import type { JobContext } from '../../streams.ts';
import { StateFiles } from './files.ts';
import type { KeyedState, StateShape } from './keyed-state.ts';
import { LayeredState } from './layered-state.ts';
import { Layout } from './layout.ts';
import { Run, type SavedRun, type Shelf } from './run.ts';

type SavedState = Readonly<{ layout: string; runs: readonly SavedRun[] }>;

/**
 * All the state of one job. Its position names immutable files, so the checkpoint that holds the position commits the
 * state too. A file goes only once a later checkpoint is committed.
 */
export class StateStore {
  private readonly states = new Map<string, LayeredState>();
  private readonly retired: Run[] = [];

  private constructor(
    private readonly job: JobContext,
    private readonly environment: Environment,
    private readonly shelf: Shelf,
    private readonly saved: ReadonlyMap<string, SavedState>,
  ) {
    job.lifetime.defer(() => {
      for (const run of [...this.runs, ...this.retired]) run.closeIndexes();
    });
  }

  /** `position` is what `save` gave, or undefined at the first start. */
  static async open(job: JobContext, environment: Environment, position: Json | undefined): Promise<StateStore> {
    const saved = new Map(Object.entries((position ?? {}) as Readonly<Record<string, SavedState>>));
    const files = new StateFiles(job, environment);
    await files.recover([...saved.values()].flatMap(({ runs }) => runs.map(({ file }) => file!)));
    return new StateStore(job, environment, { files, lifetime: job.lifetime }, saved);
  }

  /** The name is the same at each start of the job. */
  state(name: string, shape: StateShape): KeyedState {
    invariant(!this.states.has(name), `one state is called ${name}`);
    const layout = new Layout(shape);
    const saved = this.saved.get(name);
    if (saved && saved.layout !== layout.signature) {
      throw invalid(
        `the saved state of job '${this.job.name}' does not fit its query and table.exec.state.ttl; undo the change, or start the job afresh`,
      );
    }
    const runs = saved?.runs.map((run) => new Run(this.shelf, layout, run)) ?? [];
    const state = new LayeredState(this.shelf, this.environment, layout, runs, (run) => void this.retired.push(run));
    this.states.set(name, state);
    return state;
  }

  /** Makes all that was written durable. */
  async save(work: Work): Promise<Json> {
    for (const state of this.states.values()) await state.tidy(work);
    if (this.job.durable) await allDone(this.runs.map((run) => run.store(work)));
    await this.shelf.files.sync();
    const position = new Map(this.saved);
    for (const [name, { layout, runs }] of this.states) {
      if (runs.length === 0) position.delete(name);
      else position.set(name, { layout: layout.signature, runs: runs.map((run) => run.toJson()) });
    }
    return Object.fromEntries(position);
  }

  /** The last position is in the checkpoint, and the step's queries have run. */
  async committed(): Promise<void> {
    await allDone([...this.retired.splice(0).map((run) => run.discard()), ...this.runs.map((run) => run.shed())]);
  }

  private get runs(): Run[] {
    return [...this.states.values()].flatMap((state) => state.runs);
  }
}
