import assert from 'node:assert/strict';
import { test } from 'node:test';
import { complete } from '../../src/cli/repl/completion.ts';
import { Editor } from '../../src/cli/repl/editor.ts';
import { History } from '../../src/cli/repl/history.ts';
import { tableText } from '../../src/cli/table.ts';
import { scratchFolder } from '../support/folders.ts';
import { openLake } from '../support/lake.ts';

const { lake } = await openLake();

/** Keys in angle brackets; the result has `|` at the cursor. */
function typed(keys, history = []) {
  const editor = new Editor(history);
  for (const [sequence, ctrl, name] of keys.matchAll(/<(ctrl-)?(\w+)>|./gsu)) {
    if (sequence === '\n') editor.insert(sequence);
    else editor.press(name ? { name, ctrl: Boolean(ctrl) } : { sequence });
  }
  return `${editor.text.slice(0, editor.cursor)}|${editor.text.slice(editor.cursor)}`;
}

test('the editor works on whole characters and across lines', () => {
  assert.equal(typed('a👩‍💻b<left><backspace>'), 'a|b');
  assert.equal(typed('select one\nfrom<up><ctrl-k><down><home><ctrl-y>'), 'sele\nct one|from');
  assert.equal(typed('select one, <ctrl-w>'), 'select |');
});

test('the history is recalled and searched, and the draft is kept', () => {
  const history = ['select 1\nfrom a;', 'show tables;', 'select 2;'];
  assert.equal(typed('x<up><up>', history), 'show tables;|');
  assert.equal(typed('x<up><down>', history), 'x|');
  assert.equal(typed('<ctrl-r>SEL<ctrl-r>', history), 'select 1\nfrom a;|');
});

test('the history file keeps no secret', async () => {
  const home = scratchFolder();
  const history = await History.open(home);
  const kept = ['SELECT\n1;', "CREATE CATALOG c WITH ('password' = '${secret_values.a}');"];
  for (const entry of [...kept, "CREATE CATALOG c WITH ('fs.oss.accessKeySecret'='x');", "SET 'url' = 'a://b:c@d';"])
    await history.add(entry);
  assert.deepEqual((await History.open(home)).entries, kept);
});

test('completion knows keywords, tables and columns', async () => {
  await lake.query('CREATE TABLE sailings (fare INT, `from port` STRING); CREATE TABLE ships (flag STRING)');
  const at = async (text) => (await complete(lake, text.replace('|', ''), text.indexOf('|'))).candidates;
  assert.deepEqual(await at('sele|'), ['select']);
  assert.deepEqual(await at('SELECT * FROM s|'), ['sailings', 'ships']);
  assert.deepEqual(await at('SELECT a.f| FROM sailings a JOIN ships b'), ['`from port`', 'fare']);
});

async function table(sql, width) {
  let text = '';
  for await (const result of lake.execute(sql)) {
    for await (const piece of tableText(result, { timeZone: 'UTC', width })) text += piece;
  }
  return text.split('\n');
}

test('tables align wide characters, spell out control characters and cut nothing', async () => {
  const sql = "SELECT * FROM (VALUES (1, '港口'), (20, 'a' || CHR(27) || '[2J and more')) AS v(n, s) ORDER BY n";
  assert.deepEqual((await table(sql)).slice(3, 5), ['│  1 │ 港口                │', '│ 20 │ a\\u001b[2J and more │']);
  assert.deepEqual((await table(sql, 22)).slice(4, 6), ['│ 20 │ a\\u001b[2J an │', '│    │ d more        │']);
  assert.deepEqual((await table(sql, 18)).slice(1, 3), ['n │ 1', 's │ 港口']);
});
