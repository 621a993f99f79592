-- Streams of tables of several kinds, from several starts, under filters and projections.
CREATE TABLE plain (id INT, n INT, s STRING, PRIMARY KEY (id) NOT ENFORCED) WITH ('bucket' = '1');
INSERT INTO plain VALUES (1, 10, 'a'), (2, 20, 'b'), (3, 30, 'c'), (4, 40, 'd');
INSERT INTO plain VALUES (1, 11, 'a'), (2, 20, 'b'), (5, 5, 'e');
DELETE FROM plain WHERE n IN (30, 5);
INSERT INTO plain VALUES (1, 11, 'z'), (4, 4, 'd');
CREATE TABLE vectors (id INT, n INT, PRIMARY KEY (id) NOT ENFORCED) WITH ('bucket' = '1', 'deletion-vectors.enabled' = 'true');
INSERT INTO vectors VALUES (1, 10), (2, 20);
INSERT INTO vectors VALUES (1, 11);
DELETE FROM vectors WHERE n = 20;
CREATE TABLE replayed (id INT, n INT, PRIMARY KEY (id) NOT ENFORCED) WITH ('bucket' = '1', 'changelog-producer' = 'input');
INSERT INTO replayed VALUES (1, 10), (2, 20);
INSERT INTO replayed VALUES (1, 1), (2, 21);
CREATE TABLE looked (id INT, n INT, s STRING, PRIMARY KEY (id) NOT ENFORCED) WITH ('bucket' = '1', 'changelog-producer' = 'lookup');
INSERT INTO looked VALUES (1, 10, 'a'), (2, 20, 'a');
INSERT INTO looked VALUES (1, 1, 'a'), (2, 20, 'b');
CREATE TABLE moving (id INT, dt STRING, n INT, PRIMARY KEY (id) NOT ENFORCED) PARTITIONED BY (dt) WITH ('bucket' = '-1');
INSERT INTO moving VALUES (1, 'mon', 10), (2, 'mon', 20);
INSERT INTO moving VALUES (1, 'tue', 11);
CREATE TABLE log (n INT) WITH ('bucket' = '1', 'bucket-key' = 'n');
INSERT INTO log VALUES (1);
INSERT OVERWRITE log VALUES (2);
INSERT INTO log VALUES (3);
SET 'execution.runtime-mode' = 'streaming';
SELECT * FROM plain /*+ OPTIONS('scan.snapshot-id' = '2') */;
--: INT, INT, STRING
--> +I [1,11,"a"]
--> +I [2,20,"b"]
--> +I [5,5,"e"]
--> -D [5,5,"e"]
--> -U [1,11,"a"]
--> +U [1,11,"z"]
--> +I [4,4,"d"]
SELECT id, n FROM plain /*+ OPTIONS('scan.snapshot-id' = '1') */;
--: INT, INT
--> +I [1,10]
--> +I [2,20]
--> +I [3,30]
--> +I [4,40]
--> -U [1,10]
--> +U [1,11]
--> +I [5,5]
--> -D [3,30]
--> -D [5,5]
--> -U [4,40]
--> +U [4,4]
SELECT * FROM plain /*+ OPTIONS('scan.snapshot-id' = '1') */ WHERE n > 10;
--: INT, INT, STRING
--> +I [2,20,"b"]
--> +I [3,30,"c"]
--> +I [4,40,"d"]
--> +U [1,11,"a"]
--> -D [3,30,"c"]
--> -U [1,11,"a"]
--> +U [1,11,"z"]
--> -U [4,40,"d"]
SELECT * FROM plain /*+ OPTIONS('scan.mode' = 'from-snapshot-full', 'scan.snapshot-id' = '2') */;
--: INT, INT, STRING
--> +I [1,11,"a"]
--> +I [2,20,"b"]
--> +I [3,30,"c"]
--> +I [4,40,"d"]
--> +I [5,5,"e"]
--> -D [3,30,"c"]
--> -D [5,5,"e"]
--> -U [1,11,"a"]
--> +U [1,11,"z"]
--> -U [4,40,"d"]
--> +U [4,4,"d"]
--@ final
SELECT COUNT(*), SUM(n) FROM plain /*+ OPTIONS('scan.snapshot-id' = '2') */;
--: BIGINT, INT
--> [3,35]
SELECT * FROM `plain$audit_log`;
--: STRING, INT, INT, STRING
--> +I ["+I",1,11,"z"]
--> +I ["+I",2,20,"b"]
--> +I ["-D",3,30,"c"]
--> +I ["+I",4,4,"d"]
--> +I ["-D",5,5,"e"]
SELECT * FROM vectors /*+ OPTIONS('scan.snapshot-id' = '1') */;
--: INT, INT
--> +I [1,10]
--> +I [2,20]
--> -U [1,10]
--> +U [1,11]
--> -D [2,20]
SELECT * FROM replayed /*+ OPTIONS('scan.snapshot-id' = '1') */ WHERE n > 5;
--: INT, INT
--> +I [1,10]
--> +I [2,20]
--> +I [2,21]
SELECT * FROM replayed /*+ OPTIONS('scan.mode' = 'compacted-full') */;
--: INT, INT
--> +I [1,1]
--> +I [2,21]
SELECT id, n FROM looked /*+ OPTIONS('scan.snapshot-id' = '1') */ WHERE n > 5;
--: INT, INT
--> +I [1,10]
--> +I [2,20]
--> -U [1,10]
--> -U [2,20]
--> +U [2,20]
SELECT * FROM `looked$audit_log` /*+ OPTIONS('scan.snapshot-id' = '3') */;
--: STRING, INT, INT, STRING
--> +I ["-U",1,10,"a"]
--> +I ["+U",1,1,"a"]
--> +I ["-U",2,20,"a"]
--> +I ["+U",2,20,"b"]
--@ final
SELECT * FROM moving /*+ OPTIONS('scan.snapshot-id' = '1') */ WHERE dt = 'mon';
--: INT, STRING, INT
--> [2,"mon",20]
SELECT * FROM log /*+ OPTIONS('scan.snapshot-id' = '1', 'streaming-read-append-overwrite' = 'true') */;
--: INT
--> +I [1]
--> +I [2]
--> +I [3]
SELECT * FROM plain /*+ OPTIONS('scan.snapshot-id' = '9') */;
--: INT, INT, STRING
SELECT snapshot_id FROM `log$snapshots`;
--: BIGINT
--> +I [1]
--> +I [2]
--> +I [3]
SELECT * FROM plain /*+ OPTIONS('scan.bounded' = 'true') */;
--: INT, INT, STRING
--> +I [1,11,"z"]
--> +I [2,20,"b"]
--> +I [4,4,"d"]
