-- Procedures on empty tables, after schema changes, and with arguments at their limits.
CREATE TABLE bins (dt STRING, k INT, v INT, PRIMARY KEY (dt, k) NOT ENFORCED) PARTITIONED BY (dt) WITH ('bucket' = '1');
CALL sys.compact('default.bins');
CALL sys.compact_manifest('default.bins');
CALL sys.expire_snapshots('default.bins');
CALL sys.expire_partitions('default.bins', '1 d');
CALL sys.rollback_to(`table` => 'default.bins', snapshot_id => 1);
--! The call method caused an error: Latest snapshot is null, can not rollback..
CALL sys.reset_consumer('default.bins', 'nobody');
SELECT COUNT(*) FROM `bins$snapshots`;
--: BIGINT
--> [0]
INSERT INTO bins VALUES ('a', 1, 1), ('a', 2, 2), ('a', 3, 3), ('b', 4, 4);
CALL sys.compact_manifest('default.bins');
SELECT snapshot_id, commit_kind FROM `bins$snapshots`;
--: BIGINT, STRING
--> [1,"APPEND"]
CALL sys.drop_partition('default.bins', 'dt=none');
SELECT snapshot_id, commit_kind FROM `bins$snapshots`;
--: BIGINT, STRING
--> [1,"APPEND"]
--> [2,"OVERWRITE"]
CALL sys.rescale(`table` => 'default.bins', bucket_num => 4, `partition` => 'dt=a');
SELECT `partition`, bucket, record_count FROM `bins$buckets`;
--: STRING, INT, BIGINT
--> ["{a}",0,1]
--> ["{a}",1,1]
--> ["{a}",2,1]
--> ["{b}",0,1]
SELECT * FROM bins WHERE k = 3;
--: STRING, INT, INT
--> ["a",3,3]
CALL sys.expire_snapshots(`table` => 'default.bins', retain_max => 2);
--! The call method caused an error: retainMax (2) must not be less than retainMin (10)..
CALL sys.expire_snapshots(`table` => 'default.bins', retain_max => 1, retain_min => 1, max_deletes => 1);
SELECT MIN(snapshot_id) FROM `bins$snapshots`;
--: BIGINT
--> [2]
CALL sys.expire_snapshots(`table` => 'default.bins', `options` => 'snapshot.num-retained.min=1,snapshot.time-retained=1 ms');
SELECT COUNT(*) FROM `bins$snapshots`;
--: BIGINT
--> [1]

CREATE TABLE logs (n INT);
INSERT INTO logs VALUES (1);
CALL lake.sys.create_tag('`default`.`logs`', 'quoted');
--! The call method caused an error: Table `default`.`logs` does not exist..
CALL sys.CREATE_TAG('default.logs', 'Upper');
--! No match found for function signature CREATE_TAG(<CHARACTER>, <CHARACTER>)
CALL sys.create_tag('default.logs', '2024-01-01 10');
CALL sys.create_tag('default.logs', '7');
CALL sys.create_tag('default.logs', 'nulls', CAST(NULL AS BIGINT), CAST(NULL AS STRING));
CALL sys.create_tag('default.' || 'logs', 'computed', 2 - 1);
SELECT tag_name FROM `logs$tags`;
--: STRING
--> ["2024-01-01 10"]
--> ["7"]
--> ["computed"]
--> ["nulls"]
ALTER TABLE logs ADD note STRING;
INSERT INTO logs VALUES (2, 'two');
CALL sys.create_branch('default.logs', 'before', '7');
SELECT * FROM `logs$branch_before`;
--: INT
--> [1]
CALL sys.rollback_to(`table` => 'default.logs', snapshot_id => 2);
CALL sys.rollback_to_timestamp('default.logs', 4102444800000);
CALL sys.rollback_to(`table` => 'default.logs', tag => '7');
SELECT * FROM logs;
--: INT, STRING
--> [1,null]
CALL sys.alter_column_default_value('default.logs', 'note', '''none''');
INSERT INTO logs (n) VALUES (3);
SELECT * FROM logs;
--: INT, STRING
--> [1,null]
--> [3,"none"]
CALL sys.alter_column_default_value('default.logs', 'missing', '1');
--! The call method caused an error: Column missing does not exist in the default.logs table..
CALL sys.fast_forward('default.logs', 'before');
SELECT schema_id FROM `logs$schemas`;
--: BIGINT
--> [0]
SELECT tag_name FROM `logs$tags`;
--: STRING
--> ["7"]
ALTER TABLE logs RENAME TO journal;
SELECT * FROM `journal$branch_before`;
--: INT
--> [1]
SELECT * FROM journal /*+ OPTIONS('scan.tag-name' = '7') */;
--: INT
--> [1]
