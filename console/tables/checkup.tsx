import { useMutation } from '@tanstack/react-query';
import { SquareTerminal, Stethoscope } from 'lucide-react';
import type { ReactNode } from 'react';
import { call } from '../api/client.ts';
import { openSheet } from '../sql/sheets.ts';
import { Button } from '../ui/button.tsx';
import { Empty, Failure, Notice } from '../ui/notices.tsx';
import { TABLE, type TableView } from './table-view.ts';

export function Checkup({ view: { path, state } }: { readonly view: TableView }): ReactNode {
  const { catalog, database } = path;
  const table = state.branch === undefined ? path.table : `${path.table}$branch_${state.branch}`;
  const checkup = useMutation({ mutationFn: () => call(`${TABLE}/checkup`, { path: { ...path, table } }) });
  const { data: findings, error } = checkup;
  const examine = (
    <Button look="primary" icon={Stethoscope} busy={checkup.isPending} onClick={() => checkup.mutate()}>
      {findings ? 'Examine again' : 'Examine the table'}
    </Button>
  );
  if (!findings) {
    return (
      <>
        {error && <Failure error={error} />}
        <Empty icon={Stethoscope} title="Is the table sound?">
          <p>The doctor reads every file, and says what is wrong with the SQL that mends it. It changes nothing.</p>
          {examine}
        </Empty>
      </>
    );
  }
  return (
    <>
      {findings.length === 0 && <Notice tone="good">The doctor found nothing wrong.</Notice>}
      {findings.map(({ severity, check, message, sql }) => (
        <Notice key={message} tone={severity === 'error' ? 'bad' : 'warn'}>
          <b>
            {severity === 'error' ? 'Error' : 'Warning'}: {check}
          </b>
          <p>{message}</p>
          {sql && (
            <div className="row remedy">
              <pre className="fill">{sql}</pre>
              <Button
                icon={SquareTerminal}
                onClick={() => openSheet({ text: sql, state: { catalog, database, streaming: false } })}
              >
                Open in the editor
              </Button>
            </div>
          )}
        </Notice>
      ))}
      <div>{examine}</div>
    </>
  );
}
