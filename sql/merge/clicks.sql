-- A click log. Clicks never change and have no key, so two equal ones are two rows.
--
-- DW_URL may name PostgreSQL, MySQL or ClickHouse.

SET 'tidemark.name' = 'clicks-merge';

CREATE TABLE clicks (
  user_id    BIGINT,
  page       STRING,
  clicked_at TIMESTAMP(3)
) WITH ('connector' = 'changelog', 'topic' = '${TOPIC:-clicks}');

CREATE TABLE click_log WITH (
  'connector'  = 'merge',
  'strategy'   = 'append',
  'url'        = '${DW_URL:-jdbc:postgresql://localhost:5432/postgres}',
  'table-name' = 'click_log',
  'username'   = '${DW_USER:-postgres}',
  'password'   = '${DW_PASSWORD:-}'
) LIKE clicks (EXCLUDING OPTIONS);

INSERT INTO click_log SELECT * FROM clicks;
