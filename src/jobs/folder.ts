import { sha256 } from '../types/digest.ts';

const PLAIN_NAME = /^[a-z0-9][a-z0-9._-]{0,79}$/;

/** A job's checkpoint lives in the warehouse that it fills, so that neither outlasts the other. */
export function jobFolder(warehouse: string, name: string): string {
  if (PLAIN_NAME.test(name)) return `${warehouse}/.jobs/${name}`;
  // Any text can name a job, and some file systems ignore letter case.
  const stem = name
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .slice(0, 60);
  return `${warehouse}/.jobs/${stem}~${sha256(name).slice(0, 12)}`;
}
