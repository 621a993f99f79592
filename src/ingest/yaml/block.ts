// One block of a pipeline as options. References are replaced here, after parsing, so that a value stays a value.
import type { Secrets } from '../../catalog/secrets.ts';
import { rethrowAt } from '../../sql/bind/resolve-names.ts';
import { invalid, messageOf, type Position } from '../../types/errors.ts';
import type { Option, OptionGroup, Options } from '../../types/options.ts';
import { didYouMean } from '../../types/suggest.ts';
import { at, type Setting, type Text } from './document.ts';

export interface References {
  readonly variables: ReadonlyMap<string, string>;
  readonly secrets: Pick<Secrets, 'resolve'>;
}

const REFERENCE = /\$\{([\w.-]+)\}/g;
const isSecret = (name: string): boolean => name.startsWith('secret_values.');

/** The values of all the references in the text. Throws at one that has none. */
export async function valuesIn(
  key: string,
  { text, at: position }: Text,
  { variables, secrets }: References,
): Promise<Map<string, string>> {
  const values = new Map<string, string>();
  for (const [reference, name] of text.matchAll(REFERENCE)) {
    const value =
      variables.get(name!) ??
      (await secrets.resolve({ [key]: reference }).catch((error) => rethrowAt(error, position)))[key]!;
    values.set(name!, value);
  }
  return values;
}

export class Block {
  private constructor(
    private readonly owner: Setting,
    private readonly settings: ReadonlyMap<string, Setting>,
    /** The settings that are one value, with references replaced. */
    readonly options: Options,
  ) {}

  /** The values of the keys that `raw` matches are left to `setting`. Those that `stored` matches keep their references to secrets. */
  static async read(
    owner: Setting,
    references: References,
    keys: { raw?: RegExp; stored?: RegExp } = {},
  ): Promise<Block> {
    const settings = owner.block();
    const options = new Map<string, string>();
    for (const setting of settings) {
      const { key } = setting;
      if (keys.raw?.test(key) || (setting.isBlank && key !== 'password')) continue;
      const written = setting.text();
      const values = await valuesIn(key, written, references);
      const keeps = (name: string): boolean => isSecret(name) && keys.stored?.test(key) === true;
      const value = written.text.replace(REFERENCE, (reference, name) => (keeps(name) ? reference : values.get(name)!));
      // From here on, a password is masked wherever it would be shown.
      if (!value.includes('${')) await references.secrets.resolve({ [key]: value });
      options.set(key, value);
    }
    return new Block(owner, new Map(settings.map((setting) => [setting.key, setting])), Object.fromEntries(options));
  }

  get keys(): string[] {
    return [...this.settings.keys()];
  }

  setting(key: string): Setting | undefined {
    const setting = this.settings.get(key);
    return setting?.isBlank ? undefined : setting;
  }

  placeOf(key: string): Position {
    return (this.settings.get(key) ?? this.owner).at;
  }

  get<T>(option: Option<T>): T {
    const key = [option.key, ...(option.aliases ?? [])].find((name) => this.settings.has(name));
    return at(this.placeOf(key ?? ''), () => option.read(this.options));
  }

  /** What `read` makes of the option's value, which must be given. */
  require<T, Result>(option: Option<T | undefined>, read: (value: T) => Result): Result {
    return at(this.placeOf(option.key), () => {
      const value = this.get(option);
      if (value === undefined) throw invalid(`'${this.owner.key}' needs the key '${option.key}'`);
      return read(value);
    });
  }

  /** The options that start with the option's key up to its placeholder, without that part. */
  under({ key }: Option<unknown>): Options {
    const prefix = key.slice(0, key.indexOf('<'));
    return Object.fromEntries(
      Object.entries(this.options).flatMap(([name, value]) =>
        name.startsWith(prefix) ? [[name.slice(prefix.length), value]] : [],
      ),
    );
  }

  /** Runs a check that knows nothing of places. Its error gets that of the key, or else the value, that it quotes. */
  locating<T>(check: () => T, prefix = ''): T {
    try {
      return check();
    } catch (error) {
      const quoted = [...messageOf(error).matchAll(/'([^'\s]+)'/g)].map(([, text]) => text!);
      const keys = this.keys.filter((key) => key.startsWith(prefix));
      const named = quoted.map((text) => prefix + text).find((key) => keys.includes(key));
      return rethrowAt(error, this.placeOf(named ?? keys.find((key) => quoted.includes(this.options[key]!)) ?? ''));
    }
  }

  /** Refuses a malformed value, and a key that is neither declared nor `tolerated`. */
  check(group: OptionGroup, tolerated: (key: string, declared: readonly string[]) => boolean = () => false): void {
    const declared = Object.values(group).flatMap(({ key, aliases = [] }) => [key, ...aliases]);
    const prefixes = declared.flatMap((key) => (key.includes('<') ? key.slice(0, key.indexOf('<')) : []));
    for (const key of this.keys) {
      if (declared.includes(key) || prefixes.some((prefix) => key.startsWith(prefix)) || tolerated(key, declared))
        continue;
      const completed = prefixes.map(
        (prefix) =>
          prefix +
          key
            .split('.')
            .slice(prefix.split('.').length - 1)
            .join('.'),
      );
      const remedy = didYouMean(key, [...declared, ...completed]) || `; it takes ${declared.join(', ')}`;
      throw invalid(`${this.owner.key ? `'${this.owner.key}'` : 'a pipeline'} has no key '${key}'${remedy}`, {
        position: this.placeOf(key),
      });
    }
    for (const option of Object.values(group)) this.get(option);
  }
}
