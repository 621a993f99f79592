import type { ReactNode } from 'react';
import { call } from '../api/client.ts';
import { refreshAll, useApi, useMayWrite } from '../api/queries.ts';
import { go, href } from '../app/address.ts';
import { DeleteButton } from '../ui/dialog.tsx';
import { Listing, OptionListing } from '../ui/listing.tsx';
import { Loaded } from '../ui/notices.tsx';
import { Heading, Panel } from '../ui/sections.tsx';
import { CatalogBadges } from './catalogs-page.tsx';

export function CatalogPage({ catalog }: { readonly catalog: string }): ReactNode {
  const summary = useApi('GET /api/catalogs', {}).data?.find(({ name }) => name === catalog);
  const remove = async (): Promise<void> => {
    await call('DELETE /api/catalogs/:catalog', { path: { catalog } });
    go(href(['catalogs']));
    refreshAll();
  };
  return (
    <div className="page">
      <Heading
        title={catalog}
        trail={[['Catalogs', href(['catalogs'])]]}
        badges={summary && <CatalogBadges catalog={summary} />}
      >
        {useMayWrite() && summary?.builtIn === false && (
          <DeleteButton what={`the catalog ${catalog}`} perform={remove}>
            <p>Lochan forgets its name and options. Its databases and tables stay where they are.</p>
          </DeleteButton>
        )}
      </Heading>
      {summary?.comment && <p className="muted">{summary.comment}</p>}
      <Panel title="Databases">
        <Loaded query={useApi('GET /api/catalogs/:catalog/databases', { path: { catalog } })}>
          {(databases) => (
            <Listing
              items={databases}
              keyOf={(name) => name}
              none="There are none. CREATE DATABASE makes one."
              columns={[{ title: 'Name', cell: (name) => <a href={href(['catalogs', catalog, name])}>{name}</a> }]}
            />
          )}
        </Loaded>
      </Panel>
      {summary && (
        <Panel title="Options">
          <OptionListing options={summary.options} />
        </Panel>
      )}
    </div>
  );
}
