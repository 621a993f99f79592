import { column } from '../../engine/relation.ts';
import { decodeMessages, encodeMessage, type JsonFormat } from '../json/format.ts';
import { jsonInput } from '../text/json-input.ts';
import { decodeText } from '../text/text-input.ts';
import { type Format, textFiles, writeLines } from './format.ts';

/** Files with one message a line. */
export function jsonLines(format: JsonFormat): Format {
  return {
    options: format.options,
    suffix: 'json',
    changes: format.images !== undefined,

    async read(work, { files, fields, columns, options }) {
      const wanted = columns.map((position) => fields[position]!);
      const input = jsonInput(work, await textFiles(work, files), {
        lenient: format.options.lenient.read(options),
        validate: wanted.length === 0,
      });
      return decodeText(work, input, (records) => decodeMessages(format, records, wanted, options, 'file'));
    },

    write(work, rows, fields, folder, options) {
      const values = fields.map((_, i) => column(i));
      return writeLines(work, rows, encodeMessage(format, values, fields, options, rows.changes === true), folder);
    },
  };
}
