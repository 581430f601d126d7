// What tools ask before their first query: the objects, their columns, and the server's state.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { it } from 'node:test';
import { describeServed } from './support/client.js';
import { ROOT } from './support/server.js';

describeServed('the catalog', ['--project', join(ROOT, 'samples/sales')], (shared) => {
  it('lists tables and their columns', async () => {
    const { client } = shared;
    const tables = await client.run(
      "SELECT TABLE_NAME FROM SYS.TABLES WHERE TABLE_NAME LIKE 'sales::%' ORDER BY 1");
    assert.deepEqual(tables.flat(), ['sales::ORDERS', 'sales::PRODUCTS', 'sales::SHOPS']);
    assert.deepEqual(
      await client.run(`SELECT COLUMN_NAME, DATA_TYPE_NAME FROM SYS.TABLE_COLUMNS
        WHERE TABLE_NAME = ? AND POSITION = 1`, ['sales::SHOPS']),
      [['SHOP_ID', 'INTEGER']]);
  });

  it('describes a cube and its measures', async () => {
    const { client } = shared;
    assert.deepEqual(
      await client.run(`SELECT CATALOG_NAME, CUBE_NAME FROM _SYS_BI.BIMC_REPORTABLE_VIEWS
        WHERE QUALIFIED_NAME = ?`, ['sales::REVENUE']),
      [['sales', 'REVENUE']]);
    const measures = await client.run(
      'SELECT MEASURE_NAME FROM _SYS_BI.BIMC_MEASURES WHERE CUBE_NAME = ? ORDER BY 1', ['REVENUE']);
    assert.deepEqual(measures.flat(),
      ['AVERAGE_PRICE', 'ORDERS', 'QUANTITY', 'REVENUE', 'REVENUE_2025']);
  });

  it('shows the service, the running statement and the kept plan', async () => {
    const { client, server } = shared;
    assert.deepEqual(await client.run('SELECT SERVICE_NAME, SQL_PORT FROM M_SERVICES'),
      [['indexserver', server.port]]);
    const running = `SELECT STATEMENT_STRING FROM M_ACTIVE_STATEMENTS
      WHERE CONNECTION_ID = CURRENT_CONNECTION`;
    assert.equal(String(await client.value(running)), running);
    const lookup = 'SELECT COUNT(*) FROM "sales::SHOPS" WHERE SHOP_ID = ?';
    await client.run(lookup, [1]);
    await client.run(lookup, [2]);
    const runs = 'SELECT EXECUTION_COUNT FROM M_SQL_PLAN_CACHE WHERE STATEMENT_STRING = ?';
    assert.equal(await client.value(runs, [lookup]), 2);
  });
});
