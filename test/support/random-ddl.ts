// Random MySQL DDL in many spellings. Some of it is not valid, and a test goes on with what the server takes.

const DATABASES = ['d', 'other'];
const TABLES = ['a', 'b', 'Mixed', 'order', '1st', 'ta`ble', '订单'];
const COLUMNS = [
  'id',
  'n',
  'Qty',
  'comment',
  'first',
  '2nd',
  'unit price',
  'key',
  'é',
  'status',
  '1e5x',
  'after',
  'text',
];
const NEEDS_QUOTES = /^(order|key)$|[ `]|^1e/;
const ENCODINGS = [
  'CHARACTER SET latin1',
  'CHARSET utf8',
  'charset gbk',
  'CHARACTER SET gb18030',
  "CHAR SET 'ujis'",
  'CHARACTER SET binary',
  'CHARACTER SET utf8mb4 COLLATE utf8mb4_bin',
  'CHARACTER SET UTF8MB4',
  'COLLATE utf8_unicode_ci',
  'COLLATE `latin2_bin`',
];
const NUMBERS =
  `TINYINT|TINYINT(1)|tinyint(4)|INT1(1)|SMALLINT|INT2|MEDIUMINT(5)|MIDDLEINT|INT3|INT|INTEGER(11)|INT4|BIGINT|INT8
  DECIMAL|DEC(5)|NUMERIC(12, 3)|FIXED(50,10)|DECIMAL(0)|FLOAT|FLOAT(24)|FLOAT(25)|FLOAT(7,2)|FLOAT4|FLOAT8|REAL|REAL(9,2)
  DOUBLE|DOUBLE PRECISION|DOUBLE(10,4)`.split(/\||\n +/);
const TEXTS =
  `CHAR|CHAR(0)|CHARACTER(7)|VARCHAR(20)|CHAR VARYING(9)|VARCHARACTER(300)|VARCHAR(30000)|TINYTEXT|TEXT|TEXT(70)
  TEXT(20000)|MEDIUMTEXT|LONGTEXT|LONG|LONG VARCHAR|ENUM('a','b,c','it''s ')|SET('x',"y",'z\\\\')|ENUM('(', ' )', 0x41)`.split(
    /\||\n +/,
  );
const OTHERS =
  `BOOL|BOOLEAN DEFAULT TRUE|SERIAL|BIT|BIT(9) DEFAULT b'101'|YEAR|YEAR(4)|DATE DEFAULT DATE '2020-01-02'|TIME|TIME(3)
  DATETIME|DATETIME(6) DEFAULT NOW(6) ON UPDATE CURRENT_TIMESTAMP(6)|TIMESTAMP NULL|TIMESTAMP(2) DEFAULT CURRENT_TIMESTAMP(2)
  BINARY|BINARY(4) DEFAULT 0x41|VARBINARY(10) DEFAULT x'00ff'|TINYBLOB|BLOB|BLOB(200)|BLOB(70000)|LONG VARBINARY|LONGBLOB
  JSON|JSON DEFAULT (JSON_ARRAY(1, ')'))|POINT SRID 4326|GEOMETRYCOLLECTION|MULTIPOLYGON|NCHAR(3)|NATIONAL VARCHAR(5) BINARY
  NVARCHAR(4) DEFAULT N'a' 'b'|NATIONAL CHARACTER VARYING(6)|CHAR(2) BYTE|TEXT CHARSET utf16|CHAR(3) ASCII BINARY|CHAR(3) BINARY UNICODE
  INT AS (1 + 1)|BIGINT GENERATED ALWAYS AS (2 * (3)) STORED|VARCHAR(9) COLLATE utf8mb4_bin AS ('x') VIRTUAL|INT AUTO_INCREMENT UNIQUE
  INT SERIAL DEFAULT VALUE|DECIMAL(4,2) DEFAULT -.5|DOUBLE DEFAULT 1e3|VARCHAR(8) DEFAULT _utf8mb4'a,b'`.split(
    /\||\n +/,
  );
const ATTRIBUTES = [
  ...['NOT NULL', 'NOT NULL', 'NULL', 'INVISIBLE', '/*!80023 INVISIBLE */', '/*!99999 NOT NULL */', 'UNIQUE KEY'],
  ...["COMMENT 'add, drop; (it''s'", "COMMENT 'a\\nb\\%'", 'CHECK (1 > 0) NOT ENFORCED', 'COLUMN_FORMAT DEFAULT'],
  ...['PRIMARY KEY', 'KEY', '/* NOT NULL, */', '-- NOT NULL\n', '# KEY\n'],
];
const OPTIONS = ['ENGINE=InnoDB', 'ROW_FORMAT DYNAMIC', 'AUTO_INCREMENT = 7', "COMMENT 'of, things'", "COMMENT=''"];
const SESSIONS = [
  ...["sql_mode = ''", 'sql_mode = DEFAULT', "sql_mode = 'ANSI'", "sql_mode = 'NO_BACKSLASH_ESCAPES'"],
  ...['ON', 'OFF', 'OFF'].map((value) => `sql_generate_invisible_primary_key = ${value}`),
  ...['ON', 'OFF'].map((value) => `explicit_defaults_for_timestamp = ${value}`),
];

/** `tables` are those that there are now. */
export function randomDdl(random, tables) {
  const some = (items, most = 2) => Array.from({ length: random.below(most + 1) }, () => random.pick(items));
  const made = (makers, most) => [random.pick(makers), ...some(makers, most - 1)].map((make) => make());
  const maybe = (text) => (random.oneIn(2) ? text : '');
  const quoted = (name) => {
    if (random.oneIn(25)) return `"${name}"`;
    return NEEDS_QUOTES.test(name) || random.oneIn(3) ? `\`${name.replaceAll('`', '``')}\`` : name;
  };
  const qualified = ({ database, name }) =>
    (database === 'd' && random.oneIn(2) ? '' : quoted(database) + random.pick(['.', ' . '])) + quoted(name);
  const anyTable = () => qualified({ database: random.pick(DATABASES), name: random.pick(TABLES) });
  const subject = random.pick(tables);
  const table = () => (subject ? qualified(subject) : anyTable());
  const otherTable = () => (subject ? qualified(random.pick(tables)) : anyTable());
  const oldColumn = () => {
    const name = random.pick(subject?.columns ?? [{ name: 'id' }]).name;
    return quoted(random.oneIn(4) ? name.toUpperCase() : name);
  };
  const newColumn = () => quoted(random.pick(COLUMNS) + maybe(random.below(9)));
  const type = () =>
    random.pick([
      () => `${random.pick(NUMBERS)} ${some(['UNSIGNED', 'ZEROFILL', 'SIGNED'], 1)} ${maybe(maybe('DEFAULT 0'))}`,
      () => `${random.pick(TEXTS)} ${maybe(random.pick([...ENCODINGS, 'BINARY']))}`,
      () => random.pick(OTHERS),
    ])();
  const definition = () => `${type()} ${maybe(some(ATTRIBUTES).join(' '))}`;
  const column = () => `${newColumn()} ${definition()}`;
  const place = () => maybe(random.oneIn(3) ? 'FIRST' : `AFTER ${oldColumn()}`);
  const options = () => some([...OPTIONS, ...ENCODINGS.map((encoding) => maybe('DEFAULT ') + encoding)]).join(' ');
  const redefinition = () => `${definition()} ${place()}`;

  const clauses = [
    () => `ADD ${maybe('COLUMN')} ${column()} ${place()}`,
    () => `ADD ${maybe('COLUMN')} (${column()}, ${column()})`,
    () => `/*!80000 ADD ${column()} */`,
    () => `DROP ${maybe('COLUMN')} ${oldColumn()}`,
    () => `MODIFY ${maybe('COLUMN')} ${oldColumn()} ${redefinition()}`,
    () => `CHANGE ${maybe('COLUMN')} ${oldColumn()} ${newColumn()} ${redefinition()}`,
    () => `RENAME COLUMN ${oldColumn()} TO ${newColumn()}`,
    (a = oldColumn(), b = oldColumn()) => `RENAME COLUMN ${a} TO ${b}, RENAME COLUMN ${b} TO ${a}`,
    (name = oldColumn()) => `DROP ${name}, ADD ${name} INT ${place()}`,
    () => `ALTER ${oldColumn()} ${random.pick(['SET DEFAULT 1', 'DROP DEFAULT', 'SET INVISIBLE', 'SET VISIBLE'])}`,
    () => `${maybe('DROP PRIMARY KEY,')} ADD ${maybe('CONSTRAINT pk')} PRIMARY KEY (${made([oldColumn], 2)})`,
    () => random.pick(['DROP PRIMARY KEY', 'DROP INDEX `PRIMARY`', 'DROP CONSTRAINT `primary`']),
    () => `ADD ${random.pick(['INDEX', 'UNIQUE', 'KEY k'])} (${oldColumn()} DESC)`,
    () =>
      random.pick(['ALGORITHM = COPY', 'LOCK=DEFAULT', 'FORCE', 'ENABLE KEYS', `RENAME ${maybe('TO')} ${anyTable()}`]),
    options,
  ];
  const create = () => {
    const key = maybe(', k1 INT, k2 CHAR(9), PRIMARY KEY USING BTREE (K2(3), k1 DESC), KEY ((k1 + 1))');
    return `CREATE TABLE ${maybe('IF NOT EXISTS')} ${anyTable()} (${made([column], 4)} ${key}) ${options()}`;
  };
  const alter = () => `${random.pick(['ALTER TABLE', '/* deploy */ alter table'])} ${table()} ${made(clauses, 3)}`;
  const convert = () => `CONVERT TO ${random.pick([...ENCODINGS, 'CHARACTER SET DEFAULT'])}`;
  const rare = [
    () => `ALTER TABLE ${table()} ${convert()}`,
    () => `ALTER TABLE ${table()} ADD ${column()}, ${convert()}, ${options()}`,
    () => `CREATE TABLE ${anyTable()} ${random.oneIn(2) ? `LIKE ${table()}` : `(LIKE ${table()})`}`,
    () => `CREATE TABLE ${anyTable()} ${maybe(`(${column()})`)} AS SELECT *, 1.5 AS more FROM ${table()}`,
    () => `CREATE TEMPORARY TABLE t (${column()}); CREATE TABLE ${anyTable()} LIKE t; DROP TABLE t`,
    () => `RENAME TABLE ${table()} TO ${anyTable()}`,
    (a = table(), b = otherTable()) => `RENAME TABLE ${a} TO spare, ${b} TO ${a}, spare TO ${b}`,
    () => `DROP TABLE IF EXISTS ${table()}, ${anyTable()}`,
    () => `TRUNCATE ${maybe('TABLE')} ${table()}`,
    () => `DROP INDEX \`PRIMARY\` ON ${table()}`,
    () =>
      `ALTER TABLE ${table()} ${maybe(`ADD ${column()}`)} ${random.pick(['PARTITION BY KEY () PARTITIONS 2', 'REMOVE PARTITIONING'])}`,
    () => `ALTER DATABASE ${some(DATABASES, 1)} ${random.pick(ENCODINGS)}`,
    () => `DROP SCHEMA other; CREATE DATABASE other ${some(ENCODINGS, 1)}`,
    () => `SET ${random.pick(SESSIONS)}`,
    () => `SET ${random.pick(SESSIONS)}`,
  ];
  return random.pick([create, alter, alter, alter, alter, () => random.pick(rare)()])();
}
