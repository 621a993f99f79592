import { corrupt, LochanError, messageOf } from '../../types/errors.ts';
import { systemProblem } from '../../types/system-problem.ts';

/** What to tell of anything that a decoder throws. */
export function unreadable(format: string, path: string, cause: unknown): LochanError {
  if (cause instanceof LochanError) return cause;
  if ((cause as NodeJS.ErrnoException).syscall === undefined)
    return corrupt(`the ${format} file ${path} is damaged: ${messageOf(cause)}; restore it from a backup`, { cause });
  return new LochanError('unavailable', `cannot read the ${format} file ${path}: ${systemProblem(cause)}`, { cause });
}
