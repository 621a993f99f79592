import type { Work } from '../../../engine/work.ts';
import { parseType } from '../../../sql/parse/parse.ts';
import type { Reader } from '../../../sql/streams.ts';
import { typeName } from '../../../types/data-type.ts';
import type { Environment } from '../../../types/environment.ts';
import { invalid, unsupported } from '../../../types/errors.ts';
import type { CaptureBatch, CapturedRows, CapturedTable, CaptureRequest, SchemaEvent } from '../../capture.ts';
import type { Position } from '../read/assignment.ts';
import { Follower, type Haul } from '../read/follower.ts';
import { evolved } from './evolve.ts';
import type { CaptureSettings } from './settings.ts';
import { Survey, tableKey } from './survey.ts';

/** What a checkpoint holds. */
type Saved = Readonly<{
  topics: Position;
  tables: readonly Readonly<{
    database: string;
    name: string;
    columns: readonly Readonly<{ name: string; type: string }>[];
    primaryKey: readonly string[];
  }>[];
}>;

export async function openCapture(
  settings: CaptureSettings,
  environment: Environment,
  request: CaptureRequest,
): Promise<Reader<CaptureBatch>> {
  const saved = request.position as Saved | undefined;
  const reloaded = saved?.tables.find((table) => request.reloads(table));
  if (reloaded)
    throw unsupported(`copying one table (${reloaded.database}.${reloaded.name}) from Kafka again`, {
      remedy: 'run the job with --fresh to read its topics from the start',
    });
  const { options, database } = settings;
  const matches = (name: string): boolean =>
    settings.topics.matches(name) && (database === undefined || request.includes({ database, name }));
  const subscription = {
    options,
    environment,
    topics: { ...settings.topics, matches },
    keys: true,
    headers: request.metadata.includes('headers'),
  };
  return new CaptureReader(await Follower.open(subscription, request.job, saved?.topics), settings, request, saved);
}

class CaptureReader implements Reader<CaptureBatch> {
  private readonly tables = new Map<string, CapturedTable>();
  /** After the last rows that were given. */
  private reached: Position;
  /** Records whose schema events were given, and whose rows come next. */
  private held: Haul | undefined;

  constructor(
    private readonly follower: Follower,
    private readonly settings: CaptureSettings,
    private readonly request: CaptureRequest,
    saved: Saved | undefined,
  ) {
    this.reached = follower.position;
    for (const { columns, ...table } of saved?.tables ?? []) {
      const fields = columns.map(({ name, type }) => ({ name, type: parseType(type) }));
      this.tables.set(tableKey(table), { ...table, fields });
    }
  }

  async wait(signal: AbortSignal): Promise<void> {
    if (!this.held) await this.follower.wait(signal);
  }

  committed(): Promise<void> {
    return this.follower.report(this.reached);
  }

  async read(work: Work): Promise<CaptureBatch> {
    const { request, tables } = this;
    const haul = this.held ?? (await this.follower.read());
    const survey = haul.records.count > 0 ? await Survey.of(work, haul, this.settings, request.metadata) : undefined;
    const events: SchemaEvent[] = [];
    const changes: CapturedRows[] = [];
    for (const sighting of (await survey?.sightings()) ?? []) {
      if (!request.includes(sighting)) continue;
      const before = tables.get(tableKey(sighting));
      const table = evolved(before, sighting);
      if (table.fields.length === 0) continue;
      if (sighting.lacksOldRows && request.needsOldRows(table)) {
        throw invalid(
          `an update of ${sighting.database}.${sighting.name} has no "before", which its sink needs; PostgreSQL sends it only under REPLICA IDENTITY FULL`,
        );
      }
      tables.set(tableKey(table), table);
      if (table === before) changes.push({ table, rows: survey!.rowsOf(table, sighting), rowCount: sighting.rowCount });
      else if (!before) events.push({ kind: 'create', table });
      else
        events.push({
          kind: 'alter',
          table,
          before,
          origins: table.fields.map((_, i) => (i < before.fields.length ? i : undefined)),
        });
    }

    this.held = events.length > 0 ? haul : undefined;
    if (this.held) return { ...this.standing(), events, changes: [], rowCount: 0, behind: true, ended: false };
    this.reached = haul.position;
    const { rowCount, behind, ended, sourceTime } = haul;
    return { ...this.standing(), events, changes, rowCount, behind, ended, sourceTime };
  }

  private standing(): { position: Saved; place: string } {
    const tables = [...this.tables.values()].map(({ database, name, fields, primaryKey }) => ({
      database,
      name,
      columns: fields.map((field) => ({ name: field.name, type: typeName(field.type) })),
      primaryKey,
    }));
    const places = this.reached
      .slice(0, 3)
      .map(({ topic, offsets }) => `topic ${topic} at offsets ${offsets.join(', ')}`);
    return {
      position: { topics: this.reached, tables },
      place: places.join('; ') + (this.reached.length > 3 ? '; …' : ''),
    };
  }
}
