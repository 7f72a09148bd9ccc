-- Job 4 of 4: keep two PostgreSQL tables equal to the two result topics of window.sql.
--
-- A 'merge' table is created if it is missing. Each checkpoint's changes are committed in one
-- transaction, exactly once, and recorded in the table tidemark_commits.

SET 'tidemark.name' = 'meters-merge';

-- The corrected averages.
CREATE TABLE voltage_10m_topic (
  window_start TIMESTAMP(3),
  location     STRING,
  readings     BIGINT,
  avg_voltage  DOUBLE,
  min_voltage  DOUBLE,
  max_voltage  DOUBLE,
  PRIMARY KEY (location, window_start) NOT ENFORCED
) WITH ('connector' = 'changelog', 'topic' = 'voltage_10m');

-- LIKE takes the columns and the key from the table above.
CREATE TABLE voltage_10m WITH (
  'connector'  = 'merge',
  'url'        = '${DW_URL:-jdbc:postgresql://localhost:5432/postgres}',
  'table-name' = 'voltage_10m',
  'username'   = '${DW_USER:-postgres}',
  'password'   = '${DW_PASSWORD:-}'
) LIKE voltage_10m_topic (EXCLUDING OPTIONS);

INSERT INTO voltage_10m SELECT * FROM voltage_10m_topic;

-- The final averages.
CREATE TABLE voltage_10m_final_topic (
  ts       TIMESTAMP(3),
  voltage  DOUBLE,
  location STRING,
  PRIMARY KEY (location, ts) NOT ENFORCED
) WITH ('connector' = 'changelog', 'topic' = 'voltage_10m_final');

CREATE TABLE voltage_10m_final WITH (
  'connector'  = 'merge',
  'url'        = '${DW_URL:-jdbc:postgresql://localhost:5432/postgres}',
  'table-name' = 'voltage_10m_final',
  'username'   = '${DW_USER:-postgres}',
  'password'   = '${DW_PASSWORD:-}'
) LIKE voltage_10m_final_topic (EXCLUDING OPTIONS);

INSERT INTO voltage_10m_final SELECT * FROM voltage_10m_final_topic;
