import { useIsFetching } from '@tanstack/react-query';
import { RefreshCw, SquareTerminal } from 'lucide-react';
import type { ReactNode } from 'react';
import { REFRESH, refreshAll, useApi } from '../api/queries.ts';
import { Grid } from '../grid/grid.tsx';
import { openSheet } from '../sql/sheets.ts';
import { Button } from '../ui/button.tsx';
import { plural } from '../ui/format.ts';
import { Loaded } from '../ui/notices.tsx';
import { StatePicker } from './state-picker.tsx';
import { TABLE, type TableView } from './table-view.ts';

const ROWS = 1000;

export function Preview({ view, hasHistory }: { readonly view: TableView; readonly hasHistory: boolean }): ReactNode {
  const { path, state } = view;
  const preview = useApi(`${TABLE}/preview`, { path, query: { ...state, limit: ROWS } }, REFRESH.never);
  const reading = useIsFetching({ queryKey: [`${TABLE}/preview`] }) > 0;
  const { data } = preview;
  const scope = { catalog: path.catalog, database: path.database, streaming: false };
  return (
    <div className="panel fill">
      <div className="toolbar">
        {hasHistory && <StatePicker view={view} tab="data" />}
        {data && (
          <output className="muted">
            {data.rows.length === ROWS && 'The first '}
            {plural(data.rows.length, 'row')}
          </output>
        )}
        <span className="push" />
        {data && (
          <Button
            look="quiet"
            icon={SquareTerminal}
            onClick={() => openSheet({ title: path.table, text: data.sql, state: scope })}
          >
            Open in the editor
          </Button>
        )}
        <Button look="quiet" icon={RefreshCw} title="Read again" busy={reading} onClick={refreshAll} />
      </div>
      <Loaded query={preview}>
        {({ columns, rows }) => <Grid key={JSON.stringify([columns, rows.length > 0])} columns={columns} rows={rows} />}
      </Loaded>
    </div>
  );
}
