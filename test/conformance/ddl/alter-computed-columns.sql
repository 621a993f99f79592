-- Computed columns and the watermark keep their places while the stored columns around them change.
CREATE TABLE trips (id INT PRIMARY KEY NOT ENFORCED, fare INT, twice AS fare * 2, boarded TIMESTAMP(3)) WITH ('bucket' = '1');
INSERT INTO trips VALUES (1, 4, TIMESTAMP '2024-05-01 08:00:00');
ALTER TABLE trips ADD deck STRING FIRST;
ALTER TABLE trips ADD half AS fare / 2 AFTER id;
ALTER TABLE trips ADD WATERMARK FOR boarded AS boarded - INTERVAL '5' SECOND;
ALTER TABLE trips ADD WATERMARK FOR boarded AS boarded;
--! Failed to execute ALTER TABLE statement. The base table has already defined the watermark strategy `boarded` AS `boarded` - INTERVAL '5' SECOND. You might want to drop it before adding a new one.
DESCRIBE trips;
--: STRING, STRING, BOOLEAN, STRING, STRING, STRING
--> ["deck","STRING",true,null,null,null]
--> ["id","INT",false,"PRI(id)",null,null]
--> ["half","INT",true,null,"AS `fare` / 2",null]
--> ["fare","INT",true,null,null,null]
--> ["twice","INT",true,null,"AS `fare` * 2",null]
--> ["boarded","TIMESTAMP(3)",true,null,null,"`boarded` - INTERVAL '5' SECOND"]
SELECT * FROM `trips$options` WHERE `key` LIKE 'schema.%';
--: STRING, STRING
--> ["schema.2.data-type","INT"]
--> ["schema.2.expr","`fare` / 2"]
--> ["schema.2.name","half"]
--> ["schema.4.data-type","INT"]
--> ["schema.4.expr","`fare` * 2"]
--> ["schema.4.name","twice"]
--> ["schema.watermark.0.rowtime","boarded"]
--> ["schema.watermark.0.strategy.data-type","TIMESTAMP(3)"]
--> ["schema.watermark.0.strategy.expr","`boarded` - INTERVAL '5' SECOND"]
SELECT * FROM trips;
--: STRING, INT, INT, INT, INT, TIMESTAMP(3)
--> [null,1,2,4,8,"2024-05-01 08:00:00"]
ALTER TABLE trips DROP fare;
--! Failed to execute ALTER TABLE statement. The column `fare` is referenced by computed column `half`, `twice`.
ALTER TABLE trips RENAME fare TO price;
--! Failed to execute ALTER TABLE statement. The column `fare` is referenced by computed column `half`, `twice`.
ALTER TABLE trips DROP boarded;
--! Failed to execute ALTER TABLE statement. The column `boarded` is referenced by watermark expression.
ALTER TABLE trips RENAME id TO ticket;
--! Altering primary key is not supported yet.
ALTER TABLE trips DROP PRIMARY KEY;
--! Altering primary key is not supported yet.
ALTER TABLE trips DROP WATERMARK;
ALTER TABLE trips DROP WATERMARK;
--! Failed to execute ALTER TABLE statement. The base table does not define any watermark strategy.
ALTER TABLE trips DROP half;
ALTER TABLE trips MODIFY twice AS fare + fare + 1;
ALTER TABLE trips MODIFY fare BIGINT;
SELECT * FROM trips;
--: STRING, INT, BIGINT, BIGINT, TIMESTAMP(3)
--> [null,1,4,9,"2024-05-01 08:00:00"]
