// Which keys JSON records have, and what kinds of value stand under them.
import type { Work } from '../../engine/work.ts';
import { type DataType, types } from '../../types/data-type.ts';
import { invalid } from '../../types/errors.ts';
import { decodeText, type TextInput } from '../text/text-input.ts';

/** `scalar` may be a number or a truth value, `string` is always quoted, and `mixed` is kept as JSON text. */
export type Shape = 'null' | 'scalar' | 'string' | 'mixed' | [element: Shape] | Map<string, Shape>;

const ORDERED_RECORDS = 1000;
const MAX_COLUMNS = 10_000;
/** An inner object with more keys than this is a dictionary, not a row. */
const MAX_MEMBERS = 200;
const MAX_DEPTH = 12;

/** The keys come in the order of their first appearance among the first records, and then by name. */
export async function shapeOf(work: Work, input: TextInput, whole: boolean): Promise<Map<string, Shape>> {
  // The engine says of an empty object what it says of a mixture.
  const structure = `CAST(json_structure(replace(line, '{}', 'null')) AS VARCHAR)`;
  const queries = [
    (records: string) => `SELECT ${structure} FROM (${records}) LIMIT ${ORDERED_RECORDS}`,
    (records: string) => `SELECT DISTINCT ${structure} FROM (${records}) ORDER BY 1`,
  ];
  const columns = new Map<string, Shape>();
  for (const query of whole ? queries : queries.slice(0, 1)) {
    for await (const batch of work.batches({ sql: decodeText(work, input, query), types: [types.string] })) {
      for (const text of batch.columns[0]!) merge(columns, JSON.parse((text as string).replace(KEY, '"$1.":')), 0);
      if (columns.size > MAX_COLUMNS) throw invalid(`the records have more than ${MAX_COLUMNS} different keys`);
    }
  }
  return columns;
}

/** Keys get a final dot for the time being, since JavaScript would move those that are numbers to the front. */
const KEY = /(?<=[{,])"((?:[^"\\]|\\.)*)":/g;

function merge(known: Shape, structure: unknown, depth: number): Shape {
  if (structure === 'NULL') return known;
  if (known === 'mixed' || structure === 'JSON' || depth > MAX_DEPTH) return 'mixed';
  if (typeof structure === 'string') {
    if (typeof known !== 'string') return 'mixed';
    return structure === 'VARCHAR' && known !== 'scalar' ? 'string' : 'scalar';
  }
  if (Array.isArray(structure)) {
    if (known !== 'null' && !Array.isArray(known)) return 'mixed';
    return [merge(known === 'null' ? known : known[0], structure[0], depth + 1)];
  }
  const members = known === 'null' ? new Map<string, Shape>() : known;
  if (!(members instanceof Map)) return 'mixed';
  for (const [marked, member] of Object.entries(structure as object)) {
    const key = marked.slice(0, -1);
    members.set(key, merge(members.get(key) ?? 'null', member, depth + 1));
  }
  return depth > 0 && (members.size > MAX_MEMBERS || members.has('')) ? 'mixed' : members;
}

/** `scalar` gives the type of each part that is not nested, from its name and shape. */
export function typeOfShape(shape: Shape, name: string, scalar: (name: string, shape: Shape) => DataType): DataType {
  if (typeof shape === 'string') return scalar(name, shape);
  if (Array.isArray(shape)) return types.array(typeOfShape(shape[0], `${name}[]`, scalar));
  return types.row(
    [...shape].map(([key, member]) => ({ name: key, type: typeOfShape(member, `${name}.${key}`, scalar) })),
  );
}
