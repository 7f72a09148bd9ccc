package io.tidemark.e2e.healing;

import static java.util.stream.Collectors.joining;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.ReplicatedServer;
import io.tidemark.e2e.support.TestDatabase;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.flink.util.IOUtils;

/** A database of the crash test: its servers, its tables, the load on them and their events. */
final class SourceDatabase implements AutoCloseable {
    static final String PLAIN = "plain";
    static final String LARGE = "large";
    static final String TRIGGERED = "triggered";
    static final String PARTED = "parted";
    static final String CHILD = "child";
    static final List<String> TABLES = List.of(PLAIN, LARGE, TRIGGERED, PARTED, CHILD);

    /** The load leaves these rows alone, so they can be compared while it runs. */
    static final String COLD_ROWS = "id % 5 = 0";

    private static final int ROWS = 600;
    private static final int LARGE_ROWS = 6_000;
    private static final int PARENTS = 20;
    private static final String COLUMNS = " (id int PRIMARY KEY, ts %s, parent int, v int)";

    private final String label;
    private final boolean postgres;
    private final ReplicatedServer server;
    private final TestDatabase database;
    private final Random random;
    private final SteadyLoad load;

    SourceDatabase(DatabaseProduct product, Path folder, long seed) throws Exception {
        postgres = product == DatabaseProduct.POSTGRESQL;
        label = postgres ? "postgres" : "mysql";
        random = new Random(seed);
        server = ReplicatedServer.start(product, folder);
        database = server.createDatabase();
        load = new SteadyLoad(database, new Random(seed), this::transaction);
    }

    /** Creates the tables and the standby, and starts the load. */
    void start() throws Exception {
        run(create(PLAIN), create(LARGE), create(TRIGGERED), create(CHILD));
        run(
                create(PARTED)
                        + " PARTITION BY RANGE (id)"
                        + database.pick(
                                "; CREATE TABLE parted_low PARTITION OF parted FOR VALUES FROM (0)"
                                    + " TO (300); CREATE TABLE parted_high PARTITION OF parted FOR"
                                    + " VALUES FROM (300) TO (1000)",
                                " (PARTITION low VALUES LESS THAN (300), PARTITION high VALUES LESS"
                                        + " THAN (1000))"),
                "CREATE TABLE parent (id int PRIMARY KEY, v int)",
                "INSERT INTO parent" + Tables.values(0, PARENTS - 1, id -> 0),
                "ALTER TABLE child ADD FOREIGN KEY (parent) REFERENCES parent (id) ON DELETE"
                        + " CASCADE");
        for (String table : TABLES) {
            run(fill(table, 0, size(table)));
        }
        server.addStandby();
        load.resume();
    }

    TestDatabase database() {
        return database;
    }

    SteadyLoad load() {
        return load;
    }

    /** The name of a table's topic, and of its target. */
    String nameOf(String table) {
        return label + "_" + table;
    }

    @Override
    public String toString() {
        return label;
    }

    private static int size(String table) {
        return table.equals(LARGE) ? LARGE_ROWS : ROWS;
    }

    private String create(String table) {
        return "CREATE TABLE " + table + COLUMNS.formatted(database.pick("timestamp", "datetime"));
    }

    /** Some ids of the range stay free. */
    private String fill(String table, int fromId, int toId) {
        return insert(
                table,
                IntStream.range(fromId, toId).filter(id -> random.nextInt(5) > 0).boxed().toList(),
                random);
    }

    private String insert(String table, List<Integer> ids, Random values) {
        return ids.stream()
                .map(
                        id ->
                                "(%d, '2025-01-01 %02d:%02d:00', %d, %d)"
                                        .formatted(
                                                id,
                                                values.nextInt(24),
                                                id % 60,
                                                values.nextInt(PARENTS),
                                                values.nextInt(100_000)))
                .collect(
                        joining(
                                ", ",
                                database.pick("INSERT", "INSERT IGNORE")
                                        + " INTO "
                                        + table
                                        + " (id, ts, parent, v) VALUES ",
                                database.pick(" ON CONFLICT DO NOTHING", "")));
    }

    /** A row is seldom written twice in a round, so a change that was missed stays missing. */
    private List<String> transaction(Random values) {
        String table = TABLES.get(values.nextInt(TABLES.size()));
        List<String> statements = new ArrayList<>();
        for (int left = 1 + values.nextInt(3); left > 0; left--) {
            int id = 5 * values.nextInt(size(table) / 5) + 1 + values.nextInt(4);
            statements.add(
                    switch (values.nextInt(5)) {
                        case 0 -> "DELETE FROM " + table + " WHERE id = " + id;
                        case 1, 2 -> insert(table, List.of(id), values);
                        default ->
                                "UPDATE %s SET v = %d WHERE id = %d"
                                        .formatted(table, values.nextInt(100_000), id);
                    });
        }
        return statements;
    }

    /** A statement that the database picks to end a deadlock with the load is run again. */
    private void run(String... statements) throws SQLException {
        for (String statement : statements) {
            try {
                database.execute(statement);
            } catch (SQLException e) {
                if (!String.valueOf(e.getSQLState()).startsWith("40")) {
                    throw e;
                }
                run(statement);
            }
        }
    }

    void truncateAndReload(String table) throws SQLException {
        run("TRUNCATE TABLE " + table, fill(table, 0, size(table)));
    }

    /** Changes most values, and logs no row. The column has its old type afterwards. */
    void rewrite(String table) throws SQLException {
        // MySQL exchanges no partition of a table that has had a column added in place.
        if (random.nextBoolean() && (postgres || !table.equals(PARTED))) {
            run(
                    "ALTER TABLE %s DROP v, ADD v int DEFAULT %d"
                            .formatted(table, 40_000 + random.nextInt(50_000)));
        } else if (postgres) {
            run("ALTER TABLE " + table + " ALTER v TYPE int USING v / 2 + 30000");
        } else {
            run(
                    "SET sql_mode = ''",
                    "ALTER TABLE " + table + " MODIFY v smallint",
                    "ALTER TABLE " + table + " MODIFY v int");
        }
    }

    /** As an online schema tool does it. A third of the new table's rows is as before. */
    void swap(String table) throws SQLException {
        run(
                create("incoming"),
                "INSERT INTO incoming SELECT id, ts, parent, v FROM " + table + " WHERE id % 3 = 0",
                fill("incoming", 0, size(table)),
                database.pick(
                                "ALTER TABLE %s RENAME TO outgoing; ALTER TABLE incoming RENAME TO"
                                        + " %1$s",
                                "RENAME TABLE %s TO outgoing, incoming TO %1$s")
                        .formatted(table),
                "DROP TABLE outgoing");
    }

    /** The upper partition is truncated, exchanged, or dropped and made again. */
    void changePartition() throws SQLException {
        String attach =
                "ALTER TABLE incoming RENAME TO parted_high; ALTER TABLE parted ATTACH PARTITION"
                        + " parted_high FOR VALUES FROM (300) TO (1000)";
        switch (random.nextInt(3)) {
            case 0 ->
                    run(
                            database.pick(
                                    "TRUNCATE parted_high",
                                    "ALTER TABLE parted TRUNCATE PARTITION high"),
                            fill(PARTED, 300, 450));
            case 1 ->
                    run(
                            create("incoming"),
                            fill("incoming", 300, ROWS),
                            database.pick(
                                    "ALTER TABLE parted DETACH PARTITION parted_high; DROP TABLE"
                                            + " parted_high; "
                                            + attach,
                                    "ALTER TABLE parted EXCHANGE PARTITION high WITH TABLE"
                                            + " incoming"),
                            "DROP TABLE IF EXISTS incoming");
            default ->
                    run(
                            database.pick(
                                    "DROP TABLE parted_high",
                                    "ALTER TABLE parted DROP PARTITION high"),
                            database.pick(
                                    "CREATE TABLE parted_high PARTITION OF parted FOR VALUES FROM"
                                            + " (300) TO (1000)",
                                    "ALTER TABLE parted ADD PARTITION (PARTITION high VALUES LESS"
                                            + " THAN (1000))"),
                            fill(PARTED, 450, ROWS));
        }
    }

    void cascade() throws SQLException {
        int parent = random.nextInt(PARENTS);
        run(
                fill(CHILD, 0, ROWS),
                "DELETE FROM parent WHERE id = " + parent,
                "INSERT INTO parent VALUES (" + parent + ", 0)");
    }

    /** Changes a few rows of each table, which the load will not write again. */
    void touchColdRows() throws SQLException {
        for (String table : TABLES) {
            run(
                    "UPDATE %s SET v = v + 1 WHERE id %% 50 = %d"
                            .formatted(table, 5 * random.nextInt(10)));
        }
    }

    /** The slot is dropped or the log purged, with changes that the job has not read. */
    void loseLog() throws SQLException {
        server.cutOffJobs();
        touchColdRows();
        server.loseLog();
        server.reopen();
    }

    /** The next failover loses what is written from now on. */
    void stallStandby() throws SQLException {
        server.awaitStandby();
        server.stallStandby();
    }

    /** A standby that was not stalled loses only the load's last moments. */
    void failOver(boolean stalled) throws Exception {
        if (!stalled) {
            server.awaitStandby();
        }
        server.failOver();
        database.reconnect();
        server.reopen();
        server.addStandby();
    }

    @Override
    public void close() throws Exception {
        IOUtils.closeAll(load, database, server);
    }
}
