// Runs a script on bare DuckDB, over the Parquet files of tables that need no merge: duckdb WAREHOUSE SCRIPT.
import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { DuckDBInstance, DuckDBTypeId, type DuckDBValue } from '@duckdb/node-api';
import { floatNotation } from '../../scripts/conformance/notation.ts';
import type { Answer } from '../../scripts/conformance/script.ts';
import { type Call, callOf, Tally } from './calls.ts';
import { printTranscript } from './transcript.ts';

const [warehouse, script] = process.argv.slice(2) as [string, string];
const database = join(warehouse, 'default.db');
const instance = await DuckDBInstance.create(':memory:', {
  autoinstall_known_extensions: 'false',
  parquet_metadata_cache: 'true',
});
const connection = await instance.connect();
const pathIn = (table: string, file: string): string => `'${join(database, table, file).replaceAll("'", "''")}'`;

async function createView(table: string): Promise<void> {
  await connection.run(`CREATE OR REPLACE VIEW "${table}" AS SELECT COLUMNS(lambda name: name[1] <> '_')
    FROM read_parquet(${pathIn(table, '**/*.parquet')}, hive_partitioning = false)`);
}

function notation(value: DuckDBValue, type: DuckDBTypeId): string {
  if (value !== null && type === DuckDBTypeId.DOUBLE) return floatNotation(value as number);
  const quoted = typeof value === 'string' || (typeof value === 'object' && value !== null);
  return quoted ? JSON.stringify(String(value)) : String(value);
}

/** Writes a file as a table's would be compressed. */
async function insert(table: string, query: string): Promise<Answer> {
  mkdirSync(join(database, table), { recursive: true });
  const file = pathIn(table, `${readdirSync(join(database, table)).length}.parquet`);
  await connection.run(`COPY (${query}) TO ${file} (COMPRESSION zstd, COMPRESSION_LEVEL 1)`);
  await createView(table);
  return { kind: 'done' };
}

/** The engine's own rate: its chunks arrive, and only their keys become JavaScript values. */
async function make({ verb, table }: Call): Promise<Answer> {
  if (verb !== 'columns') throw new Error('only its columns are timed');
  const tally = new Tally();
  for await (const chunk of await connection.stream(`FROM "${table}"`)) {
    for (const key of chunk.getColumnValues(0)) tally.add(key);
  }
  return tally.answer;
}

for (const table of readdirSync(database)) await createView(table);
await printTranscript(script, async (sql) => {
  const [call, inserted] = [callOf(sql), /^INSERT INTO (\w+) (.*)/s.exec(sql)];
  if (call) return make(call);
  if (inserted) return insert(inserted[1]!, inserted[2]!);
  if (sql.startsWith('CREATE TABLE')) return { kind: 'done' };
  const result = await connection.runAndReadAll(sql);
  const rows = result.getRows().map((row) => `[${row.map((value, i) => notation(value, result.columnTypeId(i)))}]`);
  return { kind: 'rows', types: '', rows };
});
