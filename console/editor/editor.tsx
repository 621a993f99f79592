import { acceptCompletion, closeBrackets, closeBracketsKeymap, insertBracket } from '@codemirror/autocomplete';
import { defaultKeymap, history, historyField, historyKeymap, indentWithTab } from '@codemirror/commands';
import { bracketMatching } from '@codemirror/language';
import { setDiagnostics } from '@codemirror/lint';
import { searchKeymap } from '@codemirror/search';
import { EditorState, type Extension } from '@codemirror/state';
import { drawSelection, EditorView, keymap, lineNumbers } from '@codemirror/view';
import { type ReactNode, type Ref, useEffect, useImperativeHandle, useLayoutEffect, useRef, useState } from 'react';
import { Lexer } from '../../src/sql/parse/lexer.ts';
import type { Problem } from '../api/client.ts';
import type { Position } from '../api/types.ts';
import { appearance } from './appearance.ts';
import { LANGUAGES, type Language } from './languages.ts';

interface EditorProps {
  readonly label: string;
  readonly language: Language;
  readonly text: string;
  /** Without it the text cannot be changed. */
  readonly onChange?: (text: string) => void;
  /** An error to underline. */
  readonly mark?: Problem | null | undefined;
  /** Read once, like `label` and `language`. */
  readonly extensions?: Extension;
  /** Where the selection and the undo history wait while the editor is out of sight. */
  readonly memory?: { saved?: unknown };
  readonly takesFocus?: boolean;
  readonly ref?: Ref<EditorView | undefined>;
}

const EDITING = [
  history(),
  closeBrackets(),
  bracketMatching(),
  EditorView.domEventHandlers({ beforeinput: typeOverSelection }),
  keymap.of([{ key: 'Tab', run: acceptCompletion }, indentWithTab]),
  keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap, ...searchKeymap]),
];

export function Editor(props: EditorProps): ReactNode {
  const { text, mark, ref } = props;
  const host = useRef<HTMLDivElement>(null);
  const latest = useRef(props);
  latest.current = props;
  const [view, setView] = useState<EditorView>();
  useImperativeHandle(ref, () => view, [view]);

  useLayoutEffect(() => {
    const { label, language, text: doc, onChange, memory, extensions: more = [] } = latest.current;
    const extensions = [
      more,
      onChange ? EDITING : EditorState.readOnly.of(true),
      [appearance, lineNumbers(), drawSelection(), LANGUAGES[language]],
      EditorView.contentAttributes.of({ 'aria-label': label }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (docChanged) latest.current.onChange?.(state.doc.toString());
      }),
    ];
    const made = new EditorView({
      // In a shadow root CodeMirror adopts its style sheets, which the content security policy allows.
      parent: host.current!.shadowRoot ?? host.current!.attachShadow({ mode: 'open' }),
      state: memory?.saved
        ? EditorState.fromJSON(memory.saved, { extensions }, { historyField })
        : EditorState.create({ doc, extensions }),
    });
    setView(made);
    if (latest.current.takesFocus) made.focus();
    return () => {
      if (memory) memory.saved = made.state.toJSON({ historyField });
      made.destroy();
    };
  }, []);

  useLayoutEffect(() => {
    if (view && !view.state.doc.eq(view.state.toText(text))) {
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text } });
    }
  }, [view, text]);

  useEffect(() => {
    if (!view) return;
    const range = mark?.position && rangeAt(view.state, mark.position);
    view.dispatch(setDiagnostics(view.state, range ? [{ ...range, severity: 'error', message: mark.message }] : []), {
      effects: range ? EditorView.scrollIntoView(range.from, { yMargin: 40 }) : [],
    });
  }, [view, mark]);

  return <div ref={host} className="editor" />;
}

/** Left to Chromium, this would add inline styles, which the content security policy refuses with an error. */
function typeOverSelection({ inputType, data }: InputEvent, { state, dispatch }: EditorView): boolean {
  if (inputType !== 'insertText' || !data || state.selection.main.empty) return false;
  const typing = { userEvent: 'input.type', scrollIntoView: true };
  dispatch(insertBracket(state, data) ?? state.update(state.replaceSelection(data), typing));
  return true;
}

/** The token at a place, or the character before the place if the line ends there. */
function rangeAt({ doc }: EditorState, position: Position): { from: number; to: number } {
  const line = doc.line(Math.min(position.line, doc.lines));
  const from = Math.min(line.from + position.column - 1, line.to);
  if (from === line.to) return { from: Math.max(line.from, from - 1), to: from };
  return { from, to: from + new Lexer(doc.sliceString(from, line.to)).next().end };
}
