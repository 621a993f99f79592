// What a pipeline parses besides the binlog's events and its YAML.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { GtidSet } from '../../src/connectors/mysql/binlog/gtid-set.ts';
import { routeMatcher, tableMatcher } from '../../src/ingest/table-pattern.ts';
import { assertReadOrRefused, damagedCopies } from '../support/damage.ts';

const textsLike = (text) => damagedCopies(Buffer.from(text), 1000).map(String);
const isInvalid = ({ kind }) => kind === 'invalid' || kind === 'unsupported';

test('a damaged pattern of tables matches, or is refused', async () => {
  const patterns = [...textsLike(String.raw`(app|web)_[0-9]{1,2}.order_(\.+), a\.*.\w+`), `a.${'('.repeat(50_000)}`];
  const table = { database: 'app_1', name: 'order_x' };
  await assertReadOrRefused(patterns, (pattern) => tableMatcher(pattern)(table), isInvalid);
  await assertReadOrRefused(patterns, (pattern) => routeMatcher(pattern).match(table), isInvalid);
});

test('a damaged GTID set prints as it was read, or is refused', async () => {
  const reprint = (text) => {
    const printed = String(GtidSet.parse(text));
    assert.equal(String(GtidSet.parse(printed)), printed);
  };
  await assertReadOrRefused(
    textsLike('3e11fa47-71ca-11e1-9e33-c80aa9429562:1-5:11:red:7-900719925'),
    reprint,
    isInvalid,
  );
});
