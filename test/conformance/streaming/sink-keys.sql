-- Jobs whose sinks have another key than their queries, or merge what they are given.
CREATE TABLE boats (id INT, berth STRING, metres INT, PRIMARY KEY (id) NOT ENFORCED)
WITH ('bucket' = '1', 'changelog-producer' = 'lookup', 'continuous.discovery-interval' = '500 ms');
CREATE TABLE owners (id INT, owner STRING, PRIMARY KEY (id) NOT ENFORCED) WITH ('bucket' = '1', 'continuous.discovery-interval' = '500 ms');
CREATE TABLE wide (id INT, metres INT, owner STRING, PRIMARY KEY (id) NOT ENFORCED)
WITH ('bucket' = '1', 'merge-engine' = 'partial-update', 'ignore-delete' = 'true');
CREATE TABLE longest (place BIGINT, id INT, PRIMARY KEY (place) NOT ENFORCED) WITH ('bucket' = '1');
CREATE TABLE sizes (boats BIGINT, berths BIGINT, PRIMARY KEY (boats) NOT ENFORCED) WITH ('bucket' = '1', 'merge-engine' = 'aggregation', 'fields.berths.aggregate-function' = 'sum');
INSERT INTO boats VALUES (1, 'north', 10), (2, 'north', 20), (3, 'south', 30);
INSERT INTO owners VALUES (1, 'ada'), (3, 'cy');
SET 'table.exec.sink.upsert-materialize' = 'NONE';
SET 'execution.runtime-mode' = 'streaming';
--@ background
INSERT INTO wide SELECT id, metres, CAST(NULL AS STRING) FROM boats UNION ALL SELECT id, CAST(NULL AS INT), owner FROM owners;
--@ background
INSERT INTO longest SELECT place, id FROM (SELECT id, ROW_NUMBER() OVER (ORDER BY metres DESC) AS place FROM boats) WHERE place <= 2;
--@ background
INSERT INTO sizes SELECT COUNT(*), 1 FROM boats GROUP BY berth;
SET 'execution.runtime-mode' = 'batch';
--@ eventually
SELECT * FROM wide ORDER BY id;
--: INT, INT, STRING
--> [1,10,"ada"]
--> [2,20,null]
--> [3,30,"cy"]
INSERT INTO boats VALUES (1, 'south', 40), (4, 'south', 5);
INSERT INTO owners VALUES (2, 'bo');
--@ eventually
SELECT * FROM wide ORDER BY id;
--: INT, INT, STRING
--> [1,40,"ada"]
--> [2,20,"bo"]
--> [3,30,"cy"]
--> [4,5,null]
--@ eventually
SELECT * FROM longest ORDER BY place;
--: BIGINT, INT
--> [1,1]
--> [2,3]
--@ eventually
SELECT * FROM sizes WHERE berths <> 0 ORDER BY boats;
--: BIGINT, BIGINT
--> [1,1]
--> [3,1]
DELETE FROM boats WHERE metres > 0;
SET 'execution.runtime-mode' = 'streaming';
--@ final
SELECT COUNT(*), MAX(metres) FROM boats /*+ OPTIONS('scan.snapshot-id' = '1') */;
--: BIGINT, INT
