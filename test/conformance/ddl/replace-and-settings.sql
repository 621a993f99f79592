-- Tables made from queries, and table options that SET gives.
CREATE TABLE counts AS SELECT 1 AS n;
CREATE TABLE IF NOT EXISTS counts AS SELECT 2 AS n;
SELECT * FROM counts ORDER BY n;
--: INT
--> [1]
--> [2]
REPLACE TABLE counts AS SELECT 'three' AS word;
SELECT * FROM counts;
--: STRING
--> ["three"]
REPLACE TABLE absent AS SELECT 1 AS n;
--! The table `lake`.`default`.`absent` to be replaced doesn't exist. You can try to use CREATE TABLE AS statement or CREATE OR REPLACE TABLE AS statement.
CREATE OR REPLACE TABLE absent AS SELECT 1 AS n;
SHOW TABLES;
--: STRING
--> ["absent"]
--> ["counts"]

CREATE TABLE logs (line STRING, dt STRING, hh INT) PARTITIONED BY (dt, hh);
INSERT INTO logs VALUES ('a', 'mon', 6), ('b', 'mon', 7);
INSERT INTO logs VALUES ('c', 'tue', 6), ('d', 'wed', 6);
SELECT line FROM logs /*+ OPTIONS('scan.partitions' = 'dt=mon,hh=7;dt=tue,hh=6') */;
--: STRING
--> ["b"]
--> ["c"]
ALTER TABLE logs DROP PARTITION (dt = 'sun', hh = 6);
--! Partition CatalogPartitionSpec{{dt=sun, hh=6}} of table default.logs in catalog lake does not exist.
SET 'paimon.*.default.logs.scan.snapshot-id' = '1';
SELECT line FROM logs;
--: STRING
--> ["a"]
--> ["b"]
SELECT * FROM absent;
--: INT
--> [1]
SET 'paimon.*.default.logs.scan.snapshot-id' = '2';
SELECT line FROM logs /*+ OPTIONS('scan.snapshot-id' = '1') */;
--: STRING
--> ["a"]
--> ["b"]
--> ["c"]
--> ["d"]
SET 'paimon.lake.*.*.bucket' = '3';
SELECT line FROM logs;
--! Cannot change bucket number through dynamic options. You might need to rescale bucket.
