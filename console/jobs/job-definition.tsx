import { useMutation } from '@tanstack/react-query';
import { Pencil } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { call } from '../api/client.ts';
import { refreshAll } from '../api/queries.ts';
import type { JobDetails, JobSource, StartRequest } from '../api/types.ts';
import { Editor } from '../editor/editor.tsx';
import { Button, CopyButton } from '../ui/button.tsx';
import { Panel } from '../ui/sections.tsx';
import { isAtRest } from './job-state.tsx';
import { RefusedText } from './new-start.tsx';
import { SourceEditor } from './source-editor.tsx';

export function JobDefinition({
  job,
  language,
}: { readonly job: JobDetails } & Pick<JobSource, 'language'>): ReactNode {
  const [edited, setEdited] = useState<string>();
  const save = async (text: string, start?: StartRequest): Promise<void> => {
    await call('PUT /api/jobs/:name', { path: { name: job.name }, body: { text, ...start } });
    setEdited(undefined);
    refreshAll();
  };
  const saving = useMutation({ mutationFn: (text: string) => save(text) });
  const edit = (text: string | undefined): void => {
    setEdited(text);
    saving.reset();
  };
  if (edited === undefined) {
    const resting = isAtRest(job);
    const tools = (
      <>
        <CopyButton text={job.text} />
        <Button
          icon={Pencil}
          disabled={!resting}
          title={resting ? undefined : 'Stop the job first'}
          onClick={() => edit(job.text)}
        >
          Edit
        </Button>
      </>
    );
    return (
      <Panel title="Definition" tools={tools}>
        <Editor label="Definition" language={language} text={job.text} />
      </Panel>
    );
  }
  const tools = (
    <>
      <Button onClick={() => edit(undefined)}>Cancel</Button>
      <Button look="primary" busy={saving.isPending} onClick={() => saving.mutate(edited)}>
        Check and save
      </Button>
    </>
  );
  return (
    <Panel title="Definition" tools={tools}>
      {saving.error && <RefusedText error={saving.error} verb="Save" perform={(start) => save(edited, start)} />}
      <SourceEditor language={language} text={edited} mark={saving.error} onChange={edit} />
    </Panel>
  );
}
