SET 'tidemark.name' = 'own';
CREATE TABLE sales (id INT, product INT, ts TIMESTAMP(3), qty INT, PRIMARY KEY (id) NOT ENFORCED)
WITH ('connector' = 'changelog', 'topic' = 'own_sales');
CREATE TABLE products (id INT, category STRING, PRIMARY KEY (id) NOT ENFORCED)
WITH ('connector' = 'changelog', 'topic' = 'own_products');
CREATE TABLE visits (ts TIMESTAMP(3), n INT, WATERMARK FOR ts AS ts)
WITH ('connector' = 'changelog', 'topic' = 'own_visits', 'envelope' = 'plain');

CREATE TABLE sold (ws TIMESTAMP(3), category STRING, qty BIGINT, PRIMARY KEY (ws, category) NOT ENFORCED)
WITH ('connector' = 'merge', 'url' = '${URL}', 'username' = 'postgres', 'table-name' = 'sold');
CREATE VIEW joined AS SELECT s.ts, p.category, s.qty FROM sales s JOIN products p ON p.id = s.product;
CREATE STREAM by_category TRIGGER AT_ONCE INTO sold
AS SELECT _wstart, category, sum(qty) FROM joined PARTITION BY category INTERVAL(1h);

CREATE TABLE visited (ws TIMESTAMP(3), n INT, PRIMARY KEY (ws) NOT ENFORCED)
WITH ('connector' = 'merge', 'url' = '${URL}', 'username' = 'postgres', 'table-name' = 'visited');
INSERT INTO visited SELECT window_start, sum(n)
FROM TABLE(TUMBLE(TABLE visits, DESCRIPTOR(ts), INTERVAL '1' HOUR)) GROUP BY window_start, window_end;

CREATE DATABASE dw WITH ('connector' = 'merge', 'url' = '${URL}', 'username' = 'postgres');
CREATE STREAM by_hour TRIGGER AT_ONCE INTO dw.steps
AS SELECT _wstart AS ws, delta(qty) AS step, lag(count(*)) AS earlier FROM sales INTERVAL(1h) HAVING count(*) > 0;
CREATE STREAM by_row INTO dw.jumps AS SELECT id, diff(qty) AS step FROM sales PARTITION BY product HAVING diff(qty) <> 0;
