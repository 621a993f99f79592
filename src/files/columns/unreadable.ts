import { corrupt, LochanError, messageOf } from '../../types/errors.ts';

/** What to tell of anything that a decoder throws. */
export function unreadable(format: string, path: string, cause: unknown): LochanError {
  if (cause instanceof LochanError) return cause;
  const { code, syscall } = cause as NodeJS.ErrnoException;
  if (syscall === undefined)
    return corrupt(`the ${format} file ${path} is damaged: ${messageOf(cause)}; restore it from a backup`, { cause });
  const reason = code === 'ENOENT' ? 'it does not exist' : messageOf(cause);
  return new LochanError('unavailable', `cannot read the ${format} file ${path}: ${reason}`, { cause });
}
