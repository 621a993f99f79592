-- How a partition's values become a time, and when commits expire partitions by themselves.
CREATE TABLE hours (dt STRING, hr INT, n INT) PARTITIONED BY (dt, hr);
INSERT INTO hours VALUES ('2001-1-2', 3, 1), ('2001-01-02', 14, 2), ('2001-01-03', 0, 3), ('2999-01-01', 0, 4), (CAST(NULL AS STRING), 0, 5);
CALL sys.expire_partitions(`table` => 'default.hours');
--! The call method caused an error: Both the partition expiration time and partition field can not be null..
CALL sys.expire_partitions(`table` => 'default.hours', expiration_time => '1 d', timestamp_pattern => '$dt $hr:00:00', max_expires => 2);
SELECT n FROM hours;
--: INT
--> [1]
--> [4]
--> [5]
CALL sys.expire_partitions(`table` => 'default.hours', expiration_time => '1 d');
SELECT n FROM hours;
--: INT
--> [4]
--> [5]

CREATE TABLE numbered (dt INT, n INT) PARTITIONED BY (dt) WITH (
  'partition.expiration-time' = '7 d', 'partition.timestamp-formatter' = 'yyyyMMdd', 'end-input.check-partition-expire' = 'true');
INSERT INTO numbered VALUES (20010101, 1), (29990101, 2), (20011301, 3);
SELECT * FROM numbered;
--: INT, INT
--> [20011301,3]
--> [29990101,2]
SELECT commit_kind FROM `numbered$snapshots`;
--: STRING
--> ["APPEND"]
--> ["OVERWRITE"]

-- A batch job is over before its first check is due.
CREATE TABLE patient (dt STRING, n INT) PARTITIONED BY (dt) WITH ('partition.expiration-time' = '7 d');
INSERT INTO patient VALUES ('2001-01-01', 1);
SELECT * FROM patient;
--: STRING, INT
--> ["2001-01-01",1]
CREATE TABLE flat (n INT);
CALL sys.expire_partitions(`table` => 'default.flat', expiration_time => '1 d');
--! The call method caused an error: Can not set 'partition.expiration-time' for non-partitioned table..
