// Debezium's change events: a row before and after, and the operation between them.
import { types } from '../../types/data-type.ts';
import { RowKind } from '../../types/datum.ts';
import { invalid } from '../../types/errors.ts';
import { type Options, option, optionTypes } from '../../types/options.ts';
import { isJson, jsonMembers } from '../text/json-values.ts';
import { excerpt, fault } from '../text/text-input.ts';
import { fact, image, type JsonFormat, sharedOptions, timeFact, unnestImages } from './format.ts';

const debeziumOptions = {
  ...sharedOptions('debezium-json'),
  wrapped: option(optionTypes.boolean, {
    key: 'debezium-json.schema-include',
    default: 'false',
    description: 'Each event is the `payload` of a message that also has a `schema`.',
  }),
};

export interface EventRules {
  readonly wrapped: boolean;
  readonly lenient: boolean;
  /** An update may lack its old row, and is then a +U alone. */
  readonly upserts?: boolean;
}

export function debeziumImages(records: string, { wrapped, lenient, upserts = false }: EventRules): string {
  const event = wrapped ? `${jsonMembers('line', ['payload'])}[1]` : 'line';
  const parts = `SELECT *, TRY(${jsonMembers(event, ['op', 'before', 'after', 'payload'])}) AS parts FROM (${records})`;
  const [op, before, after] = ['parts[1]', 'parts[2]', 'parts[3]'];
  // A row may come as a string of JSON, which nothing has checked yet.
  const present = (json: string): string => isJson(json, '{');
  const problem = `CASE
    WHEN ${op} IS NULL THEN 'the event has no "op"' || CASE WHEN ${wrapped} OR parts[4] IS NOT NULL
      THEN '; set ''${debeziumOptions.wrapped.key}'' = ''${!wrapped}''' ELSE '' END
    WHEN ${op} NOT IN ('c', 'r', 'u', 'd') THEN 'the event has the unknown "op" ' || ${excerpt(op)}
    WHEN ${op} IN ('c', 'r') OR ${present(before)} THEN 'the event has no "after"'
    ELSE 'the event has no "before"; PostgreSQL sends it only under REPLICA IDENTITY FULL' END`;
  const images = `CASE
    WHEN ${op} IN ('c', 'r') AND ${present(after)} THEN [${image(RowKind.insert, after)}]
    WHEN ${op} = 'u' AND ${present(before)} AND ${present(after)}
      THEN [${image(RowKind.updateBefore, before)}, ${image(RowKind.updateAfter, after)}]
    WHEN ${op} = 'd' AND ${present(before)} THEN [${image(RowKind.delete, before)}]
    WHEN ${upserts} AND ${op} = 'u' AND ${present(after)} THEN [${image(RowKind.updateAfter, after)}]
    ELSE ${lenient ? '[]' : fault(problem)} END`;
  return unnestImages(parts, images);
}

const inEvent =
  (pointer: string) =>
  (options: Options): string =>
    `json_extract_string(line, '${debeziumOptions.wrapped.read(options) ? '/payload' : ''}${pointer}')`;

export const debeziumJson: JsonFormat = {
  name: 'debezium-json',
  options: debeziumOptions,
  facts: new Map([
    ['schema', fact(types.string, () => "json_extract_string(line, '/schema')")],
    ['ingestion-timestamp', timeFact(inEvent('/ts_ms'))],
    ['source.timestamp', timeFact(inEvent('/source/ts_ms'))],
    ['source.database', fact(types.string, inEvent('/source/db'))],
    ['source.schema', fact(types.string, inEvent('/source/schema'))],
    ['source.table', fact(types.string, inEvent('/source/table'))],
    ['source.properties', fact(types.map(types.string, types.string), inEvent('/source'))],
  ]),

  images: (records, options) =>
    debeziumImages(records, {
      wrapped: debeziumOptions.wrapped.read(options),
      lenient: debeziumOptions.lenient.read(options),
    }),

  wrap(row, retracts, options) {
    if (debeziumOptions.wrapped.read(options)) throw invalid(`'${debeziumOptions.wrapped.key}' is for reading only`);
    return `CASE WHEN ${retracts} THEN '{"before":' || ${row} || ',"after":null,"op":"d"}'
      ELSE '{"before":null,"after":' || ${row} || ',"op":"c"}' END`;
  },
};
