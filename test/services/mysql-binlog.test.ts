import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, it } from 'node:test';
import { inspect } from 'node:util';
import fc from 'fast-check';
import { EventDecoder, EventType, Header } from '../../src/connectors/mysql/binlog/event-decoder.ts';
import { type BinlogEvent, endsTransaction } from '../../src/connectors/mysql/binlog/events.ts';
import { GtidSet } from '../../src/connectors/mysql/binlog/gtid-set.ts';
import { Payload } from '../../src/connectors/mysql/binlog/payload.ts';
import { asDamage, isPassing, serverErrorCode } from '../../src/connectors/mysql/wire/errors.ts';
import { LochanError } from '../../src/types/errors.ts';
import { needsMysql, sharedMysql } from '../support/mysql.ts';
import { allRows, type Routes, withRoutes } from '../support/mysql-rows.ts';

const seed = Number(process.env.MYSQL_SEED ?? 0);
const kinds = (events: BinlogEvent[]) => events.map(({ kind }) => kind).join(' ');
const numbers = (count: number) =>
  `WITH RECURSIVE s (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < ${count}) SELECT`;

describe('the binlog stream', needsMysql, () => {
  const mysql = sharedMysql({ args: ['--max-allowed-packet=256M'] });

  /** The events of a new file that the statements fill, as they lie on disk. */
  async function rawEvents(routes: Routes, statements: string[]) {
    await routes.root.queries(['FLUSH BINARY LOGS', ...statements]);
    const bytes = readFileSync(join(mysql.dataFolder, (await routes.root.query('SHOW BINARY LOG STATUS'))[0]![0]!));
    const events: Buffer[] = [];
    for (let at = 4; at < bytes.length; at += events.at(-1)!.length) {
      events.push(bytes.subarray(at, at + bytes.readUInt32LE(at + Header.size)));
    }
    return events.slice(1);
  }
  const newDecoder = (checksums: boolean) => new EventDecoder(new Map(), { decoder: async () => undefined }, checksums);

  for (const compression of ['OFF', 'ON']) {
    it(`shows how transactions begin and end, with compression ${compression}`, () =>
      withRoutes(mysql, async (routes) => {
        await routes.root.queries([`SET binlog_transaction_compression = ${compression}`, 'CREATE TABLE t (id INT)']);
        const insert = 'INSERT INTO t VALUES (1)';
        const xa = (end: string) => ["XA START 'a', 'b', 3", insert, "XA END 'a', 'b', 3", end];
        const prepared = await routes.logged(...xa("XA PREPARE 'a', 'b', 3"), "XA ROLLBACK 'a', 'b', 3");
        assert.equal(kinds(prepared), 'gtid xa-start rows xa-prepare gtid xa-rollback');
        assert.deepEqual(
          prepared.flatMap((event) => ('xid' in event ? event.xid : [])),
          Array(3).fill("X'61',X'62',3"),
        );
        assert.equal(kinds(await routes.logged(...xa("XA COMMIT 'a', 'b', 3 ONE PHASE"))), 'gtid xa-start rows commit');
        const created = await routes.logged('CREATE TABLE u AS SELECT * FROM t', 'DROP TABLE u');
        assert.equal(kinds(created), 'gtid begin statement rows commit gtid statement');
        assert.equal(kinds(created.filter(endsTransaction)), 'commit statement');
        const saved = await routes.logged('BEGIN', insert, 'SAVEPOINT `Dr``aft`', insert, 'COMMIT');
        assert.deepEqual(
          saved.flatMap((event) => (event.kind === 'savepoint' ? event.name : [])),
          ['dr`aft'],
        );
      }));
  }

  it('resumes from a GTID set with tags, and from an offset', () =>
    withRoutes(mysql, async (routes) => {
      await routes.root.queries([
        'CREATE TABLE t (id INT)',
        "SET gtid_next = 'AUTOMATIC:blue'",
        'INSERT INTO t VALUES (1)',
      ]);
      const gtids = await routes.executed();
      const events = await routes.logged(
        'INSERT INTO t VALUES (2)',
        'FLUSH BINARY LOGS',
        "SET gtid_next = 'aaaaaaaa-00ff-11e1-9e33-c80aa9429562:far:9007199254740000'",
        'INSERT INTO t VALUES (3)',
        "SET gtid_next = 'AUTOMATIC'",
      );
      for (const event of events) if (event.kind === 'gtid') gtids.add(event.gtid!);
      assert.equal(gtids.toString(), (await routes.root.query('SELECT @@gtid_executed'))[0]![0]!.replaceAll('\n', ''));
      const [first, second] = events.filter(endsTransaction);
      const rest = await routes.eventsFrom({ file: first!.file, offset: first!.end });
      assert.deepEqual(rest[0], { kind: 'rotate', file: first!.file, end: first!.end, time: 0 });
      assert.deepEqual(rest.filter(endsTransaction), [second]);
      assert.notEqual(second!.file, first!.file);
    }));

  it('reads files with and without checksums', () =>
    withRoutes(mysql, async (routes) => {
      await routes.root.query('CREATE TABLE t (id INT)');
      const statements = ['NONE', 'CRC32'].flatMap((mode, i) => [
        `SET GLOBAL binlog_checksum = ${mode}`,
        `INSERT INTO t VALUES (${i})`,
      ]);
      assert.deepEqual(await routes.changes(statements), [[0], [1]]);
      const [event] = await rawEvents(routes, []);
      event![Header.time]! ^= 1;
      assert.throws(() => newDecoder(true).verify(event!), { kind: 'corrupt', message: /checksum/ });
    }));

  it("gives a statement in its client's character set, with its settings", () =>
    withRoutes(mysql, async (routes) => {
      const gtids = await routes.executed();
      const client = await mysql.connect();
      await client.query("SET NAMES latin1, sql_mode = 'ANSI_QUOTES', character_set_server = gbk");
      await client.query('CREATE TABLE test."é" (id INT)');
      await client.end();
      const event = (await routes.eventsFrom({ gtids })).find((event) => event.kind === 'statement')!;
      assert.equal(event.sql, 'CREATE TABLE test."é" (id INT)');
      assert.deepEqual([event.session.ansiQuotes, event.session.serverCharset], [true, 'gbk']);
    }));

  it('reads rows above 16 MB, and compressed transactions of many packets', () =>
    withRoutes(mysql, async (routes) => {
      await routes.root.query('CREATE TABLE t (id INT PRIMARY KEY, v LONGBLOB)');
      const events = await routes.logged(
        "INSERT INTO t VALUES (0, REPEAT('ab', 9000000))",
        'SET binlog_transaction_compression = ON, binlog_transaction_compression_level_zstd = 1, cte_max_recursion_depth = 99999',
        `INSERT INTO t ${numbers(52_000)} n, RANDOM_BYTES(1000) FROM s`,
        "INSERT INTO t VALUES (-1, REPEAT('c', 20000000))",
        'SET binlog_transaction_compression_level_zstd = 20',
        "INSERT INTO t VALUES (-2, REPEAT('d', 17000000))",
      );
      const [logged, copied] = [await routes.buffer(), await routes.buffer()];
      for (const event of events) if (event.kind === 'rows') logged.appendEvent(event);
      await copied.copy(routes.root, '');
      const [expected] = await routes.root.query(
        'SELECT COUNT(*), MD5(CONCAT(MIN(MD5(v)), MAX(MD5(v)))), SUM(LENGTH(v)) FROM t',
      );
      for (const buffer of [logged, copied]) {
        const totals = 'count(*)::VARCHAR, md5(min(md5(c1)) || max(md5(c1))), sum(octet_length(c1))::VARCHAR';
        const sql = `SELECT ${totals} FROM (${buffer.take(routes.work).sql})`;
        assert.deepEqual(await allRows(routes.work, { sql, types: Array(3).fill({ kind: 'VARCHAR' }) }), [expected]);
      }
      const [status] = await routes.root.query('SHOW BINARY LOG STATUS');
      assert.equal(String(events.at(-1)!.end), status![1]);
    }));

  it('sends heartbeats while idle, and fails in passing when it is killed', () =>
    withRoutes(mysql, async (routes) => {
      const stream = await routes.open({ start: { gtids: await routes.executed() }, heartbeatMillis: 20 });
      const [status] = await routes.root.query('SHOW BINARY LOG STATUS');
      let beats = 0;
      while (beats < 2)
        beats += (await stream.next()).filter(
          ({ kind, end }) => kind === 'heartbeat' && String(end) === status![1],
        ).length;
      const dumps = await routes.root.query(
        "SELECT id FROM information_schema.processlist WHERE command LIKE 'Binlog%'",
      );
      await routes.root.queries(dumps.map(([id]) => `KILL ${id}`));
      await assert.rejects(async () => {
        for (;;) await stream.next();
      }, isPassing);
    }));

  it('refuses a position that the server lacks, and an event that it does not know', () =>
    withRoutes(mysql, async (routes) => {
      const lost = (error: unknown) => serverErrorCode(error) === 1236 && !isPassing(error);
      await assert.rejects(routes.eventsFrom({ file: 'binlog.999999', offset: 4 }), lost);
      const [event] = await rawEvents(routes, []);
      await routes.root.query(`PURGE BINARY LOGS TO '${(await routes.root.query('SHOW BINARY LOG STATUS'))[0]![0]}'`);
      await assert.rejects(routes.eventsFrom({ gtids: new GtidSet() }), lost);
      event![Header.type] = 99;
      event![Header.flags] = 0;
      assert.throws(() => newDecoder(true).decode(event!), { kind: 'unsupported', message: /event of type 99/ });
    }));

  it('keeps rows in order through marks, spills and moves', () =>
    withRoutes(
      mysql,
      async (routes) => {
        await routes.root.query('CREATE TABLE t (id INT PRIMARY KEY, v TEXT, d DECIMAL(30, 2))');
        const logged = await routes.logged(
          `INSERT INTO t ${numbers(7)} n, IF(n % 3, REPEAT('é', n * 20), NULL), NULLIF(n % 2, 0) FROM s`,
          "UPDATE t SET v = 'short' WHERE id < 4",
          'DELETE FROM t WHERE id = 6',
        );
        const events = logged.filter((event) => event.kind === 'rows');
        const [buffer, side] = [await routes.buffer({ stamped: true }), await routes.buffer({ stamped: true })];
        const rowsOf: unknown[][][] = [];
        const withKinds = (rows: unknown[][]) => rows.map((row) => [...row, 0].slice(0, 5));
        for (const [i, event] of events.entries()) {
          buffer.appendEvent(event, 2 ** 40 + i);
          rowsOf.push(withKinds(await routes.take(buffer)));
        }
        assert.deepEqual(rowsOf[2], [[6, null, null, 2n ** 40n + 2n, 3]]);
        const model: unknown[][] = [];
        for (const [action, choice] of fc.sample(fc.tuple(fc.nat(9), fc.nat(999)), { seed, numRuns: 1500 })) {
          const [which, mark] = [choice % 3, choice % (model.length + 1)];
          if (action === 0) assert.deepEqual(withKinds(await routes.take(buffer, mark)), model.splice(0, mark));
          else if (action === 1) {
            buffer.rollBack(mark);
            model.length = mark;
          } else {
            (action === 2 ? side : buffer).appendEvent(events[which]!, 2 ** 40 + which);
            buffer.absorb(side);
            model.push(...rowsOf[which]!);
          }
          assert.equal(buffer.rowCount, model.length);
        }
      },
      2000,
    ));

  it('answers damaged events with an error of its own, or with rows', () =>
    withRoutes(mysql, async (routes) => {
      await routes.root.queries([
        'SET GLOBAL binlog_row_metadata = FULL',
        `CREATE TABLE t (id INT PRIMARY KEY, a DECIMAL(30, 4), b DECIMAL(60, 4), c DATETIME(3), d TIME(4), e ENUM('x', 'y'),
          f SET('x', 'y'), g GEOMETRY, h JSON, i TEXT CHARSET utf32, j CHAR(9) CHARSET utf16, k BIT(9), l BINARY(4), m TEXT)`,
      ]);
      const document = `JSON_OBJECT('a', JSON_ARRAY(1, 2.5, 3e0, NOW(), X'00', JSON_OBJECT('b', NULL)), 'long', REPEAT('x', 60))`;
      const insert = (id: number) =>
        `INSERT INTO t VALUES (${id}, 1.5, -2.5, NOW(), '1:2:3', 'y', 'x,y', ST_GeomFromText('MULTIPOINT(1 1)'), ${document}, 'é', 'é', 5, 'a', 'text')`;
      const events = await rawEvents(routes, [
        "SET binlog_row_value_options = PARTIAL_JSON, gtid_next = 'AUTOMATIC:red'",
        insert(1),
        "UPDATE t SET h = JSON_REMOVE(JSON_SET(h, '$.a[0]', 7), '$.a[5].b')",
        'SET binlog_transaction_compression = ON',
        insert(2),
        'DROP TABLE IF EXISTS u',
      ]);
      const buffer = await routes.buffer({ oldRows: false });
      const damage = fc.array(fc.tuple(fc.nat(), fc.oneof(fc.nat(255), fc.constantFrom(0, 255))), {
        minLength: 1,
        maxLength: 3,
      });
      const outcomes = new Set<string>();
      for (const [target, changes, cut] of fc.sample(fc.tuple(fc.nat(events.length - 1), damage, fc.nat(9)), {
        seed,
        numRuns: 3000,
      })) {
        const copies = events.map((event, i) =>
          Buffer.from(event.subarray(0, i === target && cut === 0 ? changes[0]![0] % event.length : -4)),
        );
        for (const [at, byte] of changes) copies[target]![at % copies[target]!.length] = byte;
        const decoder = newDecoder(false);
        try {
          for (const copy of copies) {
            for (const event of copy[Header.type] === EventType.payload ? new Payload().events(copy, true) : [copy]) {
              const decoded = await decoder.decode(event);
              if (decoded?.kind === 'rows') buffer.appendEvent(decoded);
            }
          }
          assert.ok(buffer.byteCount < 100_000);
          outcomes.add('read');
        } catch (error) {
          const known = asDamage(error);
          if (!(known instanceof LochanError)) throw error;
          outcomes.add(known.kind);
        }
        buffer.rollBack(0);
      }
      assert.deepEqual([...outcomes].sort(), ['corrupt', 'invalid', 'read', 'unsupported']);
    }));
});

describe('a connection', needsMysql, () => {
  const mysql = sharedMysql();
  const jdbc = (options: Record<string, string>) =>
    Object.fromEntries(Object.entries(options).map(([key, value]) => [`jdbc.properties.${key}`, value]));

  it('uses TLS as its mode says', () =>
    withRoutes(mysql, async (routes) => {
      const encrypted = async (options: Record<string, string>) =>
        (await (await routes.connect(jdbc(options))).query("SHOW STATUS LIKE 'Ssl_cipher'"))[0]![1] !== '';
      const trustCertificateKeyStoreUrl = `file:${join(mysql.dataFolder, 'ca.pem')}`;
      assert.equal(await encrypted({}), true);
      assert.equal(await encrypted({ useSSL: 'false' }), false);
      assert.equal(await encrypted({ sslMode: 'verify_ca', trustCertificateKeyStoreUrl }), true);
      await assert.rejects(encrypted({ sslMode: 'VERIFY_CA' }), {
        kind: 'invalid',
        message: /self-signed certificate/,
      });
      await assert.rejects(encrypted({ sslMode: 'VERIFY_IDENTITY', trustCertificateKeyStoreUrl }), {
        kind: 'invalid',
        message: /127\.0\.0\.1 is not in the cert/,
      });
      await routes.root.queries([
        "SET GLOBAL ssl_cert = '', GLOBAL ssl_key = '', GLOBAL ssl_ca = ''",
        'ALTER INSTANCE RELOAD TLS NO ROLLBACK ON ERROR',
      ]);
      assert.equal(await encrypted({}), false);
      await assert.rejects(encrypted({ requireSSL: 'true' }), { kind: 'invalid', message: /does not offer TLS/ });
    }));

  it("protects a password without TLS by the server's key", () =>
    withRoutes(mysql, async (routes) => {
      const firstLogin = async (options: Record<string, string>) => {
        await routes.root.query('FLUSH PRIVILEGES');
        return (await routes.connect(jdbc({ sslMode: 'DISABLED', ...options }))).query('SELECT 1');
      };
      await assert.rejects(firstLogin({}), { kind: 'invalid', message: /allowPublicKeyRetrieval/ });
      assert.deepEqual(await firstLogin({ allowPublicKeyRetrieval: 'true' }), [['1']]);
      assert.deepEqual(await firstLogin({ serverRSAPublicKeyFile: join(mysql.dataFolder, 'public_key.pem') }), [['1']]);
    }));

  it('tells passing failures from lasting ones', () =>
    withRoutes(mysql, async (routes) => {
      const key = jdbc({ allowPublicKeyRetrieval: 'true' });
      const denied = await routes.connect({ ...key, password: 'wrong-s3cret' }).catch((error) => error);
      assert.deepEqual([denied.kind, serverErrorCode(denied)], ['invalid', 1045]);
      assert.doesNotMatch(inspect(denied), /s3cret/);
      const connection = await routes.connect({ ...key, ...jdbc({ socketTimeout: '1500' }) });
      await assert.rejects(connection.queries(['SELECT * FROM test.absent', 'SET @ran = 1']), {
        message: /error 1146/,
      });
      assert.deepEqual(await connection.records('SELECT @ran AS ran, NULL AS none'), [{ ran: '1', none: null }]);
      await assert.rejects(connection.query('DO SLEEP(60)'), isPassing);
      await mysql.stop();
      await assert.rejects(routes.connect(), { kind: 'unavailable', message: /cannot connect to MySQL at 127/ });
    }));
});
