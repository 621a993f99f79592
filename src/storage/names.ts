import { invalid } from '../types/errors.ts';

/** File systems allow 255 bytes, and a name also stands in those of temporary files. */
const MAX_NAME_BYTES = 200;

/** A name becomes that of a file or folder, so it must be one step of a path. Leading dots are Lochan's own. */
export function requireSafeName(name: string, what: string): string {
  const problem =
    name.trim() === ''
      ? 'be blank'
      : name.startsWith('.')
        ? 'start with a dot'
        : /[/\\\p{Cc}\p{Cs}]/u.test(name)
          ? 'contain a slash or a control character'
          : Buffer.byteLength(name) > MAX_NAME_BYTES && `be longer than ${MAX_NAME_BYTES} bytes`;
  if (problem) throw invalid(`the name of a ${what} cannot ${problem}: ${JSON.stringify(name.slice(0, 60))}`);
  return name;
}
