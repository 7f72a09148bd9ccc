package io.tidemark.ingest.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.change.Change;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.ingest.follow.FollowerHost;
import io.tidemark.ingest.follow.Report;
import io.tidemark.ingest.scan.Connections;
import io.tidemark.ingest.scan.Sighting;
import io.tidemark.ingest.table.CaptureDialect;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.Captures;
import io.tidemark.ingest.table.StartupMode;
import io.tidemark.ingest.table.TableRef;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TransactionsTest {
    /** So many changes of one transaction wait for its commit. */
    private static final int MOST_CHANGES = 50_000;

    private record Lsn(long offset) implements LogPosition {
        @Override
        public void write(ByteWriter out) {
            out.writeLong(offset);
        }
    }

    /** What a checkpoint would hold. */
    private record Saved(DatabaseLog.Progress progress, int sent) {}

    private final List<String> sent = new ArrayList<>();
    private final List<String> scans = new ArrayList<>();
    private final List<Saved> checkpoints = new ArrayList<>();
    private final Connections connections = new Connections();
    private DatabaseLog.Progress progress = new DatabaseLog.Progress(new Lsn(0), Map.of());
    private boolean deferrable;
    private Transactions transactions;

    @AfterEach
    void close() throws IOException {
        if (transactions != null) {
            transactions.close();
        }
    }

    private static <T> T fake(Class<T> type, InvocationHandler calls) {
        return type.cast(
                Proxy.newProxyInstance(
                        TransactionsTest.class.getClassLoader(),
                        new Class<?>[] {type},
                        (proxy, method, arguments) ->
                                switch (method.getName()) {
                                    case "hashCode" -> System.identityHashCode(proxy);
                                    case "equals" -> proxy == arguments[0];
                                    default -> calls.invoke(proxy, method, arguments);
                                }));
    }

    private final class Host implements FollowerHost {
        @Override
        public Connections connections() {
            return connections;
        }

        @Override
        public void send(CaptureSpec capture, TableRef shard, Report.Via via, List<Sighting> rows) {
            for (Sighting row : rows) {
                Change change = (Change) row.events().get(0);
                sent.add(
                        capture.shape().name()
                                + ":"
                                + change.row().getInt(0)
                                + (row.gone() ? " gone" : "=" + change.row().getInt(1)));
            }
        }

        @Override
        public @Nullable CaptureSpec tableIn(CaptureSpec database, TableRef table) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void altered(
                CaptureSpec database, TableRef table, Map<String, String> newNames, long offset) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void endBatch() {
            checkpoints.add(new Saved(progress, sent.size()));
        }

        @Override
        public void heal(CaptureSpec capture, @Nullable TableRef shard, String cause) {
            scans.add("heal " + capture.shape().name());
        }

        @Override
        public void lose(CaptureSpec capture, @Nullable TableRef shard, String cause) {
            scans.add("lose " + capture.shape().name());
        }

        @Override
        public boolean isStopped(CaptureSpec capture) {
            return false;
        }

        @Override
        public boolean isLoading(CaptureSpec capture, TableRef shard) {
            return false;
        }

        @Override
        public void stop(CaptureSpec capture, NonRecoverableException cause) {
            throw cause;
        }

        @Override
        public void warn(CaptureSpec capture, String warning) {
            throw new AssertionError(warning);
        }
    }

    /**
     * Opens the log at the last progress, for the declared tables "a", "b", and "[ab]", which reads
     * both.
     */
    private void open(long until) throws Exception {
        close();
        Connection connection = fake(Connection.class, (proxy, method, arguments) -> false);
        CaptureDialect dialect =
                fake(
                        CaptureDialect.class,
                        (proxy, method, arguments) ->
                                switch (method.getName()) {
                                    case "connect" -> connection;
                                    case "defaultNamespace" -> "public";
                                    default -> null;
                                });
        List<CaptureSpec> captures =
                Stream.of("a", "b", "[ab]")
                        .map(table -> Captures.of(table, StartupMode.INITIAL, dialect))
                        .toList();
        transactions =
                new Transactions(
                        fake(DatabaseLog.class, (proxy, method, arguments) -> deferrable),
                        captures,
                        new Host(),
                        new IdentityHashMap<>(),
                        progress,
                        until,
                        next -> progress = next);
    }

    private void take(LogNote... records) throws Exception {
        for (LogNote record : records) {
            transactions.take(record);
        }
    }

    private static LogNote begin(long commit) {
        return new LogNote.Begin(commit, commit);
    }

    private static LogNote commit(long end) {
        return new LogNote.Commit(new Lsn(end));
    }

    private static LogNote truncate(String table) {
        return new LogNote.Unlogged(new TableRef("public", table), "it was truncated", false);
    }

    private static LogNote insert(String table, int id, int v) {
        return change("c", table, id, v);
    }

    private static LogNote change(String op, String table, int id, int v) {
        List<String> row = List.of(String.valueOf(id), String.valueOf(v));
        return new TupleChange(
                new TupleChange.Relation(
                        new TableRef("public", table), List.of("id", "v"), List.of("int4", "int4")),
                1,
                1,
                false,
                op.equals("d") ? row : null,
                op.equals("d") ? null : row,
                Set.of());
    }

    @Test
    void aTransactionIsSentAtItsCommitInItsOrderToEachTableThatReadsIt() throws Exception {
        open(Long.MAX_VALUE);
        take(
                begin(10),
                insert("a", 1, 1),
                insert("other", 9, 9),
                insert("b", 2, 2),
                change("d", "a", 1, 1));
        assertThat(sent).isEmpty();
        assertThat(progress.position().offset()).isZero();
        take(commit(11));
        assertThat(sent)
                .containsExactly(
                        "a:1=1", "[ab]:1=1", "b:2=2", "[ab]:2=2", "a:1 gone", "[ab]:1 gone");
        assertThat(progress).isEqualTo(new DatabaseLog.Progress(new Lsn(11), Map.of()));
        assertThat(checkpoints).isEmpty();
    }

    @Test
    void whatASlotRepeatsIsNeitherSentNorHealedAgain() throws Exception {
        progress = new DatabaseLog.Progress(new Lsn(11), Map.of());
        open(Long.MAX_VALUE);
        take(commit(5), begin(10), insert("a", 1, 1), truncate("a"), commit(11));
        assertThat(progress.position().offset()).isEqualTo(11);
        take(begin(11), insert("b", 2, 2), truncate("b"), commit(12));
        assertThat(sent).containsExactly("b:2=2", "[ab]:2=2");
        assertThat(scans).containsExactly("heal b", "heal [ab]");
    }

    @Test
    void aFormerLogEndsWhereTheSharedOneStartsAndCannotBeHealed() throws Exception {
        open(20);
        take(begin(10), insert("a", 1, 1), truncate("a"), commit(11));
        assertThat(transactions.haveEnded()).isFalse();
        take(begin(20), insert("a", 2, 2), commit(21));
        assertThat(transactions.haveEnded()).isTrue();
        assertThat(sent).containsExactly("a:1=1", "[ab]:1=1");
        assertThat(scans).containsExactly("lose a", "lose [ab]");
    }

    @Test
    void aDeferrableKeyNeverHasTwoRows() throws Exception {
        deferrable = true;
        open(Long.MAX_VALUE);
        // UPDATE a SET id = id + 1, over the rows 1=10 and 2=20.
        take(
                begin(10),
                change("d", "a", 1, 10),
                insert("a", 2, 10),
                change("d", "a", 2, 20),
                insert("a", 3, 20),
                commit(11));
        assertThat(sent)
                .filteredOn(row -> row.startsWith("a"))
                .containsExactly("a:1 gone", "a:2=10", "a:3=20");
    }

    @Test
    void aTransactionIsCutOnlyPastItsLimit() throws Exception {
        open(Long.MAX_VALUE);
        take(begin(10));
        for (int id = 0; id < MOST_CHANGES / 2; id++) {
            take(insert("a", id, 0));
        }
        assertThat(sent).isEmpty();
        take(insert("a", -1, 0));
        assertThat(checkpoints).extracting(Saved::sent).containsExactly(MOST_CHANGES);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void aRestoreInsideALargeTransactionSendsEachChangeOnce(long seed) throws Exception {
        Random random = new Random(seed);
        List<LogNote> log = new ArrayList<>();
        List<String> expected = new ArrayList<>();
        for (int lsn = 10; lsn <= 200; lsn += 10) {
            log.add(begin(lsn));
            for (int left = random.nextInt(30); left > 0; left--) {
                String table = random.nextBoolean() ? "a" : "b";
                int id = expected.size();
                if (random.nextInt(3) == 0) {
                    log.add(new LogNote.Size(10 << 20));
                }
                log.add(insert(table, id, lsn));
                expected.add(table + ":" + id + "=" + lsn);
                expected.add("[ab]:" + id + "=" + lsn);
            }
            log.add(commit(lsn + 1));
        }
        int restores = 0;
        open(Long.MAX_VALUE);
        for (int next = 0; next < log.size(); ) {
            take(log.get(next++));
            if (!checkpoints.isEmpty() && restores < 40 && random.nextInt(10) == 0) {
                Saved last = checkpoints.get(checkpoints.size() - 1);
                checkpoints.clear();
                progress = last.progress();
                sent.subList(last.sent(), sent.size()).clear();
                open(Long.MAX_VALUE);
                restores++;
                next = 0;
                // The server says that it has got this far, before it sends the transaction again.
                while (!(log.get(next) instanceof LogNote.Begin begin
                        && begin.commitOffset() >= progress.position().offset())) {
                    take(log.get(next++));
                }
                take(commit(progress.position().offset() / 10 * 10 + 5));
            }
        }
        assertThat(restores).isGreaterThan(5);
        assertThat(sent).isEqualTo(expected);
    }
}
