// Long statements, cancelling, limits, the queue and stopping.
import assert from 'node:assert/strict';
import { after, it } from 'node:test';
import {
  call, connect, describeServed, describeTwice, ENDLESS_QUERY, numbers,
} from './support/client.js';
import { eventually, killServers, temporaryFolder } from './support/server.js';

after(killServers);

/** @typedef {import('./support/client.js').Client} Client */

/** Starts an endless query, and gives the error that will end it.
 * @param {Client} client @param {Client} observer */
async function startEndless(client, observer) {
  const id = await client.id();
  const failure = client.run(ENDLESS_QUERY).catch((error) => error);
  await eventually(async () => (await observer.statusOf(id)) === 'RUNNING');
  return { id, failure };
}

// With one thread there is one loop, which all connections share.
describeServed('a long statement', ['--threads', '1'], (shared) => {
  it('holds up nobody, and a cancel rolls its transaction back', async () => {
    const client = await connect(shared.server);
    await client.run('CREATE TABLE A (K INT)');
    client.driver.setAutoCommit(false);
    await client.run('INSERT INTO A VALUES (1)');
    const { id, failure } = await startEndless(client, shared.client);
    assert.equal(await (await connect(shared.server)).value('SELECT 2 FROM DUMMY'), 2);
    await shared.client.run(`ALTER SYSTEM CANCEL SESSION '${id}'`);
    assert.equal((await failure).code, 139);
    assert.equal(await client.value('SELECT COUNT(*) FROM A'), 0);
  });

  it('ends when its client hangs up', async () => {
    const client = await connect(shared.server);
    const { id } = await startEndless(client, shared.client);
    client.driver.destroy();
    await eventually(async () => !(await shared.client.statusOf(id)));
  });

  it('ends with DISCONNECT SESSION', async () => {
    const client = await connect(shared.server);
    const { id } = await startEndless(client, shared.client);
    await shared.client.run(`ALTER SYSTEM DISCONNECT SESSION '${id}'`);
    await eventually(() => client.driver.readyState === 'closed');
    await eventually(async () => !(await shared.client.statusOf(id)));
  });
});

describeTwice('limits', (start) => {
  it('a statement stops at the time limit, and leaves open results alone', async () => {
    const server = await start(['--statement-timeout', '2s']);
    const client = await connect(server);
    const result = await client.open(numbers(5000));
    await assert.rejects(client.run(ENDLESS_QUERY), { code: 613, message: /2000 ms/ });
    assert.equal((await call(result, 'fetch'))[0].length, 5000);
    await server.stop();
  });

  it('a statement stops at its memory limit, and gives the memory back', async () => {
    const server = await start(['--statement-memory', '4M']);
    const client = await connect(server);
    /** @param {number} count */
    const join = (count) =>
      client.value(`SELECT LENGTH(STRING_AGG(LPAD(N, 5000))) FROM (${numbers(count)})`);
    for (let round = 0; round < 3; round++) {
      await assert.rejects(join(1500), { code: 4, message: /--statement-memory/ });
      assert.equal(await join(10), 50000);
    }
    await client.run('CREATE TABLE T (K INT)');
    const nulls = Array(100).fill(null);
    const batch = client.run(`DELETE FROM T WHERE K IN (${nulls.map(() => '?')})`,
      Array(1200).fill(nulls));
    await assert.rejects(batch, { code: 4 });
    await server.stop();
  });

  it('a busy server queues, refuses what is past the queue, and lets a cancel by', async () => {
    const server = await start(['--max-running', '1', '--max-queued', '1']);
    const [admin, long, waiting, late] =
      await Promise.all([1, 2, 3, 4].map(() => connect(server)));
    const [longId, waitingId] = [await long.id(), await waiting.id()];
    // A transaction that has written does not queue, so this one can watch the others.
    await admin.run('CREATE TABLE T (K INT)');
    admin.driver.setAutoCommit(false);
    await admin.run('INSERT INTO T VALUES (1)');

    const failure = long.run(ENDLESS_QUERY).catch((error) => error);
    await eventually(async () => (await admin.statusOf(longId)) === 'RUNNING');
    const answer = waiting.value('SELECT 5 FROM DUMMY');
    await eventually(async () => (await admin.statusOf(waitingId)) === 'QUEUEING');
    await assert.rejects(late.run('SELECT 6 FROM DUMMY'), { code: 1038 });
    await late.run(`ALTER SYSTEM CANCEL SESSION '${longId}'`);
    assert.equal((await failure).code, 139);
    assert.equal(await answer, 5);
    await server.stop();
  });

  it('statements that wait for the lock of an idle client hold up nobody else', async () => {
    const server = await start(['--max-running', '1']);
    const [idle, reader, ...writers] = await Promise.all([1, 2, 3, 4].map(() => connect(server)));
    await idle.run('CREATE TABLE T (K INT)');
    await idle.run('INSERT INTO T VALUES (1)');
    idle.driver.setAutoCommit(false);
    await idle.run('UPDATE T SET K = 10');
    const updates = [];
    for (const writer of writers) {
      const id = await writer.id();
      updates.push(writer.run('UPDATE T SET K = K + 1'));
      await eventually(async () => (await idle.statusOf(id)) === 'RUNNING');
    }
    assert.equal(await reader.value('SELECT K FROM T'), 1);
    await call(idle.driver, 'commit');
    await Promise.all(updates);
    assert.equal(await reader.value('SELECT K FROM T'), 12);
    await server.stop();
  });

  it('a connection past the limit is told so, and gets in once there is room', async () => {
    const server = await start(['--max-connections', '2']);
    const [first] = [await connect(server), await connect(server)];
    await assert.rejects(connect(server), { code: 1034, message: /limit of 2 connections/ });
    first.close();
    await eventually(() => connect(server).catch(() => false));
    await server.stop();
  });

  it('SIGTERM cancels what runs, keeps what was committed and drops the rest', async () => {
    const options = ['--db', temporaryFolder()];
    const server = await start(options);
    const [writer, reader] = [await connect(server), await connect(server)];
    await writer.run('CREATE TABLE T AS (SELECT 1 AS K FROM DUMMY)');
    writer.driver.setAutoCommit(false);
    await writer.run('INSERT INTO T VALUES (2)');
    await writer.open(numbers(5000));
    const { failure } = await startEndless(reader, writer);
    await server.stop();
    assert.equal((await failure).code, 139);

    const again = await start(options);
    assert.deepEqual(await (await connect(again)).run('SELECT K FROM T'), [[1]]);
    await again.stop();
  });
});
