-- Twenty-two queries shaped like TPC-H's, in SQL that all four engines accept. Flink joins in the order written, so each
-- names its joins in a good order. Averages and ratios are DOUBLE, as each engine has its own rules for dividing decimals.

-- 1. Totals by return flag and status.
SELECT l_returnflag, l_linestatus, SUM(l_quantity) AS units, SUM(l_extendedprice) AS gross,
  SUM(l_extendedprice * (1 - l_discount)) AS net, SUM(l_extendedprice * (1 - l_discount) * (1 + l_tax)) AS charged,
  AVG(CAST(l_quantity AS DOUBLE)) AS mean_units, AVG(CAST(l_extendedprice AS DOUBLE)) AS mean_gross,
  AVG(CAST(l_discount AS DOUBLE)) AS mean_discount, COUNT(*) AS line_count
FROM lineitem WHERE l_shipdate <= DATE '1998-09-02'
GROUP BY l_returnflag, l_linestatus ORDER BY l_returnflag, l_linestatus;

-- 2. Europe's cheapest supplier of each brass part of one size.
WITH offers AS (
  SELECT ps_partkey, ps_supplycost, s_acctbal, s_name, s_address, s_phone, s_comment, n_name
  FROM region JOIN nation ON n_regionkey = r_regionkey JOIN supplier ON s_nationkey = n_nationkey
    JOIN partsupp ON ps_suppkey = s_suppkey
  WHERE r_name = 'EUROPE')
SELECT s_acctbal, s_name, n_name, p_partkey, p_mfgr, s_address, s_phone, s_comment
FROM part JOIN offers ON ps_partkey = p_partkey
WHERE p_size = 15 AND p_type LIKE '%BRASS'
  AND ps_supplycost = (SELECT MIN(rival.ps_supplycost) FROM offers rival WHERE rival.ps_partkey = p_partkey)
ORDER BY s_acctbal DESC, n_name, s_name, p_partkey LIMIT 100;

-- 3. The most valuable orders that wait for shipping.
SELECT l_orderkey, SUM(l_extendedprice * (1 - l_discount)) AS net, o_orderdate, o_shippriority
FROM customer JOIN orders ON o_custkey = c_custkey JOIN lineitem ON l_orderkey = o_orderkey
WHERE c_mktsegment = 'BUILDING' AND o_orderdate < DATE '1995-03-15' AND l_shipdate > DATE '1995-03-15'
GROUP BY l_orderkey, o_orderdate, o_shippriority ORDER BY net DESC, o_orderdate, l_orderkey LIMIT 10;

-- 4. A quarter's orders with a late line, by priority.
SELECT o_orderpriority, COUNT(*) AS late_orders FROM orders
WHERE o_orderdate BETWEEN DATE '1993-07-01' AND DATE '1993-09-30'
  AND EXISTS (SELECT 1 FROM lineitem WHERE l_orderkey = o_orderkey AND l_receiptdate > l_commitdate)
GROUP BY o_orderpriority ORDER BY o_orderpriority;

-- 5. Trade within each Asian nation.
SELECT n_name, SUM(l_extendedprice * (1 - l_discount)) AS net
FROM region JOIN nation ON n_regionkey = r_regionkey JOIN customer ON c_nationkey = n_nationkey
  JOIN orders ON o_custkey = c_custkey JOIN lineitem ON l_orderkey = o_orderkey
  JOIN supplier ON s_suppkey = l_suppkey AND s_nationkey = c_nationkey
WHERE r_name = 'ASIA' AND o_orderdate BETWEEN DATE '1994-01-01' AND DATE '1994-12-31'
GROUP BY n_name ORDER BY net DESC;

-- 6. What middling discounts on small lines cost in a year.
SELECT SUM(l_extendedprice * l_discount) AS forgone FROM lineitem
WHERE l_shipdate BETWEEN DATE '1994-01-01' AND DATE '1994-12-31' AND l_discount BETWEEN 0.05 AND 0.07 AND l_quantity < 24;

-- 7. Trade between two nations, by direction and year.
SELECT seller_nation, buyer_nation, ship_year, SUM(line_net) AS net FROM (
  SELECT seller.n_name AS seller_nation, buyer.n_name AS buyer_nation, EXTRACT(YEAR FROM l_shipdate) AS ship_year,
    l_extendedprice * (1 - l_discount) AS line_net
  FROM nation seller JOIN supplier ON s_nationkey = seller.n_nationkey JOIN lineitem ON l_suppkey = s_suppkey
    JOIN orders ON o_orderkey = l_orderkey JOIN customer ON c_custkey = o_custkey
    JOIN nation buyer ON buyer.n_nationkey = c_nationkey
  WHERE (seller.n_name = 'FRANCE' AND buyer.n_name = 'GERMANY' OR seller.n_name = 'GERMANY' AND buyer.n_name = 'FRANCE')
    AND l_shipdate BETWEEN DATE '1995-01-01' AND DATE '1996-12-31') trade
GROUP BY seller_nation, buyer_nation, ship_year ORDER BY seller_nation, buyer_nation, ship_year;

-- 8. Brazil's share of America's market for one type of part.
SELECT order_year,
  CAST(SUM(CASE WHEN seller_nation = 'BRAZIL' THEN line_net ELSE 0 END) AS DOUBLE) / CAST(SUM(line_net) AS DOUBLE) AS market_share
FROM (
  SELECT EXTRACT(YEAR FROM o_orderdate) AS order_year, l_extendedprice * (1 - l_discount) AS line_net,
    seller.n_name AS seller_nation
  FROM part JOIN lineitem ON l_partkey = p_partkey JOIN orders ON o_orderkey = l_orderkey
    JOIN customer ON c_custkey = o_custkey JOIN nation buyer ON buyer.n_nationkey = c_nationkey
    JOIN region ON r_regionkey = buyer.n_regionkey JOIN supplier ON s_suppkey = l_suppkey
    JOIN nation seller ON seller.n_nationkey = s_nationkey
  WHERE r_name = 'AMERICA' AND p_type = 'ECONOMY ANODIZED STEEL'
    AND o_orderdate BETWEEN DATE '1995-01-01' AND DATE '1996-12-31') market
GROUP BY order_year ORDER BY order_year;

-- 9. Profit on green parts, by nation and year.
SELECT n_name, order_year, SUM(line_profit) AS profit FROM (
  SELECT n_name, EXTRACT(YEAR FROM o_orderdate) AS order_year,
    l_extendedprice * (1 - l_discount) - ps_supplycost * l_quantity AS line_profit
  FROM part JOIN lineitem ON l_partkey = p_partkey JOIN partsupp ON ps_partkey = l_partkey AND ps_suppkey = l_suppkey
    JOIN supplier ON s_suppkey = l_suppkey JOIN nation ON n_nationkey = s_nationkey JOIN orders ON o_orderkey = l_orderkey
  WHERE p_name LIKE '%green%') sales
GROUP BY n_name, order_year ORDER BY n_name, order_year DESC;

-- 10. The customers who returned most in a quarter.
SELECT c_custkey, c_name, SUM(l_extendedprice * (1 - l_discount)) AS lost, c_acctbal, n_name, c_address, c_phone, c_comment
FROM orders JOIN lineitem ON l_orderkey = o_orderkey JOIN customer ON c_custkey = o_custkey
  JOIN nation ON n_nationkey = c_nationkey
WHERE o_orderdate BETWEEN DATE '1993-10-01' AND DATE '1993-12-31' AND l_returnflag = 'R'
GROUP BY c_custkey, c_name, c_acctbal, n_name, c_address, c_phone, c_comment ORDER BY lost DESC, c_custkey LIMIT 20;

-- 11. Parts that are a notable share of Germany's stock.
WITH stock AS (
  SELECT ps_partkey, ps_supplycost * ps_availqty AS held
  FROM nation JOIN supplier ON s_nationkey = n_nationkey JOIN partsupp ON ps_suppkey = s_suppkey WHERE n_name = 'GERMANY')
SELECT ps_partkey, SUM(held) AS worth FROM stock GROUP BY ps_partkey
HAVING SUM(held) > (SELECT SUM(held) * 0.0001 FROM stock) ORDER BY worth DESC, ps_partkey;

-- 12. Late lines by slow ship modes, urgent and not.
SELECT l_shipmode, SUM(CASE WHEN o_orderpriority IN ('1-URGENT', '2-HIGH') THEN 1 ELSE 0 END) AS urgent,
  SUM(CASE WHEN o_orderpriority NOT IN ('1-URGENT', '2-HIGH') THEN 1 ELSE 0 END) AS ordinary
FROM lineitem JOIN orders ON o_orderkey = l_orderkey
WHERE l_shipmode IN ('MAIL', 'SHIP') AND l_shipdate < l_commitdate AND l_commitdate < l_receiptdate
  AND l_receiptdate BETWEEN DATE '1994-01-01' AND DATE '1994-12-31'
GROUP BY l_shipmode ORDER BY l_shipmode;

-- 13. How many customers have how many plain orders.
SELECT order_count, COUNT(*) AS customers FROM (
  SELECT c_custkey, COUNT(o_orderkey) AS order_count
  FROM customer LEFT JOIN orders ON o_custkey = c_custkey AND o_comment NOT LIKE '%special%requests%'
  GROUP BY c_custkey) counted
GROUP BY order_count ORDER BY customers DESC, order_count DESC;

-- 14. The share of a month's sales that promotions made.
SELECT 100 * CAST(SUM(CASE WHEN p_type LIKE 'PROMO%' THEN l_extendedprice * (1 - l_discount) ELSE 0 END) AS DOUBLE)
  / CAST(SUM(l_extendedprice * (1 - l_discount)) AS DOUBLE) AS promoted
FROM lineitem JOIN part ON p_partkey = l_partkey WHERE l_shipdate BETWEEN DATE '1995-09-01' AND DATE '1995-09-30';

-- 15. A quarter's best supplier.
WITH takings AS (
  SELECT l_suppkey, SUM(l_extendedprice * (1 - l_discount)) AS net FROM lineitem
  WHERE l_shipdate BETWEEN DATE '1996-01-01' AND DATE '1996-03-31' GROUP BY l_suppkey)
SELECT s_suppkey, s_name, s_address, s_phone, net FROM supplier JOIN takings ON l_suppkey = s_suppkey
WHERE net = (SELECT MAX(net) FROM takings) ORDER BY s_suppkey;

-- 16. How many suppliers without complaints offer each kind of part.
SELECT p_brand, p_type, p_size, COUNT(DISTINCT ps_suppkey) AS suppliers
FROM part JOIN partsupp ON ps_partkey = p_partkey
WHERE p_brand <> 'Brand#45' AND p_type NOT LIKE 'MEDIUM POLISHED%' AND p_size IN (3, 9, 14, 19, 23, 36, 45, 49)
  AND ps_suppkey NOT IN (SELECT s_suppkey FROM supplier WHERE s_comment LIKE '%Customer%Complaints%')
GROUP BY p_brand, p_type, p_size ORDER BY suppliers DESC, p_brand, p_type, p_size;

-- 17. Yearly sales of some parts in unusually small lines.
SELECT CAST(SUM(l_extendedprice) AS DOUBLE) / 7 AS yearly FROM part JOIN lineitem ON l_partkey = p_partkey
WHERE p_brand = 'Brand#23' AND p_container = 'MED BOX' AND CAST(l_quantity AS DOUBLE) * 5 <
  (SELECT AVG(CAST(usual.l_quantity AS DOUBLE)) FROM lineitem usual WHERE usual.l_partkey = p_partkey);

-- 18. The largest orders and their customers.
SELECT c_name, c_custkey, o_orderkey, o_orderdate, o_totalprice, SUM(l_quantity) AS units
FROM (SELECT * FROM orders WHERE o_orderkey IN (
    SELECT l_orderkey FROM lineitem GROUP BY l_orderkey HAVING SUM(l_quantity) > 300)) big_orders
  JOIN customer ON c_custkey = o_custkey JOIN lineitem ON l_orderkey = o_orderkey
GROUP BY c_name, c_custkey, o_orderkey, o_orderdate, o_totalprice ORDER BY o_totalprice DESC, o_orderkey LIMIT 100;

-- 19. Sales of three kinds of part that were flown and handed over.
SELECT SUM(l_extendedprice * (1 - l_discount)) AS net FROM lineitem JOIN part ON p_partkey = l_partkey
WHERE l_shipmode IN ('AIR', 'REG AIR') AND l_shipinstruct = 'DELIVER IN PERSON' AND (
  p_brand = 'Brand#12' AND p_container IN ('SM CASE', 'SM BOX', 'SM PACK', 'SM PKG')
    AND p_size <= 5 AND l_quantity BETWEEN 1 AND 11
  OR p_brand = 'Brand#23' AND p_container IN ('MED BAG', 'MED BOX', 'MED PACK', 'MED PKG')
    AND p_size <= 10 AND l_quantity BETWEEN 10 AND 20
  OR p_brand = 'Brand#34' AND p_container IN ('LG CASE', 'LG BOX', 'LG PACK', 'LG PKG')
    AND p_size <= 15 AND l_quantity BETWEEN 20 AND 30);

-- 20. Canadian suppliers who hold too many forest parts.
SELECT s_name, s_address FROM nation JOIN supplier ON s_nationkey = n_nationkey
WHERE n_name = 'CANADA' AND s_suppkey IN (
  SELECT ps_suppkey FROM partsupp
  WHERE ps_partkey IN (SELECT p_partkey FROM part WHERE p_name LIKE 'forest%') AND 2 * ps_availqty > (
    SELECT SUM(l_quantity) FROM lineitem WHERE l_partkey = ps_partkey AND l_suppkey = ps_suppkey
      AND l_shipdate BETWEEN DATE '1994-01-01' AND DATE '1994-12-31'))
ORDER BY s_name;

-- 21. Suppliers who alone were late on an order that they shared.
SELECT s_name, COUNT(*) AS delays
FROM nation JOIN supplier ON s_nationkey = n_nationkey JOIN lineitem late ON late.l_suppkey = s_suppkey
  JOIN orders ON o_orderkey = late.l_orderkey
WHERE n_name = 'SAUDI ARABIA' AND o_orderstatus = 'F' AND late.l_receiptdate > late.l_commitdate
  AND EXISTS (SELECT 1 FROM lineitem peer WHERE peer.l_orderkey = late.l_orderkey AND peer.l_suppkey <> late.l_suppkey)
  AND NOT EXISTS (SELECT 1 FROM lineitem peer WHERE peer.l_orderkey = late.l_orderkey AND peer.l_suppkey <> late.l_suppkey
    AND peer.l_receiptdate > peer.l_commitdate)
GROUP BY s_name ORDER BY delays DESC, s_name LIMIT 100;

-- 22. Well-off customers without orders, by dialling code.
WITH prospects AS (
  SELECT c_custkey, c_acctbal, SUBSTRING(c_phone FROM 1 FOR 2) AS dialling_code FROM customer
  WHERE SUBSTRING(c_phone FROM 1 FOR 2) IN ('13', '17', '18', '23', '29', '30', '31'))
SELECT dialling_code, COUNT(*) AS customers, SUM(c_acctbal) AS balance FROM prospects
WHERE CAST(c_acctbal AS DOUBLE) > (SELECT AVG(CAST(c_acctbal AS DOUBLE)) FROM prospects WHERE c_acctbal > 0)
  AND NOT EXISTS (SELECT 1 FROM orders WHERE o_custkey = c_custkey)
GROUP BY dialling_code ORDER BY dialling_code;
