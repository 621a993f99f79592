import { GitBranch, Radio, SquareTerminal } from 'lucide-react';
import type { ReactNode } from 'react';
import { useApi } from '../api/queries.ts';
import type { TableDetails } from '../api/types.ts';
import { href } from '../app/address.ts';
import { Button } from '../ui/button.tsx';
import { Badge, Loaded } from '../ui/notices.tsx';
import { Heading } from '../ui/sections.tsx';
import { Checkup } from './checkup.tsx';
import { Definition } from './definition.tsx';
import { Files } from './files.tsx';
import { History } from './history.tsx';
import { Preview } from './preview.tsx';
import { queryTable, type TablePath } from './query-table.ts';
import { TABLE, TABS, type Tab, type TableView, tableHref } from './table-view.ts';

interface TablePageProps {
  readonly path: TablePath;
  readonly tab: string | undefined;
  readonly query: URLSearchParams;
}

export function TablePage({ path, tab, query }: TablePageProps): ReactNode {
  const { catalog, database, table } = path;
  const branch = query.get('branch') ?? undefined;
  const state = { branch, tag: query.get('tag') ?? undefined, snapshot: Number(query.get('snapshot')) || undefined };
  const details = useApi(TABLE, { path, query: { branch } });
  const queried = { ...path, table: branch === undefined ? table : `${table}$branch_${branch}` };
  return (
    <div className="page">
      <Heading
        title={table}
        trail={[
          ['Catalogs', href(['catalogs'])],
          [catalog, href(['catalogs', catalog])],
          [database, href(['catalogs', catalog, database])],
        ]}
        badges={
          <>
            {details.data && <Badge>{kindOf(details.data)}</Badge>}
            {branch !== undefined && (
              <>
                <Badge tone="info">
                  <GitBranch />
                  {branch}
                </Badge>
                <a href={tableHref(path, 'history', {})}>Back to main</a>
              </>
            )}
          </>
        }
      >
        {details.data && (
          <Button icon={SquareTerminal} onClick={() => queryTable(queried)}>
            Query
          </Button>
        )}
        {details.data?.kind === 'paimon' && (
          <Button icon={Radio} onClick={() => queryTable(queried, true)}>
            Follow live
          </Button>
        )}
      </Heading>
      <Loaded query={details}>{(found) => <Tabs view={{ path, state }} wanted={tab} details={found} />}</Loaded>
    </div>
  );
}

function kindOf({ kind, primaryKey, options }: TableDetails): string {
  if (kind === 'paimon') return primaryKey.length > 0 ? 'primary-key table' : 'append table';
  return kind === 'view' ? kind : `${options.connector ?? 'connector'} table`;
}

interface TabsProps {
  readonly view: TableView;
  readonly wanted: string | undefined;
  readonly details: TableDetails;
}

function Tabs({ view, wanted, details }: TabsProps): ReactNode {
  const isPaimon = details.kind === 'paimon';
  const tabs: Tab[] = isPaimon ? (Object.keys(TABS) as Tab[]) : ['columns', 'data'];
  const tab = tabs.find((name) => name === wanted) ?? 'columns';
  return (
    <>
      {details.comment && <p className="muted">{details.comment}</p>}
      <nav className="tabs" aria-label="Parts of the table">
        {tabs.map((name) => (
          <a key={name} href={tableHref(view.path, name, view.state)} aria-current={name === tab && 'page'}>
            {TABS[name]}
          </a>
        ))}
      </nav>
      {tab === 'columns' && <Definition details={details} />}
      {tab === 'data' && <Preview view={view} hasHistory={isPaimon} />}
      {tab === 'history' && <History key={view.state.branch} view={view} />}
      {tab === 'files' && <Files view={view} />}
      {tab === 'doctor' && <Checkup view={view} />}
    </>
  );
}
