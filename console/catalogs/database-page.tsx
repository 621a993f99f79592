import { SquareTerminal, Table2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useApi } from '../api/queries.ts';
import type { Scope } from '../api/types.ts';
import { href } from '../app/address.ts';
import { openSheet } from '../sql/sheets.ts';
import { Button } from '../ui/button.tsx';
import { plural } from '../ui/format.ts';
import { Listing } from '../ui/listing.tsx';
import { Empty, Loaded } from '../ui/notices.tsx';
import { Heading, Panel } from '../ui/sections.tsx';

export function DatabasePage({ catalog, database }: Scope): ReactNode {
  const [search, setSearch] = useState('');
  return (
    <div className="page">
      <Heading
        title={database}
        trail={[
          ['Catalogs', href(['catalogs'])],
          [catalog, href(['catalogs', catalog])],
        ]}
      >
        <Button icon={SquareTerminal} onClick={() => openSheet({ state: { catalog, database, streaming: false } })}>
          Write SQL here
        </Button>
      </Heading>
      <Loaded query={useApi('GET /api/catalogs/:catalog/databases/:database/tables', { path: { catalog, database } })}>
        {(tables) =>
          tables.length === 0 ? (
            <Empty icon={Table2} title="No tables yet">
              <p>
                Make one with <code>CREATE TABLE</code>, load a file with <code>lochan load</code>, or deploy a
                pipeline.
              </p>
            </Empty>
          ) : (
            <Panel
              title={plural(tables.length, 'table')}
              tools={
                <input
                  type="search"
                  placeholder="Filter"
                  value={search}
                  onChange={({ target }) => setSearch(target.value)}
                />
              }
            >
              <Listing
                items={tables.filter(({ name }) => name.toLowerCase().includes(search.toLowerCase()))}
                keyOf={({ name }) => name}
                none="Nothing matches."
                columns={[
                  {
                    title: 'Name',
                    cell: ({ name }) => <a href={href(['catalogs', catalog, database, name])}>{name}</a>,
                  },
                  { title: 'Kind', cell: ({ kind }) => kind },
                ]}
              />
            </Panel>
          )
        }
      </Loaded>
    </div>
  );
}
