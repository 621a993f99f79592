import { SQLDialect } from '@codemirror/lang-sql';
import { yaml } from '@codemirror/lang-yaml';
import { KEYWORDS } from '../../src/sql/parse/keywords.ts';

const flink = SQLDialect.define({
  keywords: KEYWORDS.join(' ').toLowerCase(),
  types:
    'array bigint binary boolean bytes char date decimal double float int integer map multiset smallint string time ' +
    'timestamp timestamp_ltz tinyint varbinary varchar',
  identifierQuotes: '`',
  slashComments: true,
});

export const LANGUAGES = { sql: flink.extension, yaml: yaml() };

export type Language = keyof typeof LANGUAGES;
