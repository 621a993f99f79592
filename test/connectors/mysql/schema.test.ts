import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { SchemaTracker } from '../../../src/connectors/mysql/schema/tracker.ts';
import { capturedTable } from '../../../src/connectors/mysql/schema/types.ts';
import { typeName } from '../../../src/types/data-type.ts';
import { chance } from '../../model/model.ts';
import { randomDdl } from '../../support/random-ddl.ts';

const mapping = { tinyint1AsBoolean: true, comments: false };
const EMPTY = { tables: [], ghosts: [], databases: [], serverCollation: 'utf8mb4_0900_ai_ci', lowerCaseTableNames: 0 };

/** Each statement runs on a tracker that is restored from the last one's state. Changes come as lines of text. */
function tracking({ state = EMPTY, ...settings } = {}) {
  const adopts = ({ database }) => database === 'd';
  const restored = () => new SchemaTracker(state, { mapping, adopts, onlineSchemaChanges: true, ...settings });
  const run = (sql, session = {}) => {
    const tracker = restored();
    const { events, unlogged } = tracker.apply({ sql, database: 'd', session });
    state = JSON.parse(JSON.stringify(tracker.state));
    return [...events.map(lineOf), ...unlogged.map(({ name }) => `copy ${name}`)];
  };
  return { run, table: (name) => restored().table({ database: 'd', name }) };
}

function lineOf({ kind, table, before, origins }) {
  if (kind !== 'alter') return `${kind} ${table.name}`;
  const columns = table.fields.map(({ name }, i) => `${before.fields[origins[i]]?.name ?? ''}>${name}`);
  return `alter ${table.name} ${columns.join(' ')}`;
}

function withOrders(settings) {
  const tracker = tracking(settings);
  assert.deepEqual(tracker.run('CREATE TABLE orders (id INT PRIMARY KEY, total INT)'), ['create orders']);
  return tracker;
}

test('types map as in Flink CDC', () => {
  const expected = {
    'TINYINT(1)': 'BOOLEAN',
    'TINYINT(1) UNSIGNED': 'SMALLINT',
    'MEDIUMINT UNSIGNED': 'INT',
    'INT ZEROFILL': 'BIGINT',
    SERIAL: 'DECIMAL(20, 0) NOT NULL',
    'DECIMAL(38, 30)': 'DECIMAL(38, 30)',
    'DECIMAL(39)': 'STRING',
    FLOAT: 'FLOAT',
    'FLOAT(5, 2)': 'DOUBLE',
    BIT: 'BOOLEAN',
    'BIT(9)': 'BINARY(2)',
    YEAR: 'INT',
    'TIME(3)': 'TIME(3)',
    DATETIME: 'TIMESTAMP(0)',
    'TIMESTAMP(6)': 'TIMESTAMP_LTZ(6)',
    'CHAR(0)': 'STRING',
    'VARCHAR(5) CHARSET binary': 'VARBINARY(5)',
    "SET('a')": 'ARRAY<STRING>',
    POINT: 'STRING',
    BLOB: 'BYTES',
  };
  const { run, table } = tracking();
  run(`CREATE TABLE t (${Object.keys(expected).map((type, i) => `c${i} ${type} COMMENT 'about'`)})`);
  const { fields } = capturedTable(table('t'), mapping);
  assert.deepEqual(
    fields.map(({ type }) => typeName(type)),
    Object.values(expected),
  );
  assert.equal(fields[0].description, undefined);
  assert.deepEqual(capturedTable(table('t'), { tinyint1AsBoolean: false, comments: true }).fields[0], {
    name: 'c0',
    type: { kind: 'TINYINT', nullable: true },
    description: 'about',
  });
});

test('an ALTER says where each column came from, and nothing if the sink would not notice', () => {
  const { run, table } = withOrders();
  assert.deepEqual(run('ALTER TABLE orders CHANGE total sum BIGINT FIRST, ADD total INT'), [
    'alter orders total>sum id>id >total',
  ]);
  assert.deepEqual(run('ALTER TABLE orders DROP total, ADD total INT'), ['alter orders sum>sum id>id >total']);
  assert.deepEqual(run("ALTER TABLE orders ADD INDEX (total), ALTER total SET DEFAULT -5, COMMENT 'x'"), []);
  assert.equal(table('orders').columns[2].default, '-5');
});

test('tables that are truncated, dropped, renamed or refilled', () => {
  const { run, table } = withOrders();
  assert.deepEqual(run('CREATE TABLE IF NOT EXISTS orders (other DATE)'), []);
  assert.deepEqual(run('CREATE TABLE twin LIKE orders'), ['create twin']);
  assert.deepEqual(run('CREATE TABLE stranger LIKE elsewhere.t'), ['copy stranger']);
  assert.deepEqual(run('TRUNCATE d.twin'), ['truncate twin']);
  assert.deepEqual(run('ALTER TABLE orders DROP PARTITION p0, p1'), ['copy orders']);
  assert.deepEqual(run('ALTER TABLE elsewhere.t EXCHANGE PARTITION p WITH TABLE twin'), ['copy twin']);
  assert.deepEqual(run('RENAME TABLE orders TO x, twin TO orders, x TO twin'), ['copy orders', 'copy twin']);
  assert.deepEqual(run('RENAME TABLE orders TO x, x TO orders'), []);
  assert.deepEqual(run('RENAME TABLE twin TO elsewhere.twin'), ['drop twin']);
  assert.deepEqual(run('ALTER TABLE elsewhere.twin FROBNICATE (a, b), RENAME TO back'), ['copy back']);
  assert.deepEqual(run('DROP TEMPORARY TABLE IF EXISTS orders'), []);
  assert.deepEqual(run('DROP DATABASE d'), ['drop orders']);
  assert.equal(table('orders'), undefined);
});

const GH_OST = [
  'create /* gh-ost */ table `d`.`_orders_ghc` (id bigint)',
  'create /* gh-ost */ table `d`.`_orders_gho` like `d`.`orders`',
  'alter /* gh-ost */ table `d`.`_orders_gho` change total sum int, add coupon text after id',
];
const SWAPS = {
  'gh-ost': [...GH_OST, 'rename table orders to _orders_20270102030405_del, _orders_gho to orders'],
  'gh-ost in two steps': [...GH_OST, 'alter table orders rename _orders_del', 'alter table _orders_gho rename orders'],
  'pt-online-schema-change': [
    'CREATE TABLE __orders_new (id int NOT NULL, total int, PRIMARY KEY (id))',
    'ALTER TABLE __orders_new RENAME COLUMN total TO sum, ADD coupon TEXT AFTER id',
    'RENAME TABLE orders TO _orders_old, __orders_new TO orders',
    'DROP TABLE IF EXISTS _orders_old',
  ],
};
for (const [tool, statements] of Object.entries(SWAPS)) {
  test(`a swap by ${tool} is one ALTER`, () => {
    const { run } = withOrders();
    assert.deepEqual(
      statements.flatMap((sql) => run(sql)),
      ['alter orders id>id >coupon total>sum'],
    );
  });
}

test('a swap is a new copy if it is not looked for, or if the ghost was not understood', () => {
  const unaware = withOrders({ onlineSchemaChanges: false, adopts: ({ name }) => name === 'orders' });
  assert.deepEqual(
    SWAPS['gh-ost'].flatMap((sql) => unaware.run(sql)),
    ['copy orders'],
  );
  const { run } = withOrders();
  assert.deepEqual(
    SWAPS['gh-ost'].toSpliced(-1, 0, 'ALTER TABLE _orders_gho FROBNICATE').flatMap((sql) => run(sql)),
    ['copy orders'],
  );
});

test('what cannot be followed is an error for captured tables only', () => {
  const { run } = withOrders();
  for (const [sql, reason] of [
    ['ALTER TABLE %.orders ADD c HYPERINT', /'HYPERINT' is not understood there: ALTER TABLE/],
    ['ALTER TABLE %.orders DROP missing', /no column 'missing'/],
    ['ALTER TABLE %.orders ADD TOTAL INT', /a column 'TOTAL' already/],
    ['ALTER TABLE %.orders ADD e ENUM(0xe9) CHARSET latin1', /a hexadecimal label in latin1/],
    ['CREATE TABLE %.copy (a INT) SELECT 1 AS b', /is not understood/],
    ["INSERT IGNORE INTO %.orders VALUES (1, 'private')", /d\.orders was logged as a statement(?!.*private)/],
    ['UPDATE x.y JOIN %.orders o USING (id) SET total = 1', /binlog_format = ROW/],
    ['WITH w AS (SELECT 1) DELETE FROM %.orders', /binlog_format = ROW/],
    ["LOAD DATA INFILE 'f' REPLACE INTO TABLE %.orders", /binlog_format = ROW/],
  ]) {
    assert.throws(() => run(sql.replace('%', 'd')), reason);
    assert.deepEqual(run(sql.replace('%', 'elsewhere')), []);
  }
  for (const sql of ['REPLACE INTO percona.checksums SELECT COUNT(*) FROM orders', 'GRANT ALL ON orders TO x', '']) {
    assert.deepEqual(run(sql), []);
  }
});

test('names that the server compares in lower case keep their spelling', () => {
  const { run } = tracking({ state: { ...EMPTY, lowerCaseTableNames: 2 } });
  run('CREATE TABLE Orders (id INT)');
  assert.deepEqual(run('ALTER TABLE D.ORDERS ADD n INT'), ['alter Orders id>id >n']);
});

test('damaged DDL is followed or refused, and a refusal changes nothing', () => {
  const outcomes = new Set();
  const edit = fc.tuple(
    fc.nat(200),
    fc.nat(8),
    fc.constantFrom('', '(', ')', ',', "'", '`', '/*!', '/*', '.', '\\', ' 0x'),
  );
  const property = fc.property(fc.nat(), fc.array(edit, { maxLength: 3 }), (seed, edits) => {
    const tracker = new SchemaTracker(EMPTY, { mapping, adopts: () => true, onlineSchemaChanges: true });
    const apply = (sql) => tracker.apply({ sql, database: 'd', session: {} });
    apply('CREATE TABLE a (id INT PRIMARY KEY, n TEXT)');
    const before = tracker.state;
    let sql = randomDdl(chance(seed), tracker.tables());
    for (const [at, length, text] of edits) sql = sql.slice(0, at) + text + sql.slice(at + length);
    try {
      outcomes.add(apply(sql).events[0]?.kind);
      assert.deepEqual(JSON.parse(JSON.stringify(tracker.state)), tracker.state);
    } catch (error) {
      assert.match(error.message, /^cannot follow a statement/);
      assert.equal(tracker.state, before);
      outcomes.add('refused');
    }
  });
  fc.assert(property, { seed: 5, numRuns: 2000 });
  assert.ok(['create', 'alter', 'drop', 'refused'].every((outcome) => outcomes.has(outcome)));
});
