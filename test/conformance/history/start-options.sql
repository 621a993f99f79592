-- Where a batch read starts, and the combinations that are refused.
CREATE TABLE tides (port STRING, cm INT, PRIMARY KEY (port) NOT ENFORCED) WITH ('bucket' = '1', 'write-only' = 'true');
SELECT * FROM tides /*+ OPTIONS('scan.snapshot-id' = '1') */;
--! There is currently no snapshot.
INSERT INTO tides VALUES ('Oban', 1);
SELECT * FROM tides /*+ OPTIONS('scan.mode' = 'compacted-full') */;
--: STRING, INT
--> ["Oban",1]
INSERT INTO tides VALUES ('Oban', 2);
CALL sys.compact('default.tides');
ALTER TABLE tides ADD gauge STRING;
INSERT INTO tides VALUES ('Wick', 3, 'pier');
SELECT * FROM tides /*+ OPTIONS('scan.mode' = 'compacted-full') */;
--: STRING, INT, STRING
--> ["Oban",2,null]
SELECT * FROM tides /*+ OPTIONS('scan.mode' = 'latest') */;
--: STRING, INT, STRING
--> ["Oban",2,null]
--> ["Wick",3,"pier"]
SELECT * FROM tides /*+ OPTIONS('scan.mode' = 'from-snapshot-full', 'scan.snapshot-id' = '1') */;
--: STRING, INT, STRING
--> ["Oban",1,null]
SELECT * FROM tides /*+ OPTIONS('scan.snapshot-id' = '2') */;
--: STRING, INT, STRING
--> ["Oban",2,null]
SELECT * FROM tides /*+ OPTIONS('scan.timestamp' = '2100-01-01 00:00:00') */;
--: STRING, INT, STRING
--> ["Oban",2,null]
--> ["Wick",3,"pier"]
SELECT * FROM tides /*+ OPTIONS('scan.timestamp' = '2001-01-01') */;
--! There is currently no snapshot earlier than or equal to timestamp [978307200000], the earliest snapshot's timestamp is [1798886967108]
SELECT * FROM tides /*+ OPTIONS('scan.timestamp' = 'noon') */;
--! Text 'noon' could not be parsed at index 0
SELECT * FROM tides /*+ OPTIONS('scan.watermark' = '5') */;
--! There is currently no snapshot later than or equal to watermark[5]
SELECT * FROM tides /*+ OPTIONS('scan.file-creation-time-millis' = '4102444800000') */;
--: STRING, INT, STRING
SELECT * FROM tides /*+ OPTIONS('scan.file-creation-time-millis' = '0') */;
--: STRING, INT, STRING
--> ["Oban",2,null]
--> ["Wick",3,"pier"]
SELECT * FROM tides /*+ OPTIONS('scan.creation-time-millis' = '0') */;
--: STRING, INT, STRING
--> ["Oban",2,null]
--> ["Wick",3,"pier"]
SELECT * FROM tides /*+ OPTIONS('scan.mode' = 'latest', 'scan.snapshot-id' = '1') */;
--! scan.snapshot-id must be null when you use latest for scan.mode
SELECT * FROM tides /*+ OPTIONS('scan.mode' = 'from-timestamp') */;
--! must set only one key in [scan.timestamp-millis,scan.timestamp] when you use from-timestamp for scan.mode
SELECT * FROM tides /*+ OPTIONS('scan.tag-name' = 'a', 'scan.snapshot-id' = '1') */;
--! must set only one key in [scan.snapshot-id,scan.tag-name,scan.watermark] when you use from-snapshot for scan.mode
SELECT * FROM tides /*+ OPTIONS('incremental-between' = '1,2', 'scan.snapshot-id' = '1') */;
--! [incremental-between] must be null when you set [scan.snapshot-id,scan.tag-name]
-- Only FOR SYSTEM_TIME AS OF brings the columns of the time.
ALTER TABLE tides ADD keeper STRING;
SELECT * FROM tides FOR SYSTEM_TIME AS OF TIMESTAMP '2100-01-01 00:00:00';
--: STRING, INT, STRING
--> ["Oban",2,null]
--> ["Wick",3,"pier"]
