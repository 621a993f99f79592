import { batchOf } from '../../src/engine/relation.ts';
import { jobFolder } from '../../src/jobs/folder.ts';
import { tableSink } from '../../src/jobs/table-sink.ts';
import { openTable } from '../../src/table/table.ts';

/** A job whose step `i` gives every table `steps[i]`: rows with the kind last. It ends after them unless it `follows`. */
export function scriptedJob(host, warehouse, tables, steps, { follows = false, ...rest } = {}) {
  // The rows have the columns that the tables were made with.
  const open = async (name) => {
    const table = await openTable(host, { path: `${warehouse}/default.db/${name}`, name });
    return table.withSchema(await table.schemas.get(0));
  };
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
          while (follows && next >= steps.length && !signal.aborted) await host.environment.sleep(5);
        },
        async read(work) {
          const changes = next < steps.length ? steps[next++] : [];
          const rows = await work.load(types, [batchOf(changes, types.length + 1)], { changes: true });
          const outputs = changes.length === 0 ? [] : tables.map((sink) => ({ sink, rows, rowCount: changes.length }));
          const ended = !follows && next >= steps.length;
          return { outputs, position: next, rowCount: changes.length, behind: false, ended };
        },
      };
    },
    ...rest,
  };
}
