import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { AT, CODECS, checksumOf } from '../../src/connectors/kafka/records/batch.ts';
import { BatchBuilder, encodeHeaders } from '../../src/connectors/kafka/records/batch-builder.ts';
import { readBatches } from '../../src/connectors/kafka/records/batch-reader.ts';
import { LochanError } from '../../src/types/errors.ts';
import { scratchFolder } from '../support/folders.ts';
import { withClause } from '../support/kafka.ts';
import { openLake, recordedRows } from '../support/lake.ts';

const bytes = fc.option(fc.uint8Array({ maxLength: 300, size: 'max' }).map(Buffer.from));
const records = fc.array(
  fc
    .record({
      time: fc.maxSafeNat().map((n) => n % 2 ** 45),
      key: bytes,
      value: bytes,
      headers: fc.array(fc.tuple(fc.string(), bytes), { maxLength: 2 }),
    })
    .map((record) => ({ ...record })),
  { minLength: 1 },
);

function batchOf(some, codec, baseOffset = 0) {
  const builder = new BatchBuilder();
  const slice = (part) => ({ bytes: part, start: 0, length: part?.length ?? -1 });
  for (const { time, key, value, headers } of some)
    builder.append(time, slice(key), slice(value), encodeHeaders(headers));
  const batch = builder.take(codec);
  batch.writeBigInt64BE(BigInt(baseOffset), AT.baseOffset);
  return batch;
}

function read(batches, from = 0, to = Number.POSITIVE_INFINITY) {
  const found = [];
  const copy = ({ bytes, start, length }) => (length < 0 ? null : Buffer.from(bytes.subarray(start, start + length)));
  const next = readBatches({ topic: 't', partition: 0, errorCode: 0, end: 0, aborted: [], batches }, from, to, {
    isFull: () => false,
    take: (record) =>
      found.push({ time: record.time, key: copy(record.key), value: copy(record.value), headers: record.headers() }),
  });
  return { found, next };
}

test('record batches read back over any range, and a cut one waits for the next fetch', () => {
  const codec = fc.constantFrom(...CODECS.map(({ name }) => name));
  fc.assert(
    fc.property(records, records, codec, fc.nat(12), fc.nat(12), fc.nat(), (first, second, name, from, count, cut) => {
      const all = [...first, ...second];
      const last = batchOf(first, name, all.length);
      const batches = Buffer.concat([
        batchOf(first, name),
        batchOf(second, name, first.length),
        last.subarray(0, cut % last.length),
      ]);
      const next = Math.max(from, Math.min(from + count, all.length));
      assert.deepEqual(read(batches, from, from + count), { found: all.slice(from, from + count), next });
    }),
    { seed: 1, numRuns: 200 },
  );
});

test('a damaged batch is refused with its place, even if its checksum fits', () => {
  fc.assert(
    fc.property(records, fc.nat(), fc.integer({ min: 1, max: 255 }), (some, at, flip) => {
      const batch = batchOf(some, 'none');
      batch[AT.attributes + (at % (batch.length - AT.attributes))] ^= flip;
      assert.throws(() => read(batch), /topic t, partition 0, offset 0: the batch is damaged: it fails its checksum/);
      batch.writeUInt32BE(checksumOf(batch), AT.checksum);
      try {
        assert.ok(read(batch).found.length <= some.length);
      } catch (error) {
        assert.ok(error instanceof LochanError && error.kind === 'corrupt', error);
      }
    }),
    { seed: 2, numRuns: 1000 },
  );
});

test('options are checked before any broker is asked', async () => {
  const { lake } = await openLake();
  const usual = {
    connector: 'kafka',
    topic: 't',
    'properties.bootstrap.servers': '127.0.0.1:1',
    format: 'json',
    'scan.startup.mode': 'earliest-offset',
  };
  const [read, write] = ['SELECT * FROM t', 'INSERT INTO t (n) VALUES (1)'];
  for (const [options, expected, statement = read, more = ''] of [
    [{ 'properties.bootstrap.servers': undefined }, /needs the option 'properties.bootstrap.servers'/],
    [{ 'properties.bootstrap.servers': '127.0.0.1' }, /must be addresses such as/],
    [{ 'properties.security.protocl': 'SSL' }, /did you mean 'properties.security.protocol'/],
    [{ 'properties.interceptor.classes': 'a.B' }, /names a Java class, is not supported/],
    [{ 'topic-pattern': 't.*' }, /either the option 'topic' or 'topic-pattern'/],
    [{ topic: 'a,b' }, /separated by semicolons/],
    [{ format: 'avro' }, /the format 'avro' here is not supported/],
    [{ 'value.json.ignore-parse-error': 'true' }, /did you mean 'value.json.ignore-parse-errors'/],
    [{ 'scan.startup.mode': undefined }, /'group-offsets' needs the option 'properties.group.id', or another mode/],
    [{ 'scan.bounded.mode': 'timestamp' }, /needs the option 'scan.bounded.timestamp-millis'/],
    [{ 'key.format': 'json' }, /both 'key.format' and 'key.fields'/],
    [{ 'key.format': 'json', 'key.fields': 'm' }, /names 'm', which is no physical column/],
    [{ 'key.format': 'debezium-json', 'key.fields': 'n' }, /'key.format' cannot be/],
    [{ connector: 'upsert-kafka' }, /needs a PRIMARY KEY/],
    [{}, /use 'connector' = 'upsert-kafka'/, read, ', PRIMARY KEY (n) NOT ENFORCED'],
    [{}, /unknown metadata key 'value.table'/, read, ", m STRING METADATA FROM 'value.table'"],
    [{}, /declare it METADATA VIRTUAL/, write, ', `offset` BIGINT METADATA'],
    [{ topic: 'a;b' }, /needs a column METADATA FROM 'topic'/, write],
    [{ 'sink.partitioner': 'a.B' }, /'a.B' is not supported/, write],
    [{}, /cannot be overwritten/, 'INSERT OVERWRITE t VALUES (1)'],
  ]) {
    const create = `DROP TEMPORARY TABLE IF EXISTS t; CREATE TEMPORARY TABLE t (n INT${more}) ${withClause({ ...usual, ...options })}`;
    await assert.rejects(lake.query(`${create}; ${statement}`), expected);
  }
});

test('files hold canal-json too, with every digit of old and new values', async () => {
  const { lake } = await openLake();
  const [old, fresh] = ['0.12345678901234567890', '1.12345678901234567890'];
  const path = scratchFolder({
    a: `{"type":"INSERT","data":[{"id":1,"d":${old}},{"id":2,"d":${old}}]}
      {"type":"UPDATE","data":[{"id":1,"d":${fresh}}],"old":[{"d":${old}}]}
      {"type":"UPDATE","data":[{"id":2}]}`,
  });
  const table = (name, lenient) =>
    `CREATE TEMPORARY TABLE ${name} (id INT, d DECIMAL(21, 20))
      ${withClause({ connector: 'filesystem', path, format: 'canal-json', 'canal-json.ignore-parse-errors': lenient })};`;
  await lake.query(table('strict', false) + table('lenient', true));
  await assert.rejects(lake.query('SELECT * FROM `strict`'), /line 3: the update has no "old"/);
  assert.deepEqual(await recordedRows(lake, 'SELECT * FROM lenient ORDER BY id'), [`[1,"${fresh}"]`, `[2,"${old}"]`]);
});

test("a client's key and login are never shown", async () => {
  const { lake } = await openLake();
  const secrets = { 'properties.ssl.keystore.key': 'hush-key', 'properties.sasl.jaas.config': 'password="hush";' };
  await lake.query(`CREATE TEMPORARY TABLE t (n INT) ${withClause({ connector: 'kafka', ...secrets })}`);
  const [shown] = await recordedRows(lake, 'SHOW CREATE TABLE t');
  assert.match(shown, /keystore.key' = '\*+'/);
  assert.doesNotMatch(shown, /hush/);
});
