// What depends on the time: travel, automatic tags, the expiry of tags and of partitions.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { encodeSnapshot } from '../../src/format/snapshot.ts';
import { timeReader } from '../../src/table/history/partition-time.ts';
import { createTag } from '../../src/table/history/tags.ts';
import { snapshotToRead } from '../../src/table/history/travel.ts';
import { upkeep } from '../../src/table/history/upkeep.ts';
import { validateHistoryOptions } from '../../src/table/history/validate.ts';
import { wallClockAt } from '../../src/table/history/wall-clock.ts';
import { listTags } from '../../src/table/log/tags.ts';
import { systemEnvironment } from '../../src/types/environment.ts';
import { added, bareTable, change, interceptedStore, liveNames, newContext, reopenCold } from '../support/metadata.ts';

// Five and a half hours from UTC, so that a mix-up of instants and wall-clock times shows.
process.env.TZ = 'Asia/Kolkata';

/** `write` commits at a time on the machine's clock, as a process of its own would. */
async function clocked(options = {}) {
  let now = Date.parse('2025-03-01T00:10');
  const table = await bareTable({ options, context: newContext(undefined, { ...systemEnvironment, now: () => now }) });
  let count = 0;
  async function write(time, { watermark = undefined, p = 0 } = {}) {
    now = Date.parse(`2025-${time}`);
    const snapshot = await change(table, [added(table, `f${++count}`, { p, creationTime: wallClockAt(now) })]);
    if (watermark) {
      const marked = encodeSnapshot({ ...snapshot, watermark: BigInt(Date.parse(`2025-${watermark}Z`)) });
      await table.context.store.replace(table.snapshots.path(snapshot.id), marked);
    }
    await upkeep(await reopenCold(table));
  }
  const tags = async () => (await listTags(table)).map(({ name, tag }) => `${name}@${tag.snapshot.id}`);
  return { table, write, tags };
}

test('a read travels by time, watermark and version', async () => {
  const { table, write } = await clocked();
  await write('03-01T10:00');
  await write('03-01T11:00', { watermark: '03-01T01:00' });
  await write('03-01T12:00', { watermark: '03-01T02:00' });
  await createTag(table, '3', await table.snapshots.get(1));
  const idAt = async (key, value) => (await snapshotToRead(table.withOptions({ [key]: `${value}` }))).snapshot.id;
  const mark = Date.parse('2025-03-01T01:00Z');
  assert.equal(await idAt('scan.timestamp', '2025-03-01 10:59:59.999'), 1);
  assert.equal(await idAt('scan.timestamp', '2025-03-01 11:00:00'), 2);
  assert.equal(await idAt('scan.timestamp-millis', Date.parse('2025-03-01T12:00')), 3);
  assert.equal(await idAt('scan.creation-time-millis', Date.parse('2025-03-01T10:30')), 2);
  assert.equal(await idAt('scan.watermark', 0), 2);
  assert.equal(await idAt('scan.watermark', mark + 1), 3);
  assert.equal(await idAt('scan.version', `watermark-${mark}`), 2);
  assert.equal(await idAt('scan.version', 2), 2);
  assert.equal(await idAt('scan.version', 3), 1, 'a tag comes before a snapshot of that id');
  await assert.rejects(idAt('scan.timestamp', '2025-03-01 09:00:00'), /no snapshot from/);
});

test("a day's tag goes to the first commit after its end and the delay, and only the newest are kept", async () => {
  const { table, write, tags } = await clocked({
    'tag.automatic-creation': 'process-time',
    'tag.creation-delay': '10 min',
    'tag.num-retained-max': '2',
  });
  await write('03-01T09:00');
  await createTag(table, 'by-hand', await table.snapshots.get(1));
  await write('03-02T00:09');
  assert.deepEqual(await tags(), ['2025-02-28@1', 'by-hand@1']);
  await write('03-02T00:10');
  await write('03-02T23:00');
  await write('03-05T08:00');
  assert.deepEqual(await tags(), ['by-hand@1', '2025-03-01@3', '2025-03-04@5']);
});

for (const [options, expected] of [
  [{ 'tag.creation-period': 'hourly' }, ['2025-03-01 08@1', '2025-03-01 13@2']],
  [{ 'tag.creation-period': 'hourly', 'tag.automatic-completion': 'true' }, ['2025-03-01 08@1', '2025-03-01 09@2']],
  [
    { 'tag.creation-period': 'hourly', 'tag.period-formatter': 'without_dashes_and_spaces' },
    ['2025030108@1', '2025030113@2'],
  ],
  [{ 'tag.creation-period': 'two-hours' }, ['2025-03-01 06@1', '2025-03-01 12@2']],
  [{ 'tag.creation-period-duration': '15 min' }, ['202503010900@1', '202503011345@2']],
  [{ 'sink.process-time-zone': 'America/Los_Angeles' }, ['2025-02-27@1', '2025-02-28@2']],
]) {
  test(`automatic tags under ${JSON.stringify(options)}`, async () => {
    const { write, tags } = await clocked({ 'tag.automatic-creation': 'process-time', ...options });
    await write('03-01T09:20');
    await write('03-01T14:05');
    assert.deepEqual(await tags(), expected);
  });
}

test('tags by watermark wait for one, and follow it', async () => {
  const { write, tags } = await clocked({ 'tag.automatic-creation': 'watermark' });
  await write('03-01T09:00');
  await write('03-01T09:01', { watermark: '01-10T23:00' });
  await write('03-01T09:02', { watermark: '01-10T23:59' });
  await write('03-01T09:03', { watermark: '01-11T00:00' });
  assert.deepEqual(await tags(), ['2025-01-09@2', '2025-01-10@4']);
});

test("a day's batch tag follows its last write", async () => {
  const { write, tags } = await clocked({ 'tag.automatic-creation': 'batch', 'tag.num-retained-max': '2' });
  for (const time of ['03-01T09:00', '03-02T01:00', '03-02T23:00', '03-03T01:00']) await write(time);
  assert.deepEqual(await tags(), ['batch-write-2025-03-02@3', 'batch-write-2025-03-03@4']);
});

test('a commit deletes the tags whose time is up', async () => {
  const { table, write, tags } = await clocked({ 'tag.default-time-retained': '2 h' });
  await write('03-01T09:00');
  await createTag(table, 'usual', await table.snapshots.get(1));
  await createTag(table, 'brief', await table.snapshots.get(1), 60_000);
  await write('03-01T10:59');
  assert.deepEqual(await tags(), ['usual@1']);
  await write('03-01T11:01');
  assert.deepEqual(await tags(), []);
});

test('tags outlast their time where the table says so', async () => {
  const { table, write, tags } = await clocked({ 'tag.time-expire-enabled': 'false' });
  await write('03-01T09:00');
  await createTag(table, 'brief', await table.snapshots.get(1), 60_000);
  await write('03-01T10:00');
  assert.deepEqual(await tags(), ['brief@1']);
});

test('upkeep does not read the tags again after each commit', async () => {
  const { table, write } = await clocked();
  await write('03-01T09:00');
  await createTag(table, 'kept', await table.snapshots.get(1));
  let reads = 0;
  const counting = interceptedStore((method, [path], proceed) => {
    if (method === 'read' && path.includes('/tag/')) reads++;
    return proceed();
  });
  const watched = await reopenCold(table, counting);
  for (let i = 0; i < 5; i++) await upkeep(watched);
  assert.equal(reads, 1);
});

test('the first commit of each check interval expires partitions by their values', async () => {
  const { table, write } = await clocked({
    'partition.expiration-time': '1 d',
    'partition.timestamp-formatter': 'yyyyMMdd',
  });
  await write('03-01T00:20', { p: 20250227 });
  await write('03-01T01:05', { p: 20250301 });
  assert.deepEqual(await liveNames(table), ['f1', 'f2']);
  await write('03-01T01:15', { p: 7 });
  assert.deepEqual(await liveNames(table), ['f2', 'f3']);
  await write('03-02T00:11', { p: 20250302 });
  assert.deepEqual(await liveNames(table), ['f3', 'f4']);
});

test('by update time, a write keeps its partition alive', async () => {
  const { table, write } = await clocked({
    'partition.expiration-time': '3 h',
    'partition.expiration-strategy': 'update-time',
  });
  await write('03-01T01:00', { p: 1 });
  await write('03-01T01:30', { p: 2 });
  await write('03-01T02:00', { p: 1 });
  await write('03-01T04:45', { p: 3 });
  assert.deepEqual(await liveNames(table), ['f1', 'f3', 'f4']);
});

test("a partition's time comes from its pattern and formatter", () => {
  const read = (pattern, formatter, ...values) =>
    timeReader(
      { 'partition.timestamp-pattern': pattern, ...(formatter && { 'partition.timestamp-formatter': formatter }) },
      ['d', 'dh'],
    )(values);
  assert.equal(read('$d $dh:00:00', '', '2025-3-1', '7'), Date.UTC(2025, 2, 1, 7));
  assert.equal(read('$d$dh', 'yyyyMMddHH', '20250301', '07'), Date.UTC(2025, 2, 1, 7));
  assert.equal(read('$d-01', 'yyyy-MM-dd', '2025-03', ''), Date.UTC(2025, 2, 1));
  assert.equal(read('$d', 'MM-dd', '03-01', ''), undefined, 'no year is not 1970');
  assert.equal(read('$d', 'YYYY-MM-dd', '2025-03-01', ''), undefined);
  assert.throws(() => read('$x', ''), /partition columns are d, dh/);
});

test('options that would fail after a commit are refused before', () => {
  const automatic = { 'tag.automatic-creation': 'process-time' };
  assert.throws(
    () => validateHistoryOptions({ ...automatic, 'tag.creation-delay': '1 d' }, []),
    /shorter than the period/,
  );
  assert.throws(() => validateHistoryOptions({ ...automatic, 'tag.creation-period-duration': '30 s' }, []), /minutes/);
  assert.throws(() => validateHistoryOptions({ 'tag.batch.customized-name': 'x/../y' }, []), /cannot contain/);
  assert.throws(() => validateHistoryOptions({ 'partition.expiration-time': '1 d' }, []), /partitioned table/);
});
