-- Tags from a time, tags of expired snapshots, and tags that expire.
CREATE TABLE crates (n INT);
INSERT INTO crates VALUES (1);
INSERT OVERWRITE crates VALUES (2);
INSERT OVERWRITE crates VALUES (3);
CALL sys.create_tag_from_timestamp('default.crates', 'oldest', 1000);
CALL sys.create_tag_from_timestamp('default.crates', 'never', 4102444800000);
--! The call method caused an error: Could not find any snapshot whose commit-time later than 4102444800000..
CALL sys.create_tag_from_watermark('default.crates', 'never', 1000);
--! The call method caused an error: Could not find any snapshot whose watermark later than 1000..
CALL sys.create_tag('default.crates', 'second', 2, '1 d');
CALL sys.create_tag('default.crates', ' ');
--! The call method caused an error: Tag name shouldn't be blank..
CALL sys.create_tag('default.crates', 'odd', 2, 'soon');
--! The call method caused an error: text does not start with a number.
CALL sys.expire_snapshots(`table` => 'default.crates', retain_max => 1, retain_min => 1);
CALL sys.create_tag('default.crates', 'twin', 1);
CALL sys.delete_tag('default.crates', 'oldest,unknown');
SELECT tag_name, snapshot_id FROM `crates$tags`;
--: STRING, BIGINT
--> ["second",2]
--> ["twin",1]
SELECT * FROM crates /*+ OPTIONS('scan.tag-name' = 'twin') */;
--: INT
--> [1]
CALL sys.rename_tag('default.crates', 'twin', 'second');
--! The call method caused an error: Tag 'twin' already exists..
CALL sys.rename_tag('default.crates', 'unknown', 'other');
--! The call method caused an error: Tag 'unknown' doesn't exist..
CALL sys.replace_tag('default.crates', 'unknown');
--! The call method caused an error: Tag 'unknown' doesn't exist..
CALL sys.expire_tags('default.crates');
SELECT tag_name FROM `crates$tags`;
--: STRING
--> ["second"]
--> ["twin"]
-- A rollback reaches an expired snapshot through its tag.
CALL sys.rollback_to(`table` => 'default.crates', snapshot_id => CAST(2 AS BIGINT));
INSERT INTO crates VALUES (4);
SELECT * FROM crates;
--: INT
--> [2]
--> [4]
SELECT snapshot_id FROM `crates$snapshots`;
--: BIGINT
--> [2]
--> [3]
CALL sys.rollback_to_timestamp('default.crates', 1000);
--! The call method caused an error: count not find snapshot earlier than 1000.
CALL sys.expire_tags('default.crates', '2100-01-01 00:00:00');
SELECT tag_name FROM `crates$tags`;
--: STRING
SELECT * FROM crates;
--: INT
--> [2]
--> [4]

-- In batch mode each write leaves a tag.
CREATE TABLE loads (n INT) WITH ('tag.automatic-creation' = 'batch', 'tag.batch.customized-name' = 'last-load');
INSERT INTO loads VALUES (1);
INSERT INTO loads VALUES (2);
SELECT tag_name, snapshot_id FROM `loads$tags`;
--: STRING, BIGINT
--> ["last-load",2]
CREATE TABLE days (n INT) WITH ('tag.automatic-creation' = 'process-time', 'tag.creation-period' = 'daily', 'tag.period-formatter' = 'without_dashes');
INSERT INTO days VALUES (1);
SELECT CHAR_LENGTH(tag_name), snapshot_id FROM `days$tags`;
--: INT, BIGINT
--> [8,1]
