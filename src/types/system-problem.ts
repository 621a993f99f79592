import { messageOf } from './errors.ts';

const FREE_SPACE = 'free some space on that disk';
const PERMIT = 'change its permissions, or run as a user who has them';

const REMEDIES: Readonly<Record<string, string>> = {
  EACCES: PERMIT,
  EPERM: PERMIT,
  ENOSPC: FREE_SPACE,
  EDQUOT: `${FREE_SPACE}, or raise the quota`,
  EROFS: 'mount it for writing, or choose another folder',
  EMFILE: "raise the limit with 'ulimit -n'",
  ENOTDIR: 'a part of that path is a file',
  EISDIR: 'name a file, not a folder',
};

/** Why a call on a file failed and what to do, for a message that has named the file. */
export function systemProblem(error: unknown): string {
  const { code = '', syscall } = error as NodeJS.ErrnoException;
  if (syscall === undefined) return messageOf(error);
  if (code === 'ENOENT') return 'it does not exist';
  const reason = messageOf(error).replace(/, \w+( '.*)?$/s, '');
  return Object.hasOwn(REMEDIES, code) ? `${reason}; ${REMEDIES[code]}` : reason;
}
