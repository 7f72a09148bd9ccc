CREATE TABLE orders (id integer, a integer, PRIMARY KEY (id));
COMMENT ON TABLE orders IS 'copied by tidemark, format 1, from e5e613c39d099254, at bc0ce6cba2059c13/0/0';
INSERT INTO orders SELECT * FROM json_populate_recordset(null::orders, '[{"id":1,"a":1}, 
 {"id":2,"a":2}]');
CREATE TABLE tidemark_commits (target text, load_version bigint, writer text, epoch bigint, commit_id uuid, changes bigint, rejected bigint, committed_at timestamp with time zone, PRIMARY KEY (target, load_version), UNIQUE (commit_id));
COMMENT ON TABLE tidemark_commits IS 'tidemark format 1';
INSERT INTO tidemark_commits SELECT * FROM json_populate_recordset(null::tidemark_commits, '[{"target":"tidemark_mirror_direct_shop_940ac4c3","load_version":1,"writer":"direct","epoch":1,"commit_id":"894fc3f0-8daf-4257-a070-d2bba890a32b","changes":0,"rejected":0,"committed_at":"2027-01-02T12:47:02.665913+00:00"}, 
 {"target":"tidemark_mirror_direct_shop_940ac4c3","load_version":2,"writer":"direct","epoch":1,"commit_id":"63ddda7d-9b3b-42a3-922e-59646fd4ddd3","changes":4,"rejected":0,"committed_at":"2027-01-02T12:47:02.898962+00:00"}, 
 {"target":"tidemark_mirror_direct_shop_940ac4c3","load_version":3,"writer":"direct","epoch":1,"commit_id":"1c2ef24a-7b74-42d1-b7e4-22bfa06a12ed","changes":0,"rejected":0,"committed_at":"2027-01-02T12:47:03.208583+00:00"}]');
CREATE TABLE tidemark_rejects (target text, writer text, load_version bigint, reason text, detail text, operation text, record jsonb, rejected_at timestamp with time zone, tidemark_row bigint, PRIMARY KEY (tidemark_row));
COMMENT ON TABLE tidemark_rejects IS 'tidemark format 1';
INSERT INTO tidemark_rejects SELECT * FROM json_populate_recordset(null::tidemark_rejects, NULL);
CREATE TABLE tidemark_stage_direct_tidemark_mirror_direct__b0bc9e06 (tidemark_attempt uuid, tidemark_sequence bigint, tidemark_deleted boolean, tidemark_process_ms bigint, tidemark_refusal text, tidemark_commit_ms bigint, tidemark_operation character(1), tidemark_pack_header text, tidemark_pack text[], c0 text, c1 text, c2 text, c3 text, c4 text, c5 text, c6 text, c7 text, c8 text, c9 text, c10 text, c11 text, c12 text, c13 text, c14 text, c15 text, c16 text, c17 text, PRIMARY KEY (tidemark_attempt, tidemark_sequence));
COMMENT ON TABLE tidemark_stage_direct_tidemark_mirror_direct__b0bc9e06 IS 'tidemark format 2';
INSERT INTO tidemark_stage_direct_tidemark_mirror_direct__b0bc9e06 SELECT * FROM json_populate_recordset(null::tidemark_stage_direct_tidemark_mirror_direct__b0bc9e06, '[{"tidemark_attempt":"38cb4740-7586-4c49-b68d-47a8658419f1","tidemark_sequence":8796093022208,"tidemark_deleted":false,"tidemark_process_ms":1798894022972,"tidemark_refusal":null,"tidemark_commit_ms":1798894022930,"tidemark_operation":"c","tidemark_pack_header":null,"tidemark_pack":null,"c0":"3","c1":"3","c2":null,"c3":null,"c4":null,"c5":null,"c6":null,"c7":null,"c8":null,"c9":null,"c10":null,"c11":null,"c12":null,"c13":null,"c14":null,"c15":null,"c16":null,"c17":null}]');
CREATE TABLE tidemark_stops (mirror text, target text, load_version bigint, cause text, noted_at timestamp with time zone, PRIMARY KEY (mirror, target, load_version));
COMMENT ON TABLE tidemark_stops IS 'tidemark format 1';
INSERT INTO tidemark_stops SELECT * FROM json_populate_recordset(null::tidemark_stops, E'[{"mirror":"tidemark_mirror_direct_shop_940ac4c3","target":"orders","load_version":3,"cause":"table public.orders cannot be altered: cannot alter type of a column used by a view or rule Detail: rule _RETURN on view report depends on column \\"a\\". Remove what stands in the way, or have its owner run ALTER TABLE \\"public\\".\\"orders\\" ALTER COLUMN \\"a\\" TYPE bigint USING CAST(CAST(\\"a\\" AS text) AS bigint);","noted_at":"2027-01-02T12:47:03.208583+00:00"}]');
CREATE TABLE tidemark_writers (target text, writer text, epoch bigint, PRIMARY KEY (target, writer));
COMMENT ON TABLE tidemark_writers IS 'tidemark format 1';
INSERT INTO tidemark_writers SELECT * FROM json_populate_recordset(null::tidemark_writers, '[{"target":"tidemark_mirror_direct_shop_940ac4c3","writer":"direct","epoch":1}]');
CREATE TABLE visits (page text, tidemark_key text, PRIMARY KEY (tidemark_key));
COMMENT ON TABLE visits IS 'copied by tidemark, format 1, from e5e613c39d099254, at 90fe4a771c89528b/0/0';
INSERT INTO visits SELECT * FROM json_populate_recordset(null::visits, '[{"page":"home","tidemark_key":"add9e880190a31d29445293590edbbef-1"}, 
 {"page":"home","tidemark_key":"add9e880190a31d29445293590edbbef-2"}]');
