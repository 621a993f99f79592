import { printText } from '../expr/print-text.ts';
import { partitionText } from '../format/partition-path.ts';
import type { Sink } from '../sql/ports.ts';
import { type DataType, entryTypes } from '../types/data-type.ts';
import { type Datum, ROW_KIND_NAMES, RowKind } from '../types/datum.ts';
import { option, optionTypes } from '../types/options.ts';
import { formatTime } from '../types/temporal.ts';
import { checkTimeZone } from '../types/time-zone.ts';
import type { Connector } from './connector.ts';
import { takingStreams } from './immediate-sink.ts';
import { checkOptions, withoutEffect } from './known-options.ts';

const printOptions = {
  identifier: option(optionTypes.text, { key: 'print-identifier', description: 'Starts each line, followed by `> `.' }),
  standardError: option(optionTypes.boolean, {
    key: 'standard-error',
    default: 'false',
    description: 'Lines go to standard error, not to standard output.',
  }),
  ...withoutEffect('logger', 'sink.parallelism'),
};

/** As Java prints the objects in a Flink `Row`. */
function javaText(value: Datum, type: DataType): string {
  if (value === null) return 'null';
  const parts = value as readonly Datum[];
  switch (type.kind) {
    case 'BINARY':
    case 'VARBINARY':
      return `[${Int8Array.from(value as Uint8Array).join(', ')}]`;
    case 'TIME':
      return formatTime(value as number, 3).replace(/(:00)?\.000$/, '');
    case 'TIMESTAMP':
      return partitionText(value, type, {});
    case 'TIMESTAMP_LTZ':
      return `${partitionText(value, type, {}).replace(/T\d\d:\d\d$/, '$&:00')}Z`;
    case 'ARRAY':
      return `[${parts.map((element) => javaText(element, type.element)).join(', ')}]`;
    case 'MAP':
    case 'MULTISET': {
      const entries = (parts as Datum[][]).map((entry) => entryTypes(type).map((side, i) => javaText(entry[i]!, side)));
      return `{${entries.map((entry) => entry.join('=')).join(', ')}}`;
    }
    case 'ROW':
      return `+I[${type.fields.map((field, i) => javaText(parts[i]!, field.type)).join(', ')}]`;
    default:
      return type.kind === 'BOOLEAN' ? String(value) : printText(value, type, checkTimeZone('UTC'));
  }
}

export const print: Connector = {
  reference: [['print', printOptions]],
  sink(table, context) {
    checkOptions(table, [printOptions]);
    const identifier = printOptions.identifier.read(table.options);
    const prefix = identifier === undefined ? '' : `${identifier}> `;
    const stream = printOptions.standardError.read(table.options) ? 'stderr' : 'stdout';
    const sink: Sink = {
      fields: table.fields,
      async write(work, rows) {
        let count = 0;
        for await (const { columns, length } of work.batches(rows)) {
          let text = '';
          for (let row = 0; row < length; row++) {
            const kind = rows.changes ? (columns.at(-1)![row] as RowKind) : RowKind.insert;
            text += `${prefix}${ROW_KIND_NAMES[kind]}[${rows.types.map((type, i) => javaText(columns[i]![row]!, type)).join(', ')}]\n`;
          }
          await context.print(text, stream);
          count += length;
        }
        return count;
      },
    };
    return takingStreams(sink, 'changelog');
  },
};
