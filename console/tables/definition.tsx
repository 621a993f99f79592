import { KeyRound } from 'lucide-react';
import type { ReactNode } from 'react';
import type { TableDetails } from '../api/types.ts';
import { Editor } from '../editor/editor.tsx';
import { CopyButton } from '../ui/button.tsx';
import { plural } from '../ui/format.ts';
import { Listing, OptionListing } from '../ui/listing.tsx';
import { Badge } from '../ui/notices.tsx';
import { Panel } from '../ui/sections.tsx';

export function Definition({ details }: { readonly details: TableDetails }): ReactNode {
  const { kind, columns, primaryKey, partitionKeys, options, ddl } = details;
  return (
    <>
      <Panel title={plural(columns.length, 'column')}>
        <Listing
          items={columns}
          keyOf={({ name }) => name}
          none="It has none."
          columns={[
            { title: 'Name', cell: ({ name }) => <b>{name}</b> },
            {
              title: 'Type',
              cell: ({ type, nullable, extras }) => (
                <code>
                  {type}
                  <span className="muted">
                    {!nullable && ' NOT NULL'} {extras}
                  </span>
                </code>
              ),
            },
            {
              title: 'Role',
              cell: ({ name }) => (
                <span className="row">
                  {primaryKey.includes(name) && (
                    <Badge tone="info">
                      <KeyRound />
                      primary key
                    </Badge>
                  )}
                  {partitionKeys.includes(name) && <Badge>partition</Badge>}
                </span>
              ),
            },
            { title: 'Comment', cell: ({ comment }) => comment },
          ]}
        />
      </Panel>
      {kind !== 'view' && (
        <Panel title="Options">
          <OptionListing options={options} />
        </Panel>
      )}
      <Panel title="DDL" tools={<CopyButton text={ddl} />}>
        <Editor label="DDL" language="sql" text={ddl.trimEnd()} />
      </Panel>
    </>
  );
}
