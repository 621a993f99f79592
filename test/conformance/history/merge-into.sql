-- sys.merge_into, by position and by name.
CREATE TABLE stock (id INT, item STRING, amount INT, PRIMARY KEY (id) NOT ENFORCED) WITH ('bucket' = '1');
CREATE TABLE news (n INT, label STRING, amount INT);
INSERT INTO stock VALUES (1, 'oar', 1), (2, 'net', 2), (3, 'rod', 3), (4, 'keel', 4);
INSERT INTO news VALUES (1, 'paddle', 10), (2, 'net', 0), (5, 'sail', 50), (6, 'mast', 0);
CALL sys.merge_into(target_table => 'default.stock', source_table => 'news', merge_condition => 'stock.id = news.n',
  matched_upsert_condition => 'news.amount > 0', matched_upsert_setting => 'amount = n + 10',
  matched_delete_condition => 'news.amount = 0',
  not_matched_insert_condition => 'news.amount > 0', not_matched_insert_values => 'n, UPPER(label), 0');
SELECT * FROM stock ORDER BY id;
--: INT, STRING, INT
--> [1,"oar",11]
--> [3,"rod",3]
--> [4,"keel",4]
--> [5,"SAIL",0]
-- A star takes the source's columns by their places.
CALL sys.merge_into(target_table => 'default.stock', target_alias => 's', source_table => 'default.news',
  merge_condition => 's.id = news.n', matched_upsert_setting => '*', not_matched_insert_values => '*');
SELECT * FROM stock ORDER BY id;
--: INT, STRING, INT
--> [1,"paddle",10]
--> [2,"net",0]
--> [3,"rod",3]
--> [4,"keel",4]
--> [5,"sail",50]
--> [6,"mast",0]
CALL sys.merge_into(target_table => 'default.stock', source_table => 'few',
  source_sqls => 'CREATE TEMPORARY VIEW few AS SELECT n FROM news WHERE n < 3', merge_condition => 'stock.id = few.n',
  not_matched_by_source_upsert_condition => 'id = 3', not_matched_by_source_upsert_setting => 'item = UPPER(item)',
  not_matched_by_source_delete_condition => 'id > 4');
SELECT * FROM stock ORDER BY id;
--: INT, STRING, INT
--> [1,"paddle",10]
--> [2,"net",0]
--> [3,"ROD",3]
--> [4,"keel",4]
SELECT * FROM few;
--! Object 'few' not found
-- The source is not looked up beside the target, nor in the current database.
CREATE DATABASE other;
USE other;
CREATE TABLE news AS SELECT 4 AS n;
CREATE TABLE stock (id INT, amount INT, PRIMARY KEY (id) NOT ENFORCED) WITH ('bucket' = '1');
INSERT INTO stock VALUES (1, 1), (4, 4);
CALL sys.merge_into('other.stock', '', '', 'news', 'stock.id = news.n', '', '', '', '', 'TRUE', '', '', '');
SELECT * FROM stock ORDER BY id;
--: INT, INT
--> [4,4]
CALL sys.merge_into(target_table => 'other.stock', source_table => 'news', merge_condition => 'id = n');
--! The call method caused an error: Must specify at least one merge action. Run 'merge_into --help' for help..
CALL sys.merge_into(target_table => 'other.stock', source_table => 'news', merge_condition => 'id = n',
  not_matched_insert_values => '*');
--! The call method caused an error: The schema of result in action 'not-matched-insert' is invalid. Result schema: [INT, STRING, INT] Expected schema: [INT NOT NULL, INT].
CALL sys.merge_into(target_table => 'other.stock', source_table => 'news', merge_condition => 'id = n',
  matched_upsert_setting => 'amount = 1', matched_delete_condition => 'TRUE');
--! The call method caused an error: If both matched-upsert and matched-delete actions are present, their conditions must both be present too..
