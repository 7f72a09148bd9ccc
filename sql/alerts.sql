-- An alert whenever a city's 10-minute average is above 220 V, withdrawn if a correction takes it
-- back under. It is one job, from the table to the topics. Watch them with
--   tidemark subscribe voltage_alerts
-- or on the page of `tidemark serve`.

SET 'tidemark.name' = 'meters-alerts';

CREATE DATABASE plant WITH (
  'connector' = 'capture',
  'url'       = '${DB_URL:-jdbc:postgresql://localhost:5432/postgres}',
  'username'  = '${DB_USER:-postgres}',
  'password'  = '${DB_PASSWORD:-}'
);

CREATE STREAM averages INTO averages
AS SELECT _wstart AS window_start, location, avg(voltage) AS voltage, count(*) AS readings
FROM plant.meters PARTITION BY location INTERVAL(10m);

CREATE TOPIC city_voltage WITH META AS STABLE averages;

CREATE TOPIC voltage_alerts AS SELECT * FROM averages WHERE voltage > 220.0;
