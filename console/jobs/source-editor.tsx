import { placeholder } from '@codemirror/view';
import type { ReactNode } from 'react';
import type { Problem } from '../api/client.ts';
import type { JobSource } from '../api/types.ts';
import { Editor } from '../editor/editor.tsx';
import { sqlCompletion } from '../sql/completion.ts';
import { START } from '../sql/sheets.ts';

const EXTENSIONS = {
  sql: [sqlCompletion(() => START), placeholder('A script with a streaming INSERT, CTAS or CDAS')],
  yaml: placeholder("A pipeline in Flink CDC's YAML"),
};

interface SourceEditorProps extends Pick<JobSource, 'language' | 'text'> {
  readonly onChange: (text: string) => void;
  readonly mark: Problem | null;
}

export function SourceEditor(props: SourceEditorProps): ReactNode {
  return <Editor key={props.language} label="Definition" extensions={EXTENSIONS[props.language]} {...props} />;
}
