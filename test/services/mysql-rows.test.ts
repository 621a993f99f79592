import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import fc from 'fast-check';
import { quoteString } from '../../src/connectors/mysql/wire/quote.ts';
import { RowKind } from '../../src/types/datum.ts';
import { needsMysql, needsMysql80, sharedMysql } from '../support/mysql.ts';
import { type Routes, withRoutes } from '../support/mysql-rows.ts';
import { jsonKey, jsonValue, randomColumn } from '../support/mysql-values.ts';

/** `MYSQL_SEED=1`, `2`, … picks other values. */
const seed = Number(process.env.MYSQL_SEED ?? 0);

/** Cell by cell, so that a failure shows one value. */
function assertRows(actual: unknown[][], expected: unknown[][]) {
  assert.deepEqual(
    actual.map((row) => row.length),
    expected.map((row) => row.length),
  );
  const plain = (cell: unknown) => (cell instanceof Uint8Array ? [...cell] : cell);
  const cells = expected.flat();
  for (const [i, cell] of actual.flat().entries()) assert.deepEqual(plain(cell), plain(cells[i]));
}

/** Inserts the values into a column of the type, and checks that both routes give the same. */
async function bothRoutes(routes: Routes, type: string, values: string[]) {
  await routes.root.queries(['DROP TABLE IF EXISTS t', `CREATE TABLE t (id SERIAL, v ${type})`]);
  const logged = await routes.changes([`INSERT INTO t (v) VALUES ${values.map((value) => `(${value})`)}`]);
  assert.deepEqual(await routes.snapshot(), logged);
  return logged.map(([, value]) => value);
}

async function requireRefusal(routes: Routes, type: string, value: string, message: RegExp) {
  await assert.rejects(bothRoutes(routes, type, [value]), { kind: 'invalid', message });
  await assert.rejects(routes.snapshot(), { kind: 'invalid', message });
}

for (const [version, needed] of [['8.4', needsMysql] as const, ['8.0', needsMysql80] as const]) {
  describe(`rows of MySQL ${version}`, needed, () => {
    const mysql = sharedMysql({ version });

    it("gives the server's own values by both routes, for random tables", () =>
      withRoutes(mysql, async (routes) => {
        const tables = fc.sample(fc.array(randomColumn, { minLength: 1, maxLength: 24, size: 'max' }), {
          seed,
          numRuns: 16,
        });
        for (const [run, columns] of tables.entries()) {
          const row = fc.tuple(...columns.map(({ values }) => fc.option(values, { nil: 'NULL', freq: 8 })));
          const rows = fc.sample(row, { seed: seed * 100 + run, numRuns: 30 });
          const definition = columns.map(({ type }, i) => `c${i} ${type} NULL`).join(', ');
          await routes.root.queries([
            `SET GLOBAL binlog_row_metadata = ${run % 2 ? 'FULL' : 'MINIMAL'}`,
            'DROP TABLE IF EXISTS t',
            `CREATE TABLE t (id INT PRIMARY KEY, ${definition}) ENGINE ${run % 4 ? 'InnoDB' : 'MyISAM'}`,
          ]);
          const inserted = await routes.changes([
            `INSERT INTO t VALUES ${rows.map((values, id) => `(${id}, ${values})`)}`,
          ]);
          const shown = columns.map((column, i) => (column.shown ?? '@').replace('@', `c${i}`));
          const expected = (await routes.root.query(`SELECT ${shown} FROM t ORDER BY id`)).map((texts, id) => [
            id,
            ...texts.map((text, i) => (text === null ? null : columns[i]!.expected(text))),
          ]);
          assertRows(await routes.snapshot(), expected);
          assertRows(inserted, expected);
          const moved = await routes.changes(['UPDATE t SET id = id + 100 ORDER BY id'], { oldRows: false });
          const pairs = expected.flatMap(([id, ...values]) => [
            [id, ...values, RowKind.updateBefore],
            [Number(id) + 100, ...values, RowKind.updateAfter],
          ]);
          assertRows(moved, pairs);
        }
      }));

    it('reads every character of every character set as the server does', () =>
      withRoutes(mysql, async (routes) => {
        const points = Array.from({ length: 0x1_0100 }, (_, point) => point).filter((point) => point >> 11 !== 0x1b);
        const all = `${String.fromCodePoint(...points)}🦆\u{10ffff}`;
        await routes.root.query(`SET @all = _utf8mb4 X'${Buffer.from(all).toString('hex')}'`);
        const names = await routes.root.query(
          "SELECT character_set_name FROM information_schema.character_sets WHERE character_set_name <> 'binary'",
        );
        assert.ok(names.length >= 40);
        const columns = names.map(([name], i) => `c${i} MEDIUMTEXT CHARSET ${name}`);
        await routes.root.query(`CREATE TABLE t (${columns})`);
        const everyByte = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte)).toString('hex');
        const logged = await routes.changes([
          `INSERT INTO t VALUES (${names.map(([name]) => `CONVERT(@all USING ${name})`)})`,
          `INSERT INTO t VALUES (${names.map(([name]) => (/^u[tc]/.test(name!) ? 'NULL' : `CONVERT(X'${everyByte}' USING ${name})`))})`,
        ]);
        const expected = await routes.root.query('SELECT * FROM t');
        const differing = names.filter((_, i) => expected.some((row, at) => row[i] !== logged[at]![i]));
        assert.deepEqual(differing, []);
      }));

    it('applies partial JSON updates', () =>
      withRoutes(mysql, async (routes) => {
        const start = `'{"a": [1, [2, 3], "${'long '.repeat(90)}"], "b": {"a": "${'wide '.repeat(90)}", "é": 1}, "aa": "${'x'.repeat(900)}"}'`;
        await routes.root.queries([
          'CREATE TABLE t (id INT PRIMARY KEY, one JSON, n INT, two JSON, three JSON)',
          `INSERT INTO t VALUES (1, NULL, 0, ${start}, ${start})`,
          'SET binlog_row_value_options = PARTIAL_JSON',
        ]);
        const step = fc.oneof(
          fc.constantFrom('.a', '.b', '.aa', '[0]', '[1]', '[2]', '[9]', '[last]', '[last-1]', '[last-7]'),
          jsonKey.map((key) => `.${JSON.stringify(key)}`),
        );
        const path = fc
          .tuple(fc.constantFrom('.a', '.b', '.a[1]', '.b.a', ''), step)
          .map((steps) => quoteString(`$${steps.join('')}`));
        const edit = fc.tuple(fc.constantFrom('SET', 'REPLACE', 'REMOVE'), path, jsonValue);
        const change = (name: string) =>
          fc
            .array(edit, { minLength: 1, maxLength: 3 })
            .map(
              (edits) =>
                `${name} = ${edits.reduce((inner, [verb, at, value]) => `JSON_${verb}(${inner}, ${at}${verb === 'REMOVE' ? '' : `, ${value}`})`, name)}`,
            );
        const gtids = await routes.executed();
        const expected: unknown[][] = [];
        for (const [i, changes] of fc
          .sample(fc.tuple(change('two'), change('three')), { seed, numRuns: 200 })
          .entries()) {
          const set = i % 8 === 7 ? `two = ${start}, three = ${start}` : changes;
          const [, rows] = await routes.root.queries([`UPDATE t SET n = n + 1, ${set}`, 'SELECT two, three FROM t']);
          expected.push(rows![0]!);
        }
        const events = (await routes.eventsFrom({ gtids })).filter((event) => event.kind === 'rows');
        assert.ok(events.filter((event) => event.partialJson).length > 100);
        for (const oldRows of [true, false]) {
          const buffer = await routes.buffer({ oldRows });
          for (const event of events) buffer.appendEvent(event);
          const rows = await routes.take(buffer);
          assert.equal(rows.length, oldRows ? 400 : 200);
          assertRows(
            rows.filter((row) => row[5] === RowKind.updateAfter).map((row) => row.slice(3, 5)),
            expected,
          );
        }
      }));

    it('reads large JSON documents, and scalars', () =>
      withRoutes(mysql, async (routes) => {
        const large = "JSON_OBJECT('pad', REPEAT('x', 70000), 'n', -70000, 'tail', JSON_ARRAY(70000, 'end'))";
        const [text, ...rest] = await bothRoutes(routes, 'JSON', [large, "'null'", "'1.0'", `'"a"'`, "'-0.0'"]);
        assert.equal(text, `{"n": -70000, "pad": "${'x'.repeat(70_000)}", "tail": [70000, "end"]}`);
        assert.deepEqual(rest, ['null', '1.0', '"a"', '-0.0']);
      }));

    it('prints spatial values as Flink CDC does', () =>
      withRoutes(mysql, async (routes) => {
        const shapes = [
          "'POINT(1 2.5)', 3857",
          "'POLYGON((1 1, 2 1, 2 2, 1 1))'",
          "'MULTILINESTRING((1 1, 2 2), (4 4, 5 5))'",
          "'GEOMETRYCOLLECTION(MULTIPOINT((1 1)), LINESTRING(15 15, 20 20))'",
        ];
        assert.deepEqual(
          await bothRoutes(
            routes,
            'GEOMETRY',
            shapes.map((shape) => `ST_GeomFromText(${shape})`),
          ),
          [
            '{"coordinates":[1,2.5],"type":"Point","srid":3857}',
            '{"coordinates":[[[1,1],[2,1],[2,2],[1,1]]],"type":"Polygon","srid":0}',
            '{"coordinates":[[[1,1],[2,2]],[[4,4],[5,5]]],"type":"MultiLineString","srid":0}',
            '{"geometries":[{"type":"MultiPoint","coordinates":[[1,1]]},{"type":"LineString","coordinates":[[15,15],[20,20]]}],"type":"GeometryCollection","srid":0}',
          ],
        );
      }));

    it('makes a zero date NULL, or 1970 where NULL is not allowed', () =>
      withRoutes(mysql, async (routes) => {
        const zeros = ["'0000-00-00'", "'2020-00-00'", "'2020-05-00'"];
        for (const [type, epoch] of [
          ['DATE', 0],
          ['DATETIME(3)', 0n],
          ['TIMESTAMP', 0n],
        ] as const) {
          assert.deepEqual(await bothRoutes(routes, `${type} NULL`, zeros), [null, null, null]);
          assert.deepEqual(await bothRoutes(routes, `${type} NOT NULL`, zeros), [epoch, epoch, epoch]);
        }
      }));

    it('refuses a value that its type cannot hold, by table and column', () =>
      withRoutes(mysql, async (routes) => {
        await requireRefusal(
          routes,
          'TIME(2)',
          "'-00:00:01.25'",
          /table test\.t.*column v: -00:00:01 is not a time of day/,
        );
        await requireRefusal(routes, 'TIME', "'838:59:59'", /table test\.t.*column v: 838:59:59 is not a time of day/);
        await requireRefusal(
          routes,
          'TEXT CHARSET ucs2',
          "X'D800'",
          /table test\.t.*column v: a value is not valid Unicode/,
        );
        await routes.root.query("SET sql_mode = 'ALLOW_INVALID_DATES'");
        await requireRefusal(routes, 'DATE', "'2100-02-29'", /table test\.t.*column v: 2100-02-29 is not a day/);
      }));

    it('reads generated and invisible columns, beside a functional index', () =>
      withRoutes(mysql, async (routes) => {
        await routes.root.query(
          'CREATE TABLE t (a INT, b INT AS (a + 1), c INT AS (a + 2) STORED, d INT INVISIBLE DEFAULT 7, KEY ((a * 2)))',
        );
        assert.deepEqual(
          await routes.changes(['INSERT INTO t (a) VALUES (1)', 'UPDATE t SET a = 2', 'DELETE FROM t'], {
            oldRows: false,
          }),
          [
            [1, 2, 3, 7, RowKind.insert],
            [1, 2, 3, 7, RowKind.updateBefore],
            [2, 3, 4, 7, RowKind.updateAfter],
            [2, 3, 4, 7, RowKind.delete],
          ],
        );
      }));

    it('reads a table of a thousand columns', () =>
      withRoutes(mysql, async (routes) => {
        const values = Array.from({ length: 1000 }, (_, i) => (i % 7 === 3 ? null : i));
        await routes.root.query(`CREATE TABLE t (${values.map((_, i) => `c${i} INT`)})`);
        assert.deepEqual(await routes.changes([`INSERT INTO t VALUES (${values.map(String)})`]), [values]);
        assert.deepEqual(await routes.snapshot(), [values]);
      }));

    it('leaves out an old row only if its whole key is unchanged', () =>
      withRoutes(mysql, async (routes) => {
        await routes.root.queries([
          'CREATE TABLE t (n TEXT, a VARCHAR(9), v INT, b INT, PRIMARY KEY (b, a))',
          "INSERT INTO t VALUES (NULL, 'k', 1, 1)",
        ]);
        const updates = ["n = 'longer'", "a = 'K'", 'b = 2'].map((change) => `UPDATE t SET ${change}`);
        const kinds = (await routes.changes(updates, { oldRows: false })).map((row) => row.at(-1));
        assert.deepEqual(kinds, [2, 1, 2, 1, 2]);
      }));

    it('refuses rows that do not fit the known definition', () =>
      withRoutes(mysql, async (routes) => {
        await routes.root.query('SET GLOBAL binlog_row_metadata = FULL');
        const cases = {
          'ADD c INT': /has 4 columns where 3 are known/,
          'MODIFY a INT UNSIGNED': /column a has another type/,
          'MODIFY d DECIMAL(6, 3)': /column d has another type/,
          'MODIFY b TEXT CHARSET latin1': /column b is in the character set latin1/,
          'RENAME COLUMN a TO z': /has the column z where a is known/,
        };
        for (const [change, message] of Object.entries(cases)) {
          await routes.root.queries(['DROP TABLE IF EXISTS t', 'CREATE TABLE t (a INT, b TEXT, d DECIMAL(6, 2))']);
          const buffer = await routes.buffer();
          const events = await routes.logged(`ALTER TABLE t ${change}`, 'INSERT INTO t () VALUES ()');
          assert.throws(() => buffer.appendEvent(events.find((event) => event.kind === 'rows')!), { message });
          if (/MODIFY [ad]/.test(change)) {
            const connection = await routes.connect();
            await assert.rejects(buffer.copy(connection, ''), {
              kind: 'conflict',
              message: /test\.t: column [ad] has changed/,
            });
          }
        }
        await routes.root.queries(['SET binlog_row_image = MINIMAL']);
        await assert.rejects(
          routes.changes(['UPDATE t SET z = 5']),
          /without its column b; binlog_row_image must be FULL/,
        );
      }));
  });
}
