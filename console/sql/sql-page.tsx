import { Plus, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Button, Spinner } from '../ui/button.tsx';
import { Question } from '../ui/dialog.tsx';
import { useTitle } from '../ui/sections.tsx';
import { useWatched } from '../ui/stored.ts';
import { HistoryPanel, isRemembered } from './history.tsx';
import { runnerOf } from './runner.ts';
import { changeSheet, chosenSheet, closeSheet, openSheet, type Sheet, sheets } from './sheets.ts';
import { Worksheet } from './worksheet.tsx';

export function SqlPage(): ReactNode {
  const all = useWatched(sheets);
  const chosen = useWatched(chosenSheet);
  const [history, setHistory] = useState(false);
  const sheet = all.find(({ id }) => id === chosen) ?? all[0];
  useTitle(sheet?.title ?? 'SQL');
  return (
    <>
      <div className="fill sql-page">
        <nav className="sheet-tabs" aria-label="Tabs">
          {all.map((each) => (
            <SheetTab key={each.id} sheet={each} chosen={each === sheet} />
          ))}
          <Button look="quiet" icon={Plus} title="New tab" onClick={() => openSheet(sheet && { state: sheet.state })} />
        </nav>
        {sheet && <Worksheet key={sheet.id} sheet={sheet} onHistory={() => setHistory(!history)} />}
      </div>
      {history && <HistoryPanel onClose={() => setHistory(false)} />}
    </>
  );
}

function SheetTab({
  sheet: { id, title, text },
  chosen,
}: {
  readonly sheet: Sheet;
  readonly chosen: boolean;
}): ReactNode {
  const runner = runnerOf(id);
  const running = useWatched(runner.latest).run?.outcome === 'running';
  const [renaming, setRenaming] = useState(false);
  const [asking, setAsking] = useState(false);
  const close = async (): Promise<void> => {
    runner.close();
    closeSheet(id);
  };
  return (
    <div className="row sheet-tab" aria-current={chosen}>
      {running && <Spinner />}
      {renaming ? (
        <input
          ref={(input) => input?.focus()}
          aria-label="Name of the tab"
          defaultValue={title}
          onKeyDown={({ key, currentTarget }) => key === 'Enter' && currentTarget.blur()}
          onBlur={({ target }) => {
            changeSheet(id, { title: target.value.trim() || title });
            setRenaming(false);
          }}
        />
      ) : (
        <button
          type="button"
          className="clip"
          title="Double-click to rename"
          onClick={() => chosenSheet.set(id)}
          onDoubleClick={() => setRenaming(true)}
        >
          {title}
        </button>
      )}
      <Button
        look="quiet"
        icon={X}
        title={`Close ${title}`}
        onClick={() => (text.trim() && !isRemembered(text) ? setAsking(true) : close())}
      />
      {asking && (
        <Question action="Close the tab" question={`Close ${title}?`} perform={close} onClose={() => setAsking(false)}>
          <p>Its text is not in the history, and would be lost.</p>
        </Question>
      )}
    </div>
  );
}
