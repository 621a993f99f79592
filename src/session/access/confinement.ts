// Which of this machine's files a session may name.

import { realpathSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { absolutePath } from '../../catalog/location.ts';
import { remoteLocation } from '../../storage/locations.ts';
import { forbidden } from '../../types/errors.ts';

/** Spellings on whose meaning readers disagree: a step up, which may follow a link, and what only a URL's parser decodes. */
const AMBIGUOUS = /(^|[/:])\.\.(\/|$)|^file:.*([%\\?#\t\n\r]|[\0- ]$)/is;

export const isRemote = (location: string): boolean => /^(?!file:)[a-z][a-z\d+.-]+:\//i.test(location);

/** Where the path leads, whether or not its last steps exist yet. */
function destinationOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path === dirname(path) ? path : join(destinationOf(dirname(path)), basename(path));
  }
}

const withoutSlash = (url: string): string => url.replace(/\/+$/, '');

const holds = (folder: string, path: string): boolean => path === folder || path.startsWith(join(folder, sep));

export interface Folders {
  /** The session may read and write in these. */
  readonly data: readonly string[];
  /** It may run the modules in these. */
  readonly modules: readonly string[];
  /** Not folders, but the URLs of the gateways that it may use. */
  readonly clusters: readonly string[];
  /** Of saved catalogs and secrets. It is closed even where it lies within one of the others. */
  readonly home: string;
}

/** Links are followed at each check, so a path is judged by where it leads now. */
export class Confinement {
  private readonly folders: Folders;

  private readonly remote: readonly string[];

  constructor({ data, modules, clusters, home }: Folders) {
    this.remote = data.flatMap((location) => remoteLocation(location) ?? []);
    this.folders = {
      data: data.filter((location) => !isRemote(location)).map(absolutePath),
      modules: modules.map(absolutePath),
      clusters: clusters.map(withoutSlash),
      home,
    };
  }

  requirePath(location: string): void {
    if (this.permits(location, this.folders.data)) return;
    throw forbidden(
      `'${location}' is outside the folders that this session may use; name a path in the warehouse, without '..', or start the server with --allow-path`,
    );
  }

  /** Whether the operator has named this place in an object store, or one around it. */
  holdsRemote(location: string): boolean {
    const place = remoteLocation(location);
    return place !== undefined && this.remote.some((folder) => `${place}/`.startsWith(`${folder}/`));
  }

  requireModule(location: string): void {
    if (this.permits(location, this.folders.modules)) return;
    throw forbidden(
      `this session may not run the module '${location}'; create the function with 'lochan sql' on the server, or start the server with --allow-modules`,
    );
  }

  requireCluster(url: string): void {
    if (this.folders.clusters.includes(withoutSlash(url))) return;
    throw forbidden(
      'this session may not use that cluster; start the server with --allow-cluster and the URL of its gateway',
    );
  }

  private permits(location: string, folders: readonly string[]): boolean {
    if (isRemote(location) || AMBIGUOUS.test(location)) return false;
    const path = destinationOf(absolutePath(location));
    const home = destinationOf(this.folders.home);
    // A folder that was allowed by name may lie within the home.
    return folders
      .map(destinationOf)
      .some((folder) => holds(folder, path) && (!holds(home, path) || isBelow(home, folder)));
  }
}

const isBelow = (folder: string, path: string): boolean => path !== folder && holds(folder, path);
