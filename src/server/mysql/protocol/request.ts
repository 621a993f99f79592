import { Cursor } from '../../../connectors/mysql/wire/cursor.ts';
import { CODES, PortError } from '../errors.ts';

/** A packet from a client. */
export class Request extends Cursor {
  protected override ended(): Error {
    return new PortError(CODES.malformedPacket, 'the packet ends early');
  }
}
