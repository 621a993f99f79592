import { requireSafeName } from '../../storage/names.ts';
import { invalid } from '../../types/errors.ts';

/** Lists of tags and branches are separated by commas, and `$` ends a branch's name within a table's. */
const SEPARATORS = { tag: /,/, branch: /[,$]/ };

/** For a new tag or branch, whose name becomes part of a file's. */
export function checkName(what: 'tag' | 'branch', name: string): void {
  const [separator] = SEPARATORS[what].exec(requireSafeName(name, what)) ?? [];
  if (separator) throw invalid(`the name of a ${what} cannot contain '${separator}': ${JSON.stringify(name)}`);
}
