// Runs a script on Lochan and prints it as `peers/flink-sql --time` does: lochan WAREHOUSE SCRIPT [MEMORY].
import { answerOf } from '../../scripts/conformance/answer.ts';
import { connect } from '../../src/index.ts';
import { printTranscript } from './transcript.ts';

const [warehouse, script, memory] = process.argv.slice(2) as [string, string, string];
const lake = await connect({ warehouse, memory: memory || undefined });
await lake.query("SET 'table.local-time-zone' = 'UTC'");
await printTranscript(script, (sql) => answerOf(lake, sql));
await lake.close();
