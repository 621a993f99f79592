import { realpath } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { remoteLocation } from '../storage/locations.ts';
import { invalid, unsupported } from '../types/errors.ts';

/** The absolute form of a local path or `file:` location. Like Java, it decodes no percent signs. */
export function absolutePath(location: string): string {
  const scheme = /^([a-z][a-z\d+.-]+):\//i.exec(location)?.[1];
  if (scheme && scheme.toLowerCase() !== 'file') {
    if (location.startsWith('//', scheme.length + 1)) {
      throw unsupported(`storage at ${scheme}://, as opposed to a local disk,`, { remedy: 'give a local path' });
    }
    throw invalid(`a remote location starts with ${scheme}:// and its bucket or host, so this one lacks a slash`);
  }
  if (location.trim() === '' || location.includes('\0')) throw invalid('a path cannot be blank or contain U+0000');
  const path = location.replace(/^file:(\/\/(localhost)?(?=\/))?/i, '');
  // A URI has a slash before the drive's letter.
  return resolve(process.platform === 'win32' ? path.replace(/^\/(?=[a-z]:)/i, '') : path);
}

/** One spelling for each place, whether or not it exists yet. */
export async function canonicalPath(location: string): Promise<string> {
  const remote = remoteLocation(location);
  if (remote !== undefined) return remote;
  const path = absolutePath(location);
  return realpath(path).catch(async () => join(await canonicalPath(dirname(path)), basename(path)));
}
