// A kept plan notices each change that decides what its user may see.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, it } from 'node:test';
import { call, connect, describeTwice } from './support/client.js';
import {
  eventually, killServers, PASSWORD, PROGRAM, temporaryFolder,
} from './support/server.js';

after(killServers);

/** @param {string} mask @param {string} [kind] @returns {Record<string, string>} */
function view(mask, kind = 'SQL_ANALYTIC_PRIVILEGE') {
  return {
    'V.hdbcalculationview': `<scenario id="V" applyPrivilegeType="${kind}">
      <dataSources><DataSource id="S"><resourceUri>T</resourceUri></DataSource></dataSources>
      <logicalModel id="S"><attributes>
        <attribute id="K"/>
        <attribute id="CARD"><maskingExpression>${mask}</maskingExpression></attribute>
      </attributes></logicalModel></scenario>`,
  };
}

/** @param {string} condition @returns {Record<string, string>} */
function privilege(condition) {
  return {
    'P.hdbanalyticprivilege': `<analyticPrivilege id="P" privilegeType="SQL_ANALYTIC_PRIVILEGE">
      <securedModels><modelUri>V</modelUri></securedModels>
      <whereSql>${condition}</whereSql></analyticPrivilege>`,
  };
}

const FIRST_VERSION = {
  'T.hdbtable': 'COLUMN TABLE T (K INTEGER, CARD NVARCHAR(2))',
  't.csv': '1,ab\n2,cd\n3,ef\n',
  'rows.hdbtabledata': JSON.stringify({
    format_version: 1,
    imports: [{
      target_table: 'T',
      source_data: { data_type: 'CSV', file_name: 't.csv', has_header: false },
      import_settings: { import_columns: ['K', 'CARD'] },
    }],
  }),
  ...view('LEFT(CARD, 1)'),
  ...privilege('K = 1'),
};

/** SQL of SYSTEM's, new files or a SET of the reader's, and then the answer or the error's code.
 * @type {[string | Record<string, string>, string | number][]} */
const STEPS = [
  ['GRANT STRUCTURED PRIVILEGE P TO READER', 'a'],
  [privilege('K = 2'), 'c'],
  [view('RIGHT(CARD, 1)'), 'd'],
  ['GRANT UNMASKED ON V TO READER', 'cd'],
  ['REVOKE UNMASKED ON V FROM READER', 'd'],
  ["CREATE STRUCTURED PRIVILEGE Q FOR SELECT ON V WHERE CARD = SESSION_CONTEXT('C')", 'd'],
  ["SET 'C' = 'ef'", 'd'],
  ['GRANT STRUCTURED PRIVILEGE Q TO ANN', 'df'],
  ["SET 'C' = 'ab'", 'bd'],
  ['DROP STRUCTURED PRIVILEGE Q', 'd'],
  ['REVOKE STRUCTURED PRIVILEGE P FROM READER', 258],
  [view('RIGHT(CARD, 1)', 'NONE'), 'bdf'],
  ['DROP ROLE READER', 258],
];

const QUERY = 'SELECT CARD FROM V WHERE K > ? ORDER BY K';

describeTwice('a kept plan', (start) => ['deployment', 'reload'].forEach((way) => {
  it(`follows rights, masks, variables and each ${way}`, async () => {
    const folder = temporaryFolder();
    /** @param {Record<string, string>} files */
    const write = (files) =>
      Object.entries(files).forEach(([name, text]) => writeFileSync(join(folder, name), text));
    write(FIRST_VERSION);
    const server = await start(
      way === 'reload' ? ['--project', folder] : ['--db', temporaryFolder()]);
    /** @param {Record<string, string>} files */
    const publish = async (files) => {
      const reloads = () => server.log.split('has been reloaded').length;
      const before = reloads();
      write(files);
      if (way === 'deployment') {
        execFileSync(PROGRAM, ['deploy', folder, '--connect', `127.0.0.1:${server.port}`],
          { env: { ...process.env, CALCVIEW_PASSWORD: PASSWORD } });
      } else if (Object.keys(files).length) {
        await eventually(() => reloads() > before);
      }
    };
    await publish({});
    const admin = await connect(server);
    for (const sql of [`CREATE USER ANN PASSWORD "${PASSWORD}"`, 'CREATE ROLE READER',
      'GRANT READER TO ANN', 'GRANT SELECT ON V TO READER']) {
      await admin.run(sql);
    }
    const ann = await connect(server, { user: 'ANN' });
    /** @type {any} */
    let statement;
    const ask = () => call(statement, 'exec', [0]).then(
      ([rows]) => rows.join(''), (error) => error.code);
    const compilations = () => admin.value(
      `SELECT SUM(PREPARATION_COUNT) FROM M_SQL_PLAN_CACHE WHERE STATEMENT_STRING = '${QUERY}'`);

    for (const [change, expected] of STEPS) {
      await (typeof change !== 'string' ? publish(change)
        : (change.startsWith('SET') ? ann : admin).run(change));
      statement ??= await ann.prepare(QUERY);
      assert.equal(await ask(), expected, JSON.stringify(change));
      const compiled = await compilations();
      assert.equal(await ask(), expected);
      if (typeof expected === 'string') {
        assert.equal(await compilations(), compiled, 'the plan was kept');
      }
    }
    await server.stop();
  });
}));
