-- The first release ran this on Flink's join and Flink's window.
SET 'tidemark.name' = 'flink';
CREATE TABLE sales (id INT, product INT, ts TIMESTAMP(3), qty INT, PRIMARY KEY (id) NOT ENFORCED)
WITH ('connector' = 'changelog', 'topic' = 'flink_sales');
CREATE TABLE products (id INT, category STRING, PRIMARY KEY (id) NOT ENFORCED)
WITH ('connector' = 'changelog', 'topic' = 'flink_products');
CREATE TABLE visits (ts TIMESTAMP(3), n INT, WATERMARK FOR ts AS ts)
WITH ('connector' = 'changelog', 'topic' = 'flink_visits', 'envelope' = 'plain');

CREATE TABLE sold (ws TIMESTAMP(3), category STRING, qty BIGINT, PRIMARY KEY (ws, category) NOT ENFORCED)
WITH ('connector' = 'merge', 'url' = '${URL}', 'username' = 'postgres', 'table-name' = 'sold');
CREATE VIEW joined AS SELECT s.ts, p.category, s.qty FROM sales s JOIN products p ON p.id = s.product;
CREATE STREAM by_category TRIGGER AT_ONCE INTO sold
AS SELECT _wstart, category, sum(qty) FROM joined PARTITION BY category INTERVAL(1h);

CREATE TABLE visited (ws TIMESTAMP(3), n INT, PRIMARY KEY (ws) NOT ENFORCED)
WITH ('connector' = 'merge', 'url' = '${URL}', 'username' = 'postgres', 'table-name' = 'visited');
INSERT INTO visited SELECT window_start, sum(n)
FROM TABLE(TUMBLE(TABLE visits, DESCRIPTOR(ts), INTERVAL '1' HOUR)) GROUP BY window_start, window_end;
