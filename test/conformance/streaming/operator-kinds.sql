-- The kinds of change that each operator gives, and the queries that a stream refuses.
CREATE TABLE tides (port STRING, cm INT, seen TIMESTAMP(3), arrived AS PROCTIME(), WATERMARK FOR seen AS seen - INTERVAL '1' MINUTE)
WITH ('bucket' = '1', 'bucket-key' = 'port');
INSERT INTO tides VALUES ('oban', 5, TIMESTAMP '2024-05-01 08:00:10'), ('wick', 7, TIMESTAMP '2024-05-01 08:00:00'),
  ('oban', 9, TIMESTAMP '2024-05-01 08:00:10'), ('oban', 5, TIMESTAMP '2024-05-01 08:00:05'), ('mull', CAST(NULL AS INT), TIMESTAMP '2024-05-01 08:10:00');
CREATE TABLE berths (id INT, boat STRING, metres INT, PRIMARY KEY (id) NOT ENFORCED) WITH ('bucket' = '1', 'changelog-producer' = 'lookup');
INSERT INTO berths VALUES (1, 'Tern', 10), (2, 'Skua', 20), (3, 'Puffin', 30);
INSERT INTO berths VALUES (1, 'Tern', 25), (2, 'Skua', 5);
DELETE FROM berths WHERE metres = 30;
CREATE TEMPORARY VIEW b AS SELECT * FROM berths /*+ OPTIONS('scan.snapshot-id' = '1') */;
CREATE TABLE empty_log (n INT);
SET 'execution.runtime-mode' = 'streaming';
SELECT id, metres FROM b WHERE metres > 15;
--: INT, INT
--> +I [2,20]
--> +I [3,30]
--> +U [1,25]
--> -U [2,20]
--> -D [3,30]
SELECT DISTINCT port FROM tides;
--: STRING
--> +I ["oban"]
--> +I ["wick"]
--> +I ["mull"]
SELECT port, cm FROM tides LIMIT 2;
--: STRING, INT
--> +I ["oban",5]
--> +I ["wick",7]
SELECT port, cm FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY port ORDER BY arrived) AS n FROM tides) WHERE n = 1;
--: STRING, INT
--> +I ["oban",5]
--> +I ["wick",7]
--> +I ["mull",null]
SELECT COUNT(*) FROM empty_log;
--: BIGINT
--@ final
SELECT port, cm FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY port ORDER BY arrived DESC) AS n FROM tides) WHERE n = 1;
--: STRING, INT
--> ["mull",null]
--> ["oban",5]
--> ["wick",7]
--@ final
SELECT port, cm FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY port ORDER BY seen DESC) AS n FROM tides) WHERE n = 1;
--: STRING, INT
--> ["mull",null]
--> ["oban",9]
--> ["wick",7]
--@ final
SELECT port, seen FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY port ORDER BY cm) AS n FROM tides) WHERE n = 1;
--: STRING, TIMESTAMP(3) *ROWTIME*
--> ["mull","2024-05-01 08:10:00"]
--> ["oban","2024-05-01 08:00:10"]
--> ["wick","2024-05-01 08:00:00"]
--@ final
SELECT boat FROM b ORDER BY metres DESC LIMIT 1 OFFSET 1;
--: STRING
--> ["Skua"]
--@ final
SELECT port, FIRST_VALUE(cm), LAST_VALUE(cm), LISTAGG(CAST(cm AS STRING)), COLLECT(cm), ARRAY_AGG(cm) FROM tides GROUP BY port;
--: STRING, INT, INT, STRING, MULTISET<INT>, ARRAY<INT>
--> ["mull",null,null,null,[],[null]]
--> ["oban",5,5,"5,9,5",[[5,2],[9,1]],[5,9,5]]
--> ["wick",7,7,"7",[[7,1]],[7]]
--@ final
SELECT COUNT(*), FIRST_VALUE(metres), LAST_VALUE(metres), LISTAGG(boat), STDDEV_POP(metres) FROM b;
--: BIGINT, INT, INT, STRING, INT
--> [2,25,5,"Tern,Skua",10]
--@ final
SELECT port, cm, COUNT(*), GROUPING(port, cm) FROM tides GROUP BY ROLLUP (port, cm);
--: STRING, INT, BIGINT, BIGINT
--> ["mull",null,1,0]
--> ["mull",null,1,1]
--> ["oban",5,2,0]
--> ["oban",9,1,0]
--> ["oban",null,3,1]
--> ["wick",7,1,0]
--> ["wick",null,1,1]
--> [null,null,5,3]
SELECT port, cm FROM tides ORDER BY seen, cm DESC;
--: STRING, INT
--> +I ["wick",7]
--> +I ["oban",5]
--> +I ["oban",9]
--> +I ["oban",5]
SELECT port, cm, SUM(cm) OVER (PARTITION BY port ORDER BY seen) FROM tides;
--: STRING, INT, INT
--> +I ["oban",5,5]
--> +I ["oban",5,19]
--> +I ["oban",9,19]
--> +I ["wick",7,7]
SELECT port, cm, SUM(cm) OVER (PARTITION BY port ORDER BY seen ROWS 1 PRECEDING) FROM tides;
--: STRING, INT, INT
--> +I ["wick",7,7]
--> +I ["oban",5,5]
--> +I ["oban",5,10]
--> +I ["oban",9,14]
SELECT port, cm, COUNT(*) OVER (ORDER BY seen RANGE INTERVAL '5' SECONDS PRECEDING) FROM tides;
--: STRING, INT, BIGINT
--> +I ["wick",7,1]
--> +I ["oban",5,2]
--> +I ["oban",5,3]
--> +I ["oban",9,3]
SELECT port, cm, SUM(cm) OVER (PARTITION BY port ORDER BY arrived) FROM tides;
--: STRING, INT, INT
--> +I ["oban",5,5]
--> +I ["wick",7,7]
--> +I ["oban",9,14]
--> +I ["oban",5,19]
--> +I ["mull",null,null]
SELECT port, cm, LAG(cm) OVER (PARTITION BY port ORDER BY seen) FROM tides;
--: STRING, INT, INT
--> +I ["oban",5,null]
--> +I ["oban",5,5]
--> +I ["oban",9,5]
--> +I ["wick",7,null]
SELECT port FROM (SELECT port FROM tides ORDER BY cm) WHERE port = 'wick';
--: STRING
--> +I ["wick"]
SELECT port FROM tides ORDER BY cm;
--! Sort on a non-time-attribute field is not supported.
SELECT port, SUM(cm) OVER (PARTITION BY port ORDER BY cm) FROM tides;
--! OVER windows' ordering in stream mode must be defined on a time attribute.
SELECT port, ROW_NUMBER() OVER (ORDER BY cm) FROM tides;
--! OVER windows' ordering in stream mode must be defined on a time attribute.
SELECT port, LEAD(cm) OVER (ORDER BY seen) FROM tides;
--! LEAD Function is not supported in stream mode.
SELECT port, SUM(cm) OVER (ORDER BY seen ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING) FROM tides;
--! OVER RANGE FOLLOWING windows are not supported yet.
SELECT port FROM tides OFFSET 1 ROWS;
--! FETCH is missed, which on streaming table is not supported currently.
