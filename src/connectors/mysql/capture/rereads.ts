// Looks at the tables whose rows may have changed behind the binlog. In one view it counts them, which often shows that
// nothing has happened, and otherwise reads them again for the job to compare.
import type { Effect, RereadPlan, Suspicion } from '../../capture.ts';
import { explainCopyFailure } from '../checks.ts';
import { mysqlOptions } from '../options.ts';
import { tableKey } from '../schema/state.ts';
import type { MysqlTable } from '../schema/table.ts';
import { stringList } from '../wire/quote.ts';
import { quoteTable } from './chunk-key.ts';
import type { Follower } from './follower.ts';
import type { Draft, Outbox, Reading } from './outbox.ts';
import { isTable, type Stale, type TableName, type Tally, tableText } from './position.ts';
import type { Server } from './server.ts';
import type { Setup } from './setup.ts';
import { suspicionOf, unfollowed } from './suspicion.ts';
import { TableRows } from './table-rows.ts';
import { judge, type Verdict } from './views.ts';

const { rereadRows } = mysqlOptions;
/** The pause after a step grows with its rows, which keeps its share of the job's time small. */
const [LEAST_PAUSE_MILLIS, MILLIS_PER_ROW_READ, MILLIS_PER_ROW_COUNTED] = [1000, 0.1, 0.005];
/** A label that no row keeps for long is searched for again and again, so the pause is this many times the search. */
const PAUSE_PER_SEARCH = 20;
/** Each takes a few round trips to the server. */
const VIEWS_TRIED = 30;

interface Suspect extends RereadPlan {
  readonly mark: Stale;
  readonly table: MysqlTable;
  readonly suspicion: Suspicion;
  /** The effects that the job must stop for. */
  readonly grave: readonly Effect[];
}

export class Rereads {
  /** The changes that come meanwhile must stay in one draft with what is read. */
  isBusy = false;
  private readonly tooLarge = new Set<string>();
  private pausedUntil = 0;
  private pause = 0;

  constructor(
    private readonly setup: Setup,
    private readonly server: Server,
    private readonly follower: Follower,
    private readonly outbox: Outbox,
  ) {}

  get isWanted(): boolean {
    const { stale, mislabelled } = this.follower.tables;
    return stale.length + mislabelled.length > 0 || this.setup.tallies.mayLackSome;
  }

  get isDue(): boolean {
    return this.isWanted && this.setup.environment.now() >= this.pausedUntil;
  }

  /** False if a schema change spoilt it. */
  async step(): Promise<boolean> {
    const { follower, outbox, setup } = this;
    const { tables } = follower;
    this.isBusy = true;
    await this.handOver();
    if (follower.cascades.isOutdated) await follower.cascades.refresh();
    const isLearning = tables.mislabelled.length > 0;
    if (isLearning) await this.server.awaitShown(follower.place);
    const began = setup.environment.now();
    await follower.labels.learn();
    this.pause = LEAST_PAUSE_MILLIS + (isLearning ? PAUSE_PER_SEARCH * (setup.environment.now() - began) : 0);
    follower.publish();
    const marks = tables.takeUpStale();
    const suspects = await this.suspectsOf(marks);
    tables.unmark(marks.filter((mark) => !suspects.some((suspect) => suspect.mark === mark)));
    setup.tallies.mayLackSome = false;
    const uncounted: MysqlTable[] = [];
    for (const table of this.captured(setup.tallies.lacking))
      if (!tables.stale.some(isTable(table)) && (await this.fits(table))) uncounted.push(table);
    const outcome = suspects.length + uncounted.length > 0 ? await this.examine(suspects, uncounted) : {};
    if (!outcome) setup.tallies.mayLackSome = true;
    else if (marks.length > 0 || isLearning) this.pausedUntil = setup.environment.now() + this.pause;
    follower.publish();
    if (marks.length + uncounted.length > 0) outbox.seal(outcome);
    this.isBusy = false;
    setup.bell.ring();
    return outcome !== undefined;
  }

  /** Afterwards the job and the tallies have all that the follower has seen. */
  private async handOver(): Promise<void> {
    if (!this.outbox.isEmpty) this.outbox.seal();
    await this.outbox.emptied(this.server.signal);
    await this.setup.tallies.settled.catch(() => undefined);
    this.server.signal.throwIfAborted();
  }

  private async suspectsOf(marks: readonly Stale[]): Promise<Suspect[]> {
    const { setup } = this;
    const suspects: Suspect[] = [];
    for (const mark of marks) {
      const table = this.follower.tables.find(mark);
      if (!table || !setup.request.planReread) continue;
      const suspicion = suspicionOf(setup, table, mark);
      const plan = await setup.request.planReread(suspicion);
      const large = await this.firstTooLarge([table, ...this.captured(plan.tables)]);
      const grave: Effect[] = [];
      for (const effect of plan.obstacle ? suspicion.effects : []) {
        if (effect !== 'guess' && (await setup.request.planReread({ ...suspicion, effects: [effect] })).obstacle)
          grave.push(effect);
      }
      if (!large) suspects.push({ ...plan, mark, table, suspicion, grave });
      else if (plan.obstacle || plan.tables?.length)
        setup.warn(unfollowed(setup, suspicion, `${tableText(large)} has more rows than '${rereadRows.key}'`));
    }
    return suspects;
  }

  /** Undefined if a schema changed. A suspect that is too busy to be judged keeps its mark. */
  private async examine(
    suspects: readonly Suspect[],
    uncounted: readonly MysqlTable[],
  ): Promise<Pick<Draft, 'readings' | 'recounts'> | undefined> {
    const { follower, server, setup } = this;
    const counted = [...suspects.map(({ table }) => table), ...uncounted];
    const all = [...new Set([...counted, ...suspects.flatMap(({ tables }) => this.captured(tables))])];
    let verdict = await this.openView(all);
    if (verdict === 'redefined') return undefined;
    const counts: Tally[] = [];
    if (verdict === 'clear') {
      await this.handOver();
      for (const table of counted) {
        const tally = await setup.tallies.count(server.connection, table);
        if (tally) counts.push(tally);
        this.pause += (tally?.sum ?? 0) * MILLIS_PER_ROW_COUNTED;
      }
    }
    const isClear = verdict === 'clear';
    const judged = suspects.filter((suspect) => isClear || !needsClearView(suspect));
    for (const { suspicion } of suspects.filter((suspect) => !judged.includes(suspect))) {
      setup.warn(
        `${tableText(suspicion.table)} is written without a pause, so the search for changes that the binlog lacks is put off`,
      );
    }
    const changed = judged.filter((suspect) => this.accuse(suspect, counts.find(isTable(suspect.table))));
    const readings = await this.read(changed);
    await server.connection.query('COMMIT');
    if (await this.lacksViews(readings.map(({ rows }) => rows.table))) {
      verdict = await judge(follower, all, { atLeast: undefined, atMost: await server.head() }, 'given');
      if (verdict === 'redefined' || (!this.outbox.isEmpty && changed.some(({ alone }) => alone))) {
        for (const { rows } of readings) rows.discard();
        return verdict === 'redefined' ? undefined : {};
      }
    }
    follower.tables.unmark(judged.map(({ mark }) => mark));
    // The view may show the cascade that has marked a table anew, which must not pass for given.
    return { readings, recounts: counts.filter((tally) => !follower.tables.stale.some(isTable(tally))) };
  }

  /** The view stays open, unless a schema changed. */
  private async openView(tables: readonly MysqlTable[]): Promise<Verdict> {
    const { follower, server } = this;
    // Touching a table keeps schema changes out until the view ends.
    const touches = tables.map((table) => `SELECT 1 FROM ${quoteTable(table)} LIMIT 0`);
    for (let tries = 1; ; tries++) {
      await server.awaitShown(follower.place);
      const opened = await server.openView(touches).catch(async (error) => {
        await server.renewAfter(error);
        return { error, atLeast: undefined, atMost: await server.head() };
      });
      const verdict = await judge(follower, tables, opened, 'given');
      if ('error' in opened && verdict !== 'redefined') throw explainCopyFailure(this.setup, opened.error, tables[0]!);
      if (verdict === 'clear' || (verdict === 'touched' && tries === VIEWS_TRIED)) return verdict;
      await server.connection.query('COMMIT');
      if (verdict === 'redefined') return verdict;
    }
  }

  /** False if the count shows that nothing has changed. */
  private accuse({ table, suspicion, obstacle, grave }: Suspect, count: Tally | undefined): boolean {
    const given = this.setup.tallies.of(table);
    const agrees = count !== undefined && given?.sum === count.sum;
    if (agrees && showsInCount(suspicion.effects)) return false;
    const isCountable = count !== undefined && showsInCount(grave);
    if (!obstacle || grave.length === 0 || (agrees && isCountable)) return true;
    // Most such suspicions are unfounded, and from now on there is a count to tell.
    if (isCountable && !given) this.setup.warn(unfollowed(this.setup, suspicion, obstacle));
    else suspicion.giveUp(obstacle);
    return true;
  }

  private async read(suspects: readonly Suspect[]): Promise<Reading[]> {
    const readings: Reading[] = [];
    for (const table of new Set(suspects.flatMap(({ tables }) => this.captured(tables)))) {
      const rows = await TableRows.open(this.setup, table);
      readings.push({ rows, suspicion: suspects.find((suspect) => suspect.table === table)?.suspicion });
      try {
        this.pause += (await rows.buffer.copy(this.server.connection, '')) * MILLIS_PER_ROW_READ;
      } catch (error) {
        for (const reading of readings) reading.rows.discard();
        await this.server.renewAfter(error);
        throw explainCopyFailure(this.setup, error, table);
      }
    }
    return readings;
  }

  /** As in MyISAM, where a read sees all that is written until it ends. */
  private async lacksViews(tables: readonly TableName[]): Promise<boolean> {
    if (tables.length === 0) return false;
    const rows = await this.server.connection.query(`
      SELECT table_schema, table_name FROM information_schema.tables WHERE engine <> 'InnoDB'
      AND table_schema IN ${stringList(tables.map(({ database }) => database))}
      AND table_name IN ${stringList(tables.map(({ name }) => name))}`);
    return rows.some(([database, name]) => tables.some(isTable({ database: database!, name: name! })));
  }

  private async firstTooLarge(tables: readonly MysqlTable[]): Promise<MysqlTable | undefined> {
    for (const table of new Set(tables)) if (!(await this.fits(table))) return table;
    return undefined;
  }

  private async fits(table: TableName): Promise<boolean> {
    const most = rereadRows.read(this.setup.options);
    if (most === undefined) return true;
    if (this.tooLarge.has(tableKey(table))) return false;
    const beyond = await this.server.connection
      .query(`SELECT 1 FROM ${quoteTable(table)} LIMIT ${most}, 1`)
      // The view will explain it, unless the binlog shows first that the table is gone.
      .catch((error) => this.server.renewAfter(error));
    if (most === 0 || beyond?.length) this.tooLarge.add(tableKey(table));
    return !this.tooLarge.has(tableKey(table));
  }

  private captured(names: readonly TableName[] = []): MysqlTable[] {
    return names.flatMap((name) => this.follower.tables.find(name) ?? []);
  }
}

const showsInCount = (effects: readonly Effect[]): boolean =>
  effects.every((effect) => effect === 'delete' || effect === 'null');

const needsClearView = ({ alone, grave }: Suspect): boolean =>
  alone === true || (grave.length > 0 && showsInCount(grave));
