// Runs queries on bare DuckDB, over the Parquet files of a warehouse's append tables: duckdb WAREHOUSE SCRIPT.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { DuckDBInstance, DuckDBTypeId, type DuckDBValue } from '@duckdb/node-api';
import { floatNotation } from '../../scripts/conformance/notation.ts';
import { printTranscript } from './transcript.ts';

const [warehouse, script] = process.argv.slice(2) as [string, string];
const instance = await DuckDBInstance.create(':memory:', {
  autoinstall_known_extensions: 'false',
  parquet_metadata_cache: 'true',
});
const connection = await instance.connect();
for (const table of readdirSync(join(warehouse, 'default.db'))) {
  const files = join(warehouse, 'default.db', table, 'bucket-0/*.parquet').replaceAll("'", "''");
  await connection.run(`CREATE VIEW "${table}" AS FROM read_parquet('${files}')`);
}

function notation(value: DuckDBValue, type: DuckDBTypeId): string {
  if (value !== null && type === DuckDBTypeId.DOUBLE) return floatNotation(value as number);
  const quoted = typeof value === 'string' || (typeof value === 'object' && value !== null);
  return quoted ? JSON.stringify(String(value)) : String(value);
}

await printTranscript(script, async (sql) => {
  const result = await connection.runAndReadAll(sql);
  const rows = result.getRows().map((row) => `[${row.map((value, i) => notation(value, result.columnTypeId(i)))}]`);
  return { kind: 'rows', types: '', rows };
});
