// Promises around the callbacks of hdb, which is itself used as it comes.
import { after, before, describe } from 'node:test';
import hdb from 'hdb';
import { PASSWORD, startServer } from './server.js';

/** @typedef {import('./server.js').Server} Server */
/** @typedef {{port: number, ca?: Buffer}} Address */

/** It runs for hours, in little memory. */
export const ENDLESS_QUERY = `SELECT COUNT(*) FROM
  SERIES_GENERATE_INTEGER(1, 0, 10000) A, SERIES_GENERATE_INTEGER(1, 0, 10000) B,
  SERIES_GENERATE_INTEGER(1, 0, 10000) C
  WHERE MOD(A.ELEMENT_NUMBER * B.ELEMENT_NUMBER + C.ELEMENT_NUMBER, 7) = 8`;

/** A query of the column N, from 1 to `count`. @param {number} count */
export function numbers(count) {
  return `SELECT ELEMENT_NUMBER AS N FROM SERIES_GENERATE_INTEGER(1, 0, ${count})`;
}

/**
 * Calls a method of hdb's, and gives all that it passes to its callback.
 * @param {any} object @param {string} method @param {...unknown} args @returns {Promise<any[]>}
 */
export function call(object, method, ...args) {
  return new Promise((resolve, reject) => {
    /** @param {Error | null} error @param {...unknown} results */
    const done = (error, ...results) => (error ? reject(error) : resolve(results));
    object[method](...args, done);
  });
}

export class Client {
  /** @param {any} driver */
  constructor(driver) {
    this.driver = driver;
  }

  /** Rows as arrays, or a count. Given values, it prepares first.
   * @param {string} sql @param {unknown[]} [values] @returns {Promise<any>} */
  async run(sql, values) {
    if (!values) {
      return (await call(this.driver, 'exec', sql))[0];
    }
    const statement = await this.prepare(sql);
    const [result] = await call(statement, 'exec', values);
    await call(statement, 'drop');
    return result;
  }

  /** @param {string} sql @param {unknown[]} [values] @returns {Promise<any>} */
  async value(sql, values) {
    return (await this.run(sql, values))[0][0];
  }

  /** @param {string} sql @returns {Promise<any>} */
  async prepare(sql) {
    return (await call(this.driver, 'prepare', sql))[0];
  }

  /** The result set, of which only the first rows have come.
   * @param {string} sql @returns {Promise<any>} */
  async open(sql) {
    return (await call(this.driver, 'execute', sql))[0];
  }

  /** @returns {Promise<number>} */
  id() {
    return this.value('SELECT CURRENT_CONNECTION FROM DUMMY');
  }

  /** @param {number} id @returns {Promise<string | undefined>} */
  async statusOf(id) {
    const sql = `SELECT CONNECTION_STATUS FROM M_CONNECTIONS WHERE CONNECTION_ID = ${id}`;
    return (await this.run(sql))[0]?.[0];
  }

  close() {
    this.driver.close();
  }
}

/** @param {Address} address @param {Record<string, unknown>} [options] of hdb, and `locale`
 * @returns {Promise<Client>} */
export async function connect({ port, ca }, options = {}) {
  const driver = hdb.createClient({
    host: '127.0.0.1',
    port,
    user: 'SYSTEM',
    password: PASSWORD,
    rowsAsArray: true,
    ...(ca && { ca: [ca], servername: 'localhost' }),
    ...options,
  });
  driver.connectOptions.clientLocale = options.locale ?? driver.connectOptions.clientLocale;
  await call(driver, 'connect').catch((error) => {
    driver.close();
    throw error;
  });
  return new Client(driver);
}

/**
 * Defines the same tests twice, without TLS and with it.
 * @param {string} name @param {(start: typeof startServer, tls: boolean) => void} define
 */
export function describeTwice(name, define) {
  for (const tls of [false, true]) {
    describe(tls ? `${name}, with TLS` : name,
      () => define((options, more) => startServer(options, { ...more, tls }), tls));
  }
}

/**
 * The same, where each run has one server and client.
 * @param {string} name @param {string[]} options
 * @param {(shared: {server: Server, client: Client}) => void} define
 */
export function describeServed(name, options, define) {
  describeTwice(name, (start) => {
    const shared = /** @type {{server: Server, client: Client}} */ ({});
    before(async () => {
      shared.server = await start(options);
      shared.client = await connect(shared.server);
    });
    after(() => shared.server.stop());
    define(shared);
  });
}
