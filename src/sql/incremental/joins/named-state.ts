import type { Work } from '../../../engine/work.ts';
import type { Column } from '../../plan/plan.ts';
import { asStored, fromStored, listOf } from '../changes.ts';
import type { OperatorContext } from '../operator.ts';
import type { CountedQuery, KeyedState, StateShape } from '../state/keyed-state.ts';

/** Keyed state whose rows go in and come out under the names of a plan's columns. */
export class NamedState {
  readonly state: KeyedState;

  constructor(
    context: OperatorContext,
    name: string,
    readonly columns: readonly Column[],
    shape: Omit<StateShape, 'types' | 'time'> & { readonly time?: Column | undefined },
  ) {
    const time = shape.time && columns.findIndex(({ id }) => id === shape.time!.id);
    this.state = context.state(name, { ...shape, types: columns.map(({ type }) => type), time });
  }

  /** `keys` has the columns `c0`, `c1`, … */
  async fetch(work: Work, keys: CountedQuery): Promise<string> {
    return this.named(await this.state.fetch(work, keys));
  }

  async due(work: Work, bound: number): Promise<string> {
    return this.named(await this.state.due(work, bound));
  }

  write(work: Work, { sql, rowCount }: CountedQuery, condition = 'true'): Promise<void> {
    const rows = `SELECT ${asStored(this.columns)}, weight FROM (${sql}) WHERE ${condition}`;
    return this.state.write(work, { sql: rows, rowCount });
  }

  private named(sql: string): string {
    return `SELECT ${listOf(fromStored(this.columns), 'weight')} FROM (${sql})`;
  }
}
