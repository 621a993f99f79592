-- The columns of every system table.
CREATE TABLE kilns (id INT, glaze VARCHAR(9) NOT NULL COMMENT 'finish', heat DECIMAL(6, 1), PRIMARY KEY (id) NOT ENFORCED)
WITH ('bucket' = '1', 'merge-engine' = 'aggregation', 'fields.heat.aggregate-function' = 'sum');
DESCRIBE `kilns$snapshots`;
--: STRING, STRING, BOOLEAN, STRING, STRING, STRING
--> ["snapshot_id","BIGINT",false,null,null,null]
--> ["schema_id","BIGINT",false,null,null,null]
--> ["commit_user","STRING",false,null,null,null]
--> ["commit_identifier","BIGINT",false,null,null,null]
--> ["commit_kind","STRING",false,null,null,null]
--> ["commit_time","TIMESTAMP(3)",false,null,null,null]
--> ["base_manifest_list","STRING",false,null,null,null]
--> ["delta_manifest_list","STRING",false,null,null,null]
--> ["changelog_manifest_list","STRING",true,null,null,null]
--> ["total_record_count","BIGINT",true,null,null,null]
--> ["delta_record_count","BIGINT",true,null,null,null]
--> ["changelog_record_count","BIGINT",true,null,null,null]
--> ["watermark","BIGINT",true,null,null,null]
DESCRIBE `kilns$schemas`;
--: STRING, STRING, BOOLEAN, STRING, STRING, STRING
--> ["schema_id","BIGINT",false,null,null,null]
--> ["fields","STRING",false,null,null,null]
--> ["partition_keys","STRING",false,null,null,null]
--> ["primary_keys","STRING",false,null,null,null]
--> ["options","STRING",false,null,null,null]
--> ["comment","STRING",true,null,null,null]
--> ["update_time","TIMESTAMP(3)",false,null,null,null]
DESCRIBE `kilns$options`;
--: STRING, STRING, BOOLEAN, STRING, STRING, STRING
--> ["key","STRING",false,null,null,null]
--> ["value","STRING",false,null,null,null]
DESCRIBE `kilns$files`;
--: STRING, STRING, BOOLEAN, STRING, STRING, STRING
--> ["partition","STRING",true,null,null,null]
--> ["bucket","INT",false,null,null,null]
--> ["file_path","STRING",false,null,null,null]
--> ["file_format","STRING",false,null,null,null]
--> ["schema_id","BIGINT",false,null,null,null]
--> ["level","INT",false,null,null,null]
--> ["record_count","BIGINT",false,null,null,null]
--> ["file_size_in_bytes","BIGINT",false,null,null,null]
--> ["min_key","STRING",true,null,null,null]
--> ["max_key","STRING",true,null,null,null]
--> ["null_value_counts","STRING",false,null,null,null]
--> ["min_value_stats","STRING",false,null,null,null]
--> ["max_value_stats","STRING",false,null,null,null]
--> ["min_sequence_number","BIGINT",true,null,null,null]
--> ["max_sequence_number","BIGINT",true,null,null,null]
--> ["creation_time","TIMESTAMP(3)",true,null,null,null]
--> ["deleteRowCount","BIGINT",true,null,null,null]
--> ["file_source","STRING",true,null,null,null]
DESCRIBE `kilns$manifests`;
--: STRING, STRING, BOOLEAN, STRING, STRING, STRING
--> ["file_name","STRING",false,null,null,null]
--> ["file_size","BIGINT",false,null,null,null]
--> ["num_added_files","BIGINT",false,null,null,null]
--> ["num_deleted_files","BIGINT",false,null,null,null]
--> ["schema_id","BIGINT",false,null,null,null]
--> ["min_partition_stats","STRING",true,null,null,null]
--> ["max_partition_stats","STRING",true,null,null,null]
DESCRIBE `kilns$partitions`;
--: STRING, STRING, BOOLEAN, STRING, STRING, STRING
--> ["partition","STRING",true,null,null,null]
--> ["record_count","BIGINT",false,null,null,null]
--> ["file_size_in_bytes","BIGINT",false,null,null,null]
--> ["file_count","BIGINT",false,null,null,null]
--> ["last_update_time","TIMESTAMP(3)",true,null,null,null]
DESCRIBE `kilns$buckets`;
--: STRING, STRING, BOOLEAN, STRING, STRING, STRING
--> ["partition","STRING",true,null,null,null]
--> ["bucket","INT",false,null,null,null]
--> ["record_count","BIGINT",false,null,null,null]
--> ["file_size_in_bytes","BIGINT",false,null,null,null]
--> ["file_count","BIGINT",false,null,null,null]
--> ["last_update_time","TIMESTAMP(3)",true,null,null,null]
DESCRIBE `kilns$tags`;
--: STRING, STRING, BOOLEAN, STRING, STRING, STRING
--> ["tag_name","STRING",false,null,null,null]
--> ["snapshot_id","BIGINT",false,null,null,null]
--> ["schema_id","BIGINT",false,null,null,null]
--> ["commit_time","TIMESTAMP(3)",false,null,null,null]
--> ["record_count","BIGINT",true,null,null,null]
--> ["create_time","TIMESTAMP(3)",true,null,null,null]
--> ["time_retained","STRING",true,null,null,null]
DESCRIBE `kilns$branches`;
--: STRING, STRING, BOOLEAN, STRING, STRING, STRING
--> ["branch_name","STRING",false,null,null,null]
--> ["create_time","TIMESTAMP(3)",false,null,null,null]
DESCRIBE `kilns$consumers`;
--: STRING, STRING, BOOLEAN, STRING, STRING, STRING
--> ["consumer_id","STRING",false,null,null,null]
--> ["next_snapshot_id","BIGINT",false,null,null,null]
DESCRIBE `kilns$aggregation_fields`;
--: STRING, STRING, BOOLEAN, STRING, STRING, STRING
--> ["field_name","STRING",false,null,null,null]
--> ["field_type","STRING",false,null,null,null]
--> ["function","STRING",true,null,null,null]
--> ["function_options","STRING",true,null,null,null]
--> ["comment","STRING",true,null,null,null]
DESCRIBE `kilns$table_indexes`;
--: STRING, STRING, BOOLEAN, STRING, STRING, STRING
--> ["partition","STRING",true,null,null,null]
--> ["bucket","INT",false,null,null,null]
--> ["index_type","STRING",false,null,null,null]
--> ["file_name","STRING",false,null,null,null]
--> ["file_size","BIGINT",false,null,null,null]
--> ["row_count","BIGINT",false,null,null,null]
--> ["dv_ranges","ARRAY<ROW<`f0` STRING NOT NULL, `f1` INT NOT NULL, `f2` INT NOT NULL, `_CARDINALITY` BIGINT>>",true,null,null,null]
DESCRIBE `kilns$statistics`;
--: STRING, STRING, BOOLEAN, STRING, STRING, STRING
--> ["snapshot_id","BIGINT",false,null,null,null]
--> ["schema_id","BIGINT",false,null,null,null]
--> ["mergedRecordCount","BIGINT",true,null,null,null]
--> ["mergedRecordSize","BIGINT",true,null,null,null]
--> ["colstat","STRING",true,null,null,null]
SELECT * FROM `kilns$binlog`;
--: STRING, ARRAY<INT>, ARRAY<STRING>, ARRAY<DECIMAL(6, 1)>
SELECT * FROM `kilns$audit_log`;
--: STRING, INT, STRING, DECIMAL(6, 1)
SELECT * FROM `kilns$aggregation_fields`;
--: STRING, STRING, STRING, STRING, STRING
--> ["glaze","VARCHAR(9) NOT NULL","[]","[]","finish"]
--> ["heat","DECIMAL(6, 1)","[sum]","[fields.heat.aggregate-function]",null]
--> ["id","INT NOT NULL","[]","[]",null]
SELECT * FROM `kilns$statistics`;
--: BIGINT, BIGINT, BIGINT, BIGINT, STRING
SELECT * FROM `kilns$OPTIONS`;
--: STRING, STRING
--> ["bucket","1"]
--> ["fields.heat.aggregate-function","sum"]
--> ["merge-engine","aggregation"]
SELECT COUNT(*) FROM `kilns$files`;
--: BIGINT
--> [0]
SELECT COUNT(*) FROM `kilns$manifests`;
--: BIGINT
--> [0]
SELECT COUNT(*) FROM `kilns$table_indexes`;
--: BIGINT
--> [0]
SELECT * FROM sys.all_table_options WHERE `key` <> 'path';
--: STRING, STRING, STRING, STRING
--> ["default","kilns","bucket","1"]
--> ["default","kilns","fields.heat.aggregate-function","sum"]
--> ["default","kilns","merge-engine","aggregation"]
SELECT `key` FROM sys.catalog_options WHERE `key` = 'warehouse';
--: STRING
--> ["warehouse"]
