import type { FileStore } from '../storage/file-store.ts';
import { invalid } from '../types/errors.ts';
import type { Options } from '../types/options.ts';
import { maskText, secretsIn } from '../types/secrecy.ts';
import { type DocumentKind, type Documents, objectKind, PrivateDocuments } from './documents.ts';

const PREFIX = 'secret_values.';
/** Masking a letter or two wherever they occur would ruin a message, and give them away besides. */
const SHORTEST_MASKED = 4;
const NAME = /^[\w-]+(\.[\w-]+)*$/;

const WRAPPED = objectKind('secret', (json) => json.text('value'));
/** A file without a version holds the value alone. */
const SAVED_SECRET: DocumentKind = {
  ...WRAPPED,
  check: (value) => WRAPPED.check(typeof value === 'string' ? { value } : value),
};

/** The values behind `${secret_values.name}`. Scripts and catalogs hold only the references. */
export class Secrets {
  private readonly documents: Documents<{ value: string }>;
  private readonly used = new Set<string>();

  constructor(store: FileStore, home: string) {
    this.documents = new PrivateDocuments(store, `${home}/secrets`, SAVED_SECRET);
  }

  async set(name: string, value: string): Promise<void> {
    if (typeof value !== 'string' || value === '') throw invalid(`the secret '${name}' needs a value`);
    await this.documents.replace(bareName(name), { value });
  }

  /** The names of the stored secrets. */
  async list(): Promise<string[]> {
    return (await this.documents.names()).sort();
  }

  /** False if there was no such secret. */
  async remove(name: string): Promise<boolean> {
    return this.documents.delete(bareName(name));
  }

  /** @internal The options with their references replaced, for the moment at which a connection is made. */
  async resolve(options: Options): Promise<Options> {
    const resolved: Record<string, string> = { ...options };
    for (const secret of secretsIn(options)) this.used.add(secret);
    for (const [key, value] of Object.entries(options)) {
      const parts = value.split(/\$\{([\w.-]+)\}/);
      for (let i = 1; i < parts.length; i += 2) parts[i] = await this.lookUp(parts[i]!, key);
      resolved[key] = parts.join('');
    }
    return resolved;
  }

  /** @internal The text without any secret that `resolve` has seen. */
  mask(text: string): string {
    return maskText(
      text,
      [...this.used].filter((secret) => secret.length >= SHORTEST_MASKED),
    );
  }

  private async lookUp(reference: string, key: string): Promise<string> {
    if (!reference.startsWith(PREFIX)) {
      throw invalid(`option '${key}' uses the variable '${reference}', which has no value; pass it with --var`);
    }
    const name = bareName(reference);
    const variable = `LOCHAN_SECRET_${name.toUpperCase().replace(/\W/g, '_')}`;
    const value = process.env[variable] || (await this.documents.find(name))?.value;
    if (value === undefined) {
      throw invalid(
        `there is no secret '${name}' for option '${key}'; run 'lochan secret set ${name}' or set ${variable}`,
      );
    }
    this.used.add(value);
    return value;
  }
}

function bareName(name: string): string {
  if (!NAME.test(name)) throw invalid("a secret's name has letters, digits, _ and -, with dots between its parts");
  return name.startsWith(PREFIX) ? name.slice(PREFIX.length) : name;
}
