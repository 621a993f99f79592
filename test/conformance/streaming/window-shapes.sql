-- Each shape of window closes by the watermark, and windows feed further windows, ranks and joins.
CREATE TABLE fares (paid TIMESTAMP(3), route STRING, pence INT, WATERMARK FOR paid AS paid - INTERVAL '1' MINUTE)
WITH ('bucket' = '1', 'bucket-key' = 'route');
INSERT INTO fares VALUES (TIMESTAMP '2024-05-01 08:09:00', 'mull', 2), (TIMESTAMP '2024-05-01 08:14:00', 'mull', 32),
  (TIMESTAMP '2024-05-01 08:12:00', 'skye', 4), (TIMESTAMP '2024-05-01 08:25:00', 'mull', 8), (TIMESTAMP '2024-05-01 08:00:00', 'mull', 1),
  (TIMESTAMP '2024-05-01 08:30:59.999', 'mull', 16);
CREATE TABLE plain (paid TIMESTAMP(3));
SET 'execution.runtime-mode' = 'streaming';
--@ final
SELECT window_start, window_time, COUNT(DISTINCT route), MAX(pence) FROM TABLE(TUMBLE(TABLE fares, DESCRIPTOR(paid), INTERVAL '10' MINUTES)) GROUP BY window_start, window_end, window_time;
--: TIMESTAMP(3), TIMESTAMP(3) *ROWTIME*, BIGINT, INT
--> ["2024-05-01 08:00:00","2024-05-01 08:09:59.999",1,2]
--> ["2024-05-01 08:10:00","2024-05-01 08:19:59.999",2,32]
--> ["2024-05-01 08:20:00","2024-05-01 08:29:59.999",1,8]
--@ final
SELECT window_start, SUM(pence) FROM TABLE(HOP(TABLE fares, DESCRIPTOR(paid), INTERVAL '10' MINUTES, INTERVAL '20' MINUTES)) GROUP BY window_start, window_end;
--: TIMESTAMP(3), INT
--> ["2024-05-01 07:50:00",2]
--> ["2024-05-01 08:00:00",38]
--> ["2024-05-01 08:10:00",44]
--@ final
SELECT window_end, SUM(pence) FROM TABLE(CUMULATE(TABLE fares, DESCRIPTOR(paid), INTERVAL '10' MINUTES, INTERVAL '1' HOUR)) GROUP BY window_start, window_end;
--: TIMESTAMP(3), INT
--> ["2024-05-01 08:10:00",2]
--> ["2024-05-01 08:20:00",38]
--> ["2024-05-01 08:30:00",47]
--@ final
SELECT route, window_start, window_end, SUM(pence) FROM TABLE(SESSION(TABLE fares PARTITION BY route, DESCRIPTOR(paid), INTERVAL '5' MINUTES)) GROUP BY route, window_start, window_end;
--: STRING, TIMESTAMP(3), TIMESTAMP(3), INT
--> ["mull","2024-05-01 08:09:00","2024-05-01 08:19:00",34]
--> ["mull","2024-05-01 08:25:00","2024-05-01 08:30:00",8]
--> ["skye","2024-05-01 08:12:00","2024-05-01 08:17:00",4]
--@ final
SELECT route, SESSION_END(paid, INTERVAL '5' MINUTES), SUM(pence) FROM fares GROUP BY route, SESSION(paid, INTERVAL '5' MINUTES);
--: STRING, TIMESTAMP(3), INT
--> ["mull","2024-05-01 08:19:00",34]
--> ["mull","2024-05-01 08:30:00",8]
--> ["skye","2024-05-01 08:17:00",4]
--@ final
SELECT window_start, route, SUM(pence) FROM TABLE(TUMBLE(TABLE fares, DESCRIPTOR(paid), INTERVAL '20' MINUTES)) GROUP BY window_start, window_end, ROLLUP (route);
--: TIMESTAMP(3), STRING, INT
--> ["2024-05-01 08:00:00","mull",34]
--> ["2024-05-01 08:00:00","skye",4]
--> ["2024-05-01 08:00:00",null,38]
--@ final
SELECT window_end, SUM(pence) FROM TABLE(TUMBLE(TABLE fares, DESCRIPTOR(paid), INTERVAL '10' MINUTES)) GROUP BY window_end;
--: TIMESTAMP(3), INT
--> ["2024-05-01 08:10:00",3]
--> ["2024-05-01 08:20:00",36]
--> ["2024-05-01 08:30:00",8]
--> ["2024-05-01 08:40:00",16]
CREATE TEMPORARY VIEW tens AS SELECT window_start AS opened, window_end AS closed, window_time AS ended, route, SUM(pence) AS pence
FROM TABLE(TUMBLE(TABLE fares, DESCRIPTOR(paid), INTERVAL '10' MINUTES)) GROUP BY window_start, window_end, window_time, route;
--@ final
SELECT window_start, SUM(pence) FROM TABLE(TUMBLE(TABLE tens, DESCRIPTOR(ended), INTERVAL '20' MINUTES)) GROUP BY window_start, window_end;
--: TIMESTAMP(3), INT
--> ["2024-05-01 08:00:00",38]
SELECT opened, route FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY opened, closed ORDER BY pence) AS place FROM tens) WHERE place <= 1;
--: TIMESTAMP(3), STRING
--> +I ["2024-05-01 08:00:00","mull"]
--> +I ["2024-05-01 08:10:00","skye"]
--> +I ["2024-05-01 08:20:00","mull"]
SELECT window_start, pence FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end ORDER BY paid DESC) AS place
  FROM TABLE(TUMBLE(TABLE fares, DESCRIPTOR(paid), INTERVAL '10' MINUTES))) WHERE place = 1;
--: TIMESTAMP(3), INT
--> +I ["2024-05-01 08:00:00",2]
--> +I ["2024-05-01 08:10:00",32]
--> +I ["2024-05-01 08:20:00",8]
--@ final
SELECT window_start, pence FROM TABLE(TUMBLE(TABLE fares, DESCRIPTOR(paid), INTERVAL '30' MINUTES));
--: TIMESTAMP(3), INT
--> ["2024-05-01 08:00:00",1]
--> ["2024-05-01 08:00:00",2]
--> ["2024-05-01 08:00:00",32]
--> ["2024-05-01 08:00:00",4]
--> ["2024-05-01 08:00:00",8]
--> ["2024-05-01 08:30:00",16]
SELECT window_start, COUNT(*) FROM TABLE(TUMBLE(TABLE plain, DESCRIPTOR(paid), INTERVAL '1' DAY)) GROUP BY window_start, window_end;
--! The window function requires the timecol is a time attribute type, but is TIMESTAMP(3).
