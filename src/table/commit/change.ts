import type { Predicate } from '../../expr/predicate.ts';
import type { IndexEntry, ManifestEntry } from '../../format/manifest.ts';
import type { CommitKind, Snapshot } from '../../format/snapshot.ts';

/** What one snapshot does. */
export interface Change {
  readonly kind: CommitKind;
  /** The snapshot from which the change was worked out. */
  readonly base: Snapshot | undefined;
  /** A delete repeats the live file. Moving a file up a level is a delete and an add. */
  readonly files: readonly ManifestEntry[];
  readonly changelog?: readonly ManifestEntry[] | undefined;
  /** Replacing an index file is a delete of the one in `base`, if there is one, and an add. */
  readonly indexes?: readonly IndexEntry[] | undefined;
  /** Also removes whatever is live in the matching partitions when the commit happens. */
  readonly overwrite?: Predicate | undefined;
  /** The change depends on the rows of the matching partitions: it conflicts if they have changed since `base`. */
  readonly read?: Predicate | undefined;
  /** Merges the manifests even if they are not due. */
  readonly mergeAllManifests?: boolean | undefined;
  /** In milliseconds. A table's watermark never falls. */
  readonly watermark?: number | undefined;
  /** With it, the change is committed once however often it is tried. */
  readonly identity?: Identity | undefined;
  /** Resolves once the files that it adds are durable. Without it, they already are. */
  readonly stored?: Promise<unknown> | undefined;
  /** See `sealOf`. */
  readonly seals?: boolean | undefined;
}

export interface Identity {
  readonly user: string;
  readonly identifier: number;
  /** Unique to the change. Two jobs may be given one user, so the two above are not. */
  readonly token: string;
}

/** The snapshot property that holds `Identity.token`. */
export const TOKEN_PROPERTY = 'lochan.commit';

export type ConflictReason =
  | 'files' // a file to delete is gone, a file to add is there, or a level's keys would overlap
  | 'sequence' // new records do not follow the live ones of their keys: write them again with higher numbers
  | 'index' // a hash index or deletion vectors have changed
  | 'buckets' // the partition has another bucket count
  | 'schema' // the table has changed in a way that bears on the files: reopen it
  | 'read'; // see `Change.read`

export interface Conflict {
  readonly reason: ConflictReason;
  /** Completes "another writer was in the way: …". */
  readonly message: string;
}

/** After a conflict nothing refers to the change's files, and the caller may use them again or delete them. */
export type CommitOutcome =
  | { readonly kind: 'committed'; readonly snapshot: Snapshot }
  | ({ readonly kind: 'conflict'; readonly latest: Snapshot | undefined } & Conflict);

/** The entries that a change comes to on top of one snapshot, its overwrite spelled out. */
export interface CommitContent {
  readonly files: readonly ManifestEntry[];
  readonly indexes: readonly IndexEntry[];
}
