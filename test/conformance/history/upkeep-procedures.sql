-- Procedures that compact, drop and purge.
CREATE TABLE sales (dt STRING, shop INT, id INT, PRIMARY KEY (dt, shop, id) NOT ENFORCED)
PARTITIONED BY (dt, shop) WITH ('bucket' = '1', 'write-only' = 'true');
INSERT INTO sales VALUES ('mon', 1, 1), ('mon', 2, 2), ('tue', 1, 3), ('tue', 2, 4), ('wed', 1, 5);
INSERT INTO sales VALUES ('mon', 1, 1), ('mon', 2, 2), ('tue', 1, 3), ('tue', 2, 4), ('wed', 1, 5);
CALL sys.compact(`table` => 'default.sales', `where` => 'dt > ''mon'' AND shop = 2');
CALL sys.compact(`table` => 'default.sales', partitions => 'dt=mon,shop=1;dt=wed,shop=1', compact_strategy => 'full');
CALL sys.compact(`table` => 'default.sales', partition_idle_time => '1 d');
SELECT `partition`, record_count FROM `sales$partitions`;
--: STRING, BIGINT
--> ["{mon, 1}",1]
--> ["{mon, 2}",2]
--> ["{tue, 1}",2]
--> ["{tue, 2}",1]
--> ["{wed, 1}",1]
CALL sys.compact(`table` => 'default.sales', `where` => 'id = 1');
--! The call method caused an error: Only partition key can be specialized in compaction action..
CALL sys.compact(`table` => 'default.sales', partitions => 'colour=red');
--! The call method caused an error: Cannot find field: colour.
CALL sys.compact(`table` => 'default.sales', compact_strategy => 'thorough');
--! The call method caused an error: The compact strategy only supports 'full' or 'minor', but 'thorough' is configured..
CALL sys.compact(tabel => 'default.sales');
--! DEFAULT is only allowed for optional parameters
CALL sys.compress('default.sales');
--! No match found for function signature compress(<CHARACTER>)
CALL sys.compact_database(including_databases => 'def.*', including_tables => 'default.sal.*');
SELECT SUM(record_count) FROM `sales$partitions`;
--: BIGINT
--> [5]
CALL sys.compact_manifest('default.sales');
SELECT SUM(num_added_files), SUM(num_deleted_files) FROM `sales$manifests`;
--: BIGINT, BIGINT
--> [5,0]
CALL sys.drop_partition('default.sales', 'dt=mon', 'dt=tue,shop=2');
SELECT * FROM sales;
--: STRING, INT, INT
--> ["tue",1,3]
--> ["wed",1,5]
CALL sys.reset_consumer('default.sales', 'app_1', 1);
CALL sys.reset_consumer('default.sales', 'app_2', 1);
CALL sys.reset_consumer('default.sales', 'my_app_3', 1);
CALL sys.reset_consumer('default.sales', 'late', 99);
--! The call method caused an error: Snapshot file ${warehouse}/default.db/sales/snapshot/snapshot-99 does not exist. It might have been expired by other jobs operating on this table. In this case, you ca
CALL sys.clear_consumers('default.sales', 'app.*', 'app_2');
SELECT consumer_id FROM `sales$consumers`;
--: STRING
--> ["app_2"]
--> ["my_app_3"]
CALL sys.remove_orphan_files(`table` => 'default.sales', older_than => '2100-01-01 00:00:00');
--! The call method caused an error: java.lang.IllegalArgumentException: The arg olderThan must be less than now, because dataFiles that are currently being written and not referenced by snapshots will be
CALL sys.remove_orphan_files(`table` => 'default.*', dry_run => TRUE, mode => 'local');
CALL sys.create_tag('default.sales', 'kept');
CALL sys.purge_files('default.sales');
SELECT COUNT(*) FROM sales;
--: BIGINT
--> [0]
SELECT commit_kind FROM `sales$snapshots`;
--: STRING
--> ["OVERWRITE"]
SELECT tag_name FROM `sales$tags`;
--: STRING
SELECT consumer_id FROM `sales$consumers`;
--: STRING
