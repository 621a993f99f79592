-- What SHOW and DESCRIBE list, with and without a pattern.
CREATE DATABASE harbour;
CREATE TABLE harbour.berths (id INT, berth_name STRING COMMENT 'as painted', beam DOUBLE);
CREATE TABLE harbour.buoys (id INT);
CREATE TEMPORARY VIEW harbour.wide (berth) AS SELECT id + 1 FROM harbour.berths WHERE beam > 5;
SHOW CATALOGS;
--: STRING
--> ["default_catalog"]
--> ["lake"]
SHOW DATABASES NOT LIKE 'd%';
--: STRING
--> ["harbour"]
SHOW DATABASES ILIKE 'HAR%';
--: STRING
--> ["harbour"]
SHOW TABLES FROM harbour;
--: STRING
--> ["berths"]
--> ["buoys"]
--> ["wide"]
SHOW TABLES IN lake.harbour LIKE 'b_oys';
--: STRING
--> ["buoys"]
SHOW TABLES FROM harbour NOT LIKE '%s';
--: STRING
--> ["wide"]
SHOW TABLES FROM sys;
--: STRING
--> ["all_table_options"]
--> ["catalog_options"]
SHOW TABLES FROM nowhere;
--! Database 'lake'.'nowhere' doesn't exist.
SHOW COLUMNS FROM harbour.berths LIKE 'be%';
--: STRING, STRING, BOOLEAN, STRING, STRING, STRING, STRING
--> ["beam","DOUBLE",true,null,null,null,null]
--> ["berth_name","STRING",true,null,null,null,"as painted"]
DESCRIBE harbour.wide;
--: STRING, STRING, BOOLEAN, STRING, STRING, STRING
--> ["berth","INT",true,null,null,null]
DESCRIBE CATALOG lake;
--: STRING, STRING
--> ["name","lake"]
--> ["type","paimon"]
--> ["comment",null]
SHOW MODULES;
--: STRING
--> ["core"]
SHOW FULL MODULES;
--: STRING, BOOLEAN
--> ["core",true]
SHOW USER FUNCTIONS;
--: STRING
SHOW PROCEDURES FROM sys LIKE 'create_b%';
--: STRING
--> ["create_branch"]
SHOW PARTITIONS harbour.buoys;
--! Table harbour.buoys in catalog lake is not partitioned.
SHOW CREATE TABLE harbour.wide;
--! SHOW CREATE TABLE is only supported for tables, but `lake`.`harbour`.`wide` is a view. Please use SHOW CREATE VIEW instead.
USE harbour;
SHOW VIEWS;
--: STRING
--> ["wide"]
DROP TABLE wide;
--! Table with identifier 'lake.harbour.wide' does not exist.
DROP VIEW wide;
--! Temporary view with identifier '`lake`.`harbour`.`wide`' exists. Drop it first before removing the permanent view.
DROP VIEW buoys;
--! View with identifier 'lake.harbour.buoys' does not exist.
DROP DATABASE harbour CASCADE;
--! Cannot drop a database which is currently in use.
DROP CATALOG lake;
--! Cannot drop a catalog which is currently in use.
CREATE DATABASE sys;
--! Can't do operation on system database.
CREATE TABLE `buoys$files` (id INT);
--! Cannot 'createTable' for system table 'Identifier{database='harbour', object='buoys$files'}', please use data table.
USE CATALOG default_catalog;
CREATE TABLE tides (
  id INT,
  seen TIMESTAMP_LTZ(3),
  next_id AS id + 1 COMMENT 'it''s next',
  source STRING METADATA FROM 'file.path' VIRTUAL,
  WATERMARK FOR seen AS seen - INTERVAL '1' MINUTE
) COMMENT 'by the hour' PARTITIONED BY (id) WITH ('connector' = 'filesystem');
ALTER TABLE tides ADD CONSTRAINT by_id PRIMARY KEY (id) NOT ENFORCED;
SHOW CREATE TABLE tides;
--: STRING
--> ["CREATE TABLE `default_catalog`.`default_database`.`tides` (\u000a  `id` INT NOT NULL,\u000a  `seen` TIMESTAMP(3) WITH LOCAL TIME ZONE,\u000a  `next_id` AS `id` + 1 COMMENT 'it''s next',\u000a  `source` VARCHAR(2147483647) METADATA FROM 'file.path' VIRTUAL,\u000a  WATERMARK FOR `seen` AS `seen` - INTERVAL '1' MINUTE,\u000a  CONSTRAINT `by_id` PRIMARY KEY (`id`) NOT ENFORCED\u000a) COMMENT 'by the hour'\u000aPARTITIONED BY (`id`)\u000aWITH (\u000a  'connector' = 'filesystem'\u000a)\u000a"]
DESCRIBE tides;
--: STRING, STRING, BOOLEAN, STRING, STRING, STRING, STRING
--> ["id","INT",false,"PRI(id)",null,null,null]
--> ["seen","TIMESTAMP_LTZ(3)",true,null,null,"`seen` - INTERVAL '1' MINUTE",null]
--> ["next_id","INT",false,null,"AS `id` + 1",null,"it's next"]
--> ["source","STRING",true,null,"METADATA FROM 'file.path' VIRTUAL",null,null]
ALTER TABLE tides DROP CONSTRAINT other;
--! Failed to execute ALTER TABLE statement. The base table does not define a primary key constraint named 'other'. Available constraint name: ['by_id'].
ALTER TABLE tides DROP CONSTRAINT by_id;
ALTER TABLE tides RENAME TO levels;
CREATE VIEW sole AS SELECT 1 AS n;
ALTER VIEW sole RENAME TO pair;
ALTER VIEW pair AS SELECT 2 AS m;
SHOW TABLES;
--: STRING
--> ["levels"]
--> ["pair"]
SELECT m FROM pair;
--: INT
--> [2]
