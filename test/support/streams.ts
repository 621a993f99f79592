// Runs streaming queries over sources that a test feeds by hand, one step at a time.
import assert from 'node:assert/strict';
import { batchOf, column, rowsOf } from '../../src/engine/relation.ts';
import { selectList } from '../../src/engine/sql-text.ts';
import { predicateSql } from '../../src/expr/predicate.ts';
import { compileQuery } from '../../src/sql/compile.ts';
import { compileStream } from '../../src/sql/compile-stream.ts';
import { parseQuery, parseType } from '../../src/sql/parse/parse.ts';
import { ROW_KIND_NAMES } from '../../src/types/datum.ts';
import { systemEnvironment } from '../../src/types/environment.ts';
import { engine } from './engine.ts';
import { scratchFolder } from './folders.ts';

const rowText = (row) =>
  JSON.stringify(row, (_, value) => (typeof value === 'bigint' ? Number(value) : Number.isNaN(value) ? 'NaN' : value));

const fieldsOf = (columns) => parseType(`ROW<${columns}>`).fields;

/** Rows that follow changes such as `['+I', 1, 'a']`: by a key if there is one, and else each retraction must fit. */
class Mirror {
  held = new Map();

  constructor(readonly key?: number[]) {}

  apply([kind, ...row]) {
    const id = rowText(this.key ? this.key.map((i) => row[i]) : row);
    const copies = this.key ? [] : (this.held.get(id) ?? []);
    if (kind.startsWith('+')) copies.push(row);
    else assert.ok(this.key || copies.pop(), `${kind} takes back ${id}, which is not there`);
    this.held.set(id, copies);
  }

  get rows() {
    return [...this.held.values()].flat();
  }
}

/** A table whose stream gives one commit in each batch. Its scans leave out every row that they may. */
export class Feed {
  commits = [];
  requests = [];
  finished = false;
  fields;
  contents;

  constructor(
    columns,
    readonly options: {
      mode?: string;
      primaryKey?: string[];
      watermark?: [column: string, expression: string];
      computed?: Record<string, string>;
      partitions?: string[];
      ordered?: boolean;
    } = {},
  ) {
    this.fields = fieldsOf(columns);
    const key = options.primaryKey?.map((name) => this.fields.findIndex((field) => field.name === name));
    this.contents = new Mirror(options.mode === 'upserts' ? key : undefined);
  }

  insert(...rows) {
    this.change(...rows.map((row) => ['+I', ...row]));
  }

  /** With partitions, each row ends with the position of its own. */
  change(...changes) {
    for (const change of changes) this.contents.apply(change.slice(0, this.fields.length + 1));
    this.commits.push({ changes });
  }

  async relation(work, changes, { columns, filter }, streamed) {
    const { mode = 'inserts', partitions } = this.options;
    const width = this.fields.length;
    const rows = changes.map(([kind, ...row]) => [
      ...row.slice(0, width),
      row[width] ?? 0,
      ROW_KIND_NAMES.indexOf(kind),
    ]);
    const types = [...this.fields.map(({ type }) => type), parseType('INT')];
    const { table } = await work.load(types, [batchOf(rows, width + 2)], { changes: true });
    const kinds = streamed && mode !== 'inserts';
    const items = `${selectList(columns.map(column))}${kinds ? ', kind' : ''}${streamed && partitions ? `, ${column(width)} AS part` : ''}`;
    const where = predicateSql(filter, types);
    return {
      sql: `SELECT ${items} FROM (SELECT * FROM ${table} WHERE ${where})`,
      types: columns.map((i) => types[i]),
      changes: kinds,
    };
  }

  reader(request, position) {
    this.requests.push(request);
    let next = position ?? 0;
    return {
      wait: (signal) =>
        next < this.commits.length ? Promise.resolve() : systemEnvironment.sleep(60_000, signal).catch(() => {}),
      read: async (work) => {
        const commit = this.commits[next];
        if (commit) next++;
        return {
          rows: commit && (await this.relation(work, commit.changes, request, true)),
          rowCount: commit?.changes.length ?? 0,
          position: next,
          unfinished: commit?.unfinished,
          partitions: this.options.partitions,
          behind: next < this.commits.length,
          ended: this.finished && next === this.commits.length,
        };
      },
    };
  }

  named(name) {
    const { mode = 'inserts', primaryKey, watermark, computed = {} } = this.options;
    const stored = this.fields.map((field) => ({ name: field.name }));
    return {
      kind: 'table',
      path: [name],
      primaryKey,
      watermark: watermark && { column: watermark[0], expression: watermark[1] },
      columns: [...stored, ...Object.entries(computed).map(([name, expression]) => ({ name, expression }))],
      source: {
        fields: this.fields,
        scan: (work, request) =>
          this.relation(
            work,
            this.contents.rows.map((row) => ['+I', ...row]),
            request,
            false,
          ),
        stream: {
          mode,
          ordered: this.options.ordered,
          bounded: true,
          open: async (_, request, position) => this.reader(request, position),
        },
      },
    };
  }
}

const contextOf = (feeds, settings = {}) => ({
  names: { relation: async ({ parts: [name] }) => feeds[name].named(name), function: async () => undefined },
  database: 'default',
  timeZone: settings['table.local-time-zone'] ?? 'UTC',
  now: 0,
  settings,
});

async function allRows(work, relation) {
  const rows = [];
  for await (const batch of work.batches(relation)) rows.push(...rowsOf(batch));
  return rows;
}

/** The query's rows as a batch gives them, as sorted text. */
export function batchRows(sql, feeds) {
  return engine.withWork(async (work) => {
    const compiled = await compileQuery(work, parseQuery(sql), contextOf(feeds));
    return (await allRows(work, await compiled.rows())).map(rowText).sort();
  });
}

/** A sink with these columns. */
export function sinkOf(columns, primaryKey, sink = { accepts: 'upserts' }) {
  return { target: { path: ['sink'], fields: fieldsOf(columns), partitionKeys: [], primaryKey }, sink };
}

export function compiled(statements, feeds, settings = {}) {
  const parsed = statements.map(({ sql, into }) => ({ query: parseQuery(sql), into }));
  return engine.withWork((work) => compileStream(work, parsed, contextOf(feeds, settings)));
}

/** One query's job. It starts with its first step, and after `crash` resumes from its last checkpoint. */
export class Run {
  now = 1_000_000;
  notices = [];
  position;
  result;
  reader;
  lifetime;
  folder = scratchFolder();

  constructor(
    readonly sql,
    readonly feeds: Record<string, Feed>,
    readonly options: { into?: ReturnType<typeof sinkOf>; settings?: Record<string, string>; durable?: boolean } = {},
  ) {
    const { target, sink } = options.into ?? {};
    const key = target?.primaryKey.map((name) => target.fields.findIndex((field) => field.name === name));
    this.result = new Mirror(sink?.accepts === 'upserts' ? key : undefined);
  }

  async open() {
    const { into, settings, durable = true } = this.options;
    const stream = await compiled([{ sql: this.sql, into }], this.feeds, settings);
    this.lifetime = engine.begin();
    const { folder, lifetime } = this;
    const job = {
      name: 'test',
      id: 'test',
      folder,
      durable,
      once: false,
      lifetime,
      stopping: lifetime.signal,
      notice: (_, message) => this.notices.push(message),
    };
    this.reader = await stream.open(job, { ...systemEnvironment, now: () => this.now }, this.position);
  }

  /** Gives the step's changes as text. A step that is `lost` reaches no checkpoint, as the job dies first. */
  async step({ lost = false } = {}) {
    if (!this.reader) await this.open();
    const { batch, changes } = await engine.withWork(async (work) => {
      const batch = await this.reader.read(work);
      const rows = batch.deliveries[0]?.rows;
      const read = rows ? await allRows(work, rows) : [];
      return { batch, changes: read.map((row) => [rows.changes ? ROW_KIND_NAMES[row.pop()] : '+I', ...row]) };
    });
    if (lost) return this.crash().then(() => []);
    this.position = JSON.parse(JSON.stringify(batch.position));
    for (const change of changes) this.result.apply(change);
    await this.reader.committed();
    const text = changes.map(([kind, ...row]) => `${kind} ${rowText(row)}`);
    return batch.behind ? [...text, ...(await this.step())] : text;
  }

  async crash() {
    await this.lifetime?.close();
    this.reader = undefined;
  }

  /** Ends every source, and gives the last changes. */
  finish() {
    for (const feed of Object.values(this.feeds)) feed.finished = true;
    return this.step().finally(() => this.crash());
  }

  /** The rows in the files of its state, those that are replaced or dropped too. */
  get storedRows() {
    return Object.values(this.position.state)
      .flatMap(({ runs }) => runs)
      .reduce((sum, { rows }) => sum + rows, 0);
  }

  get rows() {
    return this.result.rows.map(rowText).sort();
  }
}
