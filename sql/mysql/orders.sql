-- The source table of the scripts in sql/capture. This file is for MySQL, not for Tidemark.
-- It has a column for each polling method; a table of yours needs only the one that you use.
CREATE TABLE orders (
  id         bigint AUTO_INCREMENT PRIMARY KEY,
  status     text,
  amount     decimal(10, 2),
  updated_at timestamp(6) DEFAULT now(6) ON UPDATE now(6),
  version    bigint DEFAULT 1,
  changed    boolean DEFAULT true,
  deleted_at timestamp(6) NULL,
  INDEX (updated_at),
  INDEX (version),
  INDEX (changed)
);
