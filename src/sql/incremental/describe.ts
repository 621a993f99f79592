import { createHash } from 'node:crypto';
import { typeName } from '../../types/data-type.ts';
import { describeTree } from '../plan/describe.ts';
import type { Column, Plan } from '../plan/plan.ts';
import { inOrder } from './dataflow.ts';
import type { Stream } from './operator.ts';
import type { Output } from './output.ts';

export function explainStream(root: Stream): string {
  return describeTree(root, ({ description, mode, inputs }) => {
    const [first, ...rest] = description.split('\n');
    return { lines: [`${first} (${mode})`, ...rest], children: inputs.map((child) => ({ child, label: '' })) };
  });
}

/** It covers the plans, without the names that a query gives, and the operators whose state a checkpoint holds. */
export function fingerprintOf(plans: readonly Plan[], outputs: readonly Output[], timeZone: string): string {
  const ids = new Map<number, number>();
  const column = ({ id, type }: Column): string => `${ids.get(id) ?? ids.set(id, ids.size).get(id)} ${typeName(type)}`;
  const text = JSON.stringify(plans, (_, value) => {
    // JSON would write NaN and the infinities alike.
    if (typeof value === 'bigint' || typeof value === 'number') return String(value);
    if (value?.kind === 'column') return column(value);
    if (value?.kind !== 'scan') return value;
    // By name, as a field's position changes with the table's other columns.
    const { table, source, fields } = value as Plan & { kind: 'scan' };
    return [
      table,
      source.identity,
      fields.map((each) => `${source.fields[each.field]!.name} ${column(each.column)}`).sort(),
    ];
  });
  const streams = [...inOrder(outputs.map(({ stream }) => stream))];
  const shape = streams.map(({ mode, inputs }) => [mode, ...inputs.map((input) => streams.indexOf(input))]);
  const zone = /TIMESTAMP_LTZ|LOCAL|UNIX|CURRENT_/.test(text) ? timeZone : '';
  return createHash('sha256')
    .update(JSON.stringify([text, shape, zone]))
    .digest('hex');
}
