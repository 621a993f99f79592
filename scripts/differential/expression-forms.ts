// The shapes of generated expressions. `{name}` is a column, a member of a family, or a form with that result; `<a|b>` is a choice.

export const FAMILIES: Readonly<Record<string, readonly string[]>> = {
  integer: ['tiny', 'short', 'i32', 'i64', 'few'],
  decimal: ['money', 'ratio', 'long', 'wide', 'huge'],
  exact: ['integer', 'decimal', 'decimal'],
  number: ['integer', 'decimal', 'f32', 'f64'],
  modest: ['tiny', 'short', 'few', 'money', 'ratio'],
  text: ['words', 'words', 'words', 'fixed', 'digits'],
  timestamp: ['ts0', 'ts3', 'ts9'],
  point: ['timestamp', 'dt', 'ltz'],
  scalar: ['bool', 'number', 'number', 'text', 'point', 'tm', 'bin'],
};

const UNIT = '<YEAR|QUARTER|MONTH|WEEK|DAY|HOUR|MINUTE|SECOND>';
const ORDER = '<=|\\<\\>|\\<|\\<=|\\>|\\>=>';
const INTERVAL =
  "INTERVAL <'1' MONTH|'-13' MONTH|'1-1' YEAR TO MONTH|'31' DAY|'25' HOUR|'90' MINUTE|'1 02:00:00.5' DAY TO SECOND>";
const DATE_PATTERN =
  "<'yyyy-MM-dd HH:mm:ss.SSS'|'yy/M/d h:m:s a'|'EEEE, MMMM D'|'E MMM dd'|'YYYY-ww W'|'G yyyy ''at'' kk KK'|'yyyyMMddHH'|'S SS SSSSSS'|'u F'|'y%'>";
const READ_PATTERN =
  "<'yyyy-MM-dd'|'yyyyMMdd'|'yyyy-MM-dd HH:mm:ss'|'yyyy-M-d H:m:s'|'yyyy-MM'|'yyyy-MM-dd''T''HH:mm:ss'|'yyyy-MM-dd hh:mm'>";
const REGEX = String.raw`<'\d+'|'(?i)^[a-l]+'|'(\w)\1'|'\s*'|'(?\<=a).'|'[^\p~L~]'|'\bs'|'(a)\|(b)'|'.$'|'[a-z&&[^aeiou]]+'|'a*+a'|'\Q%c\\E'|'(?\<n\>\W+)'|'('|'\p~Punct~'|'^.~2,3~?'|'(?iu)É'|'\p~IsHan~'>`;
const PATH =
  "<'$.a'|'lax $.a'|'strict $.b[1]'|'$.b'|'$'|'$[1]'|'$.d.e'|'lax $.d'|'$.b[*]'|'$..a'|'$[''d''][''1'']'|'lax $.z.y'|'$.b[2].c'|'$[-1]'|'$[0:2]'|'a'|'lax $.b[7]'|'$.*'|'$[?(@.a \\> 1)]'>";

const lines = (text: string): string[] => text.trim().split(/\n\s*/);

/** By the kind of their result. Those under `other` are never nested. `~` stands for a brace. */
export const FORMS: Readonly<Record<string, readonly string[]>> = {
  integer: lines(`
    ({integer} <+|-|*> {integer})
    ({integer} </|%> NULLIF({integer}, 0))
    MOD({integer}, <3|-1|10>)
    <-|ABS|FLOOR|CEIL>({integer})
    SIGN(<{i32}|{i64}>)
    ROUND({integer}, <-1|-2|1|{few}>)
    TRUNCATE(<{i32}|{i64}>, <-1|0|-3>)
    <CHAR_LENGTH|ASCII|HASH_CODE>({text})
    HASH_CODE(<{number}|{bool}|{timestamp}>)
    POSITION({bit} IN {text})
    LOCATE({bit}, {text}<|, {few}>)
    INSTR({text}, {bit}<|, {few}|, {few}, 2>)
    EXTRACT(<YEAR|QUARTER|MONTH|WEEK|DAY|DOY|DOW|ISODOW|ISOYEAR|DECADE|CENTURY|MILLENNIUM|EPOCH> FROM {point})
    EXTRACT(<HOUR|MINUTE|SECOND|MILLISECOND> FROM <{timestamp}|{tm}|{ltz}>)
    EXTRACT(<MICROSECOND|NANOSECOND> FROM {timestamp})
    <YEAR|QUARTER|MONTH|WEEK|DAYOFYEAR|DAYOFMONTH|DAYOFWEEK>({point})
    <HOUR|MINUTE|SECOND>(<{timestamp}|{ltz}|{tm}>)
    TIMESTAMPDIFF(${UNIT}, <{timestamp}|{dt}>, <{timestamp}|{dt}>)
    UNIX_TIMESTAMP({times}<|, ${READ_PATTERN}>)
    <CARDINALITY|ARRAY_MAX|ARRAY_MIN>({ints})
    ARRAY_POSITION({ints}, {few})
    <COALESCE|IFNULL|GREATEST|LEAST|NULLIF>({integer}, {integer})`),
  decimal: lines(`
    ({decimal} <+|-|*> {decimal})
    ({decimal} <+|-|*> {modest})
    ({modest} <+|-|*> {decimal})
    ({decimal} / NULLIF({decimal}, 0))
    MOD({decimal}, NULLIF({exact}, 0))
    ({decimal} </|*|+> <3|7.5|0.003|-1>)
    ({modest} / NULLIF({money}, 0))
    <-|ABS|FLOOR|CEIL|ROUND|TRUNCATE>({decimal})
    SIGN(<{money}|{wide}>)
    <ROUND|TRUNCATE>({decimal}, <1|0|-1|3|20>)
    <COALESCE|GREATEST|LEAST|IFNULL>({decimal}, {modest})
    CASE WHEN {bool} THEN {decimal} ELSE {exact} END`),
  f64: lines(`
    ({f64} <+|-|*|/> {number})
    <SQRT|EXP|LN|LOG10|LOG2|LOG|SIN|COS|TAN|COT|ASIN|ACOS|ATAN|SINH|COSH|TANH|DEGREES|RADIANS>(<{f64}|{f64}|{modest}>)
    <POWER|ATAN2|LOG>({f64}, {f64})
    <-|ABS|SIGN|FLOOR|CEIL>({f64})
    <ROUND|TRUNCATE>({finite}<|, 1|, 2|, -2|, {few}>)
    <GREATEST|LEAST|COALESCE>({f64}, {number})`),
  bool: lines(`
    ({number} ${ORDER} {number})
    (<{f32}|{f64}> ${ORDER} <{f64}|0.1|2.5E0|0>)
    ({exact} ${ORDER} <19.99|1|2.505|3000000000>)
    ({text} ${ORDER} {text})
    ({point} ${ORDER} {point})
    ({point} ${ORDER} '2024-01-31')
    ({bin} ${ORDER} {bin})
    ({bool} <AND|OR|=|\\<> {bool})
    (NOT {bool})
    ({bool} IS <|NOT ><TRUE|FALSE|UNKNOWN>)
    ({scalar} IS <|NOT >NULL)
    ({exact} IS <|NOT >DISTINCT FROM {exact})
    ({exact} <|NOT >BETWEEN <|SYMMETRIC >{modest} AND {modest})
    ({exact} <|NOT >IN (0, 1, <-7|19.99|{few}>))
    ({text} <|NOT >IN ('ab', 'aaa', ''))
    (c_few \\<\\> 0 AND 10 / c_few \\> 2)
    ({text} <|NOT >LIKE <'%a%'|'a_b%'|'_'|'%\\d'|'a\\_b%'|{bit}|'%!%%' ESCAPE '!'|'a!__%' ESCAPE '!'|'%a%b%'>)
    ({text} <|NOT >SIMILAR TO <'[A-Z]+%'|'(a\\|L)%'|'a~3~'|'_*'|'%[[:DIGIT:]]+%'|'a.b'>)
    REGEXP({text}, ${REGEX})
    <IS_DIGIT|IS_ALPHA|IS_DECIMAL>(<{text}|{digits}|{digits}|{number}>)
    (({dt}, {dt}) OVERLAPS ({dt}, <{dt}|INTERVAL '31' DAY>))
    ARRAY_CONTAINS({ints}, {few})
    ({ints} <=|\\<\\>> {ints})
    ({pairs} = {pairs})
    ({json} IS <|NOT >JSON<| VALUE| OBJECT| ARRAY| SCALAR>)
    JSON_EXISTS({json}, ${PATH}<| TRUE ON ERROR| UNKNOWN ON ERROR>)`),
  text: lines(`
    ({text} \\|\\| {text})
    CONCAT({text}, {bit}, {text})
    CONCAT_WS({bit}, {text}, {text})
    <UPPER|LOWER|INITCAP|REVERSE|LTRIM|RTRIM|TRIM>({text})
    TRIM(<BOTH|LEADING|TRAILING> <'a'|'x'|' '> FROM {text})
    <LTRIM|RTRIM>({text}, <'a'|'zL'>)
    <SUBSTRING|SUBSTR>({text}, <{few}|2><|, {few}|, 3>)
    <LEFT|RIGHT|REPEAT>({text}, {few})
    <LPAD|RPAD>({text}, {few}, {bit})
    REPLACE({text}, {bit}, {bit})
    OVERLAY({text} PLACING {bit} FROM {few}<| FOR {few}>)
    SPLIT_INDEX({text}, <{bit}|','|44>, {few})
    REGEXP_EXTRACT({text}, ${REGEX}<|, 0|, 1|, 2>)
    REGEXP_REPLACE({text}, ${REGEX}, <'#'|''|'$0\\'>)
    <MD5|SHA1|SHA224|SHA256|SHA384|SHA512|TO_BASE64|HEX>({text})
    SHA2({text}, <224|256|512>)
    FROM_BASE64(TO_BASE64({text}))
    <HEX|BIN|CHR>({integer})
    DECODE(<{bin}|ENCODE({text}, 'UTF-16')>, <'UTF-8'|'ISO-8859-1'|'US-ASCII'|'UTF-16'|'UTF-16LE'>)
    PARSE_URL({urls}, <'HOST'|'PATH'|'QUERY'|'REF'|'PROTOCOL'|'FILE'|'AUTHORITY'|'USERINFO'|'QUERY', 'x'|'QUERY', 'y'>)
    DATE_FORMAT(<{timestamp}|{ltz}|{times}>, ${DATE_PATTERN})
    FROM_UNIXTIME({i32}<|, ${DATE_PATTERN}|, 'HH Z XXX'>)
    CONVERT_TZ({times}, <'UTC'|'America/New_York'|'GMT+05:30'>, <'Europe/London'|'Asia/Kathmandu'|'nowhere'>)
    ARRAY_JOIN({names}, <{bit}|'-'><|, '?'>)
    IF({bool}, {text}, {text})
    CASE {few} WHEN 1, 2 THEN {text} WHEN 3 THEN 'three' END
    JSON_VALUE({json}, ${PATH}<| DEFAULT 'none' ON EMPTY DEFAULT 'bad' ON ERROR>)
    JSON_QUERY({json}, ${PATH}<| WITH CONDITIONAL ARRAY WRAPPER| WITH UNCONDITIONAL ARRAY WRAPPER| EMPTY ARRAY ON EMPTY EMPTY OBJECT ON ERROR>)
    JSON_STRING(<{number}|{decimal}|{text}|{timestamp}|{ltz}|{bin}|{ints}|{pairs}|{bool}>)
    JSON_OBJECT('z' VALUE {number}, 'a' VALUE JSON_ARRAY({text}, {bool}< NULL ON NULL|>)< ABSENT ON NULL|>)`),
  timestamp: lines(`
    ({timestamp} <+|-> ${INTERVAL})
    ({timestamp} + {few} * INTERVAL '1' <DAY|MONTH>)
    TIMESTAMPADD(${UNIT}, {few}, {timestamp})
    <FLOOR|CEIL>({timestamp} TO <${UNIT}|MILLISECOND|DECADE|CENTURY>)
    TO_TIMESTAMP({times}<|, ${READ_PATTERN}>)
    <COALESCE|GREATEST>({timestamp}, {timestamp})`),
  ints: lines(`
    <ARRAY_DISTINCT|ARRAY_REVERSE|ARRAY_SORT>({ints})
    ARRAY_SORT({ints}, {bool}<|, {bool}>)
    <ARRAY_APPEND|ARRAY_PREPEND|ARRAY_REMOVE>({ints}, {few})
    ARRAY_SLICE({ints}, {few}<|, {few}>)
    <ARRAY_CONCAT|ARRAY_UNION|ARRAY_EXCEPT|ARRAY_INTERSECT>({ints}, {ints})
    ARRAY[{few}, {i32}]
    MAP_VALUES({pairs})`),
  other: lines(`
    ({f32} <+|*|/> <{f32}|{integer}|{decimal}>)
    <ROUND|ABS|FLOOR|SIGN>(CAST({finite} AS FLOAT))
    (<{dt}|{ltz}|{tm}> <+|-> ${INTERVAL})
    TIMESTAMPADD(${UNIT}, {few}, <{dt}|{ltz}>)
    TIMESTAMPDIFF(${UNIT}, {ltz}, {ltz})
    <FLOOR|CEIL>(<{dt}|{ltz}> TO <YEAR|QUARTER|MONTH|WEEK|DAY>)
    <FLOOR|CEIL>(<{tm} TO MINUTE|{tm} TO HOUR|{ltz} TO HOUR>)
    TO_DATE({times})
    TO_DATE(DATE_FORMAT({ts3}, 'yyyy-MM-dd HH:mm:ss'), <'yyyy-MM-dd'|'yyyy-dd-MM'|'yy-M'>)
    TO_TIMESTAMP_LTZ(<{i64}|{i32}|{money}|{finite}>, <0|3>)
    CAST({few} * ${INTERVAL} AS STRING)
    ENCODE({text}, <'UTF-8'|'ISO-8859-1'|'US-ASCII'|'UTF-16'|'UTF-16BE'>)
    SPLIT({text}, <{bit}|','>)
    STR_TO_MAP({text}<|, '[, ]', '='>)
    {ints}[<1|2|c_few>]
    {pairs}[<'a'|{bit}>]
    <MAP_KEYS|MAP_ENTRIES|CARDINALITY>({pairs})
    MAP_UNION({pairs}, {pairs})
    MAP_FROM_ARRAYS(ARRAY['k', 'l'], ARRAY[{few}, {few}])
    MAP['k', {i32}, 'l', {exact}]
    ARRAY[{number}, {number}]
    ROW({scalar}, {ints})
    CAST(<{ints}|{names}|{pairs}|ROW({scalar}, {scalar})> AS <STRING|VARCHAR(5)>)
    CAST({ints} AS ARRAY\\<<STRING|TINYINT|DOUBLE>\\>)
    JSON_QUERY({json}, ${PATH} RETURNING ARRAY\\<STRING\\>)
    TYPEOF(<{scalar}|{text}|{exact}>)`),
};

/** Each is evaluated over groups of rows. Flink shuffles a group's rows, so none may depend on their order. */
export const AGGREGATE_FORMS = lines(`
  <SUM|AVG|MIN|MAX>(<|DISTINCT >{integer})
  <SUM|AVG|MIN|MAX>(<|DISTINCT ><{money}|{ratio}|{long}>)
  <SUM|AVG>(<{finite}|{f64}|{f32}>)
  <MIN|MAX|COUNT>(<{text}|{point}|{bool}|{tm}>)
  COUNT(DISTINCT {scalar})
  SUM({modest}) FILTER (WHERE {bool})
  <VAR_POP|VAR_SAMP|STDDEV_POP|STDDEV_SAMP>(<{few}|{money}|{ratio}|{finite}>)
  <FIRST_VALUE|LAST_VALUE>(CASE WHEN id \\< 4 THEN <{integer}|{words}|{money}> END)
  CHAR_LENGTH(LISTAGG({words}<|, '; '>))
  COLLECT(<{few}|{bit}>)
  ARRAY_SORT(ARRAY_AGG({few}<| IGNORE NULLS>))
  CHAR_LENGTH(JSON_ARRAYAGG({few}))
  JSON_OBJECTAGG(CAST(id AS STRING) VALUE {few}<| ABSENT ON NULL>)`);

export const CAST_TARGETS = [
  'BOOLEAN',
  'TINYINT',
  'SMALLINT',
  'INT',
  'BIGINT',
  'FLOAT',
  'DOUBLE',
  'DECIMAL(5, 2)',
  'DECIMAL(38, 10)',
  'STRING',
  'CHAR(6)',
  'VARCHAR(3)',
  'BYTES',
  'BINARY(3)',
  'DATE',
  'TIME',
  'TIMESTAMP(0)',
  'TIMESTAMP(4)',
  'TIMESTAMP(9)',
  'TIMESTAMP_LTZ(3)',
];
