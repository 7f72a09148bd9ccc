-- Orders whose changes race: the payment service and the refund service both publish the same
-- order, so its refund (version 3) may arrive before its payment (version 2).
--
-- DW_URL may name PostgreSQL, MySQL or ClickHouse.

SET 'tidemark.name' = 'orders-merge';

CREATE TABLE order_events (
  order_id    STRING,
  status      STRING,
  amount      DECIMAL(18, 2),
  version     BIGINT,
  update_time TIMESTAMP(0),
  PRIMARY KEY (order_id) NOT ENFORCED
) WITH ('connector' = 'changelog', 'topic' = '${TOPIC:-order_events}');

-- Each order with its highest version, whatever arrived last.
CREATE TABLE dwd_order WITH (
  'connector'      = 'merge',
  'url'            = '${DW_URL:-jdbc:postgresql://localhost:5432/postgres}',
  'table-name'     = 'dwd_order',
  'username'       = '${DW_USER:-postgres}',
  'password'       = '${DW_PASSWORD:-}',
  'version-column' = 'version'
) LIKE order_events (EXCLUDING OPTIONS);

INSERT INTO dwd_order SELECT * FROM order_events;

-- What each order has been in the last seven days. The view order_history_current has the rows
-- that are valid now.
CREATE TABLE order_history WITH (
  'table-name' = 'order_history',
  'strategy'   = 'snapshot',
  'history'    = '7 d'
) LIKE dwd_order;

INSERT INTO order_history SELECT * FROM order_events;
