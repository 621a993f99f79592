// What responses say of databases, tables and views alike.

import { serviceOf } from '../../storage/locations.ts';
import { sha256 } from '../../types/digest.ts';

/** Nothing stores an id, so it is made from what tells the thing apart. */
export function idOf(...marks: (string | number)[]): string {
  const hex = sha256(JSON.stringify(marks));
  return hex.slice(0, 32).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

/** Without a scheme, a client might look for a local path on its default file system. */
export function locationOf(path: string): string {
  return serviceOf(path) === undefined ? `file://${path}` : path;
}

/** Tokens name no user. Java copies these members into options, where none may be null. */
export function auditOf(createdAt: number, updatedAt: number): object {
  return { owner: '', createdAt, createdBy: '', updatedAt, updatedBy: '' };
}
