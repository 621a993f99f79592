-- Corners of queries that random ones do not reach.
CREATE TABLE t (a INT, b INT, s STRING, d DATE, ts TIMESTAMP(3), l TIMESTAMP_LTZ(3), r ROW<x INT, y STRING>, xs ARRAY<INT>);
INSERT INTO t VALUES
  (1, 10, 'a', DATE '2024-01-01', TIMESTAMP '2024-01-01 23:10:00', TO_TIMESTAMP_LTZ(1704150600, 0), ROW(1, 'p'), ARRAY[1, 2]),
  (2, CAST(NULL AS INT), 'a', DATE '2024-01-03', TIMESTAMP '2024-01-01 23:20:00', TO_TIMESTAMP_LTZ(1704151200, 0), ROW(1, 'q'), ARRAY[3]),
  (3, 30, 'b', DATE '2024-01-04', TIMESTAMP '2024-01-02 00:40:00', TO_TIMESTAMP_LTZ(1704156000, 0), CAST(NULL AS ROW<x INT, y STRING>), CAST(NULL AS ARRAY<INT>));
CREATE TABLE u (a INT, b INT);
INSERT INTO u VALUES (1, 10), (2, 20), (2, 21), (4, CAST(NULL AS INT));
SELECT a FROM t WHERE (a, b) IN (SELECT a, b FROM u);
--: INT
--> [1]
SELECT a FROM t WHERE (a, b) NOT IN (SELECT a, b FROM u);
--: INT
--> [3]
SELECT a, (a, b) IN ((1, 10), (2, 20)) FROM t;
--: INT, BOOLEAN
--> [1,true]
--> [2,null]
--> [3,false]
SELECT a, b IN (SELECT b FROM u), a IN (SELECT a FROM u), EXISTS (SELECT * FROM u WHERE u.a = t.a) FROM t;
--: INT, BOOLEAN, BOOLEAN, BOOLEAN
--> [1,true,true,true]
--> [2,null,true,true]
--> [3,null,false,false]
SELECT a FROM t WHERE a > SOME (SELECT a FROM u);
--: INT
--> [2]
--> [3]
SELECT a FROM t WHERE a <= ALL (SELECT a FROM u WHERE a > 1);
--: INT
--> [1]
--> [2]
SELECT t.a, m.b FROM t LEFT JOIN LATERAL (SELECT b FROM u WHERE u.a = t.a) m ON m.b > 20;
--: INT, INT
--> [1,null]
--> [2,21]
--> [3,null]
SELECT t.a, u.b FROM t LEFT JOIN u ON t.a = u.a AND u.b = (SELECT MAX(b) FROM u v WHERE v.a = t.a);
--: INT, INT
--> [1,10]
--> [2,21]
--> [3,null]
SELECT s, SUM(a) FROM t GROUP BY s HAVING SUM(a) > (SELECT MIN(a) FROM u);
--: STRING, INT
--> ["a",3]
--> ["b",3]
SELECT s, SUM(SUM(a)) OVER (ORDER BY s), RANK() OVER (ORDER BY COUNT(*) DESC) FROM t GROUP BY s;
--: STRING, INT, BIGINT
--> ["a",3,1]
--> ["b",6,2]
SELECT s FROM t GROUP BY s ORDER BY COUNT(*), s;
--: STRING
--> ["a"]
--> ["b"]
SELECT a FROM t ORDER BY b DESC, d;
--: INT
--> [3]
--> [1]
--> [2]
SELECT DISTINCT a FROM u ORDER BY -a;
--: INT
--> [4]
--> [2]
--> [1]
SELECT r.x, COUNT(*) FROM t GROUP BY r.x;
--: INT, BIGINT
--> [1,2]
--> [null,1]
SELECT r, r.y, t.r.x, xs[1] FROM t;
--: ROW<`x` INT, `y` STRING>, STRING, INT, INT
--> [[1,"p"],"p",1,1]
--> [[1,"q"],"q",1,3]
--> [null,null,null,null]
SELECT COALESCE(k, 'all'), k IS NULL, COUNT(*) FROM (VALUES ('a'), ('b')) v (k) GROUP BY ROLLUP (k);
--: STRING, BOOLEAN, BIGINT
--> ["a",false,1]
--> ["all",true,2]
--> ["b",false,1]
SELECT a + 1, (a + 1) * 2, s FROM t GROUP BY s, ROLLUP (a + 1);
--: INT, INT, STRING
--> [2,4,"a"]
--> [3,6,"a"]
--> [4,8,"b"]
--> [null,null,"a"]
--> [null,null,"b"]
SELECT s, a, b, GROUPING_ID(s, a, b) FROM t GROUP BY CUBE (s, (a, b));
--: STRING, INT, INT, BIGINT
--> ["a",1,10,0]
--> ["a",2,null,0]
--> ["a",null,null,3]
--> ["b",3,30,0]
--> ["b",null,null,3]
--> [null,1,10,4]
--> [null,2,null,4]
--> [null,3,30,4]
--> [null,null,null,7]
SELECT COUNT(*) FROM t WHERE a > 5 GROUP BY ROLLUP (a);
--: BIGINT
SELECT COUNT(*) FROM t WHERE a > 5 GROUP BY ();
--: BIGINT
--> [0]
SELECT COUNT(*) FROM t GROUP BY 1;
--: BIGINT
--> [3]
SELECT 1 FROM t HAVING COUNT(*) > 1;
--: INT
--> [1]
SELECT COUNT(*) FROM (SELECT MAX(a) FROM t WHERE FALSE);
--: BIGINT
--> [1]
SELECT a, COALESCE(v.k, 'none') FROM t LEFT JOIN (VALUES (1, 'one')) v (n, k) ON a = n;
--: INT, STRING
--> [1,"one"]
--> [2,"none"]
--> [3,"none"]
SELECT a, t.a, u.a FROM t FULL JOIN u USING (a);
--: INT, INT, INT
--> [1,1,1]
--> [2,2,2]
--> [2,2,2]
--> [3,3,null]
--> [4,null,4]
SELECT t.a, v.b FROM t LEFT JOIN (u JOIN u v ON u.b = v.b) ON t.a = u.a;
--: INT, INT
--> [1,10]
--> [2,20]
--> [2,21]
--> [3,null]
SELECT * FROM UNNEST(ARRAY[1, 2]) AS e (x);
--: INT
--> [1]
--> [2]
SELECT s, x FROM (SELECT s, COLLECT(s) AS m FROM t GROUP BY s), UNNEST(m) AS e (x);
--: STRING, STRING
--> ["a","a"]
--> ["a","a"]
--> ["b","b"]
SELECT a, SUM(a) OVER (ORDER BY b RANGE BETWEEN 20 PRECEDING AND CURRENT ROW) FROM t;
--: INT, INT
--> [1,1]
--> [2,2]
--> [3,4]
SELECT a, CUME_DIST() OVER (ORDER BY s) FROM t ORDER BY ROW_NUMBER() OVER (ORDER BY a DESC);
--: INT, DOUBLE
--> [1,0.6666666666666666]
--> [2,0.6666666666666666]
--> [3,1.0]
(SELECT a FROM t ORDER BY a DESC LIMIT 1) UNION ALL (SELECT a FROM u ORDER BY a LIMIT 1) ORDER BY 1;
--: INT
--> [1]
--> [3]
SELECT a FROM u EXCEPT SELECT 1 EXCEPT SELECT 4 UNION ALL SELECT 9;
--: INT
--> [2]
--> [9]
WITH u AS (SELECT a + 100 AS a FROM u), v AS (WITH u AS (SELECT a * 2 AS a FROM u) SELECT * FROM u) SELECT * FROM v;
--: INT
--> [202]
--> [204]
--> [204]
--> [208]
SELECT ((SELECT 1) + 1), (SELECT 2 UNION SELECT 2), 1 + 2 * 3 - -4, NOT 1 = 2 IS TRUE, 'a' || 'b' = 'ab';
--: INT, INT, INT, BOOLEAN, BOOLEAN
--> [2,2,11,true,true]
SELECT CASE a WHEN 1, 3 THEN 'odd' ELSE 'even' END FROM t;
--: STRING
--> ["even"]
--> ["odd"]
--> ["odd"]
SELECT * FROM (VALUES 1, 2) v, (VALUES ROW(3, 'x')) w;
--: INT, INT, STRING
--> [1,3,"x"]
--> [2,3,"x"]
TABLE u;
SELECT window_start, window_end, COUNT(*) FROM TABLE(HOP(DATA => TABLE t, TIMECOL => DESCRIPTOR(ts), SLIDE => INTERVAL '30' MINUTE, SIZE => INTERVAL '1' HOUR)) GROUP BY window_start, window_end;
--: TIMESTAMP(3), TIMESTAMP(3), BIGINT
--> ["2024-01-01 22:30:00","2024-01-01 23:30:00",2]
--> ["2024-01-01 23:00:00","2024-01-02 00:00:00",2]
--> ["2024-01-02 00:00:00","2024-01-02 01:00:00",1]
--> ["2024-01-02 00:30:00","2024-01-02 01:30:00",1]
SELECT a, window_start, window_end FROM TABLE(CUMULATE(TABLE t, DESCRIPTOR(ts), INTERVAL '30' MINUTE, INTERVAL '1' HOUR, INTERVAL '-7' MINUTE));
--: INT, TIMESTAMP(3), TIMESTAMP(3)
--> [1,"2024-01-01 22:53:00","2024-01-01 23:23:00"]
--> [1,"2024-01-01 22:53:00","2024-01-01 23:53:00"]
--> [2,"2024-01-01 22:53:00","2024-01-01 23:23:00"]
--> [2,"2024-01-01 22:53:00","2024-01-01 23:53:00"]
--> [3,"2024-01-01 23:53:00","2024-01-02 00:53:00"]
SELECT a, window_start, window_end FROM TABLE(HOP(TABLE t, DESCRIPTOR(ts), INTERVAL '1' HOUR, INTERVAL '15' MINUTE));
--: INT, TIMESTAMP(3), TIMESTAMP(3)
--> [1,"2024-01-01 23:00:00","2024-01-01 23:15:00"]
SELECT s, TUMBLE_START(ts, INTERVAL '1' HOUR), SUM(a) FROM t GROUP BY s, TUMBLE(ts, INTERVAL '1' HOUR) HAVING SUM(a) > 1;
--: STRING, TIMESTAMP(3), INT
--> ["a","2024-01-01 23:00:00",3]
--> ["b","2024-01-02 00:00:00",3]
CREATE TEMPORARY VIEW timed AS SELECT *, PROCTIME() AS seen FROM u;
CREATE TABLE dim (a INT, name STRING, PRIMARY KEY (a) NOT ENFORCED) WITH ('bucket' = '1');
INSERT INTO dim VALUES (1, 'one'), (2, 'two');
SET 'table.local-time-zone' = 'Asia/Kolkata';
SELECT a, window_start, window_end, window_time FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(l), INTERVAL '1' DAY));
--: INT, TIMESTAMP(3), TIMESTAMP(3), TIMESTAMP_LTZ(3)
--> [1,"2024-01-02 00:00:00","2024-01-03 00:00:00","2024-01-02 18:29:59.999Z"]
--> [2,"2024-01-02 00:00:00","2024-01-03 00:00:00","2024-01-02 18:29:59.999Z"]
--> [3,"2024-01-02 00:00:00","2024-01-03 00:00:00","2024-01-02 18:29:59.999Z"]
