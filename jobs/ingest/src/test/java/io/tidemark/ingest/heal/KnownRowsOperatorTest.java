package io.tidemark.ingest.heal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.Reject;
import io.tidemark.common.change.SplitEvent;
import io.tidemark.common.runtime.OperatorHarness;
import io.tidemark.common.state.RepairRequest;
import io.tidemark.ingest.follow.Follower;
import io.tidemark.ingest.follow.FollowerHost;
import io.tidemark.ingest.follow.Report;
import io.tidemark.ingest.follow.ScanKind;
import io.tidemark.ingest.follow.ServerCapture;
import io.tidemark.ingest.postgres.PostgresDialect;
import io.tidemark.ingest.scan.Sightings;
import io.tidemark.ingest.table.CaptureMethod;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.Captures;
import io.tidemark.ingest.table.DatabaseIdentity;
import io.tidemark.ingest.table.Partitions;
import io.tidemark.ingest.table.StartupMode;
import io.tidemark.ingest.table.TableRef;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class KnownRowsOperatorTest {
    private static final TableRef SHARD = new TableRef("public", "t");

    /** More than one step of a sweep takes. */
    private static final int MANY = 6_000;

    private record ByLog(CaptureSpec capture) implements ServerCapture {
        @Override
        public CaptureMethod method() {
            return CaptureMethod.LOG;
        }

        @Override
        public Follower follower(List<CaptureSpec> tables, FollowerHost host, byte[] position) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void check(Connection connection, Consumer<String> warnings) {}
    }

    private OperatorHarness<Report, Event> harness;
    private Sightings sightings;

    @AfterEach
    void close() throws Exception {
        if (harness != null) {
            harness.close();
        }
    }

    @SuppressWarnings("unchecked") // The operator is that of a stream of reports.
    private OperatorHarness<Report, Event> create(StartupMode startup, RepairRequest reread)
            throws Exception {
        close();
        CaptureSpec capture = Captures.of("t", startup, new PostgresDialect());
        sightings = new Sightings(capture, true);
        DataStream<Report> reports =
                new StreamExecutionEnvironment().fromSequence(0, 0).map(n -> null, Report.TYPE);
        var added =
                (OneInputTransformation<Report, Event>)
                        KnownRowsOperator.after(reports, new ByLog(capture), reread, "t")
                                .getTransformation();
        harness = OperatorHarness.selfKeyed(added.getOperator(), EventSerializer.TYPE);
        return harness;
    }

    /** Takes a snapshot of the ids below this, each with the value 0. */
    private void load(int rows) throws Exception {
        create(StartupMode.INITIAL, RepairRequest.NONE).start(1);
        harness.send(new Report.Snapshot("t", false));
        begin(ScanKind.SNAPSHOT);
        for (int id = 0; id < rows; id++) {
            report(Report.Via.SCAN, id, 0);
        }
        end();
        harness.send(new Report.Snapshot("t", true));
        assertThat(harness.takeOutput()).hasSize(rows + 2);
    }

    private void begin(ScanKind kind) throws Exception {
        harness.send(new Report.ScanStarted("t", SHARD, kind, "it is due", 0, Partitions.NONE));
    }

    private void end() throws Exception {
        harness.send(new Report.ScanEnded("t", SHARD, Partitions.NONE, ""));
    }

    private void report(Report.Via via, int id, @Nullable Object value) throws Exception {
        harness.send(
                new Report.Rows(
                        "t", SHARD, via, sightings.of(SHARD, List.of(Captures.row(id, value)))));
    }

    private List<String> sent() {
        return harness.takeOutput().stream().map(KnownRowsOperatorTest::spell).toList();
    }

    private static String spell(Event event) {
        if (event instanceof Change change) {
            int id = change.row().getInt(0);
            return change.after() == null
                    ? "delete " + id
                    : "%s %d=%d"
                            .formatted(
                                    change.snapshot()
                                            ? "read"
                                            : change.before() == null ? "insert" : "update",
                                    id,
                                    change.row().getInt(1));
        }
        return event instanceof Reject
                ? "reject"
                : event.equals(SplitEvent.snapshot(0, true)) ? "snapshot" : "end";
    }

    @Test
    void aHealSendsOnlyWhatDiffersAndDeletesOnlyAtItsEnd() throws Exception {
        load(3);
        begin(ScanKind.HEAL);
        report(Report.Via.SCAN, 0, 0);
        report(Report.Via.SCAN, 1, 5);
        report(Report.Via.SCAN, 3, 7);
        harness.advance(Duration.ofSeconds(1));
        assertThat(sent()).containsExactly("update 1=5", "insert 3=7");
        end();
        assertThat(sent()).containsExactly("delete 2");
    }

    @ParameterizedTest
    @EnumSource(names = {"LOG", "POLL"})
    void theFollowerWinsOverAnOlderPageAlsoAcrossARestore(Report.Via via) throws Exception {
        load(2);
        begin(ScanKind.AUDIT);
        report(via, 0, 9);
        report(via, 1, null);
        report(via, 2, 9);
        assertThat(sent()).hasSize(3);
        harness.restore(harness.checkpoint(), 1);
        report(Report.Via.SCAN, 0, 0);
        report(Report.Via.SCAN, 1, 0);
        end();
        assertThat(sent()).isEmpty();
    }

    @Test
    void aScanThatStartsOverForgetsWhatItHadMet() throws Exception {
        load(2);
        begin(ScanKind.AUDIT);
        report(Report.Via.SCAN, 0, 0);
        report(Report.Via.SCAN, 1, 0);
        begin(ScanKind.HEAL);
        report(Report.Via.SCAN, 1, 4);
        end();
        assertThat(sent()).containsExactly("update 1=4", "delete 0");
    }

    @Test
    void aSweepGoesOnAfterARestoreAndSparesARowThatHasComeBack() throws Exception {
        load(MANY);
        begin(ScanKind.HEAL);
        end();
        List<String> sent = new ArrayList<>(sent());
        assertThat(sent).hasSizeBetween(1, MANY / 2);
        report(Report.Via.LOG, MANY - 1, 0);
        assertThat(sent()).hasSize(1);
        harness.restore(harness.checkpoint(), 1);
        harness.advance(Duration.ofSeconds(1));
        sent.addAll(sent());
        assertThat(sent)
                .isEqualTo(IntStream.range(0, MANY - 1).mapToObj(id -> "delete " + id).toList());
    }

    @Test
    void aRowThatCannotBeReadIsRejectedOnceAndComesWhenItIsMended() throws Exception {
        load(1);
        List<List<String>> sent = new ArrayList<>();
        for (String value : List.of("many", "many", "3")) {
            begin(ScanKind.AUDIT);
            report(Report.Via.SCAN, 0, value);
            end();
            sent.add(sent());
        }
        assertThat(sent)
                .containsExactly(List.of("reject", "delete 0"), List.of(), List.of("update 0=3"));
    }

    @Test
    void afterLatestAScanMendsOnlyTheRowsThatWereSent() throws Exception {
        create(StartupMode.LATEST, RepairRequest.NONE).start(1);
        harness.send(new Report.Snapshot("t", true));
        report(Report.Via.LOG, 1, 1);
        report(Report.Via.LOG, 2, 1);
        assertThat(sent()).containsExactly("end", "insert 1=1", "insert 2=1");
        begin(ScanKind.HEAL);
        report(Report.Via.SCAN, 0, 5);
        report(Report.Via.SCAN, 1, 5);
        end();
        assertThat(sent()).containsExactly("update 1=5", "delete 2");
    }

    @Test
    void anUpgradeOnlyNotesTheRowsForLaterScans() throws Exception {
        load(0);
        begin(ScanKind.UPGRADE);
        report(Report.Via.SCAN, 0, 0);
        report(Report.Via.SCAN, 1, 0);
        end();
        assertThat(sent()).isEmpty();
        begin(ScanKind.AUDIT);
        report(Report.Via.SCAN, 0, 0);
        end();
        assertThat(sent()).containsExactly("delete 1");
    }

    @Test
    void aFlagSendsEveryRowAgainButASourceThatHasLostItsStateOnlyHeals() throws Exception {
        load(2);
        OperatorHarness.Checkpoint loaded = harness.checkpoint();
        List<List<String>> sent = new ArrayList<>();
        for (RepairRequest reread :
                List.of(new RepairRequest("--resnapshot t", true), RepairRequest.NONE)) {
            create(StartupMode.INITIAL, reread).restore(loaded, 1);
            harness.send(new Report.Snapshot("t", false));
            begin(ScanKind.SNAPSHOT);
            report(Report.Via.SCAN, 0, 0);
            end();
            harness.send(new Report.Snapshot("t", true));
            sent.add(sent());
        }
        assertThat(sent)
                .containsExactly(
                        List.of("snapshot", "read 0=0", "end"), List.of("delete 1", "end"));
    }

    @Test
    void anotherDatabaseIsRefusedAlsoAfterARestore() throws Exception {
        load(0);
        harness.send(new Report.Status("t", new DatabaseIdentity("shop", Set.of("a")), ""));
        harness.restore(harness.checkpoint(), 1);
        assertThatThrownBy(
                        () ->
                                harness.send(
                                        new Report.Status(
                                                "t",
                                                new DatabaseIdentity("shop", Set.of("b")),
                                                "")))
                .hasMessageContainingAll("another database", "--resnapshot t");
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void aHealEndsWithTheTablesRowsWhateverIsLoggedOrRestoredMeanwhile(long seed) throws Exception {
        Random random = new Random(seed);
        load(MANY);
        TreeMap<Integer, Integer> table = new TreeMap<>();
        IntStream.range(0, MANY).forEach(id -> table.put(id, 0));
        Map<Integer, Integer> target = new HashMap<>(table);
        for (int heal = 0; heal < 4; heal++) {
            for (int unlogged = 0; unlogged < 1_000; unlogged++) {
                table.compute(random.nextInt(MANY), (id, old) -> value(random));
            }
            // The last heal's sweep has not ended yet.
            begin(ScanKind.HEAL);
            for (int from = 0; from < MANY; from += 500) {
                int start = from;
                Map<Integer, Integer> page = new TreeMap<>(table.subMap(from, from + 500));
                for (int logged = 0; logged < 40; logged++) {
                    int id =
                            random.nextBoolean()
                                    ? start + random.nextInt(500)
                                    : random.nextInt(MANY);
                    report(Report.Via.LOG, id, table.compute(id, (key, old) -> value(random)));
                }
                if (random.nextInt(4) == 0) {
                    OperatorHarness.Checkpoint saved = harness.checkpoint();
                    applyTo(target);
                    // What is reported behind the checkpoint is lost with the crash.
                    end();
                    harness.restore(saved, 1);
                    harness.takeOutput();
                }
                for (Map.Entry<Integer, Integer> row : page.entrySet()) {
                    report(Report.Via.SCAN, row.getKey(), row.getValue());
                }
                if (random.nextInt(6) == 0) {
                    harness.advance(OperatorHarness.TICK);
                }
            }
            end();
        }
        harness.advance(Duration.ofSeconds(1));
        applyTo(target);
        assertThat(target).isEqualTo(table);
    }

    private static @Nullable Integer value(Random random) {
        return random.nextInt(3) == 0 ? null : random.nextInt(3);
    }

    private void applyTo(Map<Integer, Integer> target) {
        for (Event event : harness.takeOutput()) {
            Change change = (Change) event;
            target.compute(
                    change.row().getInt(0),
                    (id, old) -> change.after() == null ? null : change.row().getInt(1));
        }
    }
}
