import { decodeSchema, encodeSchema, type TableSchema } from '../../format/schema.ts';
import type { FileStore } from '../../storage/file-store.ts';
import { corrupt } from '../../types/errors.ts';
import { lastNumbers, listNumbers } from './listing.ts';

/** A branch's schemas. Those read by id are remembered only as long as the handle, as DROP and CREATE reuses ids. */
export class SchemaLog {
  private readonly folder: string;
  private readonly known = new Map<number, TableSchema>();

  constructor(
    private readonly store: FileStore,
    branchFolder: string,
  ) {
    this.folder = `${branchFolder}/schema`;
  }

  path(id: number): string {
    return `${this.folder}/schema-${id}`;
  }

  ids(): Promise<number[]> {
    return listNumbers(this.store, this.folder, 'schema-');
  }

  /** Undefined if the table does not exist. */
  async latest(): Promise<TableSchema | undefined> {
    const guess = this.store.remote && (lastNumbers.get(this.folder) ?? 0);
    const [ids, guessed] = await Promise.all([this.ids(), guess === undefined ? undefined : this.find(guess)]);
    const id = ids.at(-1);
    if (id === undefined) return undefined;
    if (guess !== undefined) lastNumbers.set(this.folder, id);
    return guessed?.id === id ? guessed : this.find(id);
  }

  /** Reads the file afresh. */
  async find(id: number): Promise<TableSchema | undefined> {
    const bytes = await this.store.read(this.path(id));
    if (!bytes) return undefined;
    const schema = decodeSchema(bytes, this.path(id));
    this.known.set(id, schema);
    return schema;
  }

  async get(id: number): Promise<TableSchema> {
    const schema = this.known.get(id) ?? (await this.find(id));
    if (!schema) throw corrupt(`schema ${this.path(id)} is missing; restore it from a backup`);
    return schema;
  }

  async all(): Promise<TableSchema[]> {
    return Promise.all((await this.ids()).map((id) => this.get(id)));
  }

  /** False if another writer has taken the id. */
  async publish(schema: TableSchema): Promise<boolean> {
    const [path, bytes] = [this.path(schema.id), encodeSchema(schema)];
    const creation = await this.store.createIfAbsent(path, bytes);
    if (creation !== 'unknown') return creation === 'created';
    return (await this.store.read(path))?.equals(bytes) ?? false;
  }
}
