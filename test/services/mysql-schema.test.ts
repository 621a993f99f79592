// The tracker reads DDL from a real binlog, and must agree with the server's information_schema after every statement.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { describe, test } from 'node:test';
import { openBinlog } from '../../src/connectors/mysql/binlog/stream.ts';
import { CharacterSets } from '../../src/connectors/mysql/columns/character-sets.ts';
import { charsetOf, collationOf, mostBytesPerCharacter } from '../../src/connectors/mysql/schema/collations.ts';
import { listTables, readSchemaState, readTables } from '../../src/connectors/mysql/schema/read.ts';
import { tableKey } from '../../src/connectors/mysql/schema/state.ts';
import { SchemaTracker } from '../../src/connectors/mysql/schema/tracker.ts';
import { MysqlConnection } from '../../src/connectors/mysql/wire/connection.ts';
import { connectionSettings } from '../../src/connectors/mysql/wire/settings.ts';
import { chance } from '../model/model.ts';
import { projectPath } from '../support/folders.ts';
import { loginOf, needsMysql, needsMysql80, sharedMysql } from '../support/mysql.ts';
import { randomDdl } from '../support/random-ddl.ts';

const SEEDS = Number(process.env.DDL_SEEDS ?? 1);
const SETTINGS = {
  mapping: { tinyint1AsBoolean: true, comments: true },
  adopts: () => true,
  onlineSchemaChanges: false,
};

/** Defaults are kept as they were written, and the size of a TEXT is not followed through a conversion. */
const essence = ({ default: _, type, ...rest }) => ({ ...rest, type: type.replace(/^.*(?=text|blob)/, '') });
const comparable = (tables) =>
  Object.fromEntries(tables.map((table) => [tableKey(table), { ...table, columns: table.columns.map(essence) }]));

/** Starts with the empty databases `d` and `other`. */
async function follow(t, mysql) {
  const settings = connectionSettings(loginOf(mysql));
  const [connection, session] = [await MysqlConnection.open(settings), await mysql.connect()];
  await session.query(`DROP DATABASE IF EXISTS d; DROP DATABASE IF EXISTS other;
    CREATE DATABASE d; CREATE DATABASE other CHARSET latin1; USE d`);
  const end = async () => (await connection.query('SHOW BINARY LOGS')).at(-1);
  let state = await readSchemaState(connection, () => true);
  const [file, offset] = await end();
  let reached = Number(offset);
  const characterSets = new CharacterSets(settings);
  const start = { file, offset: reached };
  const stream = await openBinlog(settings, { start, serverId: 77, heartbeatMillis: 30_000, characterSets });
  t.after(() => {
    for (const open of [stream, connection]) open.close();
    session.destroy();
  });

  return {
    connection,
    session,
    tables: () => state.tables,
    async check() {
      const tracker = new SchemaTracker(JSON.parse(JSON.stringify(state)), SETTINGS);
      const logged = [];
      for (const goal = Number((await end())[1]); reached < goal; ) {
        for (const event of await stream.next()) {
          reached = Math.max(reached, event.end);
          if (event.kind !== 'statement') continue;
          logged.push(event.sql);
          const unknown = tracker.apply(event).unlogged.filter((id) => !tracker.table(id));
          for (const table of await readTables(connection, unknown)) tracker.set(table);
        }
      }
      if (logged.length === 0) return;
      const actual = await readTables(connection, await listTables(connection));
      try {
        assert.deepEqual(comparable(tracker.tables()), comparable(actual));
      } catch (error) {
        throw new Error(`${logged.join(';\n')}\n${error.message}`);
      }
      state = tracker.state;
    },
  };
}

function testRandomDdl(mysql, firstSeed, length) {
  for (let seed = firstSeed; seed < firstSeed + SEEDS; seed++) {
    test(`random DDL, seed ${seed}`, async (t) => {
      const { session, tables, check } = await follow(t, mysql);
      const random = chance(seed);
      let taken = 0;
      for (let count = 0; count < length; count++) {
        await session.query(randomDdl(random, tables())).then(
          () => taken++,
          (error) => assert.ok(error.sqlState, error),
        );
        await check();
      }
      assert.ok(taken > length / 5, `the server took only ${taken} statements`);
    });
  }
}

describe('MySQL 8.4', needsMysql, () => {
  const mysql = sharedMysql();

  test('awkward DDL', async (t) => {
    const { session, tables, check } = await follow(t, mysql);
    for (const sql of readFileSync(projectPath('test/support/awkward-ddl.sql'), 'utf8').match(/^[^-\n].*/gm)) {
      await session.query(sql);
      await check();
    }
    assert.deepEqual(
      tables().map(({ name }) => name),
      ['a', 'p', 'p2', '订单', 'f2'],
    );
  });

  test('a column is described in full', async (t) => {
    const { connection, session } = await follow(t, mysql);
    await session.query(`
      CREATE TABLE t (
        n DECIMAL(7, 2) UNSIGNED DEFAULT 1.5 COMMENT 'price', s VARCHAR(4) CHARSET gbk, g INT AS (n) STORED INVISIBLE,
        mood ENUM('why?', '😀'), moods SET('😀', 'ok', '😢'), PRIMARY KEY (s, n)) COMMENT 'things';
      INSERT INTO t (s, mood, moods) VALUES ('a', '😀', '😀,😢')`);
    const utf8 = { nullable: true, charset: 'utf8mb4', collation: 'utf8mb4_0900_ai_ci' };
    const ids = ['missing', 't', 'T'].map((name) => ({ database: 'd', name }));
    assert.deepEqual(await readTables(connection, ids), [
      {
        ...{ database: 'd', name: 't', primaryKey: ['s', 'n'], collation: utf8.collation, comment: 'things' },
        columns: [
          {
            name: 'n',
            type: 'decimal',
            length: 7,
            scale: 2,
            unsigned: true,
            nullable: false,
            default: "'1.50'",
            comment: 'price',
          },
          { name: 's', type: 'varchar', length: 4, nullable: false, charset: 'gbk', collation: 'gbk_chinese_ci' },
          { name: 'g', type: 'int', nullable: true, generated: 'stored', invisible: true },
          { name: 'mood', type: 'enum', labels: ['why?', '😀'], ...utf8 },
          { name: 'moods', type: 'set', labels: ['😀', 'ok', '😢'], ...utf8 },
        ],
      },
    ]);
  });

  test('every character set has its default collation and its width', async () => {
    const charsets = await mysql.query('SHOW CHARACTER SET');
    assert.ok(charsets.length > 40);
    for (const { Charset: charset, 'Default collation': collation, Maxlen } of charsets) {
      assert.deepEqual(
        [collationOf({ charset }, ''), charsetOf(collation), mostBytesPerCharacter(charset)],
        [collation, charset, Maxlen],
      );
    }
  });

  testRandomDdl(mysql, 1, 300);
});

describe('MySQL 8.0 with names in lower case', needsMysql80, () => {
  const args = ['--lower-case-table-names=1', '--show-gipk-in-create-table-and-information-schema=OFF'];
  testRandomDdl(sharedMysql({ version: '8.0', args }), 1001, 150);
});
