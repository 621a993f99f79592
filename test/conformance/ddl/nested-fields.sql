-- MODIFY matches the fields of a ROW by name: it adds, drops and converts them, and keeps their order.
CREATE TABLE ships (id INT, hull ROW<beam INT, decks ARRAY<ROW<name STRING>>>, holds MAP<STRING, ROW<tonnes INT>>);
INSERT INTO ships VALUES (1, ROW(12, ARRAY[ROW('upper')]), MAP['fore', ROW(40)]);
ALTER TABLE ships MODIFY hull ROW<draught DOUBLE, beam BIGINT, decks ARRAY<ROW<name STRING, cabins INT>>>;
ALTER TABLE ships MODIFY holds MAP<STRING, ROW<tonnes DOUBLE, cold BOOLEAN>>;
SELECT * FROM ships;
--: INT, ROW<`draught` DOUBLE, `beam` BIGINT, `decks` ARRAY<ROW<`name` STRING, `cabins` INT>>>, MAP<STRING, ROW<`tonnes` DOUBLE, `cold` BOOLEAN>>
--> [1,[null,12,[["upper",null]]],[["fore",[40.0,null]]]]
ALTER TABLE ships MODIFY hull ROW<beam BIGINT, draught DOUBLE>;
--! Order of existing fields in column hull must be kept the same. However, field beam and draught have changed their orders.
ALTER TABLE ships MODIFY holds MAP<INT, ROW<tonnes DOUBLE, cold BOOLEAN>>;
--! Cannot update key type of column holds from STRING type to INT type
ALTER TABLE ships MODIFY hull STRING;
--! Column hull can only be updated to row type, and cannot be updated to VARCHAR type
ALTER TABLE ships MODIFY hull ROW<draught DOUBLE, decks ARRAY<ROW<name STRING, cabins INT>>>;
ALTER TABLE ships MODIFY hull ROW<draught DOUBLE, beam INT, decks ARRAY<ROW<name STRING, cabins INT>>>;
SELECT hull FROM ships;
--: ROW<`draught` DOUBLE, `beam` INT, `decks` ARRAY<ROW<`name` STRING, `cabins` INT>>>
--> [[null,null,[["upper",null]]]]

-- The fields of a ROW that may be NULL may be NULL too.
CREATE TABLE keels (loose ROW<n INT NOT NULL, r ROW<k INT NOT NULL> NOT NULL>, firm ROW<n INT NOT NULL> NOT NULL, list ARRAY<ROW<n INT NOT NULL>>, plain ARRAY<INT NOT NULL>);
DESCRIBE keels;
--: STRING, STRING, BOOLEAN, STRING, STRING, STRING
--> ["loose","ROW<`n` INT, `r` ROW<`k` INT>>",true,null,null,null]
--> ["firm","ROW<`n` INT NOT NULL>",false,null,null,null]
--> ["list","ARRAY<ROW<`n` INT>>",true,null,null,null]
--> ["plain","ARRAY<INT NOT NULL>",true,null,null,null]
