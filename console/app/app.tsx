import { Compass, Database, LogOut, Moon, SquareTerminal, Sun, Workflow } from 'lucide-react';
import type { ReactNode } from 'react';
import { reachable, token } from '../api/client.ts';
import { useApi } from '../api/queries.ts';
import type { ServerInfo } from '../api/types.ts';
import { CatalogPage } from '../catalogs/catalog-page.tsx';
import { CatalogsPage } from '../catalogs/catalogs-page.tsx';
import { DatabasePage } from '../catalogs/database-page.tsx';
import { Explorer } from '../catalogs/explorer.tsx';
import { NewCatalogPage } from '../catalogs/new-catalog-page.tsx';
import { DeployPage } from '../jobs/deploy-page.tsx';
import { JobPage } from '../jobs/job-page.tsx';
import { JobsPage } from '../jobs/jobs-page.tsx';
import { SqlPage } from '../sql/sql-page.tsx';
import { TablePage } from '../tables/table-page.tsx';
import { Button } from '../ui/button.tsx';
import { Badge, Empty, Waiting } from '../ui/notices.tsx';
import { Split } from '../ui/split.tsx';
import { Stored, useWatched } from '../ui/stored.ts';
import { type Address, href, useAddress } from './address.ts';
import { CrashGuard } from './crash-guard.tsx';
import { SignIn, signOut } from './sign-in.tsx';
import { switchTheme, useDark } from './theme.ts';

const explorerWidth = new Stored('explorer-width', 260);

const SECTIONS = [
  { title: 'SQL', icon: SquareTerminal, pages: ['sql'] },
  { title: 'Catalogs', icon: Database, pages: ['catalogs', 'new-catalog'] },
  { title: 'Jobs', icon: Workflow, pages: ['jobs', 'deploy'] },
];

export function App(): ReactNode {
  return useWatched(token) ? <SignedIn /> : <SignIn />;
}

function SignedIn(): ReactNode {
  const info = useApi('GET /api/info', {});
  const address = useAddress();
  const [first = 'sql'] = address.path;
  if (!info.data) return info.error ? <SignIn error={info.error} /> : <Waiting />;
  const page = (
    <main>
      <CrashGuard key={JSON.stringify(address.path.slice(0, 4))}>{pageAt(address)}</CrashGuard>
    </main>
  );
  return (
    <>
      <TopBar page={first} info={info.data} />
      {first === 'jobs' || first === 'deploy' ? (
        page
      ) : (
        <Split direction="row" size={explorerWidth}>
          <Explorer current={first === 'catalogs' ? address.path.slice(1, 4) : []} />
          {page}
        </Split>
      )}
    </>
  );
}

function pageAt({ path: [page = 'sql', name, database, table, tab], query }: Address): ReactNode {
  switch (page) {
    case 'sql':
      return <SqlPage />;
    case 'catalogs':
      if (name === undefined) return <CatalogsPage />;
      if (database === undefined) return <CatalogPage catalog={name} />;
      if (table === undefined) return <DatabasePage catalog={name} database={database} />;
      return <TablePage path={{ catalog: name, database, table }} tab={tab} query={query} />;
    case 'new-catalog':
      return <NewCatalogPage />;
    case 'jobs':
      return name === undefined ? <JobsPage /> : <JobPage name={name} />;
    case 'deploy':
      return <DeployPage />;
    default:
      return <Empty icon={Compass} title="There is no such page" />;
  }
}

function TopBar({ page, info }: { readonly page: string; readonly info: ServerInfo }): ReactNode {
  const dark = useDark();
  const answers = useWatched(reachable);
  const failing = useApi('GET /api/jobs', {}).data?.filter(
    ({ state }) => state === 'failed' || state === 'retrying',
  ).length;
  return (
    <header className="row top-bar">
      <a className="row brand" href={href([])} title={`Lochan ${info.version}`}>
        <img src="icon.svg" alt="" />
        Lochan
      </a>
      <nav className="row" aria-label="Sections">
        {SECTIONS.map(({ title, icon: Icon, pages }) => (
          <a key={title} className="row" href={href(pages.slice(0, 1))} aria-current={pages.includes(page) && 'page'}>
            <Icon />
            {title}
            {title === 'Jobs' && Boolean(failing) && <Badge tone="bad">{failing} failing</Badge>}
          </a>
        ))}
      </nav>
      <span className="push clip muted">
        {info.warehouse}
        {info.mysqlPort !== undefined && ` · MySQL port ${info.mysqlPort}`}
      </span>
      {!answers && <Badge tone="bad">No connection</Badge>}
      {info.readOnly && <Badge tone="warn">Read-only</Badge>}
      <Button look="quiet" icon={dark ? Sun : Moon} title={dark ? 'Light theme' : 'Dark theme'} onClick={switchTheme} />
      <Button look="quiet" icon={LogOut} title="Sign out" onClick={signOut} />
    </header>
  );
}
