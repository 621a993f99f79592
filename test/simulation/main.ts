// npm run simulate -- FIRST [COUNT]
import './engine-calls.ts';
import { simulate } from './scenario.ts';

const [first = 0, count = 1] = process.argv.slice(2).map(Number);
let failed = 0;
for (let seed = first; seed < first + count; seed++) {
  await simulate(seed).catch((error) => {
    failed++;
    console.log(`seed ${seed}: ${error.actual?.join('\n') ?? error.stack}`);
  });
  if ((seed - first + 1) % 500 === 0) console.error(`${seed - first + 1} seeds`);
}
console.log(`${count - failed} passed, ${failed} failed`);
process.exitCode = Number(failed > 0);
