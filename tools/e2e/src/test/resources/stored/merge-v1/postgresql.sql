CREATE TABLE tidemark_commits (target text, load_version bigint, writer text, epoch bigint, commit_id uuid, changes bigint, rejected bigint, committed_at timestamp with time zone, PRIMARY KEY (target, load_version), UNIQUE (commit_id));
COMMENT ON TABLE tidemark_commits IS 'tidemark format 1';
INSERT INTO tidemark_commits SELECT * FROM json_populate_recordset(null::tidemark_commits, '[{"target":"versions","load_version":1,"writer":"stored-merge","epoch":1,"commit_id":"eaf5125a-32c7-4c13-b489-c725eb890488","changes":2,"rejected":0,"committed_at":"2026-12-31T10:37:09.636127+00:00"}, 
 {"target":"versions","load_version":2,"writer":"stored-merge","epoch":1,"commit_id":"f3e22a92-e0d4-4668-a3b9-efc74013ac74","changes":1,"rejected":0,"committed_at":"2026-12-31T10:37:11.002885+00:00"}]');
CREATE TABLE tidemark_rejects (target text, writer text, load_version bigint, reason text, detail text, operation text, record jsonb, rejected_at timestamp with time zone);
COMMENT ON TABLE tidemark_rejects IS 'tidemark format 1';
INSERT INTO tidemark_rejects SELECT * FROM json_populate_recordset(null::tidemark_rejects, NULL);
CREATE TABLE tidemark_stage_stored_merge_versions_eb7ff792 (tidemark_attempt uuid, tidemark_sequence bigint, tidemark_deleted boolean, tidemark_process_ms bigint, tidemark_refusal text, tidemark_commit_ms bigint, tidemark_operation character(1), id text, ver text, PRIMARY KEY (tidemark_attempt, tidemark_sequence));
COMMENT ON TABLE tidemark_stage_stored_merge_versions_eb7ff792 IS 'tidemark format 2';
INSERT INTO tidemark_stage_stored_merge_versions_eb7ff792 SELECT * FROM json_populate_recordset(null::tidemark_stage_stored_merge_versions_eb7ff792, NULL);
CREATE TABLE tidemark_tombstones_versions_08d37184 (k0 integer, version integer, load_version bigint, sequence bigint, deleted_at timestamp with time zone, PRIMARY KEY (k0, load_version, sequence));
COMMENT ON TABLE tidemark_tombstones_versions_08d37184 IS 'tidemark format 1';
INSERT INTO tidemark_tombstones_versions_08d37184 SELECT * FROM json_populate_recordset(null::tidemark_tombstones_versions_08d37184, '[{"k0":2,"version":5,"load_version":2,"sequence":2,"deleted_at":"2026-12-31T10:37:11.002885+00:00"}]');
CREATE TABLE tidemark_writers (target text, writer text, epoch bigint, PRIMARY KEY (target, writer));
COMMENT ON TABLE tidemark_writers IS 'tidemark format 1';
INSERT INTO tidemark_writers SELECT * FROM json_populate_recordset(null::tidemark_writers, '[{"target":"versions","writer":"stored-merge","epoch":1}]');
CREATE TABLE versions (id integer, ver integer, valid_from timestamp(6) with time zone, valid_to timestamp(6) with time zone, end_version bigint, event_time timestamp(6) without time zone, process_time timestamp(6) with time zone, load_time timestamp(6) with time zone, load_version bigint, PRIMARY KEY (id, valid_from));
COMMENT ON TABLE versions IS 'created by tidemark';
INSERT INTO versions SELECT * FROM json_populate_recordset(null::versions, '[{"id":1,"ver":5,"valid_from":"2026-12-31T10:37:08.739+00:00","valid_to":null,"end_version":null,"event_time":null,"process_time":"2026-12-31T10:37:08.739+00:00","load_time":"2026-12-31T10:37:09.636127+00:00","load_version":1}, 
 {"id":2,"ver":5,"valid_from":"2026-12-31T10:37:08.739+00:00","valid_to":"2026-12-31T10:37:10.749+00:00","end_version":2,"event_time":null,"process_time":"2026-12-31T10:37:08.739+00:00","load_time":"2026-12-31T10:37:09.636127+00:00","load_version":1}]');
