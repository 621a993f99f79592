// Finds a saved place on the server that answers now, which after a failover is another.
import { invalid, LochanError } from '../../../types/errors.ts';
import { GtidSet } from '../binlog/gtid-set.ts';
import { type Place, placeText } from './position.ts';
import { placeAtOffset } from './search.ts';
import type { Server } from './server.ts';
import { howToReload, type Setup } from './setup.ts';

/** How long a replica that has taken over may need for the transactions that the job already has. */
const REPLICA_WAIT_MILLIS = 10_000;

export async function resumedPlace(setup: Setup, server: Server, place: Place): Promise<Place> {
  const { log } = place;
  const isSame = place.server === server.uuid;
  const files = isSame && log ? await server.files() : [];
  const hasOffset = files.some(({ file, offset }) => file === log?.file && offset >= log.offset);
  if (!server.hasGtids || place.gtids === undefined) {
    if (!isSame) {
      throw invalid(
        `the job stands at ${placeText(place)} of server ${place.server}, but server ${server.uuid} answers, ` +
          `and only gtid_mode = ON lets a job change servers; ${howToReload(setup)}`,
      );
    }
    if (!hasOffset) throw purged(setup, place, 'that file is gone');
    return server.hasGtids ? placeAtOffset(setup, server, log!) : { server: server.uuid, log };
  }

  const gtids = GtidSet.parse(place.gtids);
  if (!(await server.awaitGtids(place.gtids, isSame ? 1000 : REPLICA_WAIT_MILLIS))) {
    const lacking = gtids.minus(await server.gtids('executed'));
    throw new LochanError(
      'conflict',
      `server ${server.uuid} lacks the transactions ${lacking}, which the job has already taken. ` +
        `If it is a replica, let it catch up. If they are lost, ${howToReload(setup)}`,
    );
  }
  if (hasOffset) return place;
  const lost = (await server.gtids('purged')).minus(gtids);
  if (!lost.isEmpty) throw purged(setup, place, `the transactions ${lost} are gone`);
  if (!isSame) setup.request.job.notice('info', `going on by GTID on another MySQL server, ${server.uuid}`);
  return { server: server.uuid, gtids: place.gtids };
}

function purged(setup: Setup, place: Place, what: string): LochanError {
  return invalid(
    `MySQL has purged the binlog that the job needs after ${placeText(place)}: ${what}; ${howToReload(setup)}, ` +
      'and keep the binlog longer, as with SET PERSIST binlog_expire_logs_seconds = 2592000',
  );
}
