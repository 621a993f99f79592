// The checkpoints and savepoints that Flink writes for one job: a folder for each run, named by that run's id.
import type { FileStore } from '../storage/file-store.ts';

export interface SavedState {
  /** As Flink takes it. */
  readonly uri: string;
  readonly isSavepoint: boolean;
}

export class SavedStates {
  constructor(
    private readonly store: FileStore,
    readonly folder: string,
  ) {}

  uri(...steps: string[]): string {
    return [this.folder.startsWith('/') ? `file:${this.folder}` : this.folder, ...steps].join('/');
  }

  /** The last one that the run has completed. */
  async latest(run: string): Promise<SavedState | undefined> {
    let latest: (SavedState & { readonly modified: number }) | undefined;
    const names = (await this.store.list(`${this.folder}/${run}`)).map(({ name }) => name);
    // Times may be equal, and then a savepoint comes after the checkpoints.
    for (const name of names.sort((left, right) => left.localeCompare(right, 'en', { numeric: true }))) {
      if (!/^(chk|savepoint)-/.test(name)) continue;
      const status = await this.store.status(`${this.folder}/${run}/${name}/_metadata`);
      if (status && status.modified >= (latest?.modified ?? 0))
        latest = { uri: this.uri(run, name), isSavepoint: name.startsWith('savepoint'), modified: status.modified };
    }
    return latest;
  }

  async runs(): Promise<string[]> {
    return (await this.store.list(this.folder)).map(({ name }) => name);
  }

  remove(run: string): Promise<void> {
    return this.store.deleteTree(`${this.folder}/${run}`);
  }
}
