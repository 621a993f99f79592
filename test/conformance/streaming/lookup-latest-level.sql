-- max_pt() for the first partition columns looks rows up in all the partitions below their greatest values.
CREATE TABLE rates (dt STRING, hh INT, shop STRING, id INT, rate INT, PRIMARY KEY (dt, hh, shop, id) NOT ENFORCED)
PARTITIONED BY (dt, hh, shop) WITH ('bucket' = '1');
INSERT INTO rates VALUES ('0501', 23, 'a', 1, 1), ('0502', 9, 'a', 1, 2), ('0502', 10, 'a', 1, 3), ('0502', 10, 'b', 1, 4);
CREATE TABLE payments (id INT, arrived AS PROCTIME());
INSERT INTO payments VALUES (1);
SET 'execution.runtime-mode' = 'streaming';
--@ final
SELECT r.rate FROM payments p
JOIN rates /*+ OPTIONS('scan.partitions' = 'dt=max_pt()') */ FOR SYSTEM_TIME AS OF p.arrived AS r ON p.id = r.id;
--: INT
--> [2]
--> [3]
--> [4]
--@ final
SELECT r.rate FROM payments p
JOIN rates /*+ OPTIONS('scan.partitions' = 'dt=max_pt(),hh=max_pt()') */ FOR SYSTEM_TIME AS OF p.arrived AS r ON p.id = r.id;
--: INT
--> [3]
--> [4]
SELECT r.rate FROM payments p
JOIN rates /*+ OPTIONS('scan.partitions' = 'dt=max_pt(),shop=max_pt()') */ FOR SYSTEM_TIME AS OF p.arrived AS r ON p.id = r.id;
--! Max load level is 0, but partition field shop with a higher level 2 sets MAX_PT.
