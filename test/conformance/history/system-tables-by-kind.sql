-- What system tables show of append tables, deletion vectors, merge engines and a fallback branch.
CREATE TABLE notes (n INT, body STRING COMMENT 'free text', seen TIMESTAMP_LTZ(3), parts ROW<a INT, b ARRAY<STRING>>) COMMENT 'jottings' WITH ('bucket' = '-1');
INSERT INTO notes (n, body) VALUES (1, 'a'), (2, 'b');
INSERT INTO notes (n, body) VALUES (3, 'c');
SELECT rowkind, n FROM `notes$audit_log` WHERE rowkind = '+I' AND n > 1;
--: STRING, INT
--> ["+I",2]
--> ["+I",3]
SELECT n FROM `notes$audit_log` WHERE rowkind = '-D' OR n = 1;
--: INT
--> [1]
SELECT n, rowkind, n FROM `notes$binlog` WHERE body[1] = 'c';
--: ARRAY<INT>, STRING, ARRAY<INT>
--> [[3],"+I",[3]]
SELECT COUNT(*) FROM `notes$ro`;
--: BIGINT
--> [3]
SELECT COUNT(*) FROM `notes$audit_log`;
--: BIGINT
--> [3]
SELECT `partition`, min_key, null_value_counts FROM `notes$files`;
--: STRING, STRING, STRING
--> ["{}",null,"{body=0, n=0, parts=null, seen=1}"]
--> ["{}",null,"{body=0, n=0, parts=null, seen=2}"]
SELECT field_name, field_type, `comment` FROM `notes$aggregation_fields`;
--: STRING, STRING, STRING
--> ["body","STRING","free text"]
--> ["n","INT",null]
--> ["parts","ROW<`a` INT, `b` ARRAY<STRING>>",null]
--> ["seen","TIMESTAMP(3) WITH LOCAL TIME ZONE",null]
SELECT fields, partition_keys, `options`, `comment` FROM `notes$schemas`;
--: STRING, STRING, STRING, STRING
--> ["[{\"id\":0,\"name\":\"n\",\"type\":\"INT\"},{\"id\":1,\"name\":\"body\",\"type\":\"STRING\",\"description\":\"free text\"},{\"id\":2,\"name\":\"seen\",\"type\":\"TIMESTAMP(3) WITH LOCAL TIME ZONE\"},{\"id\":3,\"name\":\"parts\",\"type\":{\"type\":\"ROW\",\"fields\":[{\"id\":4,\"name\":\"a\",\"type\":\"INT\"},{\"id\":5,\"name\":\"b\",\"type\":{\"type\":\"ARRAY\",\"element\":\"STRING\"}}]}}]","[]","{\"bucket\":\"-1\"}","jottings"]
SELECT min_partition_stats, num_added_files FROM `notes$manifests`;
--: STRING, BIGINT
--> ["{}",1]
--> ["{}",1]
SELECT changelog_record_count, changelog_manifest_list FROM `notes$snapshots`;
--: BIGINT, STRING
--> [0,null]
--> [0,null]
SELECT s.snapshot_id, t.fields IS NULL FROM `notes$snapshots` s JOIN `notes$schemas` t ON s.schema_id = t.schema_id;
--: BIGINT, BOOLEAN
--> [1,false]
--> [2,false]

CREATE TABLE sums (k INT, v INT, PRIMARY KEY (k) NOT ENFORCED)
WITH ('bucket' = '1', 'merge-engine' = 'aggregation', 'fields.v.aggregate-function' = 'sum');
INSERT INTO sums VALUES (1, 1), (2, 2);
INSERT INTO sums VALUES (1, 10);
SELECT * FROM `sums$audit_log`;
--: STRING, INT, INT
--> ["+I",1,11]
--> ["+I",2,2]
SELECT * FROM `sums$ro`;
--: INT, INT
CALL sys.compact(`table` => 'default.sums', compact_strategy => 'minor');
SELECT level, record_count FROM `sums$files`;
--: INT, BIGINT
--> [0,1]
--> [0,2]
CALL sys.compact('default.sums', '', '', '', 'sink.parallelism=1');
CALL sys.compact('default.sums');
SELECT snapshot_id, commit_kind FROM `sums$snapshots`;
--: BIGINT, STRING
--> [1,"APPEND"]
--> [2,"APPEND"]
--> [3,"COMPACT"]
SELECT * FROM `sums$ro` WHERE v > 5;
--: INT, INT
--> [1,11]

CREATE TABLE kinds (k INT, v INT, op STRING, PRIMARY KEY (k) NOT ENFORCED) WITH ('bucket' = '1', 'rowkind.field' = 'op');
INSERT INTO kinds VALUES (1, 1, '+I'), (2, 2, '+U'), (3, 3, '-U'), (4, 4, '-D');
SELECT rowkind, k FROM `kinds$audit_log`;
--: STRING, INT
--> ["+I",1]
--> ["+U",2]
--> ["-D",4]
--> ["-U",3]

CREATE TABLE kilns (k INT, heat INT, PRIMARY KEY (k) NOT ENFORCED) WITH ('bucket' = '1', 'changelog-producer' = 'lookup');
INSERT INTO kilns VALUES (1, 900), (2, 950);
INSERT INTO kilns VALUES (1, 1100), (3, 700);
INSERT INTO kilns VALUES (1, CAST(NULL AS INT));
DELETE FROM kilns WHERE heat = 950;
SELECT * FROM `kilns$binlog` /*+ OPTIONS('incremental-between' = '2,8') */;
--: STRING, ARRAY<INT>, ARRAY<INT>
--> ["+I",[3],[700]]
--> ["+U",[1,1],[1100,null]]
--> ["+U",[1,1],[900,1100]]
--> ["-D",[2],[950]]
SELECT rowkind, COUNT(*) FROM `kilns$audit_log` /*+ OPTIONS('incremental-between' = '2,8') */ GROUP BY rowkind;
--: STRING, BIGINT
--> ["+I",1]
--> ["+U",2]
--> ["-D",1]
--> ["-U",2]

CREATE TABLE marks (k INT, v STRING, PRIMARY KEY (k) NOT ENFORCED)
WITH ('bucket' = '1', 'deletion-vectors.enabled' = 'true', 'compaction.max-size-amplification-percent' = '100000');
INSERT INTO marks SELECT a * 100 + b * 10 + c, MD5(CAST(a * 100 + b * 10 + c AS STRING))
FROM (VALUES 0, 1, 2, 3, 4) x(a), (VALUES 0, 1, 2, 3, 4) y(b), (VALUES 0, 1, 2, 3, 4) z(c);
DELETE FROM marks WHERE k < 3;
SELECT `partition`, bucket, index_type, row_count, CARDINALITY(dv_ranges), dv_ranges[1].f1, dv_ranges[1].`_CARDINALITY` FROM `marks$table_indexes`;
--: STRING, INT, STRING, BIGINT, INT, INT, BIGINT
--> ["{}",0,"DELETION_VECTORS",1,1,1,3]
SELECT COUNT(*) FROM `marks$table_indexes` /*+ OPTIONS('scan.snapshot-id' = '2') */;
--: BIGINT
--> [0]
SELECT COUNT(*) FROM `marks$ro`;
--: BIGINT
--> [122]
SELECT rowkind, COUNT(*) FROM `marks$audit_log` GROUP BY rowkind;
--: STRING, BIGINT
--> ["+I",122]

CREATE TABLE takings (dt STRING, pence INT) PARTITIONED BY (dt);
CALL sys.create_branch('default.takings', 'live');
ALTER TABLE takings SET ('scan.fallback-branch' = 'live');
INSERT INTO `takings$branch_live` VALUES ('mon', 1), ('tue', 2), ('tue', 3);
INSERT INTO takings VALUES ('mon', 10), ('mon', 11);
SELECT `partition`, record_count FROM `takings$partitions`;
--: STRING, BIGINT
--> ["{mon}",2]
--> ["{tue}",2]
SELECT `partition`, record_count FROM `takings$files`;
--: STRING, BIGINT
--> ["{mon}",2]
SELECT `partition`, record_count FROM `takings$buckets`;
--: STRING, BIGINT
--> ["{mon}",2]
SELECT * FROM `takings$ro`;
--: STRING, INT
--> ["mon",10]
--> ["mon",11]
--> ["tue",2]
--> ["tue",3]
SELECT * FROM `takings$audit_log`;
--: STRING, STRING, INT
--> ["+I","mon",10]
--> ["+I","mon",11]
--> ["+I","tue",2]
--> ["+I","tue",3]
SHOW PARTITIONS takings;
--: STRING
--> ["dt=mon"]
--> ["dt=tue"]
