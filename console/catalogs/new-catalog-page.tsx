import { useMutation } from '@tanstack/react-query';
import { Plug, Plus, X } from 'lucide-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { call } from '../api/client.ts';
import { REFRESH, refreshAll, useApi } from '../api/queries.ts';
import type { CatalogField, CatalogForm, CatalogRequest } from '../api/types.ts';
import { go, href } from '../app/address.ts';
import { Button } from '../ui/button.tsx';
import { plural } from '../ui/format.ts';
import { Failure, Loaded, Notice } from '../ui/notices.tsx';
import { Heading } from '../ui/sections.tsx';

const NAMED_DATABASES = 8;

export function NewCatalogPage(): ReactNode {
  const [chosen, setChosen] = useState(0);
  return (
    <div className="page">
      <Heading title="New catalog" trail={[['Catalogs', href(['catalogs'])]]} />
      <Loaded query={useApi('GET /api/catalog-forms', {}, REFRESH.never)}>
        {(forms) => (
          <div className="new-catalog">
            <fieldset className="panel" aria-label="Kind of catalog">
              {forms.map(({ id, title }, place) => (
                <label key={id} className="row">
                  <input type="radio" name="kind" checked={place === chosen} onChange={() => setChosen(place)} />
                  {title}
                </label>
              ))}
            </fieldset>
            <Form form={forms[chosen]!} />
          </div>
        )}
      </Loaded>
    </div>
  );
}

function requestOf(data: FormData, { fixed }: CatalogForm): CatalogRequest {
  const texts = (name: string): string[] => data.getAll(name).map(String);
  const values = texts('value');
  const given = texts('key').map((key, place) => [key.trim(), values[place]!]);
  const options = { ...Object.fromEntries(given.filter(([key, value]) => key && value)), ...fixed };
  return { name: texts('name')[0]!.trim(), comment: texts('comment')[0] || undefined, options };
}

function Form({ form }: { readonly form: CatalogForm }): ReactNode {
  const element = useRef<HTMLFormElement>(null);
  const [extras, setExtras] = useState<readonly number[]>([]);
  const request = (): CatalogRequest => requestOf(new FormData(element.current!), form);
  const test = useMutation({
    mutationFn: () => call('POST /api/catalog-tests', { body: { options: request().options } }),
  });
  const creation = useMutation({
    mutationFn: () => call('POST /api/catalogs', { body: request() }),
    onSuccess: ({ name }) => {
      refreshAll();
      go(href(['catalogs', name]));
    },
  });
  const forget = (): void => {
    test.reset();
    creation.reset();
  };
  // biome-ignore lint/correctness/useExhaustiveDependencies: what was said of one kind of catalog is not true of the next
  useEffect(forget, [form.id]);
  const error = creation.error ?? test.error;
  const databases = test.data?.databases;
  return (
    <form
      ref={element}
      className="panel"
      autoComplete="off"
      onInput={forget}
      onSubmit={(event) => {
        event.preventDefault();
        forget();
        creation.mutate();
      }}
    >
      <div className="stack padded">
        <label className="field">
          <span>Name</span>
          <input name="name" required />
        </label>
        {form.fields.map((field) => (
          <Field key={`${form.id} ${field.key}`} field={field} />
        ))}
        {extras.map((extra) => (
          <div key={extra} className="row">
            <input className="fill" name="key" aria-label="Option" placeholder="Option" required />
            <input className="fill" name="value" aria-label="Value" placeholder="Value" required />
            <Button
              look="quiet"
              icon={X}
              title="Remove the option"
              onClick={() => setExtras(extras.filter((other) => other !== extra))}
            />
          </div>
        ))}
        <div>
          <Button look="quiet" icon={Plus} onClick={() => setExtras([...extras, (extras.at(-1) ?? 0) + 1])}>
            Another option
          </Button>
        </div>
        <label className="field">
          <span>Comment</span>
          <input name="comment" />
        </label>
      </div>
      <div className="stack padded form-end">
        {error && <Failure error={error} />}
        {databases && (
          <Notice tone="good">
            Connected. It has {plural(databases.length, 'database')}
            {databases.length > 0 && `: ${databases.slice(0, NAMED_DATABASES).join(', ')}`}
            {databases.length > NAMED_DATABASES ? ', …' : '.'}
          </Notice>
        )}
        <div className="row">
          <Button type="submit" look="primary" busy={creation.isPending}>
            Create
          </Button>
          <Button
            icon={Plug}
            busy={test.isPending}
            onClick={() => {
              forget();
              test.mutate();
            }}
          >
            Test the connection
          </Button>
        </div>
      </div>
    </form>
  );
}

function Field({
  field: { key, description, required, secret, placeholder, choices },
}: {
  readonly field: CatalogField;
}): ReactNode {
  return (
    <label className="field">
      <span>
        <code>{key}</code> {!required && <small>optional</small>}
      </span>
      {choices ? (
        <select name="value" required={required}>
          <option value="">{placeholder}</option>
          {choices.map((choice) => (
            <option key={choice}>{choice}</option>
          ))}
        </select>
      ) : (
        <input
          name="value"
          type={secret ? 'password' : 'text'}
          autoComplete={secret ? 'new-password' : 'off'}
          spellCheck={false}
          required={required}
          placeholder={placeholder}
        />
      )}
      <input type="hidden" name="key" value={key} />
      <small>
        <Prose text={description} />
        {secret && <Prose text=" `${secret_values.name}` names a stored secret." />}
      </small>
    </label>
  );
}

/** Text whose backquoted parts are code. */
function Prose({ text }: { readonly text: string }): ReactNode {
  return [...text.split('`').entries()].map(([place, part]) => (place % 2 ? <code key={place}>{part}</code> : part));
}
