import { describe, test } from 'node:test';
import { missingPrograms } from '../../scripts/peers/programs.ts';
import { needsMysql, sharedMysql } from '../support/mysql.ts';
import { needs } from '../support/needs.ts';
import { followPage } from '../support/walkthrough.ts';

test('the tutorial prints what it shows', needs(missingPrograms('bash')), (t) => followPage(t, 'docs/tutorial.md'));

test('the guide to operating prints what it shows', needs(missingPrograms('bash', 'curl', 'openssl')), (t) =>
  followPage(t, 'docs/operate/README.md'),
);

describe('with MySQL', needsMysql, () => {
  const mysql = sharedMysql();
  test('the guide to ingest prints what it shows', (t) => followPage(t, 'docs/ingest/README.md', mysql));
});
