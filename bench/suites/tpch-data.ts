import { numbers } from '../../scripts/statements.ts';
import type { Input } from '../workload.ts';

const PRIME = 2_147_483_647;

/** SQL for a number in [0, range) that looks random: a quadratic hash of `key`, with one stream for each `seed`. */
function draw(key: string, seed: number, range: number): string {
  // MOD has the type of its divisor, and the square needs 62 bits.
  const point = `MOD((${key}) * ${48_271 + 7_919_002 * seed} + ${104_729 * seed}, CAST(${PRIME} AS BIGINT))`;
  return `MOD(MOD(${point} * ${point}, ${PRIME}), ${range})`;
}

const int = (sql: string): string => `CAST(${sql} AS INT)`;
const text = (sql: string): string => `CAST(${sql} AS STRING)`;
const money = (cents: string): string => `CAST((${cents}) * 0.01 AS DECIMAL(15, 2))`;
const day = (days: string): string => `TIMESTAMPADD(DAY, ${int(days)}, DATE '1992-01-01')`;
const padded = (prefix: string, sql: string): string => `'${prefix}#' || LPAD(${text(sql)}, 9, '0')`;

function pick(seed: number, choices: string): string {
  return `SPLIT_INDEX('${choices}', ',', ${int(draw('n', seed, choices.split(',').length))})`;
}

const words = (seed: number, count: number, choices: string): string =>
  Array.from({ length: count }, (_, i) => pick(seed + i, choices)).join(" || ' ' || ");

const REMARKS =
  'special,requests,pending,parcels,quiet,ledger,express,crates,final,deposits,regular,invoices,bold,pallets,even,' +
  'accounts,silent,notes,unusual,bundles,careful,manifests,late,barrels,early,receipts,steady,cartons,spare,orders';
const COLOURS =
  'green,forest,amber,azure,beige,black,blue,bronze,brown,coral,cream,cyan,gold,grey,indigo,ivory,jade,khaki,lemon,' +
  'lilac,lime,linen,maroon,mint,navy,ochre,olive,orange,peach,pearl,pink,plum,purple,red,rose,ruby,rust,sage,sand,' +
  'scarlet,sepia,silver,slate,snow,steel,tan,teal,violet,white,yellow';

const NATIONS_BY_REGION = {
  AFRICA: 'ALGERIA,ETHIOPIA,KENYA,MOROCCO,MOZAMBIQUE',
  AMERICA: 'ARGENTINA,BRAZIL,CANADA,PERU,UNITED STATES',
  ASIA: 'CHINA,INDIA,INDONESIA,JAPAN,VIETNAM',
  EUROPE: 'FRANCE,GERMANY,ROMANIA,RUSSIA,UNITED KINGDOM',
  'MIDDLE EAST': 'EGYPT,IRAN,IRAQ,JORDAN,SAUDI ARABIA',
};

/** The day that parts shipped lines from open ones: 1995-06-17. */
const TODAY = 1263;

type Columns = Readonly<Record<string, readonly [type: string, sql: string]>>;

function generated(table: string, count: number, columns: Columns, filter = 'TRUE'): string[] {
  const entries = Object.entries(columns);
  return [
    numbers(`${table}_numbers`, count),
    `CREATE TABLE ${table} (${entries.map(([name, [type]]) => `${name} ${type}`).join(', ')})`,
    `INSERT INTO ${table} SELECT ${entries.map(([, [, sql]]) => sql).join(',\n')} FROM ${table}_numbers WHERE ${filter}`,
  ];
}

/** The columns that suppliers and customers share. */
function business(prefix: string, title: string, seed: number): Columns {
  const nation = draw('n', seed, 25);
  const digits = (offset: number, least: number): string => text(`${draw('n', seed + offset, 9 * least)} + ${least}`);
  const phone = [text(`${nation} + 10`), digits(1, 100), digits(2, 100), digits(3, 1000)].join(" || '-' || ");
  return {
    [`${prefix}_name`]: ['STRING', padded(title, 'n + 1')],
    [`${prefix}_address`]: ['STRING', `SUBSTRING(MD5(${text(`n + ${seed}`)}), 1, 25)`],
    [`${prefix}_nationkey`]: ['INT', int(nation)],
    [`${prefix}_phone`]: ['STRING', phone],
    [`${prefix}_acctbal`]: ['DECIMAL(15, 2)', money(`${draw('n', seed + 4, 1_099_999)} - 99999`)],
  };
}

/** Append tables with TPC-H's columns, sizes and relations between values. The values are not those of its generator. */
export function tpchInput(scale: number): Input {
  const sized = (count: number): number => Math.round(count * scale);
  const [suppliers, customers, parts, orders] = [sized(10_000), sized(150_000), sized(200_000), sized(1_500_000)];
  const supplierOf = (part: string, choice: string): string =>
    `MOD(${part} + (${choice}) * ${Math.floor(suppliers / 4)}, ${suppliers}) + 1`;
  const centsOf = (part: string): string => `(90000 + MOD((${part}) * 37, 110000))`;
  const orderDay = (order: string): string => draw(order, 1, 2406);
  const order = 'n / 7';
  const [part, quantity] = [draw('n', 2, parts), `(${draw('n', 3, 50)} + 1)`];
  const shipped = `${orderDay(order)} + ${draw('n', 4, 121)} + 1`;
  const received = `${shipped} + ${draw('n', 5, 30)} + 1`;
  // Every third customer has no orders.
  const customer = `${draw('n', 6, Math.floor(customers / 3))} * 3 + ${draw('n', 7, 2)} + 1`;
  const nations = Object.values(NATIONS_BY_REGION).join();

  const statements = [
    generated('region', 5, {
      r_regionkey: ['INT', int('n')],
      r_name: ['STRING', `SPLIT_INDEX('${Object.keys(NATIONS_BY_REGION)}', ',', ${int('n')})`],
    }),
    generated('nation', 25, {
      n_nationkey: ['INT', int('n')],
      n_name: ['STRING', `SPLIT_INDEX('${nations}', ',', ${int('n')})`],
      n_regionkey: ['INT', int('n / 5')],
    }),
    generated('supplier', suppliers, {
      s_suppkey: ['BIGINT', 'n + 1'],
      ...business('s', 'Supplier', 10),
      s_comment: [
        'STRING',
        `${words(15, 6, REMARKS)} || CASE WHEN MOD(n, 97) = 5 THEN ' Customer has Complaints' ELSE '.' END`,
      ],
    }),
    generated('customer', customers, {
      c_custkey: ['BIGINT', 'n + 1'],
      ...business('c', 'Customer', 21),
      c_mktsegment: ['STRING', pick(26, 'AUTOMOBILE,BUILDING,FURNITURE,HOUSEHOLD,MACHINERY')],
      c_comment: ['STRING', words(27, 8, REMARKS)],
    }),
    generated('part', parts, {
      p_partkey: ['BIGINT', 'n + 1'],
      p_name: ['STRING', words(35, 4, COLOURS)],
      p_mfgr: ['STRING', `'Manufacturer#' || ${pick(39, '1,2,3,4,5')}`],
      p_brand: ['STRING', `'Brand#' || ${pick(39, '1,2,3,4,5')} || ${pick(40, '1,2,3,4,5')}`],
      p_type: [
        'STRING',
        [
          pick(41, 'STANDARD,SMALL,MEDIUM,LARGE,ECONOMY,PROMO'),
          pick(42, 'ANODIZED,BURNISHED,PLATED,POLISHED,BRUSHED'),
          pick(43, 'TIN,NICKEL,BRASS,STEEL,COPPER'),
        ].join(" || ' ' || "),
      ],
      p_size: ['INT', int(`${draw('n', 44, 50)} + 1`)],
      p_container: [
        'STRING',
        `${pick(45, 'SM,LG,MED,JUMBO,WRAP')} || ' ' || ${pick(46, 'CASE,BOX,BAG,JAR,PKG,PACK,CAN,DRUM')}`,
      ],
      p_retailprice: ['DECIMAL(15, 2)', money(centsOf('n'))],
    }),
    generated('partsupp', 4 * parts, {
      ps_partkey: ['BIGINT', 'n / 4 + 1'],
      ps_suppkey: ['BIGINT', supplierOf('n / 4', 'MOD(n, 4)')],
      ps_availqty: ['INT', int(`${draw('n', 47, 9999)} + 1`)],
      ps_supplycost: ['DECIMAL(15, 2)', money(`${draw('n', 48, 99_901)} + 100`)],
    }),
    generated('orders', orders, {
      o_orderkey: ['BIGINT', 'n + 1'],
      o_custkey: ['BIGINT', customer],
      o_orderstatus: [
        'STRING',
        `CASE WHEN ${orderDay('n')} < ${TODAY - 121} THEN 'F' WHEN ${orderDay('n')} < ${TODAY} THEN 'P' ELSE 'O' END`,
      ],
      o_totalprice: ['DECIMAL(15, 2)', money(`${draw('n', 49, 50_000_000)} + 90000`)],
      o_orderdate: ['DATE', day(orderDay('n'))],
      o_orderpriority: ['STRING', pick(50, '1-URGENT,2-HIGH,3-MEDIUM,4-NOT SPECIFIED,5-LOW')],
      o_clerk: ['STRING', padded('Clerk', `${draw('n', 51, 1000)} + 1`)],
      o_shippriority: ['INT', '0'],
      o_comment: ['STRING', words(52, 6, REMARKS)],
    }),
    // An order keeps one to seven of its seven lines.
    generated(
      'lineitem',
      7 * orders,
      {
        l_orderkey: ['BIGINT', `${order} + 1`],
        l_partkey: ['BIGINT', `${part} + 1`],
        l_suppkey: ['BIGINT', supplierOf(part, draw('n', 58, 4))],
        l_linenumber: ['INT', int('MOD(n, 7) + 1')],
        l_quantity: ['DECIMAL(15, 2)', money(`${quantity} * 100`)],
        l_extendedprice: ['DECIMAL(15, 2)', money(`${quantity} * ${centsOf(part)}`)],
        l_discount: ['DECIMAL(15, 2)', money(draw('n', 59, 11))],
        l_tax: ['DECIMAL(15, 2)', money(draw('n', 60, 9))],
        l_returnflag: ['STRING', `CASE WHEN ${received} <= ${TODAY} THEN ${pick(61, 'R,A')} ELSE 'N' END`],
        l_linestatus: ['STRING', `CASE WHEN ${shipped} > ${TODAY} THEN 'O' ELSE 'F' END`],
        l_shipdate: ['DATE', day(shipped)],
        l_commitdate: ['DATE', day(`${orderDay(order)} + ${draw('n', 62, 61)} + 30`)],
        l_receiptdate: ['DATE', day(received)],
        l_shipinstruct: ['STRING', pick(63, 'DELIVER IN PERSON,COLLECT COD,NONE,TAKE BACK RETURN')],
        l_shipmode: ['STRING', pick(64, 'REG AIR,AIR,RAIL,SHIP,TRUCK,MAIL,FOB')],
        l_comment: ['STRING', words(65, 3, REMARKS)],
      },
      `MOD(n, 7) <= ${draw(order, 68, 7)}`,
    ),
  ];
  return { name: 'tpch', statements: statements.flat() };
}
