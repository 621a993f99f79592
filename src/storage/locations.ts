import { invalid } from '../types/errors.ts';

const REMOTE = /^([a-z][a-z\d+.-]+):\/\/([^/]*)(.*)$/is;

/** The scheme and bucket or host of a remote location, such as `s3://bucket`; undefined for a local one. */
export function serviceOf(location: string): string | undefined {
  const [, scheme, authority] = REMOTE.exec(location) ?? [];
  return scheme === undefined || scheme.toLowerCase() === 'file' ? undefined : `${scheme.toLowerCase()}://${authority}`;
}

/** One spelling for each remote place: without empty steps, dots or a slash at the end. */
export function remoteLocation(location: string): string | undefined {
  const service = serviceOf(location);
  if (service === undefined) return undefined;
  const [, scheme, authority = '', path = ''] = REMOTE.exec(location)!;
  if (/:.*@/s.test(location.slice(`${scheme}://`.length)) && /[:@]/.test(authority.replace(/:\d+$/, ''))) {
    throw invalid(`a location at ${scheme}:// cannot hold credentials; give them as options`);
  }
  const steps: string[] = [];
  for (const step of path.split('/')) {
    if (step === '..') steps.pop();
    else if (step !== '' && step !== '.') steps.push(step);
  }
  return [service, ...steps].join('/');
}
