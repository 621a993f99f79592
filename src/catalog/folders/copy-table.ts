// Copies a table within an object store. Its schemas come last, since a folder without them is no table.
import type { FileStore } from '../../storage/file-store.ts';
import type { Copies, ListedFile } from '../../storage/remote/client.ts';
import { allDone } from '../../types/all-done.ts';

/** The files that get new content under their old name. */
const REWRITTEN = /(^|\/)(snapshot|changelog|tag|consumer|schema)\/[^/]+$/;

const isSchema = ({ name }: ListedFile): boolean => name.startsWith('schema/');

/** Makes the target equal the source but for the schemas. A second call copies only what may have changed. */
export async function copyContents(store: FileStore, copies: Copies, from: string, to: string): Promise<void> {
  const [source, target] = await Promise.all([copies.listTree(from), copies.listTree(to)]);
  const [names, copied] = [new Set(source.map(({ name }) => name)), new Map(target.map((file) => [file.name, file]))];
  const isCopied = ({ name, size, modified }: ListedFile): boolean =>
    copied.get(name)?.size === size && (!REWRITTEN.test(name) || copied.get(name)!.modified > modified);
  await allDone<unknown>([
    ...source
      .filter((file) => !isSchema(file) && !isCopied(file))
      .map(({ name, size }) =>
        copies.copy(`${from}/${name}`, `${to}/${name}`, size).catch(async (error) => {
          // Expiry, or a writer that has lost a race, may have taken the file since the listing.
          if (await store.status(`${from}/${name}`)) throw error;
        }),
      ),
    ...target
      .filter((file) => !isSchema(file) && !names.has(file.name))
      .map(({ name }) => store.delete(`${to}/${name}`)),
  ]);
}

/** The newest comes first, so that nobody opens the table under an older one. It never replaces a schema. */
export async function copySchemas(store: FileStore, from: string, to: string): Promise<void> {
  const names = (await store.list(`${from}/schema`)).map(({ name }) => name);
  const copy = async (name: string): Promise<void> => {
    const bytes = await store.read(`${from}/schema/${name}`);
    for (let tries = 0; bytes && tries < 2; tries++) {
      if ((await store.createIfAbsent(`${to}/schema/${name}`, bytes)) !== 'unknown') return;
    }
  };
  const [newest, ...others] = names.sort((left, right) => right.localeCompare(left, 'en', { numeric: true }));
  if (newest !== undefined) await copy(newest);
  await allDone(others.map(copy));
}
