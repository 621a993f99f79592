import type { Options } from './options.ts';

/** What stands in for a secret wherever one could be shown. */
const MASK = '******';

const SECRET_KEY =
  /passw(or)?d|secret|(?<!^security\.machine-)credential|token$|(api|access|account|service|private)[._-]?key|keystore\.key$|jaas|auth-params|^header\.authorization$/i;
/** The names of these options hold a column's, which may well be `password`. */
const ABOUT_A_COLUMN = /^(fields|file-index)\.|#/;
const SECRET_REFERENCE = /^\$\{secret_values\.[^}]+\}$/;
const URL_PASSWORD = /(?<=:\/\/[^/:@\s]*:)[^/\s]+(?=@)/g;

export function isSecretOption(key: string): boolean {
  return SECRET_KEY.test(key) && !ABOUT_A_COLUMN.test(key);
}

/** The secrets that stand in the options as plain text. A reference to a stored secret is not one. */
export function secretsIn(options: Options): string[] {
  return Object.entries(options).flatMap(([key, value]) =>
    (isSecretOption(key) ? [value] : (value.match(URL_PASSWORD) ?? [])).filter(
      (secret) => secret !== '' && !SECRET_REFERENCE.test(secret),
    ),
  );
}

export function maskOptions(options: Options): Options {
  return Object.fromEntries(
    Object.entries(options).map(([key, value]) => [key, maskText(value, secretsIn({ [key]: value }))]),
  );
}

export function maskText(text: string, secrets: Iterable<string>): string {
  const longestFirst = [...secrets].sort((left, right) => right.length - left.length);
  return longestFirst.reduce((masked, secret) => masked.replaceAll(secret, MASK), text);
}
