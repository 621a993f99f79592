// Canal's messages: the rows of one statement, and for an update the old values of the columns that changed.
import { lambda, transformList } from '../../expr/share.ts';
import { compileRegex } from '../../sql/functions/java-regex.ts';
import { types } from '../../types/data-type.ts';
import { RowKind } from '../../types/datum.ts';
import { type OptionType, option } from '../../types/options.ts';
import { isJson, jsonElements, jsonMembers } from '../text/json-values.ts';
import { matches } from '../text/parse-value.ts';
import { excerpt, fault } from '../text/text-input.ts';
import { fact, image, type JsonFormat, sharedOptions, timeFact, unnestImages } from './format.ts';

const pattern: OptionType<string> = {
  expected: 'a regular expression without look-around or back-references',
  parse: (text) => compileRegex(text)?.native,
};

const canalOptions = {
  ...sharedOptions('canal-json'),
  databases: option(pattern, {
    key: 'canal-json.database.include',
    description: 'Only messages whose whole `database` matches are read.',
  }),
  tables: option(pattern, {
    key: 'canal-json.table.include',
    description: 'Only messages whose whole `table` matches are read.',
  }),
};

/** Statements that change no row. */
const HARMLESS = "('CREATE', 'ALTER', 'CINDEX', 'DINDEX', 'QUERY')";

const member = (key: string) => (): string => `${jsonMembers('line', [key])}[1]`;

export const canalJson: JsonFormat = {
  name: 'canal-json',
  options: canalOptions,
  facts: new Map([
    ['database', fact(types.string, member('database'))],
    ['table', fact(types.string, member('table'))],
    ['sql-type', fact(types.map(types.string, types.int), member('sqlType'))],
    ['pk-names', fact(types.array(types.string), member('pkNames'))],
    ['ingestion-timestamp', timeFact(member('ts'))],
    ['event-timestamp', timeFact(member('es'))],
  ]),

  images(records, options) {
    const parts = `SELECT *, ${jsonMembers('line', ['type', 'data', 'old', 'database', 'table'])} AS parts FROM (${records})`;
    const included = [canalOptions.databases, canalOptions.tables].map((declared, i) => {
      const wanted = declared.read(options);
      return wanted === undefined ? 'true' : `coalesce(${matches(`parts[${4 + i}]`, wanted)}, false)`;
    });
    const type = 'parts[1]';
    const list = (json: string): string => `CASE WHEN starts_with(${json}, '[') THEN TRY(${jsonElements(json)}) END`;
    const lists = `SELECT *, ${list('parts[2]')} AS news, ${list('parts[3]')} AS olds FROM (${parts})`;
    const isObject = (item: string): string => `coalesce(${isJson(item, '{')}, false)`;
    const sound = (rows: string): string =>
      `coalesce(list_bool_and(${transformList(rows, isObject)}), ${rows} IS NOT NULL)`;
    const each = (kind: RowKind): string => transformList('news', (row) => image(kind, row));
    const update = lambda(2, (row, i) => {
      const before = `CAST(json_merge_patch(${row}, olds[${i}]) AS VARCHAR)`;
      return `[${image(RowKind.updateBefore, before)}, ${image(RowKind.updateAfter, row)}]`;
    });
    const problem = `CASE
      WHEN ${type} IS NULL THEN 'the message has no "type"'
      WHEN ${type} NOT IN ('INSERT', 'UPDATE', 'DELETE') THEN 'the "type" ' || ${excerpt(type)}
        || ' is not supported; ''${canalOptions.lenient.key}'' = ''true'' skips it'
      WHEN ${sound('news')} THEN 'the update has no "old" for each row'
      ELSE 'the message has no rows in "data"' END`;
    const images = `CASE
      WHEN NOT (${included.join(' AND ')}) OR ${type} IN ${HARMLESS} THEN []
      WHEN ${type} = 'INSERT' AND ${sound('news')} THEN ${each(RowKind.insert)}
      WHEN ${type} = 'DELETE' AND ${sound('news')} THEN ${each(RowKind.delete)}
      WHEN ${type} = 'UPDATE' AND ${sound('news')} AND ${sound('olds')} AND len(olds) = len(news)
        THEN flatten(list_transform(news, ${update}))
      ELSE ${canalOptions.lenient.read(options) ? '[]' : fault(problem)} END`;
    return `SELECT * EXCLUDE (news, olds) FROM (${unnestImages(lists, images)})`;
  },

  wrap: (row, retracts) =>
    `'{"data":[' || ${row} || '],"type":"' || CASE WHEN ${retracts} THEN 'DELETE' ELSE 'INSERT' END || '"}'`,
};
