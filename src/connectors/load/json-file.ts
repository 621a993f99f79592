import { stat } from 'node:fs/promises';
import type { Work } from '../../engine/work.ts';
import { transformList } from '../../expr/share.ts';
import { exactPath } from '../../files/exact-path.ts';
import { type DataType, type Field, isNested, types, withNullable } from '../../types/data-type.ts';
import { hasKind, invalid } from '../../types/errors.ts';
import { jsonInput, keepDigits } from '../text/json-input.ts';
import { isJson, jsonElements, jsonMembers, jsonRows, jsonTexts } from '../text/json-values.ts';
import { copyLines } from '../text/print-value.ts';
import { MAX_RECORD_BYTES, readBytes, scratchCopy, type TextFile, textChunks } from '../text/text-file.ts';
import { decodeText, type TextInput } from '../text/text-input.ts';
import type { Incoming, Reading } from './incoming.ts';
import { type Shape, shapeOf, typeOfShape } from './json-shape.ts';
import { settledParsing } from './parsing.ts';
import { type Leaf, settle } from './settle.ts';

const TAIL_BYTES = 2 ** 16;

/** `head` is the start of the file's text. */
export async function openJson(file: TextFile, head: string, reading: Reading): Promise<Incoming> {
  const { work } = reading;
  const input = await recordsOf(work, file, head);
  work.step('finding the columns');
  const isHopeful = reading.care === 'hopeful';
  const shapes = await shapeOf(work, input, !isHopeful);
  const exact = (records: string): string => `SELECT * REPLACE (${keepDigits('line')} AS line) FROM (${records})`;
  return {
    fields: [...shapes].map(([name, shape]) => ({ name, type: typeOfShape(shape, name, () => types.string) })),
    async read(columns) {
      const scalars = new Map<string, Shape>();
      const outline = columns.map(({ name, type }) => ({
        name,
        type:
          type ??
          typeOfShape(shapes.get(name)!, name, (path, shape) => {
            scalars.set(path, shape);
            return types.string;
          }),
      }));
      const leaves = outline.flatMap((field, i) =>
        scalarsOf(field).map(({ name, type, find }): Leaf => {
          const shape = scalars.get(name);
          return {
            name,
            type: shape === undefined || shape === 'mixed' ? type : undefined,
            mayBeNumbers: shape !== 'string',
            find: (condition) => find(`t${i}`, condition),
          };
        }),
      );
      const prepare = (records: string): string => jsonTexts(exact(records), outline, {}, 'file');
      const guesses = await settle({ input, prepare, leaves, continental: false }, reading);
      const settled = new Map(leaves.map((leaf, i) => [leaf.name, guesses[i]!.type]));
      const fields = columns.map(({ name, type, isKey }) => ({
        name,
        type:
          type ??
          withNullable(
            typeOfShape(shapes.get(name)!, name, (path) => settled.get(path)!),
            !isKey,
          ),
      }));
      const parsing = {
        ...settledParsing(leaves, guesses, reading),
        knownKeys: isHopeful ? [...shapes.keys()] : undefined,
      };
      const rows = decodeText(work, input, (records) => jsonRows(exact(records), fields, parsing, 'file'));
      return { sql: `SELECT * EXCLUDE (file) FROM (${rows})`, types: fields.map((field) => field.type) };
    },
  };
}

interface Scalar extends Field {
  /** As `Leaf.find`, within the text of the column. */
  find(text: string, condition: (text: string) => string): string;
}

function scalarsOf({ name, type }: Field): Scalar[] {
  const inside = (
    part: string,
    partType: DataType,
    descend: (text: string, search: (inner: string) => string) => string,
  ): Scalar[] =>
    scalarsOf({ name: name + part, type: partType }).map((scalar) => ({
      ...scalar,
      find: (text, condition) => descend(text, (inner) => scalar.find(inner, condition)),
    }));
  if (type.kind === 'ARRAY') {
    return inside(
      '[]',
      type.element,
      (text, search) =>
        `CASE WHEN ${isJson(text, '[')} THEN list_min(${transformList(jsonElements(text), search)}) END`,
    );
  }
  if (type.kind === 'ROW') {
    return type.fields.flatMap((member) =>
      inside(
        `.${member.name}`,
        member.type,
        (text, search) =>
          `CASE WHEN ${isJson(text, '{')} THEN ${transformList(jsonMembers(text, [member.name]), search)}[1] END`,
      ),
    );
  }
  return isNested(type)
    ? []
    : [{ name, type, find: (text, condition) => `CASE WHEN ${condition(text)} THEN ${text} END` }];
}

/** An array of records, or records of several lines each, are first rewritten with one record a line. */
async function recordsOf(work: Work, file: TextFile, head: string): Promise<TextInput> {
  const isArray = /^\s*\[/.test(head);
  if (!isArray && !/^\s*\{(.*[^}\s]\s*)?[\r\n]\s*"/.test(head)) return jsonInput(work, [file]);
  // The engine takes an array that is cut after a comma for a whole one.
  if (isArray && !(await tailOf(file)).trimEnd().endsWith(']'))
    throw invalid(`${file.name}: the array never closes; is the file cut short?`);
  const marked = (await readBytes(file.path, 0, 1))[0] === 0xef;
  const source = marked ? await scratchCopy(work, file.name, textChunks(work, file)) : file;
  const path = await work.scratchPath();
  const records = `read_json_objects(${exactPath(source.path)}, format = '${isArray ? 'array' : 'unstructured'}', compression = 'none',
    hive_partitioning = false, maximum_object_size = ${MAX_RECORD_BYTES})`;
  const line = `replace(replace(CAST(json AS VARCHAR), chr(10), ' '), chr(13), ' ')`;
  await copyLines(work, `SELECT ${line} FROM ${records}`, path).catch((error: unknown) => {
    if (!hasKind(error, 'invalid')) throw error;
    // The engine's count of records is one ahead.
    const [, count] = /Malformed JSON.* in record\/value (\d+)/s.exec(error.message) ?? [];
    const problem = count
      ? `, record ${Number(count) - 1}: the JSON is malformed or cut short; look for a comma too many or too few, a comment, or single quotes`
      : `: ${error.message.replace(`in file "${source.path}"`, '').replace(/\s+(Try|Did you mean).*/s, '')}`;
    throw invalid(file.name + problem, { cause: error });
  });
  const input = jsonInput(work, [{ name: file.name, path }]);
  return { ...input, files: [{ ...input.files[0]!, placeOf: async (record) => `${file.name}, record ${record}` }] };
}

async function tailOf({ path }: TextFile): Promise<string> {
  const { size } = await stat(path);
  return (await readBytes(path, Math.max(0, size - TAIL_BYTES), TAIL_BYTES)).toString();
}
