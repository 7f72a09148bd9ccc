package io.tidemark.e2e.crash;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.common.format.Json;
import io.tidemark.common.format.MalformedException;
import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.CuttingProxy;
import io.tidemark.e2e.support.MeterPipeline;
import io.tidemark.e2e.support.Outcome;
import io.tidemark.e2e.support.Project;
import io.tidemark.e2e.support.Servers;
import io.tidemark.e2e.support.SlowWriters;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.util.IOUtils;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;

/**
 * The four jobs as processes under load, through seeded faults, into all three databases.
 *
 * <p>Each database has a target of each strategy. A fault kills a job, freezes one and wakes it
 * once its successor works, restarts Kafka or a database, or cuts a connection in mid-commit. In
 * the end each upsert target must equal PostgreSQL's own {@code GROUP BY}, each append target must
 * hold each change once, and no history may have a gap or an overlap. Throughout, a reader compares
 * the targets in PostgreSQL and MySQL with their ledgers.
 *
 * <p>It meets 12 faults, or {@code -Dcrash.faults}, drawn by {@code -Dcrash.seed}. It has passed
 * 200 in 18 minutes on two cores: 67 kills, 66 restarts, 51 cuts and 16 freezes, over 15,671
 * changes. None of the reader's 5,808 reads saw part of a checkpoint.
 */
@Tag("long")
@Isolated("It keeps both processors busy.")
class CrashIT {
    private static final int FAULTS = Integer.getInteger("crash.faults", 12);
    private static final int MOST_AT_ONCE = 4;

    private enum Kind {
        CUT,
        KILL,
        PAUSE,
        RESTART
    }

    /** The victim is a job, a database, or Kafka. */
    private record Fault(Kind kind, String victim) {}

    private final Random random = new Random(Long.getLong("crash.seed", 1));
    private final Map<String, Warehouse> warehouses = new TreeMap<>();
    private final Map<Kind, Integer> counts = new EnumMap<>(Kind.class);
    private final Deque<Fault> deck = new ArrayDeque<>();

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    private MeterPipeline pipeline;
    private Jobs jobs;
    private SlowWriters load;
    private int decks;

    @BeforeEach
    void start() throws Exception {
        StringBuilder script =
                new StringBuilder(Files.readString(Path.of(Project.script("merge"))))
                        .append(
                                "CREATE TABLE meters (meter_id INT, ts TIMESTAMP(3), voltage"
                                        + " DOUBLE, location STRING, PRIMARY KEY (meter_id, ts) NOT"
                                        + " ENFORCED) WITH ('connector' = 'changelog', 'topic' ="
                                        + " 'meters');\n");
        for (DatabaseProduct product : DatabaseProduct.values()) {
            Warehouse warehouse = new Warehouse(product);
            warehouses.put(product.toString(), warehouse);
            script.append(warehouse.statements());
        }
        pipeline = new MeterPipeline(folder, 6);
        // So that a successor need not wait a minute for the slot of a frozen job.
        pipeline.database().execute("ALTER DATABASE plant SET wal_sender_timeout = '15s'");
        jobs = new Jobs(folder, pipeline, Files.writeString(folder.resolve("merge.sql"), script));
        load = pipeline.startLoad(Duration.ofMillis(80));
        jobs.startMissing();
    }

    @AfterEach
    void end() throws Exception {
        IOUtils.closeAllQuietly(jobs, load, pipeline);
        IOUtils.closeAll(warehouses.values());
    }

    @Test
    void everyTargetIsRightAfterTheFaults() throws Exception {
        awaitFlow();
        int reads;
        try (PollingReader reader = new PollingReader(List.copyOf(warehouses.values()))) {
            for (int left = FAULTS; left > 0; ) {
                List<Fault> round = draw(Math.min(left, MOST_AT_ONCE));
                left -= round.size();
                survive(round);
            }
            reads = reader.assertSawWholeCheckpoints();
        }
        load.close();
        pipeline.finishLoad();
        jobs.until(pipeline::assertTargetEqualsBatchAnswer);

        assertTopicsAreWhole();
        List<JsonNode> changes = changesIn("meters");
        for (Warehouse warehouse : warehouses.values()) {
            jobs.until(() -> warehouse.assertWindowsEqual(pipeline.batchAnswer()));
            jobs.until(() -> warehouse.assertHoldsEachChangeOnce(changes));
            jobs.until(() -> warehouse.assertHistoryHasNoGapOrOverlap(changes));
        }
        assertJobsStopWell();
        System.out.printf(
                "Survived %s with %,d changes, %,d reads and %d take-overs.%n",
                counts, changes.size(), reads, jobs.takeOvers());
    }

    /** Faults that strike together. A job has at most one of them. */
    private List<Fault> draw(int most) {
        List<Fault> round = new ArrayList<>();
        while (round.size() < most) {
            if (deck.isEmpty()) {
                shuffleDeck();
            }
            Fault next = deck.element();
            if (Jobs.NAMES.contains(next.victim)
                    && round.stream().anyMatch(fault -> fault.victim.equals(next.victim))) {
                break;
            }
            round.add(deck.remove());
        }
        // A cut needs a job that commits.
        round.sort(Comparator.comparing(fault -> fault.kind != Kind.CUT));
        return round;
    }

    /** Even a short run meets every kind of fault. The jobs freeze in turn, merge first. */
    private void shuffleDeck() {
        decks++;
        List<Fault> faults =
                new ArrayList<>(
                        List.of(
                                new Fault(
                                        Kind.PAUSE,
                                        Jobs.NAMES.get(Math.floorMod(-decks, Jobs.NAMES.size()))),
                                new Fault(Kind.RESTART, "Kafka")));
        Jobs.NAMES.forEach(job -> faults.add(new Fault(Kind.KILL, job)));
        for (String database : warehouses.keySet()) {
            faults.add(new Fault(Kind.CUT, database));
            faults.add(new Fault(Kind.RESTART, database));
        }
        Collections.shuffle(faults, random);
        deck.addAll(faults);
    }

    private void survive(List<Fault> round) throws Exception {
        System.out.println(Instant.now() + " " + round);
        for (Fault fault : round) {
            counts.merge(fault.kind, 1, Integer::sum);
            switch (fault.kind) {
                case KILL -> jobs.kill(fault.victim);
                case PAUSE -> jobs.pause(fault.victim);
                case RESTART -> restart(fault.victim);
                case CUT -> {
                    CompletableFuture<Void> done =
                            warehouses
                                    .get(fault.victim)
                                    .proxy()
                                    .breakNextCommit(
                                            random.nextBoolean()
                                                    ? CuttingProxy.Cut.BEFORE_THE_ANSWER
                                                    : CuttingProxy.Cut.BEFORE_THE_LEDGER);
                    jobs.until(() -> assertThat(done).isDone());
                }
            }
        }
        jobs.startMissing();
        awaitFlow();
        if (jobs.wakePaused()) {
            awaitFlow();
        }
    }

    private void restart(String server) throws Exception {
        if (server.equals("Kafka")) {
            pipeline.restartKafka();
            return;
        }
        warehouses.get(server).database().restartServer();
        if (server.equals(DatabaseProduct.POSTGRESQL.toString())) {
            load.close();
            pipeline.restartPostgres();
            load = pipeline.startLoad(Duration.ofMillis(80));
        }
    }

    /** Waits until a change that is made now has gone through all four jobs. */
    private void awaitFlow() throws SQLException {
        String city = Servers.freshName("probe");
        pipeline.database()
                .execute(
                        "INSERT INTO meters SELECT max(meter_id) + 100, '2025-01-01', 1, '"
                                + city
                                + "' FROM meters");
        for (Warehouse warehouse : warehouses.values()) {
            jobs.until(() -> warehouse.assertHasCity(city));
        }
    }

    /** Reading a topic's table fails on a message that is repeated, or that follows a lost one. */
    private void assertTopicsAreWhole() throws Exception {
        List<String> meters = pipeline.topic("meters").table();
        assertThat(meters).hasSize((int) pipeline.database().number("SELECT count(*) FROM meters"));
        assertThat(pipeline.topic("meters_ordered").table()).isEqualTo(meters);
        assertThat(pipeline.topic("voltage_10m").table()).hasSize(pipeline.batchAnswer().size());
        jobs.until(
                () ->
                        assertThat(
                                        pipeline.database()
                                                .number(
                                                        "SELECT sum(changes) FROM tidemark_commits"
                                                                + " WHERE target = 'voltage_10m'"))
                                .isEqualTo(changesIn("voltage_10m").size()));
    }

    private void assertJobsStopWell() throws Exception {
        Map<String, String> inputs = Map.of("watermark", "meters", "window", "meters_ordered");
        for (String job : Jobs.NAMES) {
            Outcome stopped = jobs.stop(job);
            if (inputs.containsKey(job)) {
                assertThat(stopped.err())
                        .as("the counts survived")
                        .contains(
                                String.format(
                                        Locale.ROOT,
                                        "': %,d in",
                                        changesIn(inputs.get(job)).size()));
            }
            assertThat(stopped.status()).isZero();
            assertThat(stopped.err()).contains("stopped with savepoint");
            assertThat(Files.readString(jobs.log(job)))
                    .contains("Completed checkpoint")
                    .doesNotContain(Servers.PASSWORD);
        }
    }

    private List<JsonNode> changesIn(String topic) throws MalformedException {
        List<JsonNode> changes = new ArrayList<>();
        for (ConsumerRecord<String, String> message : pipeline.topic(topic).read()) {
            if (message.value() != null) {
                changes.add(Json.parse(message.value().getBytes(UTF_8)));
            }
        }
        return changes;
    }
}
