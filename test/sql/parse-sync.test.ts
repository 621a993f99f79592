import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseScript } from '../../src/sql/parse/parse.ts';

test('what CTAS and CDAS cannot do is refused by name', () => {
  const refusals: [string, RegExp][] = [
    ['CREATE TEMPORARY TABLE t AS TABLE s', /lasting table/],
    ['CREATE OR REPLACE TABLE t AS TABLE s', /replaces none/],
    ['CREATE TABLE t (a INT) AS TABLE s', /takes its columns from the source/],
    ['CREATE TABLE t AS TABLE s ADD COLUMN a INT', /only 'name AS expression'/],
    ['CREATE TABLE t AS TABLE s ADD COLUMN PRIMARY KEY (a) NOT ENFORCED', /only columns/],
    ['CREATE DATABASE d AS DATABASE s INCLUDING t', /expected TABLE/],
    ['BEGIN STATEMENT SET; CREATE TABLE t (a INT); END', /a statement set holds/],
    [
      'BEGIN STATEMENT SET; CREATE TABLE t AS TABLE s; INSERT INTO u SELECT 1; END',
      /INSERT in one statement set.*not supported/,
    ],
  ];
  for (const [sql, message] of refusals) assert.throws(() => [...parseScript(sql)], message);
});
