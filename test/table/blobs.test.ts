import assert from 'node:assert/strict';
import { createHash, randomBytes } from 'node:crypto';
import { createReadStream, existsSync, openAsBlob, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { test } from 'node:test';
import fc from 'fast-check';
import { encodeDescriptor, findDescriptor } from '../../src/files/blob/descriptor.ts';
import { encodeIndex, FRAME_SIZE, readIndex } from '../../src/files/blob/layout.ts';
import { scratchFolder } from '../support/folders.ts';
import { openLake, recordedRows } from '../support/lake.ts';

const DESCRIPTORS = "/*+ OPTIONS('blob-as-descriptor' = 'true') */";

async function withTable(options = {}) {
  const opened = await openLake(options);
  await opened.lake.query('CREATE TABLE t (id INT, b BLOB)');
  const folder = join(opened.warehouse, 'default.db/t/bucket-0');
  const blobFiles = () =>
    readdirSync(folder)
      .filter((name) => name.endsWith('.blob'))
      .map((name) => join(folder, name));
  return { ...opened, table: await opened.lake.table('t'), blobFiles };
}

test('a descriptor is recognised only when it is whole', () => {
  const range = fc.maxSafeNat().map((n) => Math.floor(n / 2));
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme' }), range, range, fc.nat(), (name, offset, length, cut) => {
      const blob = { location: `/${name}`, offset, length };
      const bytes = encodeDescriptor(blob);
      assert.deepEqual(findDescriptor(bytes), blob);
      assert.equal(findDescriptor(bytes.subarray(0, cut % bytes.length)), undefined);
    }),
    { seed: 1 },
  );
  assert.equal(findDescriptor(encodeDescriptor({ location: 'file:/a/b', offset: 0, length: 1 })).location, '/a/b');
});

test('an index holds lengths beyond 4 GB, and damage to it is reported', async () => {
  const lengths = [2 ** 33 + 5, -1, 0, -2, 2 ** 31, 7];
  const index = encodeIndex(lengths.map((length) => (length < 0 ? length : length + FRAME_SIZE)));
  const dataSize = lengths.reduce((sum, length) => sum + (length < 0 ? 0 : length + FRAME_SIZE), 0);
  const path = join(scratchFolder(), 'sparse.blob');
  const read = async (tail) => {
    await using file = await open(path, 'w');
    await file.write(tail, 0, tail.length, dataSize);
    return await readIndex({ path, size: dataSize + tail.length }, lengths.length, path);
  };
  assert.deepEqual([...(await read(index)).lengths], lengths);
  for (let at = 0; at < index.length; at++)
    await assert.rejects(read(Buffer.from(index).fill(index[at] ^ 0x54, at, at + 1)), { kind: 'corrupt' });
});

test('the library takes bytes, streams and files, and streams them back', async () => {
  const { table } = await withTable();
  const content = randomBytes(3_000_000);
  const file = join(scratchFolder({ video: content }), 'video');
  const given = [
    content,
    createReadStream(file),
    await openAsBlob(file),
    new Blob([content]).stream(),
    new Uint8Array(),
  ];
  assert.equal(await table.write([...given, null].map((b, id) => ({ id, b }))), 6);
  const rows = await table.scan({ descriptors: true }).toArray();
  for (const { id, b } of rows.slice(0, 5))
    assert.ok((await buffer(table.readBlob(b))).equals(id === 4 ? Buffer.alloc(0) : content));
  assert.equal(rows[5].b, null);
  assert.ok(content.equals((await table.scan({ where: { id: 1 } }).toArray())[0].b));

  await assert.rejects(table.write([{ id: 7, b: createReadStream(`${file}.gone`) }]), /column 'b' failed.*ENOENT/);
  await assert.rejects(table.write([{ id: 7, b: createReadStream(file, 'latin1') }]), /must give bytes/);
  await assert.rejects(table.write([{ id: 7, b: 'text' }]), { kind: 'invalid' });
  assert.equal((await table.scan({ columns: ['id'] }).toArray()).length, 6);
});

test('a blob larger than the memory limit goes in, between tables and out', async () => {
  const { lake, table } = await withTable({ memory: '256MB' });
  const [piece, written] = [randomBytes(2 ** 20), createHash('md5')];
  async function* pieces() {
    for (let i = 0; i < 270; i++) {
      piece[0] = i;
      written.update(piece);
      yield piece;
    }
  }
  await table.write([
    { id: 1, b: pieces() },
    { id: 2, b: Buffer.from('small') },
  ]);
  await assert.rejects(lake.query('SELECT * FROM t'), /has 283115520 bytes.*'blob-as-descriptor'/);
  assert.deepEqual(await recordedRows(lake, 'SELECT CAST(b AS STRING) FROM t WHERE MOD(id, 2) = 0'), ['["small"]']);
  await lake.query(`UPDATE t SET id = id + 10; CALL sys.compact('default.t');
    CREATE TABLE copy LIKE t; INSERT INTO copy SELECT * FROM t ${DESCRIPTORS}; DROP TABLE t`);
  const copy = await lake.table('copy');
  const [{ b }] = await copy.scan({ where: { id: 11 }, descriptors: true }).toArray();
  const read = createHash('md5');
  for await (const bytes of copy.readBlob(b)) read.update(bytes);
  assert.equal(read.digest('hex'), written.digest('hex'));
});

test('a query gets large blobs a few at a time, in order', async () => {
  const { table } = await withTable();
  await table.write(Array.from({ length: 60 }, (_, id) => ({ id, b: Buffer.alloc(2 ** 20, id) })));
  const batches = [];
  for await (const rows of table.scan().batches()) batches.push(rows.map(({ id, b }) => (b.at(-1) === id ? id : -1)));
  assert.deepEqual(batches.flat(), [...Array(60).keys()]);
  assert.ok(batches.every(({ length }) => length <= 20));
});

test('a descriptor of an ordinary file is followed only on request, and within the confinement', async () => {
  const { lake } = await withTable();
  const file = join(scratchFolder({ photo: 'a photo' }), 'photo');
  const insert = (hint, path = file) => `INSERT INTO t ${hint} VALUES (1, sys.path_to_descriptor('${path}'))`;
  await assert.rejects(lake.query(insert('')), /is no blob file.*'blob-as-descriptor'/);
  await assert.rejects(lake.openSession({ allowedPaths: [] }).query(insert(DESCRIPTORS)), { kind: 'forbidden' });
  await assert.rejects(lake.query(insert(DESCRIPTORS, `${file}.gone`)), /photo.gone does not exist/);
  await lake.query(insert(DESCRIPTORS));
  assert.deepEqual(await recordedRows(lake, 'SELECT CAST(b AS STRING) FROM t'), ['["a photo"]']);
});

test('only a descriptor of one of its own blobs is read through a table', async () => {
  const { lake, table, warehouse } = await withTable();
  await lake.query(
    "CREATE TABLE other LIKE t; INSERT INTO t VALUES (1, X'01020304'); INSERT INTO other SELECT * FROM t",
  );
  const [[own], [foreign]] = await Promise.all(
    ['t', 'other'].map((name) => lake.query(`SELECT b FROM ${name} ${DESCRIPTORS}`)),
  );
  const blob = findDescriptor(own.b);
  const escaping = findDescriptor(foreign.b).location.replace('/other/', '/t/../other/');
  for (const [descriptor, message] of [
    [foreign.b, /not from table .*\bt\b.*other/],
    [encodeDescriptor({ ...blob, location: escaping }), /not from table/],
    [encodeDescriptor({ ...blob, location: join(warehouse, 'default.db/t/schema/schema-0') }), /names no blob/],
    [encodeDescriptor({ ...blob, length: 10 }), /names no blob/],
    [Buffer.from('content'), /not a blob's descriptor/],
  ])
    await assert.rejects(buffer(table.readBlob(descriptor)), { kind: 'invalid', message });
});

test('damage is reported by queries, streams and the doctor', async () => {
  const { lake, table, blobFiles } = await withTable();
  await table.write([{ id: 1, b: Buffer.alloc(100, 1) }]);
  const [{ b }] = await table.scan({ descriptors: true }).toArray();
  const [path] = blobFiles();
  const findings = async () => JSON.stringify((await lake.doctor('t').next()).value.findings);
  writeFileSync(path, readFileSync(path).fill(2, 50, 51));
  await assert.rejects(lake.query('SELECT * FROM t'), { kind: 'corrupt', message: /checksum/ });
  await assert.rejects(buffer(table.readBlob(b)), { kind: 'corrupt', message: /checksum/ });
  assert.match(await findings(), /checksum/);
  rmSync(path);
  await assert.rejects(lake.query('SELECT * FROM t'), { kind: 'corrupt', message: /is missing/ });
  assert.match(await findings(), /is missing/);
  assert.deepEqual(await recordedRows(lake, 'SELECT id FROM t'), ['[1]']);
});

test('a lost file is given up with the other files of its rows', async () => {
  const { lake, blobFiles } = await withTable();
  await lake.query("INSERT INTO t VALUES (1, X'01'), (2, X'02'); DELETE FROM t WHERE id = 1");
  rmSync(blobFiles()[0]);
  await lake.query("INSERT INTO t VALUES (3, X'03'); CALL sys.remove_unexisting_files(`table` => 'default.t')");
  assert.deepEqual(await recordedRows(lake, 'SELECT * FROM t'), [`[3,"x'03'"]`]);
});

test('expiry and orphan clean-up remove the blob files that nothing needs', async () => {
  const { lake, blobFiles } = await withTable();
  await lake.query("INSERT INTO t VALUES (1, X'01'); CALL sys.create_tag('default.t', 'kept')");
  const [tagged] = blobFiles();
  await lake.query("INSERT OVERWRITE t VALUES (2, X'02'); INSERT OVERWRITE t VALUES (3, X'03')");
  const orphan = tagged.replace('.blob', '9.blob');
  writeFileSync(orphan, 'left by a crash');
  await lake.query("CALL sys.expire_snapshots(`table` => 'default.t', retain_max => 1, retain_min => 1)");
  assert.equal(blobFiles().length, 3);
  const [{ now }] = await lake.query("SELECT DATE_FORMAT(CURRENT_TIMESTAMP, 'yyyy-MM-dd HH:mm:ss.SSS') AS now");
  await lake.query(`CALL sys.remove_orphan_files('default.t', '${now}')`);
  assert.deepEqual([blobFiles().length, existsSync(orphan)], [2, false]);
  const read = "SELECT * FROM t UNION ALL SELECT * FROM t /*+ OPTIONS('scan.tag-name' = 'kept') */";
  assert.deepEqual(await recordedRows(lake, read), [`[3,"x'03'"]`, `[1,"x'01'"]`]);
});

test('blob columns are added, renamed and dropped', async () => {
  const { lake, blobFiles } = await withTable();
  await lake.query(`INSERT INTO t VALUES (1, X'01'), (2, X'02');
    ALTER TABLE t ADD c BYTES COMMENT '__BLOB_FIELD; a thumbnail'; ALTER TABLE t RENAME b TO a;
    INSERT INTO t VALUES (3, X'03', X'33'); UPDATE t SET c = a WHERE id = 1; UPDATE t SET a = X'22' WHERE id = 2`);
  assert.deepEqual(await recordedRows(lake, 'SELECT * FROM t'), [
    `[1,"x'01'","x'01'"]`,
    `[2,"x'22'",null]`,
    `[3,"x'03'","x'33'"]`,
  ]);
  await lake.query(`ALTER TABLE t DROP a; ALTER TABLE t ADD a BLOB;
    CALL sys.compact(\`table\` => 'default.t', options => 'compaction.force-rewrite-all-files=true');
    CALL sys.expire_snapshots(\`table\` => 'default.t', retain_max => 1, retain_min => 1)`);
  assert.deepEqual(await recordedRows(lake, 'SELECT * FROM t'), [
    `[1,"x'01'",null]`,
    '[2,null,null]',
    `[3,"x'33'",null]`,
  ]);
  assert.equal(blobFiles().length, 2);
});

test('a job copies blobs, and resumes', async () => {
  const { lake } = await withTable();
  await lake.query("CREATE TABLE sink LIKE t; INSERT INTO t VALUES (1, X'01'), (2, NULL)");
  const runJob = () =>
    lake
      .openSession()
      .query("SET 'execution.runtime-mode' = 'streaming'; INSERT INTO sink SELECT * FROM t", { once: true });
  await runJob();
  await lake.query("INSERT INTO t VALUES (3, X'03')");
  await runJob();
  assert.deepEqual(await recordedRows(lake, 'SELECT * FROM sink'), [`[1,"x'01'"]`, '[2,null]', `[3,"x'03'"]`]);
});

test('CREATE TABLE AS keeps blobs and vectors wherever the new table can hold them', async () => {
  const { lake } = await withTable();
  await lake.query(`ALTER TABLE t ADD e VECTOR<FLOAT, 1>; INSERT INTO t VALUES (1, X'0a', ARRAY[2]);
    CREATE VIEW v AS SELECT id, b AS photo, e FROM t WHERE id > 0`);
  const [kept, plain] = ['INT BLOB VECTOR<FLOAT, 1>', 'INT BYTES ARRAY<FLOAT>'];
  for (const [rest, expected] of [
    ['AS SELECT * FROM t', kept],
    [`AS SELECT * FROM t ${DESCRIPTORS}`, kept],
    ['AS SELECT v.* FROM t LEFT JOIN v ON v.id = t.id ORDER BY v.id LIMIT 1', kept],
    ['AS SELECT * FROM v UNION ALL SELECT * FROM t WHERE id = 0', kept],
    ['(PRIMARY KEY (id) NOT ENFORCED) AS SELECT * FROM t', 'INT BYTES VECTOR<FLOAT, 1>'],
    ['(b BYTES, e ARRAY<FLOAT>) AS SELECT * FROM t', plain],
    ["AS SELECT id, COALESCE(b, X'00') AS b, ARRAY[e[1]] AS e FROM t", plain],
    ["AS SELECT * FROM t UNION ALL SELECT id, X'00', ARRAY[e[1], e[1]] FROM t WHERE id = 0", plain],
  ]) {
    await lake.query(`CREATE OR REPLACE TABLE u ${rest}`);
    assert.equal((await lake.query('DESCRIBE u')).map(({ type }) => type).join(' '), expected, rest);
    assert.deepEqual(await recordedRows(lake, 'SELECT * FROM u'), [`[1,"x'0a'",[2.0]]`], rest);
  }
});

test('tables that cannot hold blobs are refused', async () => {
  const { lake } = await withTable();
  await lake.query('CREATE TABLE plain (id INT, b BYTES)');
  for (const [statement, kind, message] of [
    ['CREATE TABLE x (id INT PRIMARY KEY NOT ENFORCED, b BLOB)', 'unsupported', /primary key/],
    ['CREATE TABLE x (id INT, b ARRAY<BLOB>)', 'unsupported', /inside another type/],
    ["CREATE TABLE x (id INT, b BYTES COMMENT '__BLOB_VIEW_FIELD')", 'unsupported', /__BLOB_VIEW_FIELD/],
    ['CREATE TABLE x (b BLOB)', 'invalid', /another type too/],
    ['CREATE TABLE x (id INT, b BLOB) PARTITIONED BY (b)', 'invalid', /partition key/],
    ["CREATE TABLE x (id INT, b INT) WITH ('blob-field' = 'b')", 'invalid', /BYTES or BLOB/],
    ['ALTER TABLE plain ADD c BLOB', 'invalid', /'data-evolution.enabled'/],
    ['ALTER TABLE t MODIFY b BYTES', 'invalid', /from BLOB to BYTES/],
  ])
    await assert.rejects(lake.query(statement), { kind, message }, statement);
});
