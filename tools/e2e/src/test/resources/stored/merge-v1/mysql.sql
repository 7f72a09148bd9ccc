CREATE TABLE "tidemark_commits" (
  "target" varchar(255) COLLATE utf8mb4_0900_bin NOT NULL,
  "load_version" bigint NOT NULL,
  "writer" varchar(255) COLLATE utf8mb4_0900_bin NOT NULL,
  "epoch" bigint NOT NULL,
  "commit_id" char(36) CHARACTER SET ascii COLLATE ascii_general_ci NOT NULL,
  "changes" bigint NOT NULL,
  "rejected" bigint NOT NULL,
  "committed_at" datetime(6) NOT NULL,
  PRIMARY KEY ("target","load_version"),
  UNIQUE KEY "commit_id" ("commit_id")
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_bin COMMENT='tidemark format 1';
INSERT INTO tidemark_commits VALUES ('versions', '1', 'stored-merge', '1', '5a569e8c-49b2-43c1-8133-e7e16b2ef0be', '2', '0', '2026-12-31 10:37:09');
INSERT INTO tidemark_commits VALUES ('versions', '2', 'stored-merge', '1', '87de4838-5a31-4782-ba5c-5b62cf29ce00', '1', '0', '2026-12-31 10:37:11');
CREATE TABLE "tidemark_rejects" (
  "target" varchar(255) COLLATE utf8mb4_0900_bin NOT NULL,
  "writer" varchar(255) COLLATE utf8mb4_0900_bin NOT NULL,
  "load_version" bigint NOT NULL,
  "reason" varchar(255) COLLATE utf8mb4_0900_bin NOT NULL,
  "detail" longtext COLLATE utf8mb4_0900_bin NOT NULL,
  "operation" varchar(255) COLLATE utf8mb4_0900_bin NOT NULL,
  "record" json NOT NULL,
  "rejected_at" datetime(6) NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_bin COMMENT='tidemark format 1';
CREATE TABLE "tidemark_stage_stored_merge_versions_eb7ff792" (
  "tidemark_attempt" char(36) CHARACTER SET ascii COLLATE ascii_general_ci NOT NULL,
  "tidemark_sequence" bigint NOT NULL,
  "tidemark_deleted" tinyint(1) NOT NULL,
  "tidemark_process_ms" bigint NOT NULL,
  "tidemark_refusal" longtext COLLATE utf8mb4_0900_bin,
  "tidemark_commit_ms" bigint DEFAULT NULL,
  "tidemark_operation" char(1) COLLATE utf8mb4_0900_bin DEFAULT NULL,
  "id" longtext COLLATE utf8mb4_0900_bin,
  "ver" longtext COLLATE utf8mb4_0900_bin,
  PRIMARY KEY ("tidemark_attempt","tidemark_sequence")
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_bin COMMENT='tidemark format 2';
CREATE TABLE "tidemark_tombstones_versions_08d37184" (
  "k0" int NOT NULL,
  "version" int DEFAULT NULL,
  "load_version" bigint NOT NULL,
  "sequence" bigint NOT NULL,
  "deleted_at" datetime(6) NOT NULL,
  PRIMARY KEY ("k0","load_version","sequence")
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_bin COMMENT='tidemark format 1';
INSERT INTO tidemark_tombstones_versions_08d37184 VALUES ('2', '5', '2', '2', '2026-12-31 10:37:11.046788');
CREATE TABLE "tidemark_writers" (
  "target" varchar(255) COLLATE utf8mb4_0900_bin NOT NULL,
  "writer" varchar(255) COLLATE utf8mb4_0900_bin NOT NULL,
  "epoch" bigint NOT NULL,
  PRIMARY KEY ("target","writer")
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_bin COMMENT='tidemark format 1';
INSERT INTO tidemark_writers VALUES ('versions', 'stored-merge', '1');
CREATE TABLE "versions" (
  "id" int NOT NULL,
  "ver" int DEFAULT NULL,
  "valid_from" datetime(6) NOT NULL,
  "valid_to" datetime(6) DEFAULT NULL,
  "end_version" bigint DEFAULT NULL,
  "event_time" datetime(6) DEFAULT NULL,
  "process_time" datetime(6) DEFAULT NULL,
  "load_time" datetime(6) DEFAULT NULL,
  "load_version" bigint NOT NULL,
  PRIMARY KEY ("id","valid_from"),
  KEY "tidemark_valid_to_versions_ba9ccf5d_280b_4a18_5b8ddd93" ("valid_to")
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_bin COMMENT='created by tidemark';
INSERT INTO versions VALUES ('1', '5', '2026-12-31 10:37:08.739000', NULL, NULL, NULL, '2026-12-31 10:37:08.739000', '2026-12-31 10:37:09.833420', '1');
INSERT INTO versions VALUES ('2', '5', '2026-12-31 10:37:08.739000', '2026-12-31 10:37:10.749000', '2', NULL, '2026-12-31 10:37:08.739000', '2026-12-31 10:37:09.833420', '1');
