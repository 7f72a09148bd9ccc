SET 'tidemark.name' = 'reader';
CREATE DATABASE changes WITH ('connector' = 'changelog', 'topic' = 'stored_mirror');
CREATE DATABASE dw WITH ('connector' = 'merge', 'url' = '${URL}', 'username' = 'postgres') AS DATABASE changes;
