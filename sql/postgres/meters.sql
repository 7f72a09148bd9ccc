-- The source table of the smart-meter pipeline. This file is for PostgreSQL, not for Tidemark.
CREATE TABLE meters (
  meter_id integer,
  ts       timestamp(3),
  voltage  double precision,
  location text,
  PRIMARY KEY (meter_id, ts)
);
