package io.tidemark.e2e.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.sandbox.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** Servers of its own for the scripts in sql/, whose topic names are fixed. */
public final class MeterPipeline implements AutoCloseable {
    private static final String BATCH =
            """
            SELECT date_bin('10 minutes', ts, '1970-01-01'), location, count(*), round(avg(voltage)::numeric, 9), min(voltage), max(voltage)
            FROM meters GROUP BY 1, 2\
            """;

    private final Sandbox sandbox;
    private final TestDatabase database;
    private final AtomicInteger clockSeconds = new AtomicInteger(7_200);

    /** It starts with two hours of readings of so many meters. */
    public MeterPipeline(Path folder, int meters) throws Exception {
        sandbox = Sandbox.start(folder.resolve("servers"), 0, 0);
        Servers.guard(sandbox, folder.resolve("servers"));
        database = new TestDatabase(sandbox, "plant");
        database.execute(Files.readString(Project.SQL.resolve("postgres/meters.sql")));
        // Whole volts, so that PostgreSQL's own sum is exact too.
        database.execute(
                "INSERT INTO meters SELECT m, timestamp '2025-01-01' + s * interval '10 s', 210 +"
                    + " (m * s) % 21, (ARRAY['北京', '天津', '上海'])[1 + m % 3] FROM generate_series(0, "
                        + (meters - 1)
                        + ") m, generate_series(0, 719) s; ANALYZE meters");
    }

    public TestDatabase database() {
        return database;
    }

    public TestTopic topic(String name) {
        return new TestTopic(sandbox.kafkaAddress(), name);
    }

    public String kafkaAddress() {
        return sandbox.kafkaAddress();
    }

    public String kafkaSetting() {
        return "tidemark.kafka=" + kafkaAddress();
    }

    /** The scripts' variables. */
    public Map<String, String> environment() {
        return Map.of(
                "DB_URL",
                database.url(),
                "DW_URL",
                database.url(),
                "DB_USER",
                Servers.GUARDED_USER,
                "DW_USER",
                Servers.GUARDED_USER,
                "DB_PASSWORD",
                Servers.PASSWORD,
                "DW_PASSWORD",
                Servers.PASSWORD);
    }

    /** New and late readings, corrections, moves to other windows and cities, and deletes. */
    public SlowWriters startLoad(Duration pause) {
        return new SlowWriters(
                database,
                2,
                (random, writer) -> {
                    int meter = 2 * random.nextInt(15) + writer;
                    int now = clockSeconds.updateAndGet(seconds -> Math.min(seconds + 2, 80_000));
                    String past =
                            "timestamp '2025-01-01' + interval '"
                                    + random.nextInt(now / 10) * 10
                                    + " s'";
                    String row = " WHERE meter_id = " + meter + " AND ts = " + past;
                    String insert =
                            "INSERT INTO meters VALUES (%d, %%s, %d, '北京') ON CONFLICT DO NOTHING"
                                    .formatted(meter, 200 + random.nextInt(40));
                    return "SELECT pg_sleep("
                            + pause.toMillis() / 1e3
                            + ");"
                            + switch (random.nextInt(8)) {
                                case 0, 1 ->
                                        "UPDATE meters SET voltage = "
                                                + (190 + random.nextInt(60))
                                                + row;
                                case 2 ->
                                        "UPDATE meters m SET location = '天津', ts = ts + interval"
                                                + " '601.5 s'"
                                                + row
                                                + " AND NOT EXISTS (SELECT FROM meters WHERE"
                                                + " (meter_id, ts) = (m.meter_id, m.ts + interval"
                                                + " '601.5 s'))";
                                case 3 -> "DELETE FROM meters" + row;
                                case 4 -> insert.formatted(past);
                                default ->
                                        insert.formatted(
                                                "timestamp '2025-01-01' + interval '"
                                                        + now
                                                        + " s'");
                            };
                });
    }

    public void restartKafka() throws IOException {
        sandbox.restartKafka();
    }

    public void restartPostgres() throws IOException, SQLException {
        sandbox.restartPostgres();
        database.reconnect();
    }

    public List<List<String>> batchAnswer() throws SQLException {
        return database.rows(BATCH).stream().map(row -> List.of(row.split(","))).toList();
    }

    /** Closes every window of the load. Its own shows once the pipeline is at rest. */
    public void finishLoad() throws SQLException {
        database.execute("INSERT INTO meters VALUES (0, '2025-01-02', 0, '上海')");
    }

    /** Runs some of the jobs in one command. */
    public Cli begin(List<String> jobs, Path state, String... more) {
        List<String> arguments = new ArrayList<>(List.of("run", "--state", state.toString()));
        jobs.forEach(job -> arguments.add(Project.script(job)));
        Stream.of(
                        kafkaSetting(),
                        "DB_URL=" + database.url(),
                        "DW_URL=" + database.url(),
                        "execution.checkpointing.interval=300ms")
                .forEach(setting -> arguments.addAll(List.of("-D", setting)));
        arguments.addAll(List.of(more));
        return Cli.begin(arguments.toArray(String[]::new));
    }

    public Outcome verify(String settle, String... scripts) {
        return Cli.call(
                Stream.concat(
                                Stream.of(
                                        "verify",
                                        "--output",
                                        "jsonl",
                                        "--settle",
                                        settle,
                                        "-D",
                                        kafkaSetting(),
                                        "-D",
                                        "DB_URL=" + database.url(),
                                        "-D",
                                        "DW_URL=" + database.url()),
                                Stream.of(scripts))
                        .toArray(String[]::new));
    }

    public long commits() throws SQLException {
        return database.number("SELECT count(*) FROM tidemark_commits");
    }

    public void assertTargetEqualsBatchAnswer() throws SQLException {
        assertThat(
                        database.rows(
                                "SELECT window_start, location, readings,"
                                    + " round(avg_voltage::numeric, 9), min_voltage, max_voltage"
                                    + " FROM voltage_10m"))
                .hasSizeGreaterThan(30)
                .isEqualTo(database.rows(BATCH));
    }

    @Override
    public void close() throws IOException, SQLException {
        try (sandbox) {
            database.close();
        }
    }
}
