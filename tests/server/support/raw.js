// Messages by hand, for what hdb would never send.
import { createHash, createHmac, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import net from 'node:net';
import tls from 'node:tls';
import { connect } from './client.js';

/** @typedef {import('./client.js').Address} Address */

export const GREETING = Buffer.from('ffffffff04140004010000010101', 'hex');
export const Type = {
  DIRECT: 2, PREPARE: 3, EXECUTE: 13, AUTHENTICATE: 65, CONNECT: 66, FETCH: 71, DISCONNECT: 77,
};
export const Kind = {
  COMMAND: 3, ROWS: 5, ERROR: 6, STATEMENT: 10, RESULT: 13, PARAMETERS: 32, LOGIN: 33, CONTEXT: 39,
  CLIENT_INFO: 57,
};

/** @param {number} kind @param {Buffer | string} content @param {number} [count] */
export function part(kind, content, count = 1) {
  const payload = Buffer.from(content);
  const bytes = Buffer.alloc(16 + Math.ceil(payload.length / 8) * 8);
  bytes[0] = kind;
  bytes.writeInt16LE(count, 2);
  bytes.writeInt32LE(payload.length, 8);
  payload.copy(bytes, 16);
  return bytes;
}

/** @param {number} type @param {...Buffer} parts */
export function message(type, ...parts) {
  const bytes = Buffer.concat([Buffer.alloc(56), ...parts]);
  bytes.writeUInt32LE(bytes.length - 32, 12);
  bytes.writeInt16LE(1, 20);
  bytes.writeUInt32LE(bytes.length - 32, 32);
  bytes.writeInt16LE(parts.length, 40);
  bytes.set([1, type, 1], 44);
  return bytes;
}

/** @param {string} sql */
export function direct(sql) {
  return message(Type.DIRECT, part(Kind.COMMAND, sql));
}

/** @typedef {{code: number, parts: Map<number, Buffer>}} Reply The code is 0 without an error. */

/** @param {Buffer} bytes @returns {Reply} */
function parseReply(bytes) {
  const parts = new Map();
  for (let at = 56; at < bytes.length;) {
    const size = bytes.readInt32LE(at + 8);
    parts.set(bytes[at], bytes.subarray(at + 16, at + 16 + size));
    at += 16 + Math.ceil(size / 8) * 8;
  }
  return { code: parts.get(Kind.ERROR)?.readInt32LE(0) ?? 0, parts };
}

export class Raw {
  received = Buffer.alloc(0);
  wake = () => {};

  /** @param {net.Socket} socket */
  constructor(socket) {
    this.socket = socket;
    this.closed = new Promise((resolve) => socket.on('close', resolve));
    socket.on('error', () => {}).on('close', () => this.wake());
    socket.on('data', (bytes) => {
      this.received = Buffer.concat([this.received, bytes]);
      this.wake();
    });
  }

  /** Undefined if the server hangs up first. @param {number} size */
  async read(size) {
    while (this.received.length < size) {
      if (this.socket.destroyed) {
        return undefined;
      }
      await new Promise((resolve) => (this.wake = () => resolve(undefined)));
    }
    const bytes = this.received.subarray(0, size);
    this.received = this.received.subarray(size);
    return bytes;
  }

  /** @param {Buffer} request @returns {Promise<Reply | undefined>} */
  async ask(request) {
    this.socket.write(request);
    const header = await this.read(32);
    const rest = header && (await this.read(header.readUInt32LE(12)));
    return header && rest && parseReply(Buffer.concat([header, rest]));
  }
}

/** @param {Address} server */
export async function dial({ port, ca }) {
  const socket = ca ? tls.connect(port, '127.0.0.1', { ca }) : net.connect(port, '127.0.0.1');
  await once(socket, ca ? 'secureConnect' : 'connect');
  return new Raw(socket);
}

/** @param {Address} server */
export async function greet(server) {
  const raw = await dial(server);
  raw.socket.write(GREETING);
  await raw.read(8);
  return raw;
}

/** @param {...(Buffer | string)} items */
function fields(...items) {
  const sized = items.flatMap((item) => [Buffer.of(Buffer.byteLength(item)), Buffer.from(item)]);
  return Buffer.concat([Buffer.of(items.length, 0), ...sized]);
}

/** Lets the user RAW log in by SCRAMSHA256, which is quick. @param {Address} server */
export async function createRawUser(server) {
  const client = await connect(server);
  await client.run(`ALTER SYSTEM ALTER CONFIGURATION ('global.ini', 'SYSTEM')
    SET ('authentication', 'password_hash_methods') = 'pbkdf2,sha256' WITH RECONFIGURE`);
  await client.run('CREATE USER RAW PASSWORD "Raw-secret1"');
  client.close();
}

/** @param {Address} server @param {Raw} [used] A socket whose session has ended. */
export async function logIn(server, used) {
  const raw = used ?? (await greet(server));
  const nonce = randomBytes(64);
  const offer = fields('RAW', 'SCRAMSHA256', nonce);
  const reply = await raw.ask(message(Type.AUTHENTICATE, part(Kind.LOGIN, offer)));
  const challenge = reply?.parts.get(Kind.LOGIN) ?? Buffer.alloc(0);
  const [salt, serverNonce] = [challenge.subarray(-65, -49), challenge.subarray(-48)];
  const salted = createHmac('sha256', 'Raw-secret1').update(salt).digest();
  const key = createHash('sha256').update(salted).digest();
  const signature = createHmac('sha256', createHash('sha256').update(key).digest())
    .update(Buffer.concat([salt, serverNonce, nonce])).digest();
  const proof = Buffer.from(key.map((byte, i) => byte ^ signature[i]));
  const answer = fields('RAW', 'SCRAMSHA256', fields(proof));
  const welcome = await raw.ask(message(Type.CONNECT, part(Kind.LOGIN, answer)));
  if (welcome?.code !== 0) {
    throw new Error(`the login failed with ${welcome?.code}`);
  }
  return raw;
}
