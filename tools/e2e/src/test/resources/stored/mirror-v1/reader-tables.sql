CREATE TABLE orders (id integer, a integer, PRIMARY KEY (id));
COMMENT ON TABLE orders IS 'copied by tidemark, format 1, from 59de4058af1adc0f, at 96a03c98efbbc838/0/0';
INSERT INTO orders SELECT * FROM json_populate_recordset(null::orders, '[{"id":1,"a":1}, 
 {"id":2,"a":2}]');
CREATE TABLE tidemark_commits (target text, load_version bigint, writer text, epoch bigint, commit_id uuid, changes bigint, rejected bigint, committed_at timestamp with time zone, PRIMARY KEY (target, load_version), UNIQUE (commit_id));
COMMENT ON TABLE tidemark_commits IS 'tidemark format 1';
INSERT INTO tidemark_commits SELECT * FROM json_populate_recordset(null::tidemark_commits, '[{"target":"tidemark_mirror_reader_changes_911897ca","load_version":1,"writer":"reader","epoch":1,"commit_id":"ee741ebc-95ca-4bfb-8f68-a58b01372a49","changes":0,"rejected":0,"committed_at":"2027-01-02T12:44:31.773202+00:00"}, 
 {"target":"tidemark_mirror_reader_changes_911897ca","load_version":2,"writer":"reader","epoch":1,"commit_id":"7f1c3de9-75f5-42ca-b903-5731290d1a84","changes":4,"rejected":0,"committed_at":"2027-01-02T12:44:31.949468+00:00"}]');
CREATE TABLE tidemark_rejects (target text, writer text, load_version bigint, reason text, detail text, operation text, record jsonb, rejected_at timestamp with time zone, tidemark_row bigint, PRIMARY KEY (tidemark_row));
COMMENT ON TABLE tidemark_rejects IS 'tidemark format 1';
INSERT INTO tidemark_rejects SELECT * FROM json_populate_recordset(null::tidemark_rejects, NULL);
CREATE TABLE tidemark_stage_reader_tidemark_mirror_reader__a7d9c9f7 (tidemark_attempt uuid, tidemark_sequence bigint, tidemark_deleted boolean, tidemark_process_ms bigint, tidemark_refusal text, tidemark_commit_ms bigint, tidemark_operation character(1), tidemark_pack_header text, tidemark_pack text[], c0 text, c1 text, c2 text, c3 text, c4 text, c5 text, c6 text, c7 text, c8 text, c9 text, c10 text, c11 text, c12 text, c13 text, c14 text, c15 text, c16 text, c17 text, PRIMARY KEY (tidemark_attempt, tidemark_sequence));
COMMENT ON TABLE tidemark_stage_reader_tidemark_mirror_reader__a7d9c9f7 IS 'tidemark format 2';
INSERT INTO tidemark_stage_reader_tidemark_mirror_reader__a7d9c9f7 SELECT * FROM json_populate_recordset(null::tidemark_stage_reader_tidemark_mirror_reader__a7d9c9f7, NULL);
CREATE TABLE tidemark_stops (mirror text, target text, load_version bigint, cause text, noted_at timestamp with time zone, PRIMARY KEY (mirror, target, load_version));
COMMENT ON TABLE tidemark_stops IS 'tidemark format 1';
INSERT INTO tidemark_stops SELECT * FROM json_populate_recordset(null::tidemark_stops, NULL);
CREATE TABLE tidemark_writers (target text, writer text, epoch bigint, PRIMARY KEY (target, writer));
COMMENT ON TABLE tidemark_writers IS 'tidemark format 1';
INSERT INTO tidemark_writers SELECT * FROM json_populate_recordset(null::tidemark_writers, '[{"target":"tidemark_mirror_reader_changes_911897ca","writer":"reader","epoch":1}]');
CREATE TABLE visits (page text, tidemark_key text, PRIMARY KEY (tidemark_key));
COMMENT ON TABLE visits IS 'copied by tidemark, format 1, from 59de4058af1adc0f, at 655d57eb6dc8d6da/0/0';
INSERT INTO visits SELECT * FROM json_populate_recordset(null::visits, '[{"page":"home","tidemark_key":"add9e880190a31d29445293590edbbef-1"}, 
 {"page":"home","tidemark_key":"add9e880190a31d29445293590edbbef-2"}]');
