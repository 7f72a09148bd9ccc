package io.tidemark.e2e.healing;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.format.MalformedException;
import io.tidemark.e2e.support.Child;
import io.tidemark.e2e.support.Eventually;
import io.tidemark.e2e.support.Postgres18;
import io.tidemark.e2e.support.Relay;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.e2e.support.TestTopic;
import io.tidemark.sandbox.KafkaBroker;
import io.tidemark.sandbox.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.IOUtils;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.common.protocol.ApiKeys;
import org.awaitility.core.ThrowingRunnable;

/**
 * The crash test's two jobs, each in a process of its own, and their broker. One captures the
 * sources into topics. The other copies each topic into a target, and sums some by the hour.
 */
final class HealingJobs implements AutoCloseable {
    static final String INGEST = "ingest";
    static final String MERGE = "merge";

    private static final Duration PATIENCE =
            Duration.ofSeconds(Long.getLong("test.patience.seconds", 120) * 2);
    private static final String COLUMNS =
            "(id INT, ts TIMESTAMP(3), v BIGINT, PRIMARY KEY (id) NOT ENFORCED)";

    private final Path folder;
    private final List<SourceDatabase> sources;
    private final TestDatabase target = Postgres18.createDatabase();
    private final Relay toKafka = new Relay();
    private final KafkaBroker kafka;
    private final Map<String, Child> running = new HashMap<>();

    HealingJobs(Path folder, List<SourceDatabase> sources) throws IOException, SQLException {
        this.folder = folder;
        this.sources = sources;
        int port = Ports.free();
        toKafka.leadTo(port);
        kafka =
                KafkaBroker.start(
                        folder.resolve("kafka"),
                        port,
                        Map.of("advertised.listeners", "PLAINTEXT://" + toKafka.address()));
        StringBuilder ingest = new StringBuilder();
        StringBuilder merge = new StringBuilder();
        for (SourceDatabase source : sources) {
            for (String table : SourceDatabase.TABLES) {
                ingest.append(capture(source, table));
                merge.append(copy(source.nameOf(table)));
            }
            merge.append(sumByTheHour(source.nameOf(SourceDatabase.PLAIN)));
        }
        Files.writeString(folder.resolve(INGEST + ".sql"), ingest);
        Files.writeString(folder.resolve(MERGE + ".sql"), merge);
    }

    private static String capture(SourceDatabase source, String table) {
        return """
        CREATE TABLE source_%1$s %2$s WITH (%3$s, 'method' = '%4$s', 'dropped-partitions' = 'delete');
        CREATE TABLE %1$s %2$s WITH ('connector' = 'changelog', 'topic' = '%1$s');
        INSERT INTO %1$s SELECT * FROM source_%1$s;
        """
                .formatted(
                        source.nameOf(table),
                        COLUMNS,
                        source.database().options("capture", table),
                        table.equals(SourceDatabase.TRIGGERED) ? "trigger" : "log");
    }

    private String copy(String name) {
        return """
        CREATE TABLE %1$s %2$s WITH ('connector' = 'changelog', 'topic' = '%1$s');
        CREATE TABLE target_%1$s %2$s WITH (%3$s);
        INSERT INTO target_%1$s SELECT * FROM %1$s;
        """
                .formatted(name, COLUMNS, target.options("merge", name));
    }

    private String sumByTheHour(String name) {
        return """
        CREATE TABLE hours_%1$s (ts TIMESTAMP(3), n BIGINT, v BIGINT, PRIMARY KEY (ts) NOT ENFORCED) WITH (%2$s);
        CREATE STREAM sums_%1$s TRIGGER AT_ONCE INTO hours_%1$s
        AS SELECT _wstart, count(*), sum(v) FROM %1$s INTERVAL(1h);
        """
                .formatted(name, target.options("merge", "hours_" + name));
    }

    /** Starts those that were killed. A job that has ended by itself fails the test. */
    void startMissing() throws IOException {
        for (String job : List.of(INGEST, MERGE)) {
            if (!running.containsKey(job)) {
                running.put(
                        job,
                        Child.tidemark(
                                folder,
                                Map.of("TIDEMARK_LOG", folder.resolve(job + ".log").toString()),
                                "run",
                                job + ".sql",
                                "--state",
                                folder.resolve(job).toString(),
                                "-D",
                                "tidemark.kafka=" + toKafka.address(),
                                // Twenty sinks that commit every second would take most of a
                                // processor.
                                "-D",
                                "execution.checkpointing.interval=3s",
                                "-D",
                                "restart-strategy.exponential-delay.max-backoff=2s"));
            }
        }
    }

    /** What the running ingest job has warned of. */
    String warnings() throws IOException {
        return running.get(INGEST).err();
    }

    void kill(String job) throws InterruptedException {
        running.remove(job).kill();
    }

    void deleteState(String job) throws IOException, InterruptedException {
        kill(job);
        FileUtils.deleteDirectory(folder.resolve(job).toFile());
    }

    /**
     * Kills the ingest job between a checkpoint and its commit, and has the broker abort the
     * transactions, as their timeout would.
     */
    void loseTransactions() throws Exception {
        AtomicBoolean committing = new AtomicBoolean();
        toKafka.swallow(
                request -> {
                    boolean commit = endsATransaction(request) && holdsRows(request);
                    committing.compareAndSet(false, commit);
                    return commit;
                });
        until(() -> assertThat(committing).isTrue());
        kill(INGEST);
        try (Admin admin = topic("").admin()) {
            List<String> open =
                    admin.listTransactions().all().get().stream()
                            .filter(transaction -> transaction.state() == TransactionState.ONGOING)
                            .map(TransactionListing::transactionalId)
                            .filter(HealingJobs::holdsRows)
                            .toList();
            assertThat(open).isNotEmpty();
            toKafka.swallow(request -> false);
            admin.fenceProducers(open).all().get();
        }
    }

    /** A request begins with its length in four bytes, and its kind in two. */
    private static boolean endsATransaction(String request) {
        return request.startsWith("\0\0", 0)
                && request.startsWith("\0" + (char) ApiKeys.END_TXN.id, 4);
    }

    /** A sink also has transactions by which it claims its partitions. */
    private static boolean holdsRows(String transactionalId) {
        return !transactionalId.contains("-owner-");
    }

    private TestTopic topic(String name) {
        return new TestTopic(toKafka.address(), name);
    }

    void until(ThrowingRunnable assertion) {
        Eventually.holds(
                PATIENCE,
                () -> {
                    for (var job : running.entrySet()) {
                        if (!job.getValue().isAlive()) {
                            throw new IllegalStateException(
                                    "Job " + job.getKey() + " ended: " + job.getValue().err());
                        }
                    }
                    assertion.run();
                });
    }

    void assertCopiesEqualSources(String condition) throws SQLException {
        for (SourceDatabase source : sources) {
            for (String table : SourceDatabase.TABLES) {
                String query = "SELECT id, extract(hour FROM ts), v FROM $t WHERE " + condition;
                assertSame(
                        source.nameOf(table),
                        target.rows(query.replace("$t", source.nameOf(table))),
                        source.database().rows(query.replace("$t", table)));
            }
        }
    }

    void assertSumsEqualSources() throws SQLException {
        for (SourceDatabase source : sources) {
            String name = "hours_" + source.nameOf(SourceDatabase.PLAIN);
            assertSame(
                    name,
                    target.rows("SELECT extract(hour FROM ts), n, v FROM " + name),
                    source.database()
                            .rows(
                                    "SELECT extract(hour FROM ts), count(*), sum(v) FROM plain"
                                            + " GROUP BY 1"));
        }
    }

    /** Names only some of the rows that differ. */
    private static void assertSame(String table, List<String> actual, List<String> expected) {
        assertThat(expected).isNotEmpty();
        if (!actual.equals(expected)) {
            throw new AssertionError(
                    "%s lacks %s, and has %s too many"
                            .formatted(
                                    table,
                                    firstNotIn(expected, actual),
                                    firstNotIn(actual, expected)));
        }
    }

    private static List<String> firstNotIn(List<String> rows, List<String> others) {
        Set<String> known = new HashSet<>(others);
        return rows.stream().filter(row -> !known.contains(row)).limit(10).toList();
    }

    /** Reading a topic's table fails on a message that is repeated, or that follows a lost one. */
    void assertTopicsAreWhole() throws MalformedException, SQLException {
        for (SourceDatabase source : sources) {
            for (String table : SourceDatabase.TABLES) {
                assertThat((long) topic(source.nameOf(table)).table().size())
                        .isEqualTo(source.database().number("SELECT count(*) FROM " + table));
            }
        }
    }

    @Override
    public void close() throws Exception {
        for (Child job : running.values()) {
            job.kill();
        }
        IOUtils.closeAll(kafka, toKafka, target);
    }
}
