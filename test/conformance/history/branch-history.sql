-- A branch has its own snapshots, tags and consumers, and shares its first files with the main line.
CREATE TABLE stops (n INT, PRIMARY KEY (n) NOT ENFORCED) WITH ('bucket' = '1', 'write-only' = 'true');
INSERT INTO stops VALUES (1);
INSERT INTO stops VALUES (2);
CALL sys.create_tag('default.stops', 'one', 1);
CALL sys.create_tag('default.stops', 'two', 2);
INSERT INTO stops VALUES (3);
CALL sys.create_tag('default.stops', 'three');
CALL sys.create_branch('default.stops', 'trial', 'two');
CALL sys.create_branch('default.stops', 'empty');
CALL sys.create_branch('default.stops', '12');
--! The call method caused an error: Branch name cannot be pure numeric string but is '12'..
CALL sys.create_branch('default.stops', 'lost', 'unknown');
--! The call method caused an error: Tag 'unknown' doesn't exist..
INSERT INTO `stops$branch_trial` VALUES (30);
INSERT INTO `stops$branch_trial` VALUES (40);
CALL sys.create_tag('default.stops$branch_trial', 'tried', 3);
CALL sys.reset_consumer('default.stops$branch_trial', 'reader', 3);
SELECT snapshot_id FROM `stops$branch_trial$snapshots`;
--: BIGINT
--> [2]
--> [3]
--> [4]
SELECT tag_name, snapshot_id FROM `stops$branch_trial$tags`;
--: STRING, BIGINT
--> ["tried",3]
--> ["two",2]
SELECT * FROM `stops$branch_trial$consumers`;
--: STRING, BIGINT
--> ["reader",3]
SELECT * FROM `stops$consumers`;
--: STRING, BIGINT
SELECT * FROM stops /*+ OPTIONS('branch' = 'trial') */;
--: INT
--> [1]
--> [2]
--> [30]
--> [40]
CALL sys.fast_forward('default.stops', 'empty');
--! The call method caused an error: Cannot fast forward branch empty, because it does not have snapshot..
CALL sys.fast_forward('default.stops', 'main');
--! The call method caused an error: Branch name 'main' do not use in fast-forward..
CALL sys.fast_forward('default.stops', 'unknown');
--! The call method caused an error: Branch name 'unknown' doesn't exist..
CALL sys.fast_forward('default.stops', 'trial');
SELECT * FROM stops;
--: INT
--> [1]
--> [2]
--> [30]
--> [40]
SELECT tag_name, snapshot_id FROM `stops$tags`;
--: STRING, BIGINT
--> ["one",1]
--> ["tried",3]
--> ["two",2]
CALL sys.delete_branch('default.stops', 'trial,empty');
CALL sys.delete_branch('default.stops', 'trial');
--! The call method caused an error: Branch name 'trial' doesn't exist..
INSERT INTO stops VALUES (50);
SELECT * FROM stops;
--: INT
--> [1]
--> [2]
--> [30]
--> [40]
--> [50]
SELECT * FROM stops /*+ OPTIONS('scan.snapshot-id' = '1') */;
--: INT
--> [1]
CALL sys.create_branch('default.stops', 'spare');
ALTER TABLE stops SET ('scan.fallback-branch' = 'spare');
CALL sys.delete_branch('default.stops', 'spare');
--! The call method caused an error: can not delete the fallback branch. branchName to be deleted is spare. you have set 'scan.fallback-branch' = 'spare'. you should reset 'scan.fallback-branch' before de
