import { History, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { maskSecrets } from '../../src/sql/parse/mask-secrets.ts';
import type { SessionState } from '../api/types.ts';
import { Ago } from '../ui/ago.tsx';
import { Button } from '../ui/button.tsx';
import { span } from '../ui/format.ts';
import { Badge, Empty } from '../ui/notices.tsx';
import { Stored, useWatched } from '../ui/stored.ts';
import type { Outcome, Run } from './run.ts';
import { openSheet } from './sheets.ts';

const MOST_ENTRIES = 200;
/** The browser gives a site about five million characters, which the tabs need too. */
const LONGEST_ENTRY = 10_000;

interface Entry {
  readonly text: string;
  readonly state: SessionState;
  readonly time: number;
  readonly millis: number;
  readonly outcome: Outcome;
}

const entries = new Stored<readonly Entry[]>('history', []);

export function remember({ sql, startedAt, millis, outcome }: Run, state: SessionState): void {
  const text = maskSecrets(sql.trim());
  if (text.length > LONGEST_ENTRY) return;
  const others = entries.get().filter((entry) => entry.text !== text);
  entries.set([{ text, state, time: startedAt, millis, outcome }, ...others].slice(0, MOST_ENTRIES));
}

export function isRemembered(text: string): boolean {
  return entries.get().some((entry) => entry.text === maskSecrets(text.trim()));
}

export function HistoryPanel({ onClose }: { readonly onClose: () => void }): ReactNode {
  const [wanted, setWanted] = useState('');
  const found = useWatched(entries).filter(({ text }) => text.toLowerCase().includes(wanted.toLowerCase()));
  return (
    <aside className="history" aria-label="History">
      <div className="toolbar">
        <input
          type="search"
          className="fill"
          placeholder="Search the history"
          value={wanted}
          onChange={({ target }) => setWanted(target.value)}
        />
        <Button look="quiet" icon={X} title="Close the history" onClick={onClose} />
      </div>
      {found.length === 0 ? (
        <Empty icon={History} title={wanted ? 'Nothing matches' : 'Nothing has run yet'} />
      ) : (
        <div className="scroll">
          {found.map(({ text, state, time, millis, outcome }) => (
            <button key={text} type="button" className="history-entry" onClick={() => openSheet({ text, state })}>
              <code>{text}</code>
              <span className="row muted">
                <Ago time={time} />
                {outcome !== 'done' && <Badge tone={outcome === 'failed' ? 'bad' : undefined}>{outcome}</Badge>}
                <span className="push">{span(millis)}</span>
              </span>
            </button>
          ))}
          <div className="padded">
            <Button onClick={() => entries.set([])}>Clear the history</Button>
          </div>
        </div>
      )}
    </aside>
  );
}
