import { quoteText, selectList } from '../../engine/sql-text.ts';
import { types, withNullable } from '../../types/data-type.ts';
import { csvField, csvInput } from '../text/csv-input.ts';
import { jsonValue } from '../text/json-values.ts';
import { lineError, type TextFile } from '../text/text-file.ts';
import { decodeText } from '../text/text-input.ts';
import type { CsvHeader } from './csv-header.ts';
import { lossesOf, unlessLost } from './csv-losses.ts';
import type { Incoming, Reading } from './incoming.ts';
import { settledParsing } from './parsing.ts';
import { type Leaf, settle } from './settle.ts';

export async function openCsv(file: TextFile, { layout, names }: CsvHeader, reading: Reading): Promise<Incoming> {
  const { work } = reading;
  const input = await csvInput(work, [file], layout, reading.care === 'tidying');
  const present = (i: number): string => `${csvField(i)} <> ''`;

  // A column without a name is kept only if it has values: many files end each line with a separator.
  const positions = new Map<string, number>();
  for (const [i, given] of names.entries()) {
    const name = given || `column_${i + 1}`;
    const probe = (records: string): string => `SELECT 1 FROM (${records}) WHERE ${present(i)} LIMIT 1`;
    if (!given && (await work.rows(decodeText(work, input, probe), [types.int])).length === 0) continue;
    if (positions.has(name))
      throw lineError(
        file,
        layout.headerLine || 1,
        `two columns are named '${name}'; give other names with --columns and --skip`,
      );
    positions.set(name, i);
  }
  const skipsHeaders =
    reading.options.columns || positions.size < 2 ? '' : `WHEN ${repeatsHeader(positions)} THEN false`;
  const prepare = (records: string): string =>
    `SELECT * FROM (${records}) WHERE CASE ${skipsHeaders} ${names.map((_, i) => `WHEN ${present(i)} THEN true`).join(' ')} END`;

  return {
    fields: [...positions.keys()].map((name) => ({ name, type: types.string })),
    async read(columns) {
      const texts = columns.map(({ name }) => csvField(positions.get(name)!));
      const leaves = columns.map(
        ({ name, type, isKey }, i): Leaf => ({
          name,
          type,
          mayBeNumbers: true,
          mayBeCodes: isKey,
          find: (condition) => `CASE WHEN ${condition(texts[i]!)} THEN ${texts[i]} END`,
        }),
      );
      const guesses = await settle({ input, prepare, leaves, continental: layout.delimiter === ';' }, reading);
      const parsing = settledParsing(leaves, guesses, reading);
      const fields = columns.map(({ name, type, isKey }, i) => ({
        name,
        type: type ?? withNullable(guesses[i]!.type, !isKey),
      }));
      // Nested values are JSON, as `lochan sql --format csv` prints them.
      const values = fields.map((field, i) => {
        const losses = lossesOf(field, columns[i]!.isKey, layout, reading.options);
        return unlessLost(texts[i]!, jsonValue(texts[i]!, field, parsing), field.name, losses, reading.options);
      });
      const sql = decodeText(work, input, (records) => `SELECT ${selectList(values)} FROM (${prepare(records)})`);
      return { sql, types: fields.map((field) => field.type) };
    },
  };
}

/** A few names prove a header, and a wide file would plan slowly with all. */
const COMPARED_NAMES = 8;

/** A condition. Files that were joined end to end have each one's header, with its byte-order mark before any quote. */
function repeatsHeader(positions: ReadonlyMap<string, number>): string {
  const same = [...positions].slice(0, COMPARED_NAMES).map(([name, i]) => {
    const [field, text] = [csvField(i), quoteText(name)];
    return `CASE WHEN contains(${field}, ${text}) THEN trim(${field}, ' "\uFEFF') = ${text} END`;
  });
  return same.join(' AND ');
}
