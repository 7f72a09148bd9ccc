SET 'tidemark.name' = 'writer';
CREATE DATABASE shop WITH ('connector' = 'capture', 'url' = '${URL}', 'username' = 'postgres', 'schema' = 'shop');
CREATE TOPIC stored_mirror_written WITH META AS DATABASE shop;
