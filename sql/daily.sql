CREATE DATABASE shop WITH ('connector' = 'capture', 'url' = '${DB_URL}', 'username' = '${DB_USER}', 'password' = '${DB_PASSWORD:-}');
CREATE DATABASE dw   WITH ('connector' = 'merge',   'url' = '${DW_URL}', 'username' = '${DW_USER}', 'password' = '${DW_PASSWORD:-}');

CREATE TABLE dw.daily AS
SELECT date_trunc('day', placed) AS d, count(*) AS orders FROM shop.orders GROUP BY date_trunc('day', placed);
