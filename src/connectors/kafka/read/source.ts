import type { GroupFile } from '../../../files/spool/group-file.ts';
import type { Source } from '../../../sql/ports.ts';
import type { ConnectorContext, ConnectorTable } from '../../connector.ts';
import { layoutOf } from '../layout.ts';
import { checkBounds, fromEarliest, isBounded, scanOptions } from '../options.ts';
import type { Position } from './assignment.ts';
import { Follower, type Host, queryHost } from './follower.ts';
import { RowDecoder } from './row-decoder.ts';

export function kafkaSource(table: ConnectorTable, context: ConnectorContext): Source {
  const layout = layoutOf(table);
  const options = layout.upserts ? fromEarliest(table.options) : table.options;
  checkBounds(options);
  const decoder = new RowDecoder(table, layout, context);
  const { changes } = decoder;
  const follow = (host: Host, columns: readonly number[], position?: Position): Promise<Follower> =>
    Follower.open(
      { options, environment: context.environment, topics: layout.topics, ...decoder.needs(columns) },
      host,
      position,
    );

  return {
    fields: [...table.fields, ...table.metadata],
    changes,
    fetchesRows: true,

    async scan(work, { columns }) {
      work.step(`reading ${table.name}`);
      const follower = await follow(queryHost(work), columns);
      const files: GroupFile[] = [];
      for (;;) {
        await follower.wait(work.signal);
        const { records, partitions, ended } = await follower.read();
        files.push(...(await records.save(work)));
        if (!ended) continue;
        const rows = decoder.rows(work, files, partitions, columns);
        return { ...rows, sql: `SELECT * EXCLUDE (part) FROM (${rows.sql})` };
      }
    },

    stream: {
      mode: layout.upserts ? 'upserts' : changes ? 'changelog' : 'inserts',
      bounded: isBounded(options),
      async open(job, { columns, eventTime }, saved) {
        const follower = await follow(job, columns, saved as Position | undefined);
        let last: Position = [];
        return {
          wait: (signal) => follower.wait(signal),
          committed: () => follower.report(last),
          async read(work) {
            const { records, partitions, ...standing } = await follower.read();
            last = standing.position;
            const batch = {
              ...standing,
              idleMillis: scanOptions.idleMillis.read(options),
              resumes:
                standing.ended &&
                last.some(({ offsets, ends }) => !ends || offsets.some((offset, i) => offset < ends[i]!)),
              partitions: eventTime ? partitions.map(({ topic, partition }) => `${topic}-${partition}`) : undefined,
            };
            if (records.count === 0) return { ...batch, rows: undefined };
            const rows = decoder.rows(work, await records.save(work), partitions, columns);
            const sql = eventTime ? rows.sql : `SELECT * EXCLUDE (part) FROM (${rows.sql})`;
            // Staged, so that each message is parsed once however many operators read it.
            const staged = await work.stage({ ...rows, sql });
            return { ...batch, rows: staged.rowCount > 0 ? staged : undefined };
          },
        };
      },
    },
  };
}
