// Runs heavy queries, a compaction and a pipeline at once, and prints their answers and its peak memory.
import { connect } from '../../src/index.ts';

const { warehouse, memory, yaml, statements } = JSON.parse(process.argv[2]);
const lake = await connect({ warehouse, home: warehouse, memory });

/** How many rows there are, and the first one's first value. */
async function summary(sql) {
  const answer = [0];
  for await (const result of lake.execute(sql)) {
    for await (const { length, columns } of result.columns()) {
      answer[0] += length;
      answer[1] ??= String(columns[0][0]);
    }
  }
  return answer;
}

// `maxRSS` would start at that of the parent.
let peakBytes = 0;
setInterval(() => {
  peakBytes = Math.max(peakBytes, process.memoryUsage.rss());
}, 5).unref();

const job = await lake.runPipeline(yaml, { once: true });
const [answers] = await Promise.all([Promise.all(statements.map(summary)), job.done]);
console.log(JSON.stringify({ answers, peakBytes }));
await lake.close();
