import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { useApi, useMayWrite } from '../api/queries.ts';
import type { CatalogSummary } from '../api/types.ts';
import { href } from '../app/address.ts';
import { Listing } from '../ui/listing.tsx';
import { Badge, Loaded } from '../ui/notices.tsx';
import { Heading } from '../ui/sections.tsx';

export function CatalogBadges({
  catalog: { type, metastore, builtIn },
}: {
  readonly catalog: CatalogSummary;
}): ReactNode {
  return (
    <span className="row">
      <Badge tone={type ? 'info' : 'bad'}>{type || 'damaged'}</Badge>
      {metastore && <Badge>{metastore}</Badge>}
      {builtIn && <Badge>built in</Badge>}
    </span>
  );
}

function placeOf({ options }: CatalogSummary): string | undefined {
  return options.uri ?? options.warehouse ?? options.hostname ?? options['properties.bootstrap.servers'];
}

export function CatalogsPage(): ReactNode {
  return (
    <div className="page">
      <Heading title="Catalogs">
        {useMayWrite() && (
          <a className="button primary" href={href(['new-catalog'])}>
            <Plus />
            New catalog
          </a>
        )}
      </Heading>
      <Loaded query={useApi('GET /api/catalogs', {})}>
        {(catalogs) => (
          <div className="panel">
            <Listing
              items={catalogs}
              keyOf={({ name }) => name}
              none="There are no catalogs."
              columns={[
                { title: 'Name', cell: ({ name }) => <a href={href(['catalogs', name])}>{name}</a> },
                { title: 'Type', cell: (catalog) => <CatalogBadges catalog={catalog} /> },
                { title: 'Where', cell: (catalog) => <code>{placeOf(catalog)}</code> },
                { title: 'Comment', cell: ({ comment }) => comment },
              ]}
            />
          </div>
        )}
      </Loaded>
    </div>
  );
}
