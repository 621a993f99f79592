// A process that runs a script once, and is killed just before or just after it asks Kafka to end a transaction.
import { Connection, endTxnV3 } from '@platformatic/kafka';
import { connect } from '../../src/index.ts';

const [warehouse, home, script, death] = process.argv.slice(2);
const die = () => process.kill(process.pid, 'SIGKILL');

const { send } = Connection.prototype;
Connection.prototype.send = function (key, ...rest) {
  if (key !== endTxnV3.api.key) return send.call(this, key, ...rest);
  if (death === 'before') die();
  return send.call(this, key, ...rest.slice(0, -1), die);
};

const lake = await connect({ warehouse, home });
await lake.query(script, { once: true });
await lake.close();
