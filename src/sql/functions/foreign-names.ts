/** Functions of other databases, and the call that does their work here. */
export const FOREIGN_FUNCTIONS: readonly (readonly [RegExp, string])[] = [
  [/^NVL$/i, 'COALESCE(value, fallback)'],
  [/^(GROUP_CONCAT|STRING_AGG)$/i, "LISTAGG(text, ',')"],
  [/^COLLECT_LIST$/i, 'ARRAY_AGG(value)'],
  [/^(DATE_?ADD|DATE_SUB)$/i, 'TIMESTAMPADD(DAY, n, t)'],
  [/^DATE_?DIFF$/i, 'TIMESTAMPDIFF(DAY, earlier, later)'],
  [/^DATE_TRUNC$/i, 'FLOOR(t TO MONTH)'],
  [/^(STRFTIME|TO_CHAR)$/i, "DATE_FORMAT(t, 'yyyy-MM-dd')"],
  [/^LEN$/i, 'CHAR_LENGTH(text)'],
  [/^SIZE$/i, 'CARDINALITY(items)'],
  [/^(GET_JSON_OBJECT|JSON_EXTRACT)$/i, "JSON_VALUE(text, '$.key')"],
  [/^(EXPLODE|UNNEST)$/i, 'CROSS JOIN UNNEST(items) AS u (item)'],
];
