// A stand-in for the legacy DLF, after the routes and models of its SDK. Alibaba's own signer judges each signature.
import '../../scripts/no-cloud.ts';
import { createHash } from 'node:crypto';
import openApi from '@alicloud/openapi-util';
import { standIn } from './stand-in.ts';

export const DLF_KEYS = { keyId: 'LTAIdlfTestKey', secret: 'dlf-s3cret' };
const CATALOG = 'shop';
const PAGE_SIZE = 2;

const json = (status: number, content: object) => ({ status, body: JSON.stringify(content) });
export const dlfError = (status: number, Code: string, Message = Code) =>
  json(status, { Success: false, Code, Message });

function page(member: string, items: unknown[], { NextPageToken }) {
  const [start, end] = [Number(NextPageToken || 0), Number(NextPageToken || 0) + PAGE_SIZE];
  return { [member]: items.slice(start, end), NextPageToken: end < items.length ? String(end) : '' };
}

export async function startDlf() {
  const [databases, tables, locks, nonces] = [new Map(), new Map(), new Map(), new Set()];
  const dlf = { databases, tables, locks, intercept: (_action: string, proceed) => proceed() };
  const nameOf = ({ DatabaseName, TableName }) => `${DatabaseName}.${TableName}`.toLowerCase();
  const namesIn = (database) =>
    [...tables.values()].flatMap((table) => (table.DatabaseName === database ? table.TableName : []));
  const add = (table) => {
    if (!databases.has(table.DatabaseName)) return 'NoSuchObject';
    if (tables.has(nameOf(table))) return 'AlreadyExists';
    tables.set(nameOf(table), { ...table, TableName: table.TableName.toLowerCase() });
    return {};
  };
  const onTable = (act) => (given) => (tables.has(nameOf(given)) ? act(nameOf(given), given) : 'NoSuchObject');
  const onDatabase = (act) => (given) => (databases.has(given.Name) ? act(given.Name) : 'NoSuchObject');
  let lockIds = 0;

  /** Each gives its result, or an error code. */
  const routes = {
    'ListDatabases GET /list': (given) => page('Databases', [...databases.values()], given),
    'GetDatabase GET ': onDatabase((name) => ({ Database: databases.get(name) })),
    'CreateDatabase POST ': ({ DatabaseInput: input }) =>
      databases.has(input.Name) ? 'AlreadyExists' : databases.set(input.Name, input) && {},
    'DeleteDatabase DELETE ': onDatabase((name) =>
      namesIn(name).length > 0 ? 'InvalidOperation' : databases.delete(name) && {},
    ),
    'ListTableNames GET /tables/names': (given) => page('TableNames', namesIn(given.DatabaseName), given),
    'GetTable GET /tables': onTable((name) => ({ Table: tables.get(name) })),
    'CreateTable POST /tables': ({ DatabaseName, TableInput }) => add({ ...TableInput, DatabaseName }),
    'UpdateTable PUT /tables': onTable((name, { TableInput }) => tables.set(name, TableInput) && {}),
    'DeleteTable DELETE /tables': onTable((name) => tables.delete(name) && {}),
    'RenameTable PUT /tables/rename': onTable((name, { TableInput }) => {
      const added = add(TableInput);
      return typeof added === 'string' ? added : tables.delete(name) && {};
    }),
    'CreateLock POST /tables/locks': ({ LockObjList: [table] }) => {
      const isFree = ![...locks.values()].includes(nameOf(table));
      if (isFree) locks.set(++lockIds, nameOf(table));
      return { LockStatus: { LockId: isFree ? lockIds : 0, LockState: isFree ? 'ACQUIRED' : 'NOT_ACQUIRED' } };
    },
    'UnLock DELETE /tables/locks': ({ LockId }) => (locks.delete(Number(LockId)) ? {} : 'NoSuchObject'),
  };

  const { endpoint, requests } = await standIn(({ method, path, query, headers, body }) => {
    const payload = createHash('sha256').update(body).digest('hex');
    const request = { method, pathname: path, query, headers };
    const expected = openApi.default.getAuthorization(
      request,
      'ACS3-HMAC-SHA256',
      payload,
      DLF_KEYS.keyId,
      DLF_KEYS.secret,
    );
    if (headers.authorization !== expected) return dlfError(400, 'SignatureDoesNotMatch', headers.authorization);
    if (nonces.has(headers['x-acs-signature-nonce'])) return dlfError(400, 'SignatureNonceUsed');
    nonces.add(headers['x-acs-signature-nonce']);

    const action = headers['x-acs-action'];
    const route = routes[`${action} ${method} ${path.replace('/api/metastore/catalogs/databases', '')}`];
    if (!route || headers['x-acs-version'] !== '2020-07-10') return dlfError(404, 'InvalidAction.NotFound');
    const given = body.length > 0 ? JSON.parse(body) : query;
    if (action !== 'UnLock' && (given.LockObjList?.[0] ?? given).CatalogId !== CATALOG)
      return dlfError(404, 'NoSuchObject', 'No such catalog');
    return dlf.intercept(action, () => {
      const result = route(given);
      return typeof result === 'string' ? dlfError(400, result) : json(200, { Success: true, Code: 'OK', ...result });
    });
  });
  const options = {
    metastore: 'dlf',
    'dlf.catalog.id': CATALOG,
    'dlf.catalog.endpoint': endpoint,
    'dlf.catalog.accessKeyId': DLF_KEYS.keyId,
    'dlf.catalog.accessKeySecret': DLF_KEYS.secret,
  };
  return Object.assign(dlf, { requests, options });
}
