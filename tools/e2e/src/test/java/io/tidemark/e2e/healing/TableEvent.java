package io.tidemark.e2e.healing;

import io.tidemark.common.jdbc.DatabaseProduct;
import java.util.List;
import java.util.stream.Stream;

/**
 * Something that happens to a table, and that the log does not tell row by row. In the statements,
 * {@code $t} stands for the table.
 */
record TableEvent(String name, String setup, String statements, List<String> options) {
    private static final String ROWS = Tables.values(1, 30, id -> id * 10);

    /** A third of them is as before, a third is changed, and a third is new. */
    private static final String SOME_NEW = Tables.values(11, 40, id -> id <= 20 ? id * 10 : id);

    /** For events that pass through an empty table, which the job may rightly see. */
    private static final String ALL_NEW = Tables.values(11, 40, id -> -id);

    private static final String CREATE = "CREATE TABLE $t (id int PRIMARY KEY, v int)";
    private static final String PLAIN = CREATE + "; INSERT INTO $t" + ROWS;
    private static final String TWO_COLUMNS =
            "CREATE TABLE $t (id int PRIMARY KEY, v int, w int); INSERT INTO $t"
                    + Tables.values(1, 30, id -> id * 10 + ", " + id % 3 * id * 10);
    private static final String SPARE = "CREATE TABLE $t_new (id int PRIMARY KEY, v int); ";
    private static final String DELETE_DROPPED = "dropped-partitions=delete";

    /** Each leaves room for a row with the id 0. */
    static List<TableEvent> of(DatabaseProduct product) {
        return Stream.concat(
                        common(), product == DatabaseProduct.POSTGRESQL ? ofPostgres() : ofMySql())
                .toList();
    }

    private static TableEvent event(
            String name, String setup, String statements, String... options) {
        return new TableEvent(name, setup, statements, List.of(options));
    }

    private static Stream<TableEvent> common() {
        String parents =
                "CREATE TABLE $t_parent (id int PRIMARY KEY, v int); INSERT INTO $t_parent"
                        + Tables.values(1, 300, id -> id % 3);
        String children =
                "; CREATE TABLE $t (id int PRIMARY KEY, v int, FOREIGN KEY (v) REFERENCES $t_parent"
                        + " (id) %s); INSERT INTO $t"
                        + ROWS;
        return Stream.of(
                event("truncated", PLAIN, "TRUNCATE TABLE $t"),
                event(
                        "truncated_then_filled",
                        PLAIN,
                        "TRUNCATE TABLE $t; INSERT INTO $t" + ALL_NEW),
                event(
                        "dropped_and_created",
                        PLAIN,
                        "DROP TABLE $t; " + CREATE + "; INSERT INTO $t" + ALL_NEW),
                event("column_replaced", PLAIN, "ALTER TABLE $t DROP v, ADD v int DEFAULT 70"),
                event(
                        "delete_cascaded",
                        parents + children.formatted("ON DELETE CASCADE"),
                        "DELETE FROM $t_parent WHERE v = 0"),
                event(
                        "update_cascaded",
                        parents + children.formatted("ON UPDATE CASCADE"),
                        "UPDATE $t_parent SET id = id + 1000 WHERE v = 0"),
                event(
                        "cascaded_twice",
                        parents
                                + "; CREATE TABLE $t_root (id int PRIMARY KEY); INSERT INTO $t_root"
                                + " VALUES (0), (1), (2); ALTER TABLE $t_parent ADD FOREIGN KEY (v)"
                                + " REFERENCES $t_root (id) ON DELETE CASCADE"
                                + children.formatted("ON DELETE SET NULL"),
                        "DELETE FROM $t_root WHERE id = 0"));
    }

    /** The statements of an event are one transaction. */
    private static Stream<TableEvent> ofPostgres() {
        String partitioned =
                CREATE
                        + " PARTITION BY RANGE (id); CREATE TABLE $t_low PARTITION OF $t FOR VALUES"
                        + " FROM (0) TO (11); CREATE TABLE $t_high PARTITION OF $t FOR VALUES FROM"
                        + " (11) TO (50); INSERT INTO $t"
                        + ROWS;
        return Stream.of(
                event("reloaded", PLAIN, "TRUNCATE $t; INSERT INTO $t" + SOME_NEW),
                event(
                        "swapped",
                        PLAIN + "; " + SPARE + "INSERT INTO $t_new" + SOME_NEW,
                        "ALTER TABLE $t RENAME TO $t_old; ALTER TABLE $t_new RENAME TO $t; UPDATE"
                                + " $t_old SET v = -1"),
                event("retyped", PLAIN, "ALTER TABLE $t ALTER v TYPE bigint USING v * 100"),
                event(
                        "rewritten_in_its_type",
                        PLAIN,
                        "ALTER TABLE $t ALTER v TYPE int USING least(v, 127)"),
                event(
                        "columns_swapped",
                        TWO_COLUMNS,
                        "ALTER TABLE $t RENAME v TO old; ALTER TABLE $t RENAME w TO v"),
                event(
                        "label_renamed",
                        "CREATE TYPE $t_label AS ENUM ('0', '1'); CREATE TABLE $t (id int PRIMARY"
                                + " KEY, v $t_label); INSERT INTO $t"
                                + Tables.values(1, 30, id -> "'" + id % 2 + "'"),
                        "ALTER TYPE $t_label RENAME VALUE '1' TO 'one'"),
                event(
                        "partition_attached",
                        partitioned + "; " + SPARE + "INSERT INTO $t_new VALUES (51, 1), (52, 2)",
                        "ALTER TABLE $t ATTACH PARTITION $t_new FOR VALUES FROM (50) TO (60)"),
                event(
                        "partition_created",
                        partitioned,
                        "CREATE TABLE $t_new PARTITION OF $t FOR VALUES FROM (50) TO (60); INSERT"
                            + " INTO $t VALUES (51, 1), (52, 2); UPDATE $t SET v = 3 WHERE id = 51;"
                            + " UPDATE $t SET id = 53 WHERE id = 1; DELETE FROM $t WHERE id = 52"),
                event("partition_truncated", partitioned, "TRUNCATE $t_high"),
                event(
                        "partition_exchanged",
                        partitioned
                                + "; "
                                + SPARE
                                + "INSERT INTO $t_new"
                                + Tables.values(15, 40, id -> id <= 20 ? id * 10 : id),
                        "ALTER TABLE $t DETACH PARTITION $t_high; ALTER TABLE $t ATTACH PARTITION"
                                + " $t_new FOR VALUES FROM (11) TO (50)"),
                event("partition_dropped", partitioned, "DROP TABLE $t_high", DELETE_DROPPED),
                event(
                        "partition_detached",
                        partitioned,
                        "ALTER TABLE $t DETACH PARTITION $t_high",
                        DELETE_DROPPED));
    }

    private static Stream<TableEvent> ofMySql() {
        String partitioned =
                CREATE
                        + " PARTITION BY RANGE (id) (PARTITION low VALUES LESS THAN (11), PARTITION"
                        + " high VALUES LESS THAN (50)); INSERT INTO $t"
                        + ROWS;
        return Stream.of(
                event(
                        "swapped",
                        PLAIN + "; " + SPARE + "INSERT INTO $t_new" + SOME_NEW,
                        "RENAME TABLE $t TO $t_old, $t_new TO $t; UPDATE $t_old SET v = -1"),
                event("retyped", PLAIN, "SET sql_mode = ''; ALTER TABLE $t MODIFY v tinyint"),
                event(
                        "retyped_and_back",
                        PLAIN,
                        "SET sql_mode = ''; ALTER TABLE $t MODIFY v tinyint; ALTER TABLE $t MODIFY"
                                + " v int"),
                event(
                        "columns_swapped",
                        TWO_COLUMNS,
                        "ALTER TABLE $t RENAME COLUMN v TO w, RENAME COLUMN w TO v"),
                event("partition_truncated", partitioned, "ALTER TABLE $t TRUNCATE PARTITION high"),
                event(
                        "partition_exchanged",
                        partitioned
                                + "; "
                                + SPARE
                                + "INSERT INTO $t_new"
                                + Tables.values(15, 40, id -> id <= 20 ? id * 10 : id),
                        "ALTER TABLE $t EXCHANGE PARTITION high WITH TABLE $t_new"),
                event(
                        "partition_dropped",
                        partitioned,
                        "ALTER TABLE $t DROP PARTITION high",
                        DELETE_DROPPED));
    }
}
