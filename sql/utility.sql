-- What each meter has used, from the readings of its counter. The table is in sql/postgres/utility.sql.

SET 'tidemark.name' = 'utility';

CREATE DATABASE grid WITH (
  'connector' = 'capture',
  'url'       = '${DB_URL:-jdbc:postgresql://localhost:5432/postgres}',
  'username'  = '${DB_USER:-postgres}',
  'password'  = '${DB_PASSWORD:-}'
);

CREATE DATABASE dw WITH (
  'connector' = 'merge',
  'url'       = '${DW_URL:-jdbc:postgresql://localhost:5432/postgres}',
  'username'  = '${DW_USER:-postgres}',
  'password'  = '${DW_PASSWORD:-}'
);

-- increase sums the steps from each reading to the next, also across an hour without readings. When
-- a meter is replaced and starts again at zero, its first reading is the step.
CREATE STREAM by_hour INTO dw.hourly_use AS
SELECT _wstart AS hr, meter_id, increase(kwh) AS kwh
FROM grid.readings PARTITION BY tbname INTERVAL(1h);

-- No step falls between two hours, so they add up to days.
CREATE STREAM by_day INTO dw.daily_use AS
SELECT _wstart AS d, meter_id, sum(kwh) AS kwh, sum(kwh) - lag(sum(kwh)) AS more_than_before
FROM by_hour PARTITION BY meter_id INTERVAL(1d);

-- One row for each reading at which a counter fell.
CREATE STREAM falls INTO dw.resets AS
SELECT meter_id, ts, lag(kwh) AS fell_from
FROM grid.readings PARTITION BY tbname HAVING diff(kwh) < 0;
