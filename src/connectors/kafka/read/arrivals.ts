// Waits for new records at next to no cost: each broker holds one request open until it has any.
import { type Cluster, nameOf } from '../client/cluster.ts';
import { type Place, partitionKey } from '../client/offsets.ts';
import { type Address, clientOptions } from '../client/properties.ts';
import { fetchBatches } from '../client/transfer.ts';

const LANE = 'waiting';

interface Vigil {
  readonly places: string;
  /** False if the broker had nothing in time. A failure counts as news, for the next read to look into. */
  readonly hasNews: Promise<boolean>;
}

export class Arrivals {
  private readonly vigils = new Map<string, Vigil>();

  constructor(private readonly cluster: Cluster) {}

  /** Resolves when there may be records at any of the places, or when `over` does. Its requests outlast the call. */
  async wait(places: readonly Place[], over: Promise<void>): Promise<void> {
    const ended = over.then(() => true);
    for (;;) {
      const leaders = await Promise.race([this.cluster.byLeader(places).catch(() => true), ended]);
      if (typeof leaders === 'boolean') return;
      if (await Promise.race([ended, ...leaders.map(([leader, led]) => this.watch(leader, led))])) return;
    }
  }

  private watch(leader: Address, led: readonly Place[]): Promise<boolean> {
    const { cluster, vigils } = this;
    const [key, places] = [nameOf(leader), led.map((place) => `${partitionKey(place)}@${place.offset}`).join()];
    const earlier = vigils.get(key);
    if (earlier?.places === places) return earlier.hasNews;
    if (earlier) cluster.interrupt(leader, LANE);
    const limits = { waitMillis: clientOptions.requestMillis.read(cluster.options) >> 1, bytes: 1, partitionBytes: 1 };
    const hasNews = fetchBatches(
      cluster,
      leader,
      led.map((place) => ({ ...place })),
      limits,
      LANE,
    )
      .then((all) => all.some(({ errorCode, batches }) => errorCode !== 0 || batches.length > 0))
      .catch(() => true)
      .finally(() => vigils.get(key)?.hasNews === hasNews && vigils.delete(key));
    vigils.set(key, { places, hasNews });
    return hasNews;
  }
}
