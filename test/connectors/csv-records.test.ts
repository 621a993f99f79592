import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { csvInput } from '../../src/connectors/text/csv-input.ts';
import { CsvTokenizer } from '../../src/connectors/text/csv-records.ts';
import { types } from '../../src/types/data-type.ts';
import { engine } from '../support/engine.ts';
import { scratchFolder } from '../support/folders.ts';

const syntax = { delimiter: ',', quote: '"' };
const text = (characters) => fc.string({ unit: fc.constantFrom(...characters), maxLength: 40 });

test('any text gives the same records wherever it is cut', () => {
  const syntaxes = fc.constantFrom(
    syntax,
    { ...syntax, escape: '\\', comments: true },
    { delimiter: ',', padded: true },
  );
  fc.assert(
    fc.property(text('a,"\n\r\\# '), fc.nat(40), fc.nat(40), syntaxes, (csv, first, second, chosen) => {
      const tokenizer = new CsvTokenizer(chosen);
      const pieces = [csv.slice(0, first), csv.slice(first, first + second), csv.slice(first + second)];
      const records = [...pieces.flatMap((piece) => tokenizer.push(piece, false)), ...tokenizer.push('', true)];
      assert.deepEqual(records, new CsvTokenizer(chosen).push(csv, true));
    }),
    { seed: 1, numRuns: 5000 },
  );
});

test('a record knows its line, after quoted line breaks and comments', () => {
  const records = new CsvTokenizer({ ...syntax, comments: true }).push('a,"b\r\nc"\n# "\n,""\r\n"d', true);
  assert.deepEqual(
    records.map(({ line, fields, fault }) => [line, fields, fault]),
    [
      [1, ['a', 'b\r\nc'], undefined],
      [4, [null, ''], undefined],
      [5, [''], 'the quote that opens field 1 never closes'],
    ],
  );
});

test('the engine gets back what was written, with any line ends, tidied or not', async () => {
  const field = fc.option(text('aé😀,"\n\r\\# \0').map((value) => value.slice(0, 6).toWellFormed()));
  const rows = fc.array(fc.tuple(field, field, fc.constantFrom('\n', '\n', '\r\n', '\r')), {
    minLength: 1,
    maxLength: 4,
  });
  const spell = (value) =>
    value === null ? '' : /^$|[,"\r\n]/.test(value) ? `"${value.replaceAll('"', '""')}"` : value;
  await fc.assert(
    fc.asyncProperty(rows, fc.boolean(), async (written, tidy) => {
      const csv = written.map(([a, b, end]) => `${spell(a)},${spell(b)}${end}`).join('');
      const path = join(scratchFolder({ 'a.csv': csv }), 'a.csv');
      const read = await engine.withWork(async (work) => {
        const { sql } = await csvInput(work, [{ name: path, path }], { ...syntax, width: 2 }, tidy);
        return work.rows(sql, [types.string, types.string]);
      });
      assert.deepEqual(
        read,
        written.map(([a, b]) => [a, b]),
      );
    }),
    { seed: 2, numRuns: 100 },
  );
});
