import { GitBranch, GitCommitVertical, Tag } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useApi } from '../api/queries.ts';
import type { SnapshotSummary, TableHistory } from '../api/types.ts';
import { Ago } from '../ui/ago.tsx';
import { Button } from '../ui/button.tsx';
import { moment, plural } from '../ui/format.ts';
import { Listing } from '../ui/listing.tsx';
import { Badge, Empty, Loaded } from '../ui/notices.tsx';
import { Panel } from '../ui/sections.tsx';
import { TABLE, type TableView, tableHref } from './table-view.ts';

const PAGE = 50;

export function History({ view }: { readonly view: TableView }): ReactNode {
  const {
    path,
    state: { branch },
  } = view;
  /** Where each page after the first begins, down to the one that is shown. */
  const [pages, setPages] = useState<readonly number[]>([]);
  const history = useApi(`${TABLE}/history`, { path, query: { branch, before: pages.at(-1), limit: PAGE } });
  const before = history.data?.before;
  const paging = (pages.length > 0 || before !== undefined) && (
    <>
      <Button disabled={pages.length === 0} onClick={() => setPages(pages.slice(0, -1))}>
        Newer
      </Button>
      <Button disabled={before === undefined} onClick={() => setPages([...pages, before!])}>
        Older
      </Button>
    </>
  );
  return (
    <Loaded query={history}>
      {(found) => (
        <div className="table-history">
          <Panel title="Snapshots" tools={paging}>
            <Timeline view={view} history={found} />
          </Panel>
          <div className="stack">
            <Panel title="Tags">
              <Listing
                items={found.tags.toSorted((a, b) => b.snapshot.id - a.snapshot.id)}
                keyOf={({ name }) => name}
                none="None. A tag keeps a snapshot readable after it expires."
                columns={[
                  {
                    title: 'Name',
                    cell: ({ name }) => <a href={tableHref(path, 'data', { branch, tag: name })}>{name}</a>,
                  },
                  { title: 'Snapshot', numeric: true, cell: ({ snapshot }) => snapshot.id },
                  { title: 'As of', numeric: true, cell: ({ snapshot }) => <Ago time={snapshot.time} /> },
                ]}
              />
            </Panel>
            <Panel title={branch === undefined ? 'Branches' : 'Other branches'}>
              <Listing
                items={found.branches}
                keyOf={({ name }) => name}
                none="None. A branch has a history of its own."
                columns={[
                  { title: 'Name', cell: ({ name }) => <a href={branchHref(view, name)}>{name}</a> },
                  {
                    title: 'Snapshots',
                    numeric: true,
                    cell: ({ earliest, latest }) => (latest ? `${earliest?.id} to ${latest.id}` : 'none'),
                  },
                  { title: 'Last commit', numeric: true, cell: ({ latest }) => latest && <Ago time={latest.time} /> },
                ]}
              />
            </Panel>
          </div>
        </div>
      )}
    </Loaded>
  );
}

function branchHref({ path }: TableView, name: string): string {
  return tableHref(path, 'history', { branch: name === 'main' ? undefined : name });
}

function Timeline({ view, history }: { readonly view: TableView; readonly history: TableHistory }): ReactNode {
  const {
    path,
    state: { branch },
  } = view;
  const { snapshots, tags, branches } = history;
  if (snapshots.length === 0) return <Empty icon={GitCommitVertical} title="No snapshots" />;
  const largest = Math.max(1, ...snapshots.map(({ deltaRecords = 0 }) => Math.abs(deltaRecords)));
  /** A branch that began at a tag holds a copy of its snapshot. */
  const forksAt = ({ id, time }: SnapshotSummary): TableHistory['branches'] =>
    branches.filter(({ earliest }) => earliest?.id === id && earliest.time === time);
  return (
    <ol className="timeline">
      {snapshots.map((snapshot) => {
        const { id, kind, time, schemaId, deltaRecords: delta = 0, totalRecords } = snapshot;
        const older = snapshots.find((other) => other.id === id - 1);
        return (
          <li key={id} className={kind === 'APPEND' ? 'info' : kind === 'OVERWRITE' ? 'warn' : undefined}>
            <a href={tableHref(path, 'data', { branch, snapshot: id })} aria-label={`Snapshot ${id}`}>
              #{id}
            </a>
            <span className="row wrap">
              {kind.toLowerCase()}
              {older && older.schemaId !== schemaId && <Badge tone="warn">schema {schemaId}</Badge>}
              {tags
                .filter((tag) => tag.snapshot.id === id)
                .map(({ name }) => (
                  <a key={name} className="badge good" href={tableHref(path, 'data', { branch, tag: name })}>
                    <Tag />
                    <span className="clip">{name}</span>
                  </a>
                ))}
              {forksAt(snapshot).map(({ name }) => (
                <a key={name} className="badge info" href={branchHref(view, name)}>
                  <GitBranch />
                  <span className="clip">{name}</span>
                </a>
              ))}
            </span>
            <span
              className="delta"
              title={totalRecords === undefined ? undefined : `${plural(totalRecords, 'record')} in all`}
            >
              <i style={{ width: `${(Math.abs(delta) / largest) * 100}%` }} />
              {delta > 0 && '+'}
              {plural(delta, 'record')}
            </span>
            <time className="muted">{moment(time)}</time>
          </li>
        );
      })}
    </ol>
  );
}
