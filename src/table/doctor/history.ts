// Whether every snapshot and tag still has its metadata and its files.
import type { Snapshot } from '../../format/snapshot.ts';
import { LochanError } from '../../types/errors.ts';
import { quoteString } from '../../types/scalar-text.ts';
import { FileSurvey } from '../history/reclaim.ts';
import { getTag, tagNames } from '../log/tags.ts';
import type { Table } from '../table.ts';
import { advice, type Finding, fault, firstOf, type Patient } from './finding.ts';

/** The message of the damage that `task` meets, if any. */
export async function damageIn(task: () => Promise<unknown>): Promise<string | undefined> {
  try {
    await task();
    return undefined;
  } catch (error) {
    if (error instanceof LochanError && error.kind === 'corrupt') return error.message;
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
  /** By lost file, the first snapshot that needs it. */
  const lost = new Map<string, number>();
  const sound: Snapshot[] = [];
  const ids = await table.snapshots.ids();
  for (const id of ids) {
    if (await table.snapshots.isStray(id)) continue;
    const known = survey.paths.size;
    const damage = await damageIn(async () => {
      const snapshot = await table.snapshots.find(id);
      if (!snapshot) return;
      await survey.addSnapshot(table, snapshot, sound.at(-1)?.id === id - 1 ? sound.at(-1) : undefined);
      sound.push(snapshot);
    });
    // Expiry may have taken it meanwhile.
    if (damage && (await table.snapshots.exists(id))) unreadable.set(id, damage);
    for (const path of await missingOf(table, survey, known)) lost.set(path, id);
  }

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
  findings.push(...(await lostHistory(patient, lost, newest)), ...(await examineTags(patient)));
  return { findings, newest };
}

/** Of the paths that the survey has gained since it had `known`. */
async function missingOf(table: Table, survey: FileSurvey, known: number): Promise<string[]> {
  const missing: string[] = [];
  let seen = 0;
  for (const path of survey.paths) if (seen++ >= known && !(await table.context.store.status(path))) missing.push(path);
  return missing;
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

async function examineTags(patient: Patient): Promise<Finding[]> {
  const { table } = patient;
  const findings: Finding[] = [];
  for (const name of await tagNames(table)) {
    const survey = new FileSurvey();
    const damage = await damageIn(async () => survey.addSnapshot(table, (await getTag(table, name)).snapshot));
    const missing = damage ? [] : await missingOf(table, survey, 0);
    if (!damage && missing.length === 0) continue;
    const cause = damage ?? `it has lost ${firstOf(missing)}`;
    findings.push(
      fault('files', `tag '${name}' cannot be read: ${cause}`, patient.call('delete_tag', { tag: quoteString(name) })),
    );
  }
  return findings;
}
