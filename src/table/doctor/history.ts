// Whether every snapshot and tag still has its metadata and its files.

import type { Snapshot } from '../../format/snapshot.ts';
import { missingAmong, readAhead } from '../../storage/read-ahead.ts';
import { hasKind } from '../../types/errors.ts';
import { quoteString } from '../../types/scalar-text.ts';
import { FileSurvey } from '../history/reclaim.ts';
import { preload } from '../history/references.ts';
import { getTag, tagNames } from '../log/tags.ts';
import type { Table } from '../table.ts';
import { advice, type Finding, fault, firstOf, type Patient } from './finding.ts';

/** The message of the damage that `task` meets, if any. */
export async function damageIn(task: () => Promise<unknown>): Promise<string | undefined> {
  try {
    await task();
    return undefined;
  } catch (error) {
    if (hasKind(error, 'corrupt')) return error.message;
    throw error;
  }
}

export interface HistoryReport {
  readonly findings: Finding[];
  /** The newest snapshot, if its metadata can be read. Its files are for the caller to check. */
  readonly newest: Snapshot | undefined;
}

export async function examineHistory(patient: Patient): Promise<HistoryReport> {
  const { table } = patient;
  const survey = new FileSurvey();
  const findings: Finding[] = [];
  const unreadable = new Map<number, string>();
  const sound: Snapshot[] = [];
  const ids = await table.snapshots.ids();
  /** The snapshot that brought each of the survey's paths. */
  const bringers: number[] = [];
  for await (const [id, reading] of readings(table, ids, (id) => table.snapshots.find(id))) {
    if (sound.at(-1)?.id !== id - 1 && (await table.snapshots.isStray(id))) continue;
    const damage = await damageIn(async () => {
      const snapshot = await reading;
      if (!snapshot) return;
      await survey.addSnapshot(table, snapshot, sound.at(-1)?.id === id - 1 ? sound.at(-1) : undefined);
      sound.push(snapshot);
    });
    // Expiry may have taken it meanwhile.
    if (damage && (await table.snapshots.exists(id))) unreadable.set(id, damage);
    while (bringers.length < survey.paths.size) bringers.push(id);
  }
  const paths = [...survey.paths];
  const missing = new Set(await missingAmong(table.context.store, paths));
  /** By lost file, the first snapshot that needs it. */
  const lost = new Map(paths.flatMap((path, i) => (missing.has(path) ? [[path, bringers[i]!] as const] : [])));

  const lastId = ids.at(-1) ?? 0;
  if (unreadable.has(lastId)) {
    const before = sound.at(-1)?.id;
    const sql = before === undefined ? undefined : patient.call('rollback_to', { snapshot_id: before });
    const loss = before === undefined ? '' : `, or give up the commits after snapshot ${before}`;
    findings.push(fault('manifests', `the newest snapshot cannot be read: ${unreadable.get(lastId)}${loss}`, sql));
  } else if (unreadable.size > 0) {
    const [id, damage] = [...unreadable].at(-1)!;
    const sql = patient.call('expire_snapshots', { retain_max: lastId - id, retain_min: 1, max_deletes: ids.length });
    findings.push(fault('manifests', `snapshot ${id} cannot be read: ${damage}`, sql));
  }
  const newest = sound.at(-1)?.id === lastId ? sound.at(-1) : undefined;
  findings.push(
    ...(await lostHistory(patient, lost, newest)),
    ...(await examineTags(patient, lost.size === 0 ? sound : [])),
  );
  return { findings, newest };
}

async function lostHistory(
  patient: Patient,
  lost: ReadonlyMap<string, number>,
  newest: Snapshot | undefined,
): Promise<Finding[]> {
  const { table } = patient;
  if (!newest || lost.size === 0) return [];
  const current = new FileSurvey();
  await current.addSnapshot(table, newest);
  const paths: string[] = [];
  for (const [path, id] of lost) if (!current.paths.has(path) && (await table.snapshots.exists(id))) paths.push(path);
  if (paths.length === 0) return [];
  const sql = patient.call('expire_snapshots', { retain_max: 1, retain_min: 1, max_deletes: newest.id });
  return [
    advice('files', `older snapshots have lost ${firstOf(paths)}, so time travel and streams may fail there`, sql),
  ];
}

/** `intact` are snapshots that are known to have all their files. */
async function examineTags(patient: Patient, intact: readonly Snapshot[]): Promise<Finding[]> {
  const { table } = patient;
  const { store } = table.context;
  const findings: Finding[] = [];
  const known = new Set(intact.map(({ deltaManifestList }) => deltaManifestList));
  const present = new Set<string>();
  const read = async (name: string): Promise<Snapshot> => (await getTag(table, name)).snapshot;
  for await (const [name, reading] of readings(table, await tagNames(table), read)) {
    const survey = new FileSurvey();
    const damage = await damageIn(async () => {
      const snapshot = await reading;
      if (!known.has(snapshot.deltaManifestList)) await survey.addSnapshot(table, snapshot);
    });
    const unchecked = damage ? [] : [...survey.paths].filter((path) => !present.has(path));
    const missing = await missingAmong(store, unchecked);
    if (!damage && missing.length === 0) {
      for (const path of unchecked) present.add(path);
      continue;
    }
    const cause = damage ?? `it has lost ${firstOf(missing)}`;
    findings.push(
      fault('files', `tag '${name}' cannot be read: ${cause}`, patient.call('delete_tag', { tag: quoteString(name) })),
    );
  }
  return findings;
}

/** Reads snapshots and their manifests ahead. One that is damaged does not end the walk. */
function readings<Key, Found extends Snapshot | undefined>(
  table: Table,
  keys: readonly Key[],
  read: (key: Key) => Promise<Found>,
): AsyncIterable<readonly [Key, Promise<Found>]> {
  return readAhead(table.context.store, keys, async (key) => {
    const reading = read(key);
    await preload(table, await reading.catch(() => undefined));
    return [key, reading] as const;
  });
}
