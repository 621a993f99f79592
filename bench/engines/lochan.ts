// Runs a script on Lochan's library and prints it as `peers/flink-sql --time` does: lochan WAREHOUSE SCRIPT [MEMORY].
import { answerOf } from '../../scripts/conformance/answer.ts';
import type { Answer } from '../../scripts/conformance/script.ts';
import { connect } from '../../src/index.ts';
import { type Call, callOf, keysOf, Tally } from './calls.ts';
import { printTranscript } from './transcript.ts';

interface Row {
  id: bigint;
}

const [warehouse, script, memory] = process.argv.slice(2) as [string, string, string];
const lake = await connect({ warehouse, memory: memory || undefined });
let held: Row[] = [];

async function make(call: Call): Promise<Answer> {
  const table = await lake.table<Row>(call.table);
  const tally = new Tally();
  switch (call.verb) {
    case 'hold': {
      const columns = table.fields.map(({ name }) => name as keyof Row).slice(0, -1);
      held = await table.scan({ where: 'round_no = 0', columns }).toArray();
      return { kind: 'done' };
    }
    case 'write':
      await table.write(held.slice(...(call.numbers as [number, number])));
      return { kind: 'done' };
    case 'objects':
      for await (const rows of table.scan().batches()) for (const { id } of rows) tally.add(id);
      return tally.answer;
    case 'columns':
      for await (const { columns } of table.scan().arrays()) {
        const ids = columns[0]!;
        if (ids.kind === 'fixed') for (const id of ids.values) tally.add(id);
      }
      return tally.answer;
    case 'get':
      for (const row of await table.getMany(keysOf(call).map((id) => ({ id })))) if (row) tally.add(row.id);
      return tally.answer;
  }
}

await lake.query("SET 'table.local-time-zone' = 'UTC'");
await printTranscript(script, (sql) => {
  const call = callOf(sql);
  return call ? make(call) : answerOf(lake, sql);
});
await lake.close();
