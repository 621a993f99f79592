import { invalid } from '../../types/errors.ts';

/** File systems allow 255 bytes, and a name gets a prefix and, while it is written, a temporary suffix. */
const MAX_BYTES = 200;

/** For a new tag, branch or consumer, whose name becomes part of a file's. */
export function checkName(what: 'tag' | 'branch' | 'consumer', name: string): void {
  if (name.trim() === '') throw invalid(`a ${what}'s name cannot be blank`);
  if (Buffer.byteLength(name) > MAX_BYTES) throw invalid(`a ${what}'s name cannot be longer than ${MAX_BYTES} bytes`);
  // Lists of tags and branches are separated by commas, and `$` ends a branch's name within a table's.
  const [forbidden] =
    { tag: /[/\\,\p{Cc}]/u, branch: /[/\\,$\p{Cc}]/u, consumer: /[/\\\p{Cc}]/u }[what].exec(name) ?? [];
  if (forbidden) throw invalid(`the ${what} name ${JSON.stringify(name)} cannot contain ${JSON.stringify(forbidden)}`);
}
