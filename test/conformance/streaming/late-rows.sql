-- In a table that is one log the watermark moves with each row. A late row counts only where nothing has closed yet.
CREATE TABLE fares (paid TIMESTAMP(3), pence INT, WATERMARK FOR paid AS paid);
INSERT INTO fares VALUES (TIMESTAMP '2024-05-01 08:01:00', 1), (TIMESTAMP '2024-05-01 08:12:00', 2), (TIMESTAMP '2024-05-01 08:02:00', 4),
  (TIMESTAMP '2024-05-01 08:09:00', 8), (TIMESTAMP '2024-05-01 08:16:00', 16), (TIMESTAMP '2024-05-01 08:14:00', 32);
INSERT INTO fares VALUES (TIMESTAMP '2024-05-01 08:11:00', 64), (TIMESTAMP '2024-05-01 09:00:00', 128), (TIMESTAMP '2024-05-01 08:19:00', 256);
SET 'execution.runtime-mode' = 'streaming';
SELECT window_end, SUM(pence) FROM TABLE(HOP(TABLE fares, DESCRIPTOR(paid), INTERVAL '10' MINUTES, INTERVAL '20' MINUTES)) GROUP BY window_start, window_end;
--: TIMESTAMP(3), INT
--> +I ["2024-05-01 08:10:00",1]
--> +I ["2024-05-01 08:20:00",127]
--> +I ["2024-05-01 08:30:00",114]
SELECT window_end, SUM(pence) FROM TABLE(CUMULATE(TABLE fares, DESCRIPTOR(paid), INTERVAL '10' MINUTES, INTERVAL '30' MINUTES)) GROUP BY window_start, window_end;
--: TIMESTAMP(3), INT
--> +I ["2024-05-01 08:10:00",1]
--> +I ["2024-05-01 08:20:00",127]
--> +I ["2024-05-01 08:30:00",127]
SELECT SESSION_START(paid, INTERVAL '3' MINUTES), SESSION_END(paid, INTERVAL '3' MINUTES), SUM(pence) FROM fares GROUP BY SESSION(paid, INTERVAL '3' MINUTES);
--: TIMESTAMP(3), TIMESTAMP(3), INT
--> +I ["2024-05-01 08:01:00","2024-05-01 08:04:00",1]
--> +I ["2024-05-01 08:09:00","2024-05-01 08:15:00",10]
--> +I ["2024-05-01 08:11:00","2024-05-01 08:19:00",112]
SELECT pence, SUM(pence) OVER (ORDER BY paid) FROM fares;
--: INT, INT
--> +I [1,1]
--> +I [2,3]
--> +I [16,19]
--> +I [128,147]
SELECT pence FROM fares ORDER BY paid;
--: INT
--> +I [1]
--> +I [2]
--> +I [16]
--> +I [128]
SELECT window_end, pence FROM TABLE(TUMBLE(TABLE fares, DESCRIPTOR(paid), INTERVAL '10' MINUTES));
--: TIMESTAMP(3), INT
--> +I ["2024-05-01 08:10:00",1]
--> +I ["2024-05-01 08:20:00",2]
--> +I ["2024-05-01 08:10:00",4]
--> +I ["2024-05-01 08:10:00",8]
--> +I ["2024-05-01 08:20:00",16]
--> +I ["2024-05-01 08:20:00",32]
--> +I ["2024-05-01 08:20:00",64]
--> +I ["2024-05-01 09:10:00",128]
--> +I ["2024-05-01 08:20:00",256]
SELECT window_end, pence FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end ORDER BY pence DESC) AS place
  FROM TABLE(TUMBLE(TABLE fares, DESCRIPTOR(paid), INTERVAL '10' MINUTES))) WHERE place = 1;
--: TIMESTAMP(3), INT
--> +I ["2024-05-01 08:10:00",1]
--> +I ["2024-05-01 08:20:00",64]
--@ final
SELECT pence FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY MOD(pence, 3) ORDER BY paid) AS place FROM fares) WHERE place = 1;
--: INT
--> [1]
--> [8]
