// The 'mysql-cdc' connector: MySQL tables as one table of SQL, on the capture that pipelines use.
import { compileRegex } from '../../sql/functions/java-regex.ts';
import type { Source, StreamRequest } from '../../sql/ports.ts';
import type { JobContext, Reader, RowBatch } from '../../sql/streams.ts';
import { invalid } from '../../types/errors.ts';
import type { Json } from '../../types/json.ts';
import { type Option, option, optionTypes, withoutOptions } from '../../types/options.ts';
import type { CapturedTable, SchemaEvent, TableId } from '../capture.ts';
import type { Connector, ConnectorContext, ConnectorTable } from '../connector.ts';
import { tableText } from './capture/position.ts';
import { mysqlCapture } from './capture/source.ts';
import { checkMysqlOptions, mysqlOptions, startsWithCopy, typeMapping } from './options.ts';
import { sameName } from './schema/define.ts';
import { Declared } from './sql/declared.ts';
import { scanTables } from './sql/scan.ts';
import { connectionSettings } from './wire/settings.ts';

const { boolean, text } = optionTypes;
const START_OVER = "empty the job's sinks and run it with --fresh";

export const mysqlCdcOptions = {
  database: option(text, {
    key: 'database-name',
    description: 'A regular expression for the whole name of a database.',
  }),
  table: option(text, { key: 'table-name', description: 'A regular expression for the whole name of a table.' }),
  appendOnly: option(boolean, {
    key: 'scan.read-changelog-as-append-only.enabled',
    default: 'false',
    description: 'Give every change as an insert. The metadata `row_kind` tells what it was.',
  }),
};

export const mysqlCdc: Connector = {
  reference: [
    ['mysql-cdc', mysqlCdcOptions],
    ['MySQL sources', mysqlOptions],
  ],
  source,
};

function source(table: ConnectorTable, context: ConnectorContext): Source {
  const given = withoutOptions(table.options, ['connector']);
  checkMysqlOptions(given, mysqlCdcOptions);
  const options = {
    // The declared type says whether a TINYINT(1) is a BOOLEAN.
    [mysqlOptions.tinyint1AsBoolean.key]: 'false',
    [mysqlOptions.followsNewTables.key]: 'true',
    ...withoutOptions(
      given,
      Object.values(mysqlCdcOptions).map(({ key }) => key),
    ),
  };
  const capture = mysqlCapture(options, context);
  const includes = tablesMatching(patternIn(table, mysqlCdcOptions.database), patternIn(table, mysqlCdcOptions.table));
  const declared = new Declared(table, {
    ...context,
    timeZone: mysqlOptions.timeZone.read(options) ?? context.timeZone,
  });
  const appendOnly = mysqlCdcOptions.appendOnly.read(given);
  const mode = mysqlOptions.mode.read(options);
  const hasOwnKey = ({ primaryKey }: CapturedTable): boolean =>
    primaryKey.length === table.primaryKey.length &&
    primaryKey.every((name) => table.primaryKey.some((own) => sameName(own, name)));

  async function open(job: JobContext, request: StreamRequest, position: Json | undefined): Promise<Reader<RowBatch>> {
    const reader = await capture.open({
      job: { ...job, id: `${job.id}/${request.id}` },
      position,
      includes,
      metadata: table.metadata.some(({ key }) => key === 'op_ts') ? ['op_ts'] : [],
      reloads: () => false,
      howToStartOver: START_OVER,
      needsOldRows: (source) => appendOnly || request.oldRows || request.shown === true || !hasOwnKey(source),
      async planReread({ effects, columns }) {
        const isRead = (name: string): boolean =>
          request.columns.some((index) => sameName(declared.fields[index]!.name, name));
        // A record of the logged changes is right without the others.
        const matters =
          !appendOnly && (effects.includes('delete') || effects.includes('insert') || columns.some(isRead));
        return matters ? { obstacle: 'a SQL job does not keep the rows that it would have to take back' } : {};
      },
    });
    let isFirst = position === undefined;
    return {
      wait: (signal) => reader.wait(signal),
      async read(work) {
        const { events, changes, place, rereads: _, ...standing } = await reader.read(work);
        if (isFirst) declared.requireColumns(events.map((event) => event.table));
        isFirst = false;
        for (const event of events) heed(job, declared, event, place);
        const rows = changes.length > 0 ? declared.rows(work, changes, request.columns, !appendOnly) : undefined;
        return { ...standing, rows };
      },
    };
  }

  return {
    fields: declared.fields,
    fetchesRows: true,
    async scan(work, request) {
      if (!startsWithCopy(options)) {
        throw invalid(`table ${table.name} starts in the binlog ('${mode}'), so only streaming mode can read it`);
      }
      const tables = { settings: connectionSettings(options), mapping: typeMapping(options), declared, includes };
      return scanTables(work, tables, request);
    },
    stream: {
      mode: appendOnly ? 'inserts' : table.primaryKey.length > 0 ? 'upserts' : 'changelog',
      oldRows: !appendOnly,
      bounded: mode === 'snapshot',
      open,
    },
  };
}

function patternIn(table: ConnectorTable, declared: Option<string | undefined>): string {
  const written = declared.read(table.options);
  if (written === undefined) throw invalid(`table ${table.name} needs the option '${declared.key}'`);
  return written;
}

/** Letter case does not count, as in Flink. */
export function tablesMatching(database: string, table: string): (id: TableId) => boolean {
  const compile = (written: string, { key }: Option<unknown>): RegExp => {
    const regex = compileRegex(written) && compileRegex(`(?i)^(?:${written})$`);
    if (!regex) throw invalid(`option '${key}' must be a regular expression, not '${written}'`);
    return regex.script;
  };
  const [databases, names] = [compile(database, mysqlCdcOptions.database), compile(table, mysqlCdcOptions.table)];
  return (id) => id.database.search(databases) === 0 && id.name.search(names) === 0;
}

/** A query has fixed columns, and cannot take back rows that the binlog does not list. */
function heed(job: JobContext, declared: Declared, event: SchemaEvent, place: string): void {
  const name = tableText(event.table);
  if (event.kind === 'create' && event.reload) {
    throw invalid(
      `another table took the place of ${name}, or its key changed during its copy (before ${place}); ` +
        `a SQL job cannot take back the old rows, so ${START_OVER}`,
    );
  }
  if (event.kind === 'create' || event.kind === 'alter') {
    for (const field of declared.missingIn(event.table)) {
      job.notice('warning', `${name} has no column '${field.name}', which reads as NULL for its rows`);
    }
  } else {
    job.notice('warning', `${name} was ${event.kind === 'drop' ? 'dropped' : 'truncated'}, and the job keeps its rows`);
  }
}
