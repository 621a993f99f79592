import type { ReactNode } from 'react';
import { useApi } from '../api/queries.ts';
import type { TableState } from '../api/types.ts';
import { go } from '../app/address.ts';
import { moment } from '../ui/format.ts';
import { TABLE, type Tab, type TableView, tableHref } from './table-view.ts';

/** Offers the recent snapshots and the tags. The history leads to older ones. */
export function StatePicker({
  view: { path, state },
  tab,
}: {
  readonly view: TableView;
  readonly tab: Tab;
}): ReactNode {
  const { branch, snapshot, tag } = state;
  const { snapshots = [], tags = [] } = useApi(`${TABLE}/history`, { path, query: { branch } }).data ?? {};
  const choices = new Map<string, string>();
  const offer = (choice: TableState, label: string): unknown => choices.set(JSON.stringify(choice), label);
  offer({}, 'The latest snapshot');
  for (const { name } of tags) offer({ tag: name }, `Tag ${name}`);
  for (const { id, time } of snapshots) offer({ snapshot: id }, `Snapshot ${id} · ${moment(time)}`);
  const current = JSON.stringify({ snapshot, tag });
  if (!choices.has(current)) offer({ snapshot, tag }, tag === undefined ? `Snapshot ${snapshot}` : `Tag ${tag}`);
  return (
    <label className="row">
      <span className="muted">As of</span>
      <select
        value={current}
        onChange={({ target }) => go(tableHref(path, tab, { branch, ...JSON.parse(target.value) }))}
      >
        {[...choices].map(([value, label]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
    </label>
  );
}
