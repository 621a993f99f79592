// A process that runs each line of its input as a statement, and answers `ok` or the error's kind and message.
import { createInterface } from 'node:readline';
import { connect } from '../../src/index.ts';
import { LocalStore } from '../../src/storage/local-store.ts';

const [warehouse, home] = process.argv.slice(2);

// `lost` reports a lost race. After the line `die before` or `die after`, the process is killed at its next snapshot.
let death = '';
const { createIfAbsent } = LocalStore.prototype;
LocalStore.prototype.createIfAbsent = async function (path, bytes) {
  if (death === 'die before') process.kill(process.pid, 'SIGKILL');
  const creation = await createIfAbsent.call(this, path, bytes);
  if (death === 'die after' && creation === 'created') process.kill(process.pid, 'SIGKILL');
  if (creation === 'taken') console.log('lost');
  return creation;
};

const lake = await connect({ warehouse, home });
for await (const line of createInterface({ input: process.stdin })) {
  if (line.startsWith('die ')) death = line;
  else
    console.log(
      await lake.query(line).then(
        () => 'ok',
        (error) => `${error.kind}: ${error.message}`.replaceAll('\n', ' '),
      ),
    );
}
await lake.close();
