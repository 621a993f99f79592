import { useMutation } from '@tanstack/react-query';
import { ListChecks, Rocket } from 'lucide-react';
import type { ReactNode } from 'react';
import { call } from '../api/client.ts';
import { refreshAll } from '../api/queries.ts';
import type { StartRequest } from '../api/types.ts';
import { go, href } from '../app/address.ts';
import { Button } from '../ui/button.tsx';
import { Notice } from '../ui/notices.tsx';
import { Choice, Heading } from '../ui/sections.tsx';
import { useWatched } from '../ui/stored.ts';
import { draft, NO_DRAFT } from './draft.ts';
import { RefusedText } from './new-start.tsx';
import { PlaceChoice } from './place.tsx';
import { SourceEditor } from './source-editor.tsx';

const LANGUAGES = { sql: 'SQL', yaml: 'YAML pipeline' };

const EXAMPLES = {
  sql: `CREATE TABLE IF NOT EXISTS shop_totals (shop INT PRIMARY KEY NOT ENFORCED, orders BIGINT);

CREATE TEMPORARY TABLE made_up_orders (shop INT) WITH (
  'connector' = 'datagen', 'rows-per-second' = '100', 'fields.shop.min' = '1', 'fields.shop.max' = '8');

INSERT INTO shop_totals SELECT shop, COUNT(*) FROM made_up_orders GROUP BY shop;
`,
  yaml: `source:
  type: mysql
  hostname: db.example.com
  username: reader
  password: \${secret_values.mysql.password}
  tables: shop.\\.*
sink:
  type: paimon
`,
};

export function DeployPage(): ReactNode {
  const { name, on, language, texts } = useWatched(draft);
  const text = texts[language];
  const body = { name: name.trim(), language, text, on: on || undefined };
  const check = useMutation({ mutationFn: () => call('POST /api/job-checks', { body }) });
  const deploy = async (start?: StartRequest): Promise<void> => {
    const job = await call('POST /api/jobs', { body: { ...body, ...start } });
    go(href(['jobs', job.name]));
    draft.set(NO_DRAFT);
    refreshAll();
  };
  const deployment = useMutation({ mutationFn: () => deploy() });
  const forget = (): void => {
    check.reset();
    deployment.reset();
  };
  const change = (part: Partial<typeof NO_DRAFT>): void => {
    draft.set({ ...draft.get(), ...part });
    forget();
  };
  const setText = (to: string): void => change({ texts: { ...texts, [language]: to } });
  const error = deployment.error ?? check.error;
  return (
    <div className="page">
      <Heading title="Deploy a job" trail={[['Jobs', href(['jobs'])]]} />
      <div className="panel fill">
        <form
          className="toolbar"
          onSubmit={(event) => {
            event.preventDefault();
            forget();
            ((event.nativeEvent as SubmitEvent).submitter?.dataset.deploys ? deployment : check).mutate();
          }}
        >
          <label className="row">
            Name
            <input
              required
              placeholder="shop-totals"
              spellCheck={false}
              value={name}
              onChange={({ target }) => change({ name: target.value })}
            />
          </label>
          <Choice label="Language" choices={LANGUAGES} value={language} onChange={(to) => change({ language: to })} />
          <PlaceChoice value={on} onChange={(to) => change({ on: to })} />
          {!text && (
            <Button look="quiet" onClick={() => setText(EXAMPLES[language])}>
              Start from an example
            </Button>
          )}
          <span className="push" />
          <Button type="submit" icon={ListChecks} disabled={!text.trim()} busy={check.isPending}>
            Check
          </Button>
          <Button
            type="submit"
            data-deploys
            look="primary"
            icon={Rocket}
            disabled={!text.trim()}
            busy={deployment.isPending}
          >
            Deploy
          </Button>
        </form>
        <SourceEditor language={language} text={text} mark={error} onChange={setText} />
      </div>
      {error && <RefusedText error={error} verb="Deploy" perform={deploy} />}
      {check.data && (
        <Notice tone="good">
          <b>The job passes the check.</b>
          <pre className="plan">{check.data.plan.join('\n')}</pre>
        </Notice>
      )}
    </div>
  );
}
