// Chain tables for tests, and a plain model of them.

const OPTIONS = {
  'chain-table.enabled': 'true',
  bucket: '2',
  'bucket-key': 'id',
  'sequence.field': 'version',
  'rowkind.field': 'op',
  'partition.timestamp-pattern': '$dt',
  'partition.timestamp-formatter': 'yyyyMMdd',
  'chain-table.chain-partition-keys': 'dt',
  'scan.fallback-snapshot-branch': 'snapshot',
  'scan.fallback-delta-branch': 'delta',
};

export const FULL = '`t$branch_snapshot`';
export const DELTA = '`t$branch_delta`';

/** Makes `t`. An option that is undefined is left out. */
export function chainScript(options = {}, { id = 'INT', key = ', PRIMARY KEY (region, dt, id) NOT ENFORCED' } = {}) {
  const pairs = Object.entries({ ...OPTIONS, ...options }).filter(([, value]) => value !== undefined);
  return `CREATE TABLE t (region STRING, dt STRING, id ${id}, version INT, v INT, w INT, op STRING${key})
    PARTITIONED BY (region, dt) WITH (${pairs.map(([name, value]) => `'${name}' = '${value}'`).join(', ')});
    CALL sys.create_branch('default.t', 'snapshot'); CALL sys.create_branch('default.t', 'delta');`;
}

/** Every record that was written is kept, and every answer is worked out from them anew. */
export class ChainModel {
  /** By `region/dt`, the records in the order of their writing. */
  snapshot = new Map();
  delta = new Map();

  constructor(readonly partial = false) {}

  append(side, records) {
    for (const record of records) {
      const name = `${record.region}/${record.dt}`;
      this[side].set(name, [...(this[side].get(name) ?? []), record]);
    }
  }

  names(region = '') {
    return [...new Set([...this.snapshot.keys(), ...this.delta.keys()])]
      .filter((name) => name.startsWith(region))
      .sort();
  }

  /** The anchor and the deltas that make up a partition, each as its name and its records. */
  parts(name) {
    const earlier = this.names(name.split('/')[0]).filter((other) => other <= name);
    const anchor = earlier.findLast((other) => this.snapshot.has(other));
    const deltas = earlier.filter((other) => anchor === undefined || other > anchor);
    return [
      ...(anchor ? [[anchor, this.snapshot.get(anchor)]] : []),
      ...deltas.map((other) => [other, this.delta.get(other)]),
    ];
  }

  merge(name, records) {
    const rows = new Map();
    for (const record of records.toSorted((left, right) => left.version - right.version)) {
      const old = this.partial ? rows.get(record.id) : undefined;
      rows.set(record.id, {
        ...record,
        dt: name.split('/')[1],
        v: record.v ?? old?.v ?? null,
        w: record.w ?? old?.w ?? null,
      });
    }
    return [...rows.values()].filter(({ op }) => op !== '-D');
  }

  rowsOf(name) {
    return this.merge(
      name,
      this.parts(name).flatMap(([, records]) => records),
    );
  }

  rows() {
    return this.names().flatMap((name) => this.rowsOf(name));
  }

  latestNames() {
    return [...new Map(this.names().map((name) => [name.split('/')[0], name])).values()];
  }

  latest() {
    return this.latestNames().flatMap((name) => this.rowsOf(name));
  }

  /** What a stream starts with, unless it merges. */
  unmerged() {
    return this.latestNames().flatMap((name) =>
      this.parts(name).flatMap(([part, records]) => this.merge(part, records)),
    );
  }

  /** Whether a later delta would be left with no full partition before it. */
  anchors(name) {
    if (!this.snapshot.has(name)) return false;
    const others = this.names(name.split('/')[0]);
    const next = others.find((other) => other > name);
    const hasEarlier = others.some((other) => other < name && this.snapshot.has(other));
    return !hasEarlier && next !== undefined && !this.snapshot.has(next);
  }
}
