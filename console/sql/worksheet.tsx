import type { EditorState } from '@codemirror/state';
import { EditorView, keymap, placeholder } from '@codemirror/view';
import { History, Play, Rocket, Square } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { splitScript } from '../../src/sql/parse/split.ts';
import { ask, useApi, useMayWrite } from '../api/queries.ts';
import type { SessionState } from '../api/types.ts';
import { useRevealed } from '../catalogs/opened.ts';
import { Editor } from '../editor/editor.tsx';
import { draftJob } from '../jobs/draft.ts';
import { Button } from '../ui/button.tsx';
import { Choice } from '../ui/sections.tsx';
import { Split } from '../ui/split.tsx';
import { Stored, useWatched, Watched } from '../ui/stored.ts';
import { sqlCompletion } from './completion.ts';
import type { View } from './result-view.tsx';
import { Results } from './results.tsx';
import { inPlace } from './run.ts';
import { type Runner, runnerOf } from './runner.ts';
import { changeSheet, type Sheet } from './sheets.ts';

const editorHeight = new Stored('editor-height', 220);
const MODES = { batch: 'Batch', streaming: 'Streaming' };
const MOD = navigator.userAgent.includes('Mac') ? '⌘' : 'Ctrl';

/** What a tab keeps while another is in sight. */
interface Memory {
  readonly editor: { saved?: unknown };
  readonly view: Watched<View>;
}

const memories = new WeakMap<Runner, Memory>();

function memoryOf(runner: Runner): Memory {
  if (!memories.has(runner)) memories.set(runner, { editor: {}, view: new Watched<View>('table') });
  return memories.get(runner)!;
}

interface Range {
  readonly from: number;
  readonly to: number;
}

function selectionOrAll({ selection: { main }, doc }: EditorState): Range {
  return main.empty ? { from: 0, to: doc.length } : main;
}

/** A cursor after a statement's `;` is still in that statement, until the next one starts. */
function statementAtCursor({ selection, doc }: EditorState): Range {
  const { statements, rest } = splitScript(doc.toString());
  const all = rest ? [...statements, { start: doc.length - rest.length, end: doc.length }] : statements;
  const found = all.findLast(({ start }) => start <= selection.main.head) ?? all[0];
  return { from: found?.start ?? 0, to: found?.end ?? 0 };
}

export function Worksheet({ sheet, onHistory }: { readonly sheet: Sheet; readonly onHistory: () => void }): ReactNode {
  const runner = runnerOf(sheet.id);
  const { run } = useWatched(runner.latest);
  const editor = useRef<EditorView>(undefined);
  const state = useRef(sheet.state);
  state.current = sheet.state;
  const memory = memoryOf(runner);
  const [selecting, setSelecting] = useState(false);
  const mayWrite = useMayWrite();
  const { running } = runner;
  useRevealed(sheet.state.catalog, sheet.state.database);

  const start = (choose: (state: EditorState) => Range): true => {
    const { doc } = editor.current!.state;
    const { from, to } = choose(editor.current!.state);
    const line = doc.lineAt(from);
    const sql = inPlace(doc.sliceString(from, to), { line: line.number, column: from - line.from + 1 });
    if (sql.trim()) void runner.run(sql, state.current, doc.toString());
    return true;
  };
  const [extensions] = useState(() => [
    keymap.of([
      { key: 'Mod-Enter', run: () => start(selectionOrAll) },
      { key: 'Shift-Mod-Enter', run: () => start(statementAtCursor) },
    ]),
    sqlCompletion(() => state.current),
    placeholder(`Write Flink SQL, and run it with ${MOD}+Enter`),
    EditorView.updateListener.of((update) => setSelecting(!update.state.selection.main.empty)),
  ]);
  const change = (part: Partial<SessionState>): void => changeSheet(sheet.id, { state: { ...sheet.state, ...part } });

  return (
    <>
      <div className="toolbar">
        {running ? (
          <Button look="danger" icon={Square} onClick={() => runner.cancel()}>
            Cancel
          </Button>
        ) : (
          <Button
            look="primary"
            icon={Play}
            title={`${MOD}+Enter. With Shift, the statement at the cursor.`}
            disabled={!sheet.text.trim()}
            onClick={() => start(selectionOrAll)}
          >
            {selecting ? 'Run selection' : 'Run'}
          </Button>
        )}
        <Choice
          label="Mode"
          choices={MODES}
          disabled={running}
          value={sheet.state.streaming ? 'streaming' : 'batch'}
          onChange={(mode) => change({ streaming: mode === 'streaming' })}
        />
        <ScopePicker state={sheet.state} disabled={running} onChange={change} />
        <span className="push" />
        {mayWrite && (
          <Button look="quiet" icon={Rocket} disabled={!sheet.text.trim()} onClick={() => draftJob(sheet)}>
            Deploy as a job
          </Button>
        )}
        <Button look="quiet" icon={History} onClick={onHistory}>
          History
        </Button>
      </div>
      <Split direction="column" size={editorHeight}>
        <Editor
          ref={editor}
          label="SQL"
          language="sql"
          text={sheet.text}
          extensions={extensions}
          memory={memory.editor}
          takesFocus
          mark={run?.source === sheet.text ? run.error : undefined}
          onChange={(text) => changeSheet(sheet.id, { text })}
        />
        <Results key={run?.number} run={run} view={memory.view} download={(sql) => runner.download(sql, sheet.state)} />
      </Split>
    </>
  );
}

interface ScopePickerProps {
  readonly state: SessionState;
  readonly disabled: boolean;
  readonly onChange: (part: Partial<SessionState>) => void;
}

function ScopePicker({ state: { catalog, database }, disabled, onChange }: ScopePickerProps): ReactNode {
  const catalogs = useApi('GET /api/catalogs', {}).data ?? [];
  const databases = useApi('GET /api/catalogs/:catalog/databases', { path: { catalog } }).data;
  const options = (names: readonly string[]): ReactNode =>
    [...new Set(names)].sort().map((name) => (
      <option key={name} value={name}>
        {name}
      </option>
    ));
  const choose = async (name: string): Promise<void> => {
    const there = (await ask('GET /api/catalogs/:catalog/databases', { path: { catalog: name } })) ?? [];
    onChange({ catalog: name, database: there.includes('default') ? 'default' : (there[0] ?? 'default') });
  };
  return (
    <fieldset className="row scope" disabled={disabled}>
      <select aria-label="Catalog" value={catalog} onChange={({ target }) => choose(target.value)}>
        {options([catalog, ...catalogs.map(({ name }) => name)])}
      </select>
      <select aria-label="Database" value={database} onChange={({ target }) => onChange({ database: target.value })}>
        {options([database, ...(databases ?? [])])}
      </select>
    </fieldset>
  );
}
