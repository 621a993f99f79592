// Stores sentences with their embeddings, and finds them by meaning.
//
//   npm install path/to/lochan-*.tgz @huggingface/transformers
//   node semantic-search.mjs 'how do plants feed themselves?'
//
// The first run downloads a model of 23 MB from Hugging Face.
import { pipeline } from '@huggingface/transformers';
import { connect } from 'lochan';

const NOTES = [
  ['nature', 'Leaves turn sunlight, water and carbon dioxide into sugar.'],
  ['nature', 'Arctic terns fly from one pole to the other every year.'],
  ['nature', 'An octopus can change the colour and texture of its skin to hide.'],
  ['nature', 'The pull of the moon raises the sea twice a day.'],
  ['kitchen', 'Let the dough rise in a warm place until it has doubled.'],
  ['kitchen', 'A spoonful of yoghurt calms a curry that is too hot.'],
  ['kitchen', 'Basil wilts in the fridge, so stand it in a glass of water.'],
  ['kitchen', 'Rest a steak for five minutes before you cut it.'],
  ['computing', 'An index lets a database find rows without reading them all.'],
  ['computing', 'A backup that was never restored may not work when you need it.'],
  ['computing', 'Two threads that wait for each other will wait for ever.'],
  ['computing', 'Passwords should be salted and hashed, never stored as they are.'],
];

const model = await pipeline('feature-extraction', 'Xenova/all-MiniLM-L6-v2', { dtype: 'q8' });
const embed = async (text) => (await model(text, { pooling: 'mean' })).data;

const lake = await connect({ warehouse: './warehouse' });
await lake.query(`
  CREATE TABLE IF NOT EXISTS notes (topic STRING, sentence STRING, embedding VECTOR<FLOAT, 384>)
  WITH ('row-tracking.enabled' = 'true', 'data-evolution.enabled' = 'true')`);
const notes = await lake.table('notes');

const rows = [];
for (const [topic, sentence] of NOTES) rows.push({ topic, sentence, embedding: await embed(sentence) });
await notes.overwrite(rows);
await lake.query(`CALL sys.create_global_index('default.notes', 'embedding', 'ivf-flat',
  options => 'ivf-flat.distance.metric=cosine')`);

const question = process.argv[2] ?? 'how do plants feed themselves?';
const vector = await embed(question);
for (const { row, score } of await notes.search({ column: 'embedding', vector, limit: 3, columns: ['sentence'] })) {
  console.log(score.toFixed(2), row.sentence);
}

// The same in SQL, among one topic's rows.
const [best] = await lake.query(
  "SELECT sentence FROM VECTOR_SEARCH('notes', 'embedding', ?, 1) WHERE topic = 'kitchen'",
  {
    parameters: [vector],
  },
);
console.log('In the kitchen:', best.sentence);
await lake.close();
