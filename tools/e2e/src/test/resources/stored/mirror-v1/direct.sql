SET 'tidemark.name' = 'direct';
CREATE DATABASE shop WITH ('connector' = 'capture', 'url' = '${URL}', 'username' = 'postgres', 'schema' = 'shop');
CREATE DATABASE dw WITH ('connector' = 'merge', 'url' = '${URL}', 'username' = 'postgres') AS DATABASE shop;
