// Branches and tags share files, so a file may go only when no part of the whole table needs it.

import { decodeSnapshot, type Snapshot } from '../../format/snapshot.ts';
import { overlapped } from '../../storage/read-ahead.ts';
import { corrupt, hasKind } from '../../types/errors.ts';
import { backOff } from '../commit/commit.ts';
import { listBranches } from '../log/branches.ts';
import { listNumbers } from '../log/listing.ts';
import { deltaEntries } from '../log/live-files.ts';
import { MAIN_BRANCH } from '../log/paths.ts';
import { listTags } from '../log/tags.ts';
import { requireSupport } from '../options/support.ts';
import { findTable, type Table } from '../table.ts';
import {
  changelogFiles,
  entryFiles,
  indexFiles,
  manifestFiles,
  preloaded,
  referencedFiles,
  walkSnapshots,
} from './references.ts';

const ATTEMPTS = 6;

/** Gathers the paths that snapshots need. It reads each snapshot once, and of a run of them only what each adds. */
export class FileSurvey {
  readonly paths = new Set<string>();
  private readonly surveyed = new Set<string>();

  /** The branch's tags, its snapshots from `firstId` on, and the changelogs that have outlived theirs. */
  async addBranch(branch: Table, firstId = 0): Promise<void> {
    let previous: Snapshot | undefined;
    const ids = (await branch.snapshots.ids()).filter((id) => id >= firstId);
    for await (const snapshot of walkSnapshots(branch, ids)) {
      const parent = snapshot && previous?.id === snapshot.id - 1 ? previous : undefined;
      previous = snapshot && (parent || !(await branch.snapshots.isStray(snapshot.id))) ? snapshot : undefined;
      if (previous) await this.addSnapshot(branch, previous, parent);
    }
    const tagged = (await listTags(branch)).map(({ tag }) => tag.snapshot).filter(({ id }) => id >= firstId);
    const unseen = tagged.filter(({ deltaManifestList }) => !this.surveyed.has(deltaManifestList));
    for await (const snapshot of preloaded(branch, unseen)) await this.addSnapshot(branch, snapshot);
    for (const { id, path } of await keptChangelogs(branch)) {
      if (id >= firstId) await this.addKeptChangelog(branch, path);
    }
  }

  /** `parent` is the snapshot before it, if that has been added. */
  async addSnapshot(branch: Table, snapshot: Snapshot, parent?: Snapshot): Promise<void> {
    if (this.surveyed.has(snapshot.deltaManifestList)) return;
    if (parent) {
      await this.addDelta(branch, snapshot);
      this.add(await changelogFiles(branch, snapshot));
      if (snapshot.indexManifest !== parent.indexManifest) this.add(await indexFiles(branch, snapshot));
    } else {
      this.add(await referencedFiles(branch, snapshot));
    }
    this.surveyed.add(snapshot.deltaManifestList);
  }

  private async addDelta(branch: Table, snapshot: Snapshot): Promise<void> {
    this.add(await manifestFiles(branch, snapshot));
    for (const entry of await deltaEntries(branch, snapshot)) {
      if (entry.kind === 'add') this.add(entryFiles(branch, entry));
    }
  }

  /** Without a changelog producer, Java keeps a commit's data files as its changelog. */
  private async addKeptChangelog(branch: Table, path: string): Promise<void> {
    const { store } = branch.context;
    const bytes = await store.read(path);
    if (!bytes) return;
    const snapshot = decodeSnapshot(bytes, path);
    this.add(await changelogFiles(branch, snapshot));
    if (await store.status(branch.paths.manifest(snapshot.deltaManifestList))) await this.addDelta(branch, snapshot);
  }

  private add(paths: Iterable<string>): void {
    for (const path of paths) this.paths.add(path);
  }
}

/** Java writes these when changelogs are set to outlive snapshots. */
export async function keptChangelogs(branch: Table): Promise<{ id: number; path: string }[]> {
  const folder = `${branch.paths.branchFolder}/changelog`;
  const ids = await listNumbers(branch.context.store, folder, 'changelog-');
  return ids.map((id) => ({ id, path: `${folder}/changelog-${id}` }));
}

export async function allBranches(table: Table): Promise<Table[]> {
  const branches: Table[] = [];
  for (const name of [MAIN_BRANCH, ...(await listBranches(table))]) {
    const branch = await findTable(table.context, { path: table.path, name: table.name, branch: name });
    if (!branch)
      throw corrupt(`branch '${name}' of table ${table.name} has no schema; remove it with sys.delete_branch`);
    branches.push(branch);
  }
  return branches;
}

/**
 * Tells whether any snapshot or tag of any branch needs a file.
 *
 * Metadata that vanishes under the survey, as expiry makes it, starts another pass and never counts as empty. The
 * last pass catches what was committed, tagged or branched during the one before.
 */
export async function surveyNeeds(table: Table): Promise<(path: string) => boolean> {
  requireSupport(table, 'expire');
  const survey = new FileSurvey();
  for (let passes = 0, failures = 0; passes < 2; ) {
    try {
      for (const branch of await allBranches(table)) await survey.addBranch(branch);
      passes++;
    } catch (error) {
      if (++failures === ATTEMPTS) throw error;
      await backOff(table, failures);
    }
  }
  // Names are unique, while another writer's folder for a partition may depend on its time zone.
  const names = new Set(Array.from(survey.paths, fileName));
  return (path) => names.has(fileName(path));
}

const fileName = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

/** Surveys what is about to be dropped. */
export async function surveyReleased(table: Table, gather: (survey: FileSurvey) => Promise<void>): Promise<FileSurvey> {
  requireSupport(table, 'expire');
  const survey = new FileSurvey();
  await gather(survey).catch(tolerateDamage);
  return survey;
}

/** Deletes those of the surveyed files that nothing needs any more. */
export async function reclaim(table: Table, released: FileSurvey): Promise<void> {
  const isNeeded = released.paths.size > 0 && (await surveyNeeds(table).catch(tolerateDamage));
  if (!isNeeded) return;
  const { store } = table.context;
  const unneeded = [...released.paths].filter((path) => table.paths.isOwn(path) && !isNeeded(path));
  await overlapped(store, unneeded, (path) => store.delete(path));
}

/** Dropping a tag, a branch or some snapshots is often the cure for damage. The files are left for orphan clean-up. */
function tolerateDamage(error: unknown): undefined {
  if (!hasKind(error, 'corrupt')) throw error;
}
