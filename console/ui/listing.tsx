import { type ReactNode, useState } from 'react';
import { Button } from './button.tsx';
import { whole } from './format.ts';

const PAGE = 100;

interface ListingColumn<T> {
  readonly title: string;
  readonly cell: (item: T) => ReactNode;
  readonly numeric?: boolean;
}

interface ListingProps<T> {
  readonly items: readonly T[];
  readonly keyOf: (item: T) => string | number;
  readonly columns: readonly ListingColumn<T>[];
  /** Said in place of an empty table. */
  readonly none: string;
}

/** The first of many items, and a button for more. */
export function usePaged<T>(items: readonly T[], page = PAGE): [shown: readonly T[], more: ReactNode] {
  const [limit, setLimit] = useState(page);
  const more = items.length > limit && (
    <div className="row padded muted">
      <Button onClick={() => setLimit(limit * 3)}>Show more</Button>
      {whole(limit)} of {whole(items.length)}
    </div>
  );
  return [items.slice(0, limit), more];
}

/** A plain table, for lists of things rather than for data. */
export function Listing<T>({ items, keyOf, columns, none }: ListingProps<T>): ReactNode {
  const [shown, more] = usePaged(items);
  if (items.length === 0) return <p className="padded muted">{none}</p>;
  return (
    <div className="scroll">
      <table className="listing">
        <thead>
          <tr>
            {columns.map(({ title, numeric }) => (
              <th key={title} className={numeric ? 'numeric' : undefined}>
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.map((item) => (
            <tr key={keyOf(item)}>
              {columns.map(({ title, cell, numeric }) => (
                <td key={title} className={numeric ? 'numeric' : undefined}>
                  {cell(item)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </div>
  );
}

export function OptionListing({ options }: { readonly options: Readonly<Record<string, string>> }): ReactNode {
  return (
    <Listing
      items={Object.entries(options).sort(([a], [b]) => a.localeCompare(b))}
      keyOf={([key]) => key}
      none="No option is set."
      columns={[
        { title: 'Option', cell: ([key]) => <code>{key}</code> },
        { title: 'Value', cell: ([, value]) => <code>{value}</code> },
      ]}
    />
  );
}
