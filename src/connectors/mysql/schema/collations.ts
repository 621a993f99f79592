import type { Encoding } from './parse/statement.ts';

/** The character sets whose default collation is not `general`. */
const DEFAULT_LANGUAGES: Readonly<Record<string, readonly string[]>> = {
  chinese: ['big5', 'gb2312', 'gbk', 'gb18030'],
  japanese: ['ujis', 'sjis', 'cp932', 'eucjpms'],
  swedish: ['dec8', 'latin1', 'swe7'],
  english: ['hp8'],
  thai: ['tis620'],
  korean: ['euckr'],
  turkish: ['latin5'],
  '0900_ai': ['utf8mb4'],
};

/** The character sets with characters of 2, 3 and 4 bytes at most. */
const WIDE_CHARSETS = [
  ['big5', 'cp932', 'euckr', 'gb2312', 'gbk', 'sjis', 'ucs2'],
  ['eucjpms', 'ujis', 'utf8mb3'],
  ['gb18030', 'utf16', 'utf16le', 'utf32', 'utf8mb4'],
];

export function mostBytesPerCharacter(charset: string): number {
  return WIDE_CHARSETS.findIndex((charsets) => charsets.includes(charset)) + 2;
}

export function charsetOf(collation: string): string {
  return collation.split('_')[0]!;
}

/** The collation that an encoding comes to, where `inherited` is that of what holds it. */
export function collationOf({ charset, collation }: Encoding, inherited: string): string {
  if (collation !== undefined) return modernName(collation);
  if (charset === undefined || charset === 'default') return inherited;
  if (charset === 'binary') return charset;
  const language = Object.keys(DEFAULT_LANGUAGES).find((name) => DEFAULT_LANGUAGES[name]!.includes(charset));
  return modernName(`${charset}_${language ?? 'general'}_ci`);
}

export function modernName(collation: string): string {
  return collation.replace(/^utf8_/, 'utf8mb3_');
}
