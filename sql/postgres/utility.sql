-- The source table of sql/utility.sql, with two days of one meter, which is replaced on the second.
-- This file is for PostgreSQL, not for Tidemark.
CREATE TABLE readings (
  meter_id integer,
  ts       timestamp,
  kwh      numeric(12, 3),
  PRIMARY KEY (meter_id, ts)
);

INSERT INTO readings
SELECT 1, timestamp '2025-06-01' + n * interval '15 min', CASE WHEN n < 120 THEN 4000 + n * 0.25 ELSE (n - 119) * 0.5 END
FROM generate_series(0, 191) n;
