import { join } from 'node:path';
import { column, type Relation } from '../../../engine/relation.ts';
import { literal, selectList } from '../../../engine/sql-text.ts';
import type { Work } from '../../../engine/work.ts';
import { deleteLeftovers } from '../../../sql/leftovers.ts';
import type { Sink } from '../../../sql/ports.ts';
import type { JobContext, StreamSink } from '../../../sql/streams.ts';
import { LocalStore } from '../../../storage/local-store.ts';
import { RETRACTS } from '../../../table/merge/records.ts';
import { types } from '../../../types/data-type.ts';
import { sha256 } from '../../../types/digest.ts';
import { invalid, unsupported } from '../../../types/errors.ts';
import type { ConnectorContext, ConnectorTable, MetadataField } from '../../connector.ts';
import { castMetadata, metadataOf } from '../../metadata.ts';
import { Cluster } from '../client/cluster.ts';
import { type Layout, layoutOf, type Part } from '../layout.ts';
import { sinkOptions } from '../options.ts';
import { RECORD_FACTS } from '../read/record-facts.ts';
import { OutboxWriter } from './outbox.ts';
import { type Parcel, Producer } from './producer.ts';

/** Without `file`, the outbox is named after its step. */
type Prepared = Parcel & Readonly<{ file?: string }>;

const WRITABLE = ['timestamp', 'topic', 'headers'] as const;

export function kafkaSink(table: ConnectorTable, context: ConnectorContext): Sink {
  const layout = layoutOf(table);
  checkSink(table, layout);
  const { options, persisted: fields } = table;
  const { environment } = context;
  const accepts = layout.upserts ? 'upserts' : layout.value.format.changes ? 'changelog' : 'inserts';
  const prefix = sinkOptions.transactionPrefix.read(options);

  async function pack(
    work: Work,
    cluster: Cluster,
    rows: Relation,
    path: string,
    writer: string,
  ): Promise<[Parcel, number]> {
    if (rows.changes && accepts === 'inserts') {
      throw invalid(
        `table ${table.name} takes only inserts, but the query gives changes; use 'upsert-kafka' or the format 'debezium-json'`,
      );
    }
    const outbox = new OutboxWriter(cluster, layout.topics);
    const contents = await outbox.write(work, recordsOf(work, rows, table, layout, context), path);
    const token = Math.floor(environment.random() * 2 ** 48);
    return [{ ...contents, transactionalId: `${prefix}-${writer}`, token }, outbox.recordCount];
  }

  const requireAppend = (overwrite: boolean | undefined): void => {
    if (overwrite) throw invalid(`table ${table.name} is a Kafka topic, which cannot be overwritten; use INSERT INTO`);
  };

  function open(): StreamSink {
    const store = new LocalStore();
    const nameOf = (sink: string): string => sha256(sink).slice(0, 12);
    const folderOf = (job: JobContext, sink: string): string => join(job.folder, 'kafka', nameOf(sink));
    let cluster: Cluster | undefined;
    let producer: Producer | undefined;
    const connect = async (job: JobContext): Promise<Cluster> =>
      (cluster ??= await Cluster.open(job.lifetime, options, environment, job));
    return {
      async prepare(work, { rows, overwrite }, { job, run, step, sink }) {
        requireAppend(overwrite);
        const folder = folderOf(job, sink);
        await store.makeFolder(folder);
        const file = `${run}-${step}`;
        const path = join(folder, file);
        const [parcel, count] = await pack(work, await connect(job), rows, path, `${job.id}-${nameOf(sink)}`);
        if (count === 0) return store.delete(path).then(() => undefined);
        await store.adopt([{ localFile: path, path }]);
        return { ...parcel, file } satisfies Prepared;
      },
      async commit(_, prepared, { job, step, sink, recovering }) {
        const { file = `${step}`, ...parcel } = prepared as Prepared;
        const path = join(folderOf(job, sink), file);
        // The file goes once it is sent. Unlike the brokers' record of that, its absence never expires.
        const left = recovering ? await store.status(path) : undefined;
        if (recovering && !left) return;
        producer ??= new Producer(await connect(job), job);
        await producer.send(path, parcel, recovering, left && environment.now() - left.modified);
        await store.delete(path);
      },
      settled: ({ job, sink }) => deleteLeftovers(job, store, folderOf(job, sink), () => true),
    };
  }

  return {
    fields,
    stream: { accepts, open },
    async write(work, rows, { overwrite }) {
      requireAppend(overwrite);
      work.step(`writing ${table.name}`);
      const [cluster, path] = [await Cluster.open(work, options, environment), await work.scratchPath()];
      const [parcel, count] = await pack(work, cluster, rows, path, environment.uuid());
      if (count > 0) await new Producer(cluster).send(path, parcel, false);
      return count;
    },
  };
}

const writtenMetadata = ({ persisted }: ConnectorTable): MetadataField[] => persisted.filter((field) => 'key' in field);

function checkSink(table: ConnectorTable, { topics }: Layout): void {
  const partitioner = sinkOptions.partitioner.read(table.options);
  if (!['default', 'round-robin', 'fixed'].includes(partitioner))
    throw unsupported(`the 'sink.partitioner' '${partitioner}'`, { remedy: "use 'default', 'round-robin' or 'fixed'" });
  const written = writtenMetadata(table);
  const readOnly = written.find(({ key }) => !WRITABLE.some((writable) => writable === key));
  if (readOnly) {
    throw invalid(
      `column '${readOnly.name}': the metadata '${readOnly.key}' cannot be written; declare it METADATA VIRTUAL`,
    );
  }
  for (const field of written) metadataOf(field, RECORD_FACTS, 'write');
  if (topics.names?.length !== 1 && !written.some(({ key }) => key === 'topic')) {
    throw invalid(`table ${table.name} has several topics, so it needs a column METADATA FROM 'topic' to be written`);
  }
}

/** The rows as `OutboxWriter` takes them. */
function recordsOf(
  work: Work,
  rows: Relation,
  table: ConnectorTable,
  { key, value, upserts }: Layout,
  context: ConnectorContext,
): Relation {
  const columnOf = (name: string): string => column(table.persisted.findIndex((field) => field.name === name));
  const encoded = ({ format, fields, positions, options }: Part): string =>
    format.encode(
      positions.map((at) => columnOf(table.fields[at]!.name)),
      fields,
      options,
      rows.changes === true,
    );
  const [time, topic, headers] = WRITABLE.map((name) => {
    const { type } = RECORD_FACTS.get(name)!;
    const field = writtenMetadata(table).find((written) => written.key === name);
    return field ? castMetadata(columnOf(field.name), field.type, type, work, context) : literal(null, type);
  });
  const columns = [
    key ? encoded(key) : literal(null, types.bytes),
    upserts && rows.changes ? `CASE WHEN NOT ${RETRACTS} THEN ${encoded(value)} END` : encoded(value),
    `CAST(epoch_ms(${time}) AS DOUBLE)`,
    topic!,
    headers!,
  ];
  return {
    sql: `SELECT ${selectList(columns)} FROM (${rows.sql})`,
    types: [types.bytes, types.bytes, types.double, types.string, RECORD_FACTS.get('headers')!.type],
  };
}
