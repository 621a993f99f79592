// A saved job holds no secret, so those that its text spells out move to the store of secrets.
import { isAlias, isScalar, parseDocument, visit } from 'yaml';
import type { Secrets } from '../../catalog/secrets.ts';
import { secretTokens } from '../../sql/parse/mask-secrets.ts';
import { secretsIn } from '../../types/secrecy.ts';
import type { JobSource } from '../api/types.ts';

/** An option's value, with the place of its whole spelling. */
interface Spelling {
  readonly key: string;
  readonly value: string;
  readonly start: number;
  readonly end: number;
}

function inSql(text: string): Spelling[] {
  return [...secretTokens(text)].map(({ key, value }) => ({
    key,
    value: value.text,
    start: value.start,
    end: value.end,
  }));
}

function inYaml(text: string): Spelling[] {
  const document = parseDocument(text, { schema: 'failsafe' });
  const byStart = new Map<number, Spelling>();
  visit(document, {
    Pair(_, pair) {
      const node = isAlias(pair.value) ? pair.value.resolve(document) : pair.value;
      if (!isScalar(pair.key) || !isScalar(node)) return;
      const [key, value] = [String(pair.key.value), String(node.value ?? '')];
      const [start, end] = node.range!;
      // A block of lines ends after its last line break, which must stay.
      const spelt = text.slice(start, end).trimEnd();
      if (secretsIn({ [key]: value }).length > 0) byStart.set(start, { key, value, start, end: start + spelt.length });
    },
  });
  return [...byStart.values()].sort((left, right) => left.start - right.start);
}

/** Gives the text with references in their place. No stored secret is changed, as a catalog may refer to it too. */
export async function stowSecrets(secrets: Secrets, { name, language, text }: JobSource): Promise<string> {
  const found = (language === 'sql' ? inSql : inYaml)(text).filter(({ value }) => !/\$\{[\w.-]+\}/.test(value));
  let [stowed, from] = ['', 0];
  for (const { key, value, start, end } of found) {
    const stem = ['jobs', name, key].map((part) => part.replace(/[^\w-]+/g, '-').slice(0, 64)).join('.');
    stowed += `${text.slice(from, start)}'${await referenceTo(secrets, stem, value)}'`;
    from = end;
  }
  return stowed + text.slice(from);
}

async function referenceTo(secrets: Secrets, stem: string, value: string): Promise<string> {
  const taken = await secrets.list();
  for (let n = 1; ; n++) {
    const name = n === 1 ? stem : `${stem}-${n}`;
    const reference = `\${secret_values.${name}}`;
    if (!taken.includes(name)) await secrets.set(name, value);
    if ((await secrets.resolve({ reference })).reference === value) return reference;
  }
}
