// With `binlog_row_value_options = PARTIAL_JSON`, an update logs the edits to a document in place of its new value.
import { corrupt } from '../../../types/errors.ts';
import { Cursor } from '../wire/cursor.ts';
import { type JsonNode, MAX_JSON_DEPTH, readJson } from './json-binary.ts';

const Edit = { replace: 0, insert: 1, remove: 2 } as const;
const PATH_STEP = /\.("(?:[^"\\]|\\.)*"|[^.["]+)|\[(?:(\d+)|last(?:\s*-\s*(\d+))?)\]/gsy;

/** A key, or a position that counts from the end if it is negative. */
type Step = string | number;

export function editJson(document: JsonNode, edits: Buffer): JsonNode {
  const holder = [document];
  for (const cursor = new Cursor(edits); cursor.remaining > 0; ) {
    const edit = cursor.uint(1);
    const path = cursor.text(cursor.packed());
    const value = edit === Edit.remove ? undefined : readJson(cursor.sized());
    const steps = [0, ...stepsOf(path)];
    const last = steps.pop()!;
    const parent = steps.reduce<JsonNode | undefined>(child, holder);
    if (edit > Edit.remove || !apply(parent, last, edit, value) || holder.length !== 1) {
      throw corrupt(`a JSON edit at ${path} does not fit the old value`);
    }
  }
  return holder[0]!;
}

function stepsOf(path: string): Step[] {
  const matches = [...path.slice(1).matchAll(PATH_STEP)];
  const length = matches.reduce((sum, [text]) => sum + text.length, 1);
  if (path[0] !== '$' || length !== path.length || matches.length > MAX_JSON_DEPTH) {
    throw corrupt(`${path} is not a JSON path`);
  }
  return matches.map(([, key, index, back = '0']) => {
    if (key === undefined) return index === undefined ? -1 - Number(back) : Number(index);
    try {
      return key[0] === '"' ? (JSON.parse(key) as string) : key;
    } catch {
      throw corrupt(`${path} is not a JSON path`);
    }
  });
}

function child(node: JsonNode | undefined, step: Step): JsonNode | undefined {
  if (typeof step === 'string') return node instanceof Map ? node.get(step) : undefined;
  return Array.isArray(node) ? node.at(step) : undefined;
}

function apply(parent: JsonNode | undefined, step: Step, edit: number, value: JsonNode | undefined): boolean {
  if (edit !== Edit.insert && child(parent, step) === undefined) return false;
  if (Array.isArray(parent) && typeof step === 'number') {
    parent.splice(step, edit === Edit.insert ? 0 : 1, ...(value === undefined ? [] : [value]));
    return true;
  }
  if (!(parent instanceof Map) || typeof step !== 'string') return false;
  if (value === undefined) return parent.delete(step);
  parent.set(step, value);
  if (edit === Edit.insert) sortKeys(parent);
  return true;
}

/** The server keeps keys by length, and then by their bytes. */
function sortKeys(members: Map<string, JsonNode>): void {
  const sorted = Array.from(members, ([key, value]) => ({ key, value, bytes: Buffer.from(key) })).sort(
    (left, right) => left.bytes.length - right.bytes.length || left.bytes.compare(right.bytes),
  );
  members.clear();
  for (const { key, value } of sorted) members.set(key, value);
}
