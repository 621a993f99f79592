// Views as requests and responses carry them. What only Lochan knows of one travels in its options.
import { JsonObject } from '../../../format/json.ts';
import { type Options, withoutOptions } from '../../../types/options.ts';
import type { View } from '../../catalog.ts';
import { optionsOf } from './tables.ts';

const DIALECT = 'flink';
const CATALOG = 'lochan.current-catalog';
const DATABASE = 'lochan.current-database';
const VIEWED = 'lochan.viewed-columns';

export interface ViewSchema {
  readonly fields: readonly object[];
  /** For an engine that has no dialect of its own. */
  readonly query: string;
  readonly dialects: Options;
  readonly comment?: string | undefined;
  readonly options: Options;
}

/** `fields` are the view's, as a schema file spells them. `database` holds the view. */
export function encodeView(view: View, fields: readonly object[], database: string): ViewSchema {
  const { queryText, comment, scope, viewed, shared } = view;
  const options = {
    ...shared?.options,
    ...(scope.catalog !== undefined && { [CATALOG]: scope.catalog }),
    ...(scope.database !== database && { [DATABASE]: scope.database }),
    ...(Object.keys(viewed).length > 0 && { [VIEWED]: JSON.stringify(viewed) }),
  };
  const { query, dialects } = shared ?? { query: queryText, dialects: { [DIALECT]: queryText } };
  return { fields, query, dialects, comment, options };
}

export function decodeView(json: JsonObject, database: string): View {
  const [query, dialects, options] = [json.text('query'), optionsOf(json, 'dialects'), optionsOf(json)];
  const viewed = new JsonObject(JSON.parse(options[VIEWED] ?? '{}'), VIEWED);
  return {
    kind: 'view',
    queryText: dialects[DIALECT] ?? query,
    viewed: Object.fromEntries(viewed.keys().map((table) => [table, viewed.texts(table)])),
    columnNames: json.objects('fields').map((field) => field.text('name')),
    // The types stay as they came, since a view may have some that Lochan lacks.
    fields: json.list('fields').map(plainJson) as object[],
    comment: json.optional('comment', json.text) || undefined,
    scope: { catalog: options[CATALOG], database: options[DATABASE] ?? database },
    shared: { query, dialects, options: withoutOptions(options, [CATALOG, DATABASE, VIEWED]) },
  };
}

/** As a saved document holds it: without nulls, and with plain numbers. */
function plainJson(value: unknown): unknown {
  return JSON.parse(
    JSON.stringify(value, (_, part) => (typeof part === 'bigint' ? Number(part) : (part ?? undefined))),
  );
}
