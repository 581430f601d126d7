// A malformed, oversized, slow or abandoned request costs its own connection and nothing else.
import assert from 'node:assert/strict';
import { after, afterEach, before, it } from 'node:test';
import { connect, describeTwice, ENDLESS_QUERY, numbers } from './support/client.js';
import {
  createRawUser, dial, direct, greet, Kind, logIn, message, part, Type,
} from './support/raw.js';
import { eventually } from './support/server.js';

const MALFORMED = 1033;
const QUERY = direct('SELECT 1 FROM DUMMY');

/** @param {Buffer} original @param {number} offset @param {number} value */
function patched(original, offset, value) {
  const bytes = Buffer.from(original);
  bytes.writeUInt32LE(value, offset);
  return bytes;
}

/** @param {import('./support/raw.js').Raw} raw @param {string} sql */
async function prepare(raw, sql) {
  const reply = await raw.ask(message(Type.PREPARE, part(Kind.COMMAND, sql)));
  return part(Kind.STATEMENT, reply?.parts.get(Kind.STATEMENT) ?? assert.fail(sql));
}

describeTwice('bad requests', (start, tls) => {
  /** @type {import('./support/server.js').Server} */
  let server;
  /** @type {import('./support/client.js').Client} */
  let bystander;
  before(async () => {
    server = await start(['--request-timeout', '4s']);
    await createRawUser(server);
    bystander = await connect(server);
  });
  afterEach(async () => assert.equal(await bystander.value('SELECT 1 FROM DUMMY'), 1));
  after(() => server.stop());

  it('another protocol is turned away', async () => {
    await (await dial(server)).ask(Buffer.from('GET / HTTP/1.1\r\n\r\n'));
    await eventually(() => server.log.includes('does not speak'));
    const badHello = await dial({ port: server.port });
    await badHello.ask(Buffer.from('160301000401000000', 'hex'));
    await badHello.closed;
    await eventually(() => (tls ? /TLS failed/ : /has no --tls-cert/).test(server.log));
  });

  it('nothing runs before the login', async () => {
    for (const request of [QUERY, message(Type.CONNECT, part(Kind.LOGIN, ''))]) {
      const raw = await greet(server);
      assert.equal((await raw.ask(request))?.code, MALFORMED);
      await raw.closed;
    }
  });

  it('an oversized one is refused on its header', async () => {
    assert.equal(await (await greet(server)).ask(patched(QUERY, 12, 16384)), undefined);
    assert.equal(await (await logIn(server)).ask(patched(QUERY, 12, 0xffffffff)), undefined);
    await eventually(() => /limit of 16384[^]*limit of 67108864/.test(server.log));
  });

  it('a malformed one gets an error, and its connection ends', async () => {
    const requests = [
      Buffer.alloc(32),
      patched(QUERY, 20, 2), // segments
      patched(QUERY, 32, 1000), // the segment's length
      patched(QUERY, 40, 2), // parts
      patched(QUERY, 64, 0xfffffff9), // the part's length
      message(Type.DIRECT),
      message(Type.FETCH, part(Kind.RESULT, 'odd')),
      message(Type.AUTHENTICATE, part(Kind.LOGIN, '')),
    ];
    for (const request of requests) {
      const raw = await logIn(server);
      assert.equal((await raw.ask(request))?.code, MALFORMED);
      await raw.closed;
    }
  });

  it('one that is only wrong gets an error, and its connection goes on', async () => {
    const raw = await logIn(server);
    /** @type {[Buffer, number][]} */
    const cases = [
      [message(83), 7],
      [message(Type.FETCH, part(Kind.RESULT, Buffer.alloc(8))), 2],
      [message(Type.EXECUTE, part(Kind.STATEMENT, Buffer.alloc(8, 255))), 2],
      [message(Type.DIRECT, part(Kind.COMMAND, Buffer.from('eda0bd41', 'hex'))), 257],
      [direct('SELECT 1 FROM DUMMY\0 WHERE 1 = 0'), 257],
      [message(Type.DIRECT, part(99, 'unknown'), part(Kind.COMMAND, 'SELECT 1 FROM DUMMY')), 0],
    ];
    for (const [request, code] of cases) {
      assert.equal((await raw.ask(request))?.code, code);
    }
  });

  it('one past a limit gets an error that states it', async () => {
    /** @param {import('./support/raw.js').Raw} raw @param {Buffer} request */
    const errorOf = async (raw, request) =>
      `${(await raw.ask(request))?.parts.get(Kind.ERROR) ?? ''}`;
    const command = part(Kind.COMMAND, 'SELECT 1 FROM DUMMY');
    const padded = (/** @type {number} */ parts) =>
      message(Type.DIRECT, command, ...Array(parts - 1).fill(part(99, '')));
    assert.equal(await errorOf(await logIn(server), padded(4096)), '');
    assert.match(await errorOf(await logIn(server), padded(4097)), /\b4096\b/);

    const information = part(Kind.CLIENT_INFO, Buffer.alloc(65537));
    const informed = message(Type.DIRECT, information, command);
    assert.match(await errorOf(await logIn(server), informed), /\b65536\b/);

    /** @type {[Buffer, number][]} */
    const kept = [
      [message(Type.PREPARE, command), 10000],
      [direct('SELECT ELEMENT_NUMBER FROM SERIES_GENERATE_INTEGER(1, 0, 1100)'), 1000],
    ];
    for (const [request, limit] of kept) {
      const raw = await logIn(server);
      for (let count = 0; count < limit; count++) {
        assert.equal(await errorOf(raw, request), '');
      }
      assert.match(await errorOf(raw, request), new RegExp(`at most ${limit} `));
      raw.socket.destroy();
    }
  });

  it('one may set its own time limit', async () => {
    const oneSecond = part(Kind.CONTEXT, Buffer.from('05040100000000000000', 'hex'));
    const request = message(Type.DIRECT, oneSecond, part(Kind.COMMAND, ENDLESS_QUERY));
    assert.equal((await (await logIn(server)).ask(request))?.code, 613);
  });

  it('one that comes a byte at a time is answered', async () => {
    const raw = await logIn(server);
    raw.socket.setNoDelay();
    for (const byte of QUERY.subarray(0, -1)) {
      await new Promise((resolve) => raw.socket.write(Buffer.of(byte), resolve));
    }
    assert.equal((await raw.ask(QUERY.subarray(-1)))?.parts.get(Kind.ROWS)?.readInt32LE(1), 1);
  });

  it('slow clients are dropped, and an idle one is not', async () => {
    const [silent, anonymous] = [await dial(server), await greet(server)];
    const [halfway, deaf] = [await logIn(server), await logIn(server)];
    halfway.socket.write(QUERY.subarray(0, 40));
    const large = direct(`SELECT LPAD(N, 5000) FROM (${numbers(60)})`);
    deaf.socket.pause().write(Buffer.concat(Array(200).fill(large)));
    await Promise.all([silent.closed, anonymous.closed, halfway.closed]);
    await eventually(() => server.log.includes('did not take its reply'));
    deaf.socket.destroy();
  });

  it('one that floods the server while it works is dropped', async () => {
    const raw = await logIn(server);
    await raw.ask(Buffer.concat([direct(ENDLESS_QUERY), ...Array(5000).fill(QUERY)]));
    await eventually(() => server.log.includes('without awaiting replies'));
  });

  it('damaged parameters never do harm', async () => {
    const sql = `SELECT CAST(? AS INT), CAST(? AS NVARCHAR(9)), CAST(? AS DECIMAL(9,2)),
      CAST(? AS TIMESTAMP), CAST(? AS NCLOB) FROM DUMMY`;
    const values = Buffer.from('0307000000' + '1e03616263' + '0539300000000000000000000000003cb0'
      + '10e887011d8d0e983a' + '1a060200000001000000' + '6869', 'hex');
    const typeCodes = [1, 4, 5, 6, 7, 12, 14, 15, 26, 27, 28, 61, 62, 63, 64, 76, 81, 82, 247, 255];
    let seed = 1;
    /** @param {number} bound */
    const random = (bound) => (seed = (seed * 48271) % 2147483647) % bound;
    const codes = new Set();
    for (let round = 0; round < 1500;) {
      const raw = await logIn(server);
      const id = await prepare(raw, sql);
      for (let code; code !== MALFORMED; round++) {
        const request = message(Type.EXECUTE, id, part(Kind.PARAMETERS, values));
        for (let changes = random(3); changes > 0; changes--) {
          request[80 + random(request.length - 80)] =
            random(2) ? random(256) : typeCodes[random(typeCodes.length)];
        }
        code = ((await raw.ask(request)) ?? assert.fail(request.toString('hex'))).code;
        codes.add(code);
      }
    }
    assert.ok([0, 303, MALFORMED].every((code) => codes.has(code)));
  });
});
