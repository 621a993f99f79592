// Queues the engine's asynchronous calls for the world to make. It must be imported before the engine is.
import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);
const bindings = require('@duckdb/node-bindings');

export const engineCalls = [];
export const queuedBindings = Object.fromEntries(
  Object.getOwnPropertyNames(bindings).map((name) => [name, bindings[name]]),
);
for (const name of ['open', 'connect', 'query', 'prepare', 'execute_prepared_streaming', 'fetch_chunk']) {
  queuedBindings[name] = (...args) =>
    new Promise((done, fail) => engineCalls.push(() => bindings[name](...args).then(done, fail)));
}
require.cache[require.resolve('@duckdb/node-bindings')].exports = queuedBindings;
