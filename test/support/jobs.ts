import { batchOf } from '../../src/engine/relation.ts';
import { jobFolder } from '../../src/jobs/folder.ts';
import { tableSink } from '../../src/jobs/table-sink.ts';
import { LocalStore } from '../../src/storage/local-store.ts';
import { openTable } from '../../src/table/table.ts';
import { systemEnvironment } from '../../src/types/environment.ts';
import { engine } from './engine.ts';

export const hostOf = (store = new LocalStore()) => ({ engine, store, environment: systemEnvironment });

/** A job whose step `i` gives every table `steps[i]`: rows with the kind last. It ends after them unless it `follows`. */
export function scriptedJob(host, warehouse, tables, steps, { follows = false, ...rest } = {}) {
  const open = (name) => openTable(host, { path: `${warehouse}/default.db/${name}`, name });
  return {
    name: 'scripted',
    folder: jobFolder(warehouse, 'scripted'),
    fingerprint: '',
    intervalMillis: 0,
    sink: async (name) => tableSink(await open(name), rest),
    async start(_, position) {
      let next = position ?? 0;
      const types = (await open(tables[0])).fields.map(({ type }) => type);
      return {
        async wait(signal) {
          while (follows && next >= steps.length && !signal.aborted) await systemEnvironment.sleep(5);
        },
        async read(work) {
          const changes = next < steps.length ? steps[next++] : [];
          const rows = await work.load(types, [batchOf(changes, types.length + 1)], { changes: true });
          const outputs = changes.length === 0 ? [] : tables.map((sink) => ({ sink, rows }));
          const ended = !follows && next >= steps.length;
          return { outputs, position: next, rowCount: changes.length, behind: false, ended };
        },
      };
    },
    ...rest,
  };
}

const WRITES = ['createIfAbsent', 'replace', 'write', 'adopt', 'delete'];

/** A local store that asks `intercept(method, firstArgument)` before each call that changes something. */
export function interceptedStore(intercept) {
  const store = new LocalStore();
  for (const method of WRITES) {
    const original = store[method].bind(store);
    store[method] = async (...args) => {
      await intercept(method, args[0]);
      return original(...args);
    };
  }
  return store;
}

export async function until(condition) {
  while (!(await condition())) await systemEnvironment.sleep(5);
}
