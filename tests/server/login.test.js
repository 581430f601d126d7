// Logins, TLS and the safe defaults.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import net from 'node:net';
import { Duplex } from 'node:stream';
import { after, it } from 'node:test';
import tls from 'node:tls';
import { call, connect, describeServed, describeTwice } from './support/client.js';
import { createRawUser, direct, logIn, message, Type } from './support/raw.js';
import {
  eventually, killServers, makeCertificate, PASSWORD, Server, startServer, temporaryFolder,
} from './support/server.js';

after(killServers);

describeServed('a login', [], (shared) => {
  it('fails alike for a wrong password and an unknown user', async () => {
    const refusal = { code: 10, sqlState: '28000', message: /user name or password is wrong$/ };
    await assert.rejects(connect(shared.server, { password: 'wrong' }), refusal);
    await assert.rejects(connect(shared.server, { user: 'NOBODY' }), refusal);
  });

  it("gives the user's rights and no more, also to a client that had another", async () => {
    await shared.client.run('CREATE TABLE SECRET (A INT)');
    await shared.client.run('CREATE USER ADA PASSWORD "Lovelace1815"');
    const client = await connect(shared.server);
    await call(client.driver, 'disconnect');
    await call(client.driver, 'connect', { user: 'ADA', password: 'Lovelace1815' });
    assert.equal(await client.value('SELECT CURRENT_USER FROM DUMMY'), 'ADA');
    await assert.rejects(client.run('SELECT * FROM SYSTEM.SECRET'), { code: 258 });
  });

  it('takes a user name in lower case, and any database name', async () => {
    const client = await connect(shared.server, { user: 'system', databaseName: 'H00' });
    assert.equal(await client.value('SELECT CURRENT_USER FROM DUMMY'), 'SYSTEM');
  });

  it("takes the language from the client's locale", async () => {
    const keys = { de_CH: 'D', 'ko-KR': '3', zh_CN: '1', zh_TW: 'M', bg: 'W', fil_PH: 'E' };
    for (const [locale, key] of Object.entries(keys)) {
      const client = await connect(shared.server, { locale });
      assert.equal(await client.value("SELECT SESSION_CONTEXT('LOCALE_SAP') FROM DUMMY"), key);
    }
  });

  it('leaves no secret in the log', async () => {
    await assert.rejects(connect(shared.server, { user: 'Typed-too-early' }));
    await assert.rejects(shared.client.run('CREATE USER B PASSWORD "Lovelace1815" NONSENSE'));
    assert.match(shared.server.log, /ADA logged in from 127\.0\.0\.1/);
    assert.doesNotMatch(shared.server.log, new RegExp(`Lovelace|Typed-too|${PASSWORD}`, 'i'));
  });
});

describeTwice('sessions', (start) => {
  it('a socket keeps nothing of a session that has ended', async () => {
    const server = await start();
    await createRawUser(server);
    const raw = await logIn(server);
    const probe = direct("SELECT TO_INTEGER(SESSION_CONTEXT('K')) FROM DUMMY");
    await raw.ask(direct("SET 'K' = 'x'"));
    assert.equal((await raw.ask(probe))?.code, 339);
    await raw.ask(message(Type.DISCONNECT));
    await logIn(server, raw);
    assert.equal((await raw.ask(probe))?.code, 0);
    await raw.ask(message(Type.DISCONNECT));
    assert.equal((await raw.ask(probe))?.code, 1033);
    await server.stop();
  });

  it('repeated failures hold back even the right password', async () => {
    const server = await start();
    for (let failures = 0; failures < 6; failures++) {
      await assert.rejects(connect(server, { password: 'wrong' }), { code: 10 });
    }
    const begun = performance.now();
    await connect(server);
    assert.ok(performance.now() - begun > 1500);
    await server.stop();
  });

  it('the log has a failed CONNECT, and a system view that is missed', async () => {
    const server = await start();
    const client = await connect(server);
    await assert.rejects(client.run('CONNECT SYSTEM PASSWORD wrong'), { code: 10 });
    await assert.rejects(client.run('SELECT * FROM SYS.M_UNHEARD_OF'), { code: 259 });
    await eventually(() => /a login from .* failed[^]*"M_UNHEARD_OF"/.test(server.log));
    await server.stop();
  });
});

it('SCRAMSHA256 works for passwords that were set after it was allowed', async () => {
  const server = await startServer();
  await createRawUser(server);
  // hdb offers both methods, so a relay spoils the name of the better one.
  const relay = net.createServer((near) => {
    const far = net.connect(server.port, '127.0.0.1').on('error', () => {});
    far.pipe(near.on('error', () => {}));
    near.on('data', (bytes) => {
      far.write(bytes.toString('latin1').replace('SCRAMPBKDF2', 'NOTAMETHOD2'), 'latin1');
    });
  });
  await once(relay.listen(0, '127.0.0.1').unref(), 'listening');
  const address = /** @type {net.AddressInfo} */ (relay.address());
  const client = await connect(address, { user: 'RAW', password: 'Raw-secret1' });
  assert.equal(await client.value('SELECT CURRENT_USER FROM DUMMY'), 'RAW');
  await assert.rejects(connect(address), { code: 10 });
  await server.stop();
});

it("SYSTEM's first password is made up, shown once and kept", async () => {
  const options = ['--db', temporaryFolder()];
  const first = await startServer(options, { password: null });
  const password = /^password for SYSTEM.*: (\S{16,})$/m.exec(first.output)?.[1] ?? assert.fail();
  await connect(first, { password });
  await first.stop();
  assert.ok(!first.log.includes(password));

  const second = await startServer(options);
  assert.match(second.output, /^ready sql=127\.0\.0\.1:\d+ tls=off\n$/);
  await assert.rejects(connect(second), { code: 10 });
  await connect(second, { password });
  await second.stop();
});

it('off loopback, every client must use TLS', async () => {
  const server = await startServer(['--listen', '0.0.0.0:0'], { tls: true });
  await assert.rejects(connect({ port: server.port }), { code: 10, message: /only .* TLS/ });
  assert.equal(await (await connect(server)).value('SELECT 1 FROM DUMMY'), 1);
  await server.stop();
});

it('the close of TLS is answered, and bytes after it end the connection', async () => {
  const server = await startServer([], { tls: true });
  const socket = net.connect(server.port, '127.0.0.1').on('error', () => {});
  const staysOpen = new Duplex({ read() {}, write: (bytes, _, done) => socket.write(bytes, done) });
  socket.on('data', (bytes) => staysOpen.push(bytes));
  const secure = tls.connect({ socket: staysOpen, rejectUnauthorized: false });
  await once(secure, 'secureConnect');
  await once(secure.end().resume(), 'end');
  socket.write('more');
  await eventually(() => /goes on sending after closing TLS/.test(server.log));
  await server.stop();
});

it('a server does not start on unsafe or wrong options', async () => {
  const [, cert, , key] = makeCertificate().options;
  const otherKey = makeCertificate().options[3];
  const running = await startServer();
  /** @type {[string[], number, RegExp][]} */
  const cases = [
    [['--listen', '0.0.0.0:0'], 1, /needs TLS/],
    [['--http', '0.0.0.0:0'], 1, /needs TLS/],
    [['--listen', `127.0.0.1:${running.port}`], 1, /cannot listen.*in use/],
    [['--listen', 'localhost'], 2, /not an address/],
    [['--tls-cert', cert], 2, /go together/],
    [['--tls-cert', `${cert}.absent`, '--tls-key', key], 1, /No such file/],
    [['--tls-cert', cert, '--tls-key', otherKey], 1, /the certificate's key/],
    [['--statement-timeout', 'soon'], 2, /takes a time/],
  ];
  for (const [options, status, message] of cases) {
    const server = new Server(options, PASSWORD);
    assert.deepEqual(await server.ended, [status, null]);
    assert.match(server.log, message);
  }
  await running.stop();
});
