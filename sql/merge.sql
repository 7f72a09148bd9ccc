-- Job 4 of 4: keep two PostgreSQL tables equal to the two result topics of window.sql.

SET 'tidemark.name' = 'meters-merge';

CREATE DATABASE topics WITH ('connector' = 'changelog');

-- A table of a 'merge' database is created if it is missing. Each checkpoint's changes are committed
-- in one transaction, exactly once, and recorded in the table tidemark_commits.
CREATE DATABASE dw WITH (
  'connector' = 'merge',
  'url'       = '${DW_URL:-jdbc:postgresql://localhost:5432/postgres}',
  'username'  = '${DW_USER:-postgres}',
  'password'  = '${DW_PASSWORD:-}'
);

CREATE TABLE dw.voltage_10m AS SELECT * FROM topics.voltage_10m;

CREATE TABLE dw.voltage_10m_final AS SELECT * FROM topics.voltage_10m_final;
