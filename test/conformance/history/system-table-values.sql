-- How system tables print partitions, keys and statistics of each type, and what they show of an older snapshot.
CREATE TABLE logs (
  d DATE, ts TIMESTAMP(3), flag BOOLEAN, price DECIMAL(5, 2), zone STRING, at_time TIME, f DOUBLE, g FLOAT, fine TIMESTAMP(6), raw_bytes BYTES, tags ARRAY<INT>
) PARTITIONED BY (d, ts, flag, price, zone) WITH ('bucket' = '-1');
INSERT INTO logs VALUES
  (DATE '2024-02-29', TIMESTAMP '2024-02-29 10:00:00', TRUE, 1.5, 'a, b', TIME '01:02:03', 1e7, 0.1, TIMESTAMP '2024-02-29 10:00:01.25', x'01', ARRAY[1]),
  (DATE '1969-12-31', TIMESTAMP '2024-02-29 10:00:00.120', FALSE, -3, CAST(NULL AS STRING), CAST(NULL AS TIME), 0.00012, 3, TIMESTAMP '2024-02-29 10:00:00', CAST(NULL AS BYTES), CAST(NULL AS ARRAY<INT>));
SELECT `partition`, record_count, file_count FROM `logs$partitions`;
--: STRING, BIGINT, BIGINT
--> ["{1969-12-31, 2024-02-29 10:00:00.120, false, -3.00, null}",1,1]
--> ["{2024-02-29, 2024-02-29 10:00:00.000, true, 1.50, a, b}",1,1]
SELECT `partition`, bucket, record_count, file_count FROM `logs$buckets`;
--: STRING, INT, BIGINT, BIGINT
--> ["{1969-12-31, 2024-02-29 10:00:00.120, false, -3.00, null}",0,1,1]
--> ["{2024-02-29, 2024-02-29 10:00:00.000, true, 1.50, a, b}",0,1,1]
SELECT `partition`, file_format, schema_id, level, min_key, max_key, min_value_stats, deleteRowCount, file_source FROM `logs$files`;
--: STRING, STRING, BIGINT, INT, STRING, STRING, STRING, BIGINT, STRING
--> ["{1969-12-31, 2024-02-29 10:00:00.120, false, -3.00, null}","parquet",0,0,null,null,"{at_time=null, d=-1, f=1.2E-4, fine=2024-02-29T10:00, flag=false, g=3.0, price=-3.00, raw_bytes=null, tags=null, ts=2024-02-29T10:00:00.120, zone=null}",0,"APPEND"]
--> ["{2024-02-29, 2024-02-29 10:00:00.000, true, 1.50, a, b}","parquet",0,0,null,null,"{at_time=3723000, d=19782, f=1.0E7, fine=2024-02-29T10:00:01.250, flag=true, g=0.1, price=1.50, raw_bytes=null, tags=null, ts=2024-02-29T10:00, zone=a, b}",0,"APPEND"]
SELECT num_added_files, num_deleted_files, schema_id, min_partition_stats, max_partition_stats FROM `logs$manifests`;
--: BIGINT, BIGINT, BIGINT, STRING, STRING
--> [2,0,0,"{1969-12-31, 2024-02-29 10:00:00.000, false, -3.00, a, b}","{2024-02-29, 2024-02-29 10:00:00.120, true, 1.50, a, b}"]

CREATE TABLE moves (d DATE, name STRING, at_ts TIMESTAMP(3), n INT, gone STRING, PRIMARY KEY (d, name, at_ts) NOT ENFORCED) WITH ('bucket' = '1', 'write-only' = 'true');
INSERT INTO moves VALUES (DATE '2024-01-01', 'a', TIMESTAMP '2024-01-01 00:00:00', 1, 'x'), (DATE '2024-01-02', 'b', TIMESTAMP '2024-01-01 00:00:01.5', 2, 'y');
ALTER TABLE moves DROP gone;
ALTER TABLE moves RENAME n TO steps;
ALTER TABLE moves MODIFY steps DOUBLE;
ALTER TABLE moves ADD Note STRING;
DELETE FROM moves WHERE steps = 1;
SELECT `partition`, schema_id, min_key, max_key, null_value_counts, min_value_stats, max_value_stats, deleteRowCount FROM `moves$files`;
--: STRING, BIGINT, STRING, STRING, STRING, STRING, STRING, BIGINT
--> ["{}",0,"[19723, a, 2024-01-01T00:00]","[19724, b, 2024-01-01T00:00:01.500]","{Note=2, at_ts=0, d=0, name=0, steps=0}","{Note=null, at_ts=2024-01-01T00:00, d=19723, name=a, steps=1.0}","{Note=null, at_ts=2024-01-01T00:00:01.500, d=19724, name=b, steps=2.0}",0]
--> ["{}",4,"[19723, a, 2024-01-01T00:00]","[19723, a, 2024-01-01T00:00]","{Note=1, at_ts=0, d=0, name=0, steps=0}","{Note=null, at_ts=2024-01-01T00:00, d=19723, name=a, steps=1.0}","{Note=null, at_ts=2024-01-01T00:00, d=19723, name=a, steps=1.0}",1]
SELECT `partition`, record_count, file_count FROM `moves$partitions`;
--: STRING, BIGINT, BIGINT
--> ["{}",3,2]
SELECT record_count, file_count FROM `moves$partitions` /*+ OPTIONS('scan.snapshot-id' = '1') */;
--: BIGINT, BIGINT
--> [2,1]
SELECT min_value_stats FROM `moves$files` /*+ OPTIONS('scan.snapshot-id' = '1') */;
--: STRING
--> ["{at_ts=2024-01-01T00:00, d=19723, gone=x, n=1, name=a}"]
SELECT COUNT(*) FROM `moves$manifests` /*+ OPTIONS('scan.snapshot-id' = '1') */;
--: BIGINT
--> [1]
SELECT rowkind, name, steps FROM `moves$audit_log`;
--: STRING, STRING, DOUBLE
--> ["+I","b",2.0]
--> ["-D","a",1.0]
SELECT * FROM `moves$binlog`;
--: STRING, ARRAY<DATE>, ARRAY<STRING>, ARRAY<TIMESTAMP(3)>, ARRAY<DOUBLE>, ARRAY<STRING>
--> ["+I",["2024-01-02"],["b"],["2024-01-01 00:00:01.5"],[2.0],[null]]
--> ["-D",["2024-01-01"],["a"],["2024-01-01 00:00:00"],[1.0],[null]]
CALL sys.compact('default.moves');
SELECT level, record_count, file_source FROM `moves$files`;
--: INT, BIGINT, STRING
--> [5,1,"COMPACT"]
SELECT rowkind, name FROM `moves$audit_log`;
--: STRING, STRING
--> ["+I","b"]
SELECT name FROM `moves$ro` /*+ OPTIONS('scan.snapshot-id' = '2') */;
--: STRING
CALL sys.create_tag('default.moves', 'brief', 1, '90 min');
CALL sys.create_tag('default.moves', 'long', 2, '3 d');
CALL sys.create_tag('default.moves', 'plain');
SELECT tag_name, snapshot_id, schema_id, create_time IS NULL, time_retained FROM `moves$tags`;
--: STRING, BIGINT, BIGINT, BOOLEAN, STRING
--> ["brief",1,0,false,"PT1H30M"]
--> ["long",2,4,false,"PT72H"]
--> ["plain",3,4,true,null]

CREATE TABLE marks (id INT, v INT, PRIMARY KEY (id) NOT ENFORCED) WITH ('bucket' = '1', 'deletion-vectors.enabled' = 'true');
INSERT INTO marks SELECT id, 0 FROM (VALUES (1), (2), (3), (4)) AS t(id);
SELECT rowkind, id FROM `marks$audit_log`;
--: STRING, INT
--> ["+I",1]
--> ["+I",2]
--> ["+I",3]
--> ["+I",4]
SELECT * FROM `marks$ro`;
--: INT, INT
--> [1,0]
--> [2,0]
--> [3,0]
--> [4,0]
