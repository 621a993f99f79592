import type { Work } from '../../engine/work.ts';
import { withNullable } from '../../types/data-type.ts';
import { invalid, messageOf } from '../../types/errors.ts';
import type { Format, ReadRequest } from './format.ts';

const REFUSED_BY_SINK = /^(column '(.+?)' of .+ is NOT NULL, but a row has NULL[^;]*)(.*)/s;
const REFUSED_BY_READER = /^(.+): column '.+' is NOT NULL, but has no value$/s;

/** A sink that refuses a NULL knows no lines. If the files have a column of that name, this adds where it is NULL. */
export function locateNulls(work: Work, format: Format, request: ReadRequest): void {
  work.explainFailures(async (error) => {
    const [, problem, name, remedy] = REFUSED_BY_SINK.exec(error.message) ?? [];
    const position = request.columns.find((candidate) => request.fields[candidate]!.name === name);
    if (position === undefined) return undefined;
    const fields = request.fields.map((field, i) =>
      i === position ? { ...field, type: withNullable(field.type, false) } : field,
    );
    const strict = await format.read(work, { ...request, fields, columns: [position] });
    const failure = await work.run(`SELECT max(hash(COLUMNS(*))) FROM (${strict})`).catch(messageOf);
    const [, place] = REFUSED_BY_READER.exec(failure ?? '') ?? [];
    return place === undefined ? undefined : invalid(`${problem} (the input has one at ${place})${remedy}`);
  });
}
