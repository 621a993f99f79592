import type { Field } from '../../types/data-type.ts';
import type { Client } from './client.ts';
import { CODES, PortError } from './errors.ts';
import { Parameters } from './protocol/parameters.ts';
import { foreseenFields, parameterPlaces, splitRequest, type Written } from './statements.ts';

/** MySQL's limits. */
const MOST_PREPARED = 16_382;
const MOST_PARAMETERS = 0xffff;

interface Prepared {
  readonly written: Written;
  readonly parameters: Parameters;
}

/** One connection's prepared statements. Their texts may take `maxBytes` together, and so may their waiting parameters. */
export class PreparedStatements {
  private readonly statements = new Map<number, Prepared>();
  private lastId = 0;

  constructor(private readonly maxBytes: number) {}

  async add(text: Buffer, client: Client): Promise<{ id: number; parameterCount: number; fields: readonly Field[] }> {
    const { statements } = this;
    const [written, ...more] = splitRequest(text, client) as [Written, ...Written[]];
    if (more.length > 0) throw new PortError(CODES.syntax, 'only one statement can be prepared at a time');
    const size = [...statements.values()].reduce((sum, other) => sum + other.written.text.length, text.length);
    if (statements.size >= MOST_PREPARED || size > this.maxBytes)
      throw new PortError(CODES.tooManyStatements, 'the connection holds too many prepared statements; close some');
    const parameterCount = parameterPlaces(written).length;
    if (parameterCount > MOST_PARAMETERS)
      throw new PortError(CODES.general, `a statement may have at most ${MOST_PARAMETERS} parameters`);
    const fields = await foreseenFields(written, client);
    statements.set(++this.lastId, { written, parameters: new Parameters(parameterCount) });
    return { id: this.lastId, parameterCount, fields };
  }

  get(id: number): Prepared {
    const prepared = this.statements.get(id);
    if (!prepared) throw new PortError(CODES.unknownStatement, `there is no prepared statement ${id}`);
    return prepared;
  }

  /** The command has no answer, so an unknown statement is passed over. */
  addPiece(id: number, parameter: number, piece: Buffer): void {
    const held = [...this.statements.values()].reduce((sum, { parameters }) => sum + parameters.held, 0);
    this.statements.get(id)?.parameters.addPiece(parameter, piece, this.maxBytes - held);
  }

  close(id: number): void {
    this.statements.delete(id);
  }

  clear(): void {
    this.statements.clear();
  }
}
