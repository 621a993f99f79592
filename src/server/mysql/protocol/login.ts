// The handshake. A client proves that it knows a token without sending it, so that holds without TLS too.

import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import type { SecureContext } from 'node:tls';
import { littleEndian } from '../../../connectors/mysql/wire/cursor.ts';
import type { Access, Tokens } from '../../access.ts';
import { CODES, PortError } from '../errors.ts';
import { SERVER_VERSION } from '../variables.ts';
import type { Channel } from './channel.ts';
import { Status, UTF8MB4_BIN } from './packets.ts';
import { Request } from './request.ts';

const Capability = {
  longPassword: 0x1,
  foundRows: 0x2,
  longFlag: 0x4,
  database: 0x8,
  protocol41: 0x200,
  tls: 0x800,
  transactions: 0x2000,
  secureConnection: 0x8000,
  multiStatements: 0x1_0000,
  multiResults: 0x2_0000,
  preparedMultiResults: 0x4_0000,
  plugins: 0x8_0000,
  attributes: 0x10_0000,
  longProof: 0x20_0000,
} as const;

const OFFERED = Object.values(Capability).reduce<number>((all, one) => all | one, 0);
const LONGEST_REPLY = 2 ** 16;
const SALT_BYTES = 20;
const SHA2 = 'caching_sha2_password';
const NATIVE = 'mysql_native_password';
/** Tells the client that its SHA-2 proof was enough. */
const PROOF_SUFFICED = Buffer.of(1, 3);

export interface Login {
  readonly user: string;
  readonly database: string;
  readonly access: Access;
}

interface Claim extends Omit<Login, 'access'> {
  readonly plugin: string;
  readonly proof: Buffer;
}

export class Handshake {
  /** Some clients take it for a C string, so it has only printable bytes. */
  private readonly salt = Buffer.from(randomBytes(SALT_BYTES).toString('base64url').slice(0, SALT_BYTES));
  private capabilities = 0;

  constructor(
    private readonly channel: Channel,
    private readonly tokens: Tokens,
  ) {}

  get allowsScripts(): boolean {
    return this.has('multiStatements');
  }

  /** With `tls`, a client must use it. */
  async logIn(id: number, tls: SecureContext | undefined): Promise<Login> {
    const offered = tls ? OFFERED : OFFERED & ~Capability.tls;
    let reply = await this.exchange(this.greeting(id, offered));
    this.capabilities = reply.uint(4) & offered;
    if (!this.has('protocol41') || !this.has('secureConnection'))
      throw new PortError(CODES.badHandshake, 'this client is too old: it needs the protocol of MySQL 4.1');
    if (tls) {
      if (!this.has('tls')) throw new PortError(CODES.insecureTransport, 'this server takes only connections with TLS');
      this.channel.secure(tls);
      reply = await this.exchange();
      reply.skip(4);
    }
    // The largest packet, the character set and a filler.
    reply.skip(28);
    const user = terminated(reply);
    const proof = this.has('longProof') ? reply.sized() : reply.take(reply.uint(1));
    const database = this.has('database') ? terminated(reply) : '';
    return this.verify({ user, proof, database, plugin: this.pluginIn(reply) });
  }

  /** The rest of a COM_CHANGE_USER. */
  changeUser(request: Request): Promise<Login> {
    const user = terminated(request);
    request.take(request.uint(1));
    // Clients disagree on which salt and method this proof is for, so another is asked for.
    return this.verify({ user, database: terminated(request), proof: Buffer.alloc(0), plugin: '' });
  }

  private async verify(claim: Claim): Promise<Login> {
    let { plugin, proof } = claim;
    // A client that prefers another method than the greeting's sends no proof, and waits to be asked.
    if ((plugin !== SHA2 && plugin !== NATIVE) || (proof.length === 0 && this.has('plugins'))) {
      plugin = plugin === NATIVE ? NATIVE : SHA2;
      proof = (await this.exchange(Buffer.concat([Buffer.of(0xfe), cString(plugin), this.salt, Buffer.of(0)]))).bytes;
    }
    const proves = (token: string | undefined): boolean => {
      const expected = token === undefined ? undefined : proofOf(plugin, token, this.salt);
      return expected?.length === proof.length && timingSafeEqual(expected, proof);
    };
    const access = proves(this.tokens.full) ? 'full' : proves(this.tokens.readOnly) ? 'read-only' : undefined;
    if (!access) throw new PortError(CODES.accessDenied, "access denied: give the server's token as the password");
    if (plugin === SHA2) this.channel.send(PROOF_SUFFICED);
    return { user: claim.user, database: claim.database, access };
  }

  private has(capability: keyof typeof Capability): boolean {
    return (this.capabilities & Capability[capability]) !== 0;
  }

  private pluginIn(reply: Request): string {
    return this.has('plugins') ? terminated(reply) : NATIVE;
  }

  private async exchange(packet?: Buffer): Promise<Request> {
    if (packet) this.channel.send(packet);
    await this.channel.flush(0);
    const reply = await this.channel.read(LONGEST_REPLY);
    if (!reply) throw new PortError(CODES.badHandshake, 'the client left during the handshake');
    return new Request(reply);
  }

  private greeting(id: number, capabilities: number): Buffer {
    return Buffer.concat([
      Buffer.of(10),
      cString(SERVER_VERSION),
      littleEndian(id, 4),
      this.salt.subarray(0, 8),
      Buffer.of(0),
      littleEndian(capabilities & 0xffff, 2),
      Buffer.of(UTF8MB4_BIN),
      littleEndian(Status.autocommit, 2),
      littleEndian(capabilities >>> 16, 2),
      Buffer.of(SALT_BYTES + 1),
      Buffer.alloc(10),
      this.salt.subarray(8),
      Buffer.of(0),
      cString(SHA2),
    ]);
  }
}

function proofOf(plugin: string, token: string, salt: Buffer): Buffer {
  const hash = (...parts: Buffer[]): Buffer =>
    createHash(plugin === SHA2 ? 'sha256' : 'sha1')
      .update(Buffer.concat(parts))
      .digest();
  const once = hash(Buffer.from(token));
  const mask = plugin === SHA2 ? hash(hash(once), salt) : hash(salt, hash(once));
  return Buffer.from(once.map((byte, i) => byte ^ mask[i]!));
}

const cString = (text: string): Buffer => Buffer.from(`${text}\0`);

/** Text up to a zero, or to the packet's end. */
export function terminated(cursor: Request): string {
  const end = cursor.bytes.indexOf(0, cursor.at);
  const text = cursor.text(end < 0 ? cursor.remaining : end - cursor.at);
  if (end >= 0) cursor.skip(1);
  return text;
}
