import { isDeepStrictEqual } from 'node:util';
import { LRUCache } from 'lru-cache';
import type { JsonObject } from '../../format/json.ts';
import type { FileStore } from '../../storage/file-store.ts';
import { isStoreOption, openStore } from '../../storage/open-store.ts';
import { renewing } from '../../storage/remote/credentials.ts';
import { findTable, type Table, type TableContext } from '../../table/table.ts';
import { invalid } from '../../types/errors.ts';
import type { Options } from '../../types/options.ts';
import type { ObjectId } from '../catalog.ts';
import { canonicalPath } from '../location.ts';
import { objectRoute, offered, type RestApi, unless, withoutNulls } from './api.ts';
import { RestAuthority } from './authority.ts';
import { restOptions } from './options.ts';
import { optionsOf, requirePaimonTable } from './protocol/tables.ts';

interface Listing {
  readonly tableId: string | undefined;
  readonly path: string;
  /** Its files are reached with the user's own credentials. */
  readonly isExternal: boolean;
}

/** Opens the tables that a server lists: their files in storage, with the server as their authority. */
export class RestTables {
  /** A table with credentials of its own has a store of its own, and with that its caches. */
  private readonly vendedStores = new LRUCache<string, FileStore>({ max: 1000 });
  private readonly lastListings = new LRUCache<string, Listing>({ max: 1000 });

  constructor(
    private readonly api: RestApi,
    private readonly host: TableContext,
  ) {}

  /** Throws for a table that is not Paimon's. */
  listing(id: ObjectId): Promise<Listing | undefined> {
    const read = (json: JsonObject): Listing => {
      requirePaimonTable(`${id.database}.${id.name}`, optionsOf(json.object('schema')));
      const isExternal = json.raw('isExternal') === true;
      return { tableId: json.optional('id', json.text), path: json.text('path'), isExternal };
    };
    return unless(404, this.api.get(objectRoute('table', id), read), undefined);
  }

  /** `name` is what messages call it. */
  async open(id: ObjectId, name = `${id.database}.${id.name}`): Promise<Table | undefined> {
    const key = JSON.stringify(id, ['database', 'name']);
    const last = this.lastListings.get(key);
    // A table is nearly always where it was, so its files are read while the server confirms that.
    const presumed = last && this.openAt(id, last, name).catch(() => undefined);
    const listing = await this.listing(id);
    this.lastListings.set(key, listing);
    if (!listing) return undefined;
    const table = (isDeepStrictEqual(listing, last) && (await presumed)) || (await this.openAt(id, listing, name));
    if (table || !(await this.listing(id))) return table;
    throw invalid(
      `the catalog keeps table ${name} at ${listing.path}, but this machine finds no table there; check the catalog's storage options, or mount that folder`,
    );
  }

  private async openAt(id: ObjectId, listing: Listing, name: string): Promise<Table | undefined> {
    const path = await canonicalPath(listing.path);
    const store = await this.storeOf(id, { ...listing, path });
    const authority = new RestAuthority(this.api, id, listing.tableId);
    return findTable({ ...this.host, store, authority }, { path, name });
  }

  private async storeOf(id: ObjectId, { tableId, path, isExternal }: Listing): Promise<FileStore> {
    const { api, host } = this;
    if (isExternal || !restOptions.dataToken.read(api.options)) return openStore(path, api.options, host);
    const key = JSON.stringify([tableId, path, id.database, id.name]);
    const known = this.vendedStores.get(key);
    if (known) return known;
    const token = renewing('the catalog', host.environment, () =>
      api.get([...objectRoute('table', id), 'token'], (json) => ({
        options: this.withToken(withoutNulls(offered(json.object('token')))),
        expires: json.number('expiresAtMillis'),
      })),
    );
    const store = await openStore(path, async () => (await token.get()).options, host);
    this.vendedStores.set(key, store);
    return store;
  }

  private withToken(token: Options): Options {
    const options = { ...this.api.options, ...token };
    const endpoint = restOptions.ossEndpoint.read(options);
    const own = Object.entries(options).filter(([key]) => isStoreOption(key));
    return { ...Object.fromEntries(own), ...(endpoint && { 'fs.oss.endpoint': endpoint }) };
  }
}
