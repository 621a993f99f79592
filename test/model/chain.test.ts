import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ChainModel, chainScript, DELTA, FULL } from '../support/chain.ts';
import { openStreamingLake } from '../support/streaming-lake.ts';
import { chance } from './model.ts';

const SEED = Number(process.env.MODEL_SEED ?? 0);
const STEPS = Number(process.env.CHAIN_STEPS ?? 14);
const COLUMNS = 'region, dt, CAST(id AS INT), version, v, w';
const BRANCHES = { snapshot: FULL, delta: DELTA };

const PROFILES = {
  'integer keys': {},
  'text keys and an input changelog': { id: 'STRING', options: { 'changelog-producer': 'input' } },
  'deletion vectors': { options: { 'deletion-vectors.enabled': 'true', bucket: '1' } },
  'partial updates': { partial: true, options: { 'merge-engine': 'partial-update', 'rowkind.field': undefined } },
};

const shown = (rows) =>
  rows.map(({ region, dt, id, version, v, w }) => JSON.stringify([region, dt, id, version, v, w])).sort();
const specOf = (name) => name.replace(/(.*)\/(.*)/, "region = '$1', dt = '$2'");
const pairsOf = (name) => specOf(name).replace(/[' ]/g, '');

class History {
  constructor(
    readonly lake,
    readonly profile,
    readonly below,
    readonly model = new ChainModel(profile.partial),
  ) {}

  name() {
    return `${['eu', 'us'][this.below(2)]}/${20250101 + this.below(5)}`;
  }

  known(side) {
    const names = [...this.model[side].keys()];
    return names.length > 0 ? names[this.below(names.length)] : this.name();
  }

  records(name, deletes) {
    const [region, dt] = name.split('/');
    const value = () => (this.below(3) === 0 ? null : this.below(100));
    // Versions tie and go back. Partial updates out of order depend on when they are compacted, so theirs rise.
    const version = () => (this.profile.partial ? Number(dt) % 100 : this.below(4));
    return Array.from({ length: 1 + this.below(5) }, () => {
      const op = deletes && !this.profile.partial && this.below(3) === 0 ? '-D' : '+I';
      return { region, dt, id: this.below(7), version: version(), v: value(), w: value(), op };
    });
  }

  write(verb, side, records) {
    const values = records.map(
      ({ region, dt, id, version, v, w, op }) =>
        `('${region}', '${dt}', CAST(${id} AS ${this.profile.id ?? 'INT'}), ${version}, CAST(${v} AS INT), CAST(${w} AS INT), '${op}')`,
    );
    return this.lake.query(`INSERT ${verb} ${BRANCHES[side]} VALUES ${values.join(', ')}`);
  }

  async insert(side = 'delta', name = this.name()) {
    const records = this.records(name, side === 'delta');
    await this.write('INTO', side, records);
    this.model.append(side, records);
  }

  async overwrite(side) {
    const { model } = this;
    const name = this.name();
    const records = this.records(name, side === 'delta');
    if (side === 'delta' && model.anchors(name))
      return assert.rejects(this.write('OVERWRITE', side, records), /cannot lose its full partition/);
    await this.write('OVERWRITE', side, records);
    model.snapshot.delete(name);
    model[side].set(name, records);
  }

  async drop(side) {
    const name = this.known(side);
    const dropping = this.lake.query(`ALTER TABLE ${BRANCHES[side]} DROP IF EXISTS PARTITION (${specOf(name)})`);
    if (side === 'snapshot' && this.model.anchors(name))
      return assert.rejects(dropping, /cannot lose its full partition/);
    await dropping;
    this.model[side].delete(name);
  }

  async fold() {
    const { model } = this;
    const [name, overwrite] = [this.known('delta'), this.below(2) === 0];
    await this.lake.query(`CALL sys.compact_chain_table('default.t', '${pairsOf(name)}', ${overwrite})`);
    if (!model.delta.has(name)) return;
    if (overwrite) model.snapshot.delete(name);
    if (model.snapshot.has(name)) return;
    model.append('snapshot', model.rowsOf(name));
  }

  step() {
    const steps = [
      ...Array(6).fill(() => this.insert()),
      () => this.insert('snapshot'),
      () => this.overwrite('snapshot'),
      () => this.overwrite('delta'),
      () => this.drop('snapshot'),
      () => this.drop('delta'),
      () => this.fold(),
      () => this.fold(),
      () => this.lake.query("CALL sys.compact('default.t$branch_delta')"),
      () => this.lake.query(`CALL sys.rescale('default.t$branch_delta', ${1 + this.below(3)})`),
    ];
    return steps[this.below(steps.length)]();
  }
}

for (const [i, [name, profile]] of Object.entries(PROFILES).entries()) {
  test(`a random history of a chain table with ${name} reads as its model does`, async () => {
    const { lake, streaming, rows, start, eventually } = await openStreamingLake();
    await lake.query(chainScript(profile.options, profile));
    const history = new History(lake, profile, chance(SEED * 10 + i + 1).below);
    const { model } = history;
    const select = `SELECT ${COLUMNS} FROM t`;
    for (let step = 0; step < STEPS; step++) {
      await history.step();
      assert.deepEqual(await rows(select), shown(model.rows()), `step ${step}`);
      const [wanted, limit] = [history.name(), history.below(100)];
      assert.deepEqual(
        await rows(`${select} WHERE ${specOf(wanted).replace(',', ' AND')} AND v < ${limit}`),
        shown(model.rows().filter(({ region, dt, v }) => `${region}/${dt}` === wanted && v !== null && v < limit)),
      );
    }
    if (profile.partial) return;

    const firstRows = async (hint) =>
      (await streaming.query(`${select} ${hint}`, { once: true }))
        .map((row) => JSON.stringify(Object.values(row).slice(-6)))
        .sort();
    assert.deepEqual(await firstRows(''), shown(model.unmerged()));
    assert.deepEqual(
      await firstRows("/*+ OPTIONS('chain-table.streaming.merge-snapshot' = 'true') */"),
      shown(model.latest()),
    );

    await lake.query(`CREATE TABLE probes (round INT, k ${profile.id ?? 'INT'}, arrived AS PROCTIME());
      CREATE TABLE met (round INT, region STRING, dt STRING, id INT, version INT, v INT, w INT)`);
    await start(`INSERT INTO met SELECT round, ${COLUMNS} FROM probes JOIN t FOR SYSTEM_TIME AS OF arrived ON k = id`);
    for (let round = 0; round < STEPS / 3; round++) {
      await (round % 3 === 0 ? history.step() : history.insert('delta', model.latestNames()[0]));
      const ids = [0, 1, 2, 3, 4, 5, 6].map((id) => `(${round}, CAST(${id} AS ${profile.id ?? 'INT'}))`);
      await lake.query(`INSERT INTO probes VALUES ${ids.join(', ')}`);
      await eventually(`SELECT ${COLUMNS} FROM met WHERE round = ${round}`, shown(model.latest()));
    }
  });
}
