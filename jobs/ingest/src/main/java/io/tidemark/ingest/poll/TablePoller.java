package io.tidemark.ingest.poll;

import static java.util.Objects.requireNonNull;

import io.tidemark.ingest.table.CaptureMethod;
import io.tidemark.ingest.table.Condition;
import io.tidemark.ingest.table.SourceColumn;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.StartupMode;
import io.tidemark.ingest.table.TableRef;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads one table: a snapshot, then polls, and now and then all rows again for a comparison. One
 * query runs at a time, so a later read of a row is never older than an earlier one.
 */
final class TablePoller {
    private static final long START_PAUSE_MS = 100;

    private final PollSession session;
    private final SourceTable table;
    private final KeysetScan byKey;
    private final @Nullable PollStrategy strategy;

    private PollPosition.Phase phase;
    private List<String> scanned;
    private long nextComparisonMs;
    private String storage;
    private long nextPollMs;
    private long lastReadMs;
    private long scanningMs;

    TablePoller(PollSession session, SourceTable table, PollPosition position) {
        this.session = session;
        this.table = table;
        this.byKey = KeysetScan.of(session, table, table.key());
        this.strategy =
                session.capture().startup() == StartupMode.SNAPSHOT
                        ? null
                        : strategy(session, table, position.cursor());
        this.phase = position.phase();
        this.scanned = position.scanned();
        this.nextComparisonMs = position.nextComparisonMs();
        this.storage = position.storage();
        if (phase == PollPosition.Phase.POLLING && nextComparisonMs == Long.MAX_VALUE) {
            // An edit may have turned comparisons on.
            planComparison();
        }
    }

    private static PollStrategy strategy(
            PollSession session, SourceTable table, PollPosition.Cursor cursor) {
        PollSpec polling = session.polling();
        if (polling.method() == CaptureMethod.TRIGGER) {
            return new TriggerPollStrategy(session, table, cursor);
        }
        SourceColumn column = table.column(requireNonNull(polling.column())).orElseThrow();
        return polling.method() == CaptureMethod.FLAG
                ? new FlagPollStrategy(session, table, column)
                : CursorPollStrategy.of(session, table, column, cursor);
    }

    SourceTable table() {
        return table;
    }

    PollPosition position() {
        return new PollPosition(
                table.ref(),
                phase,
                scanned,
                strategy == null ? PollPosition.Cursor.START : strategy.cursor(),
                nextComparisonMs,
                storage);
    }

    boolean hasEndedSnapshot() {
        return phase == PollPosition.Phase.POLLING || phase == PollPosition.Phase.COMPARING;
    }

    /** When the table next has work. The table with the earliest time is polled first. */
    long dueMs() {
        return switch (phase) {
            case NEW -> nextPollMs;
            case SNAPSHOT, COMPARING -> lastReadMs;
            case POLLING ->
                    strategy == null ? Long.MAX_VALUE : Math.min(nextPollMs, nextComparisonMs);
        };
    }

    void review() throws SQLException {
        if (strategy == null || phase == PollPosition.Phase.NEW) {
            return;
        }
        strategy.review();
        String now = storage(strategy);
        if (!now.equals(storage)) {
            storage = now;
            strategy.forget();
            nextComparisonMs = 0;
        }
        noteLostTrack(strategy);
    }

    /** Reads a page or two. {@code late} means a shard that appeared after the snapshot. */
    void readNext(boolean late, Consumer<PolledPage> out) throws SQLException {
        lastReadMs = System.currentTimeMillis();
        switch (phase) {
            case NEW -> start(late);
            case SNAPSHOT -> scan(late ? PolledPage.Kind.CHANGES : PolledPage.Kind.SNAPSHOT, out);
            case POLLING, COMPARING -> {
                poll(requireNonNull(strategy), out);
                compare(out);
            }
        }
    }

    private String storage(PollStrategy strategy) throws SQLException {
        StringBuilder all =
                new StringBuilder(session.dialect().storage(session.connection(), table.ref()));
        for (TableRef own : strategy.ownTables()) {
            all.append(' ').append(session.dialect().storage(session.connection(), own));
        }
        return all.toString();
    }

    private void start(boolean late) throws SQLException {
        if (strategy != null) {
            boolean ready = strategy.start();
            storage = storage.isEmpty() ? storage(strategy) : storage;
            if (!ready) {
                nextPollMs = lastReadMs + START_PAUSE_MS;
                return;
            }
        }
        phase = PollPosition.Phase.SNAPSHOT;
        if (session.capture().startup() == StartupMode.LATEST && !late) {
            endScan();
        } else {
            session.capture().log("the snapshot of " + table.ref() + " starts");
        }
    }

    private void poll(PollStrategy strategy, Consumer<PolledPage> out) throws SQLException {
        if (lastReadMs < nextPollMs) {
            return;
        }
        try {
            boolean more = strategy.poll(rows -> send(PolledPage.Kind.CHANGES, rows, out));
            nextPollMs =
                    System.currentTimeMillis()
                            + (more ? 0 : session.polling().interval().toMillis());
        } finally {
            noteLostTrack(strategy);
        }
    }

    private void noteLostTrack(PollStrategy strategy) {
        if (strategy.lostTrack()) {
            nextComparisonMs = 0;
        }
    }

    private void compare(Consumer<PolledPage> out) throws SQLException {
        if (phase == PollPosition.Phase.POLLING && lastReadMs >= nextComparisonMs) {
            phase = PollPosition.Phase.COMPARING;
            nextComparisonMs = Long.MAX_VALUE;
            out.accept(PolledPage.event(PolledPage.Kind.COMPARISON_STARTED, table.ref()));
        }
        if (phase == PollPosition.Phase.COMPARING) {
            scan(PolledPage.Kind.COMPARISON, out);
            if (phase == PollPosition.Phase.POLLING) {
                out.accept(PolledPage.event(PolledPage.Kind.COMPARISON_ENDED, table.ref()));
            }
        }
    }

    private void scan(PolledPage.Kind kind, Consumer<PolledPage> out) throws SQLException {
        long startMs = System.currentTimeMillis();
        KeysetScan.Result page = byKey.page(Condition.ALWAYS, scanned);
        byKey.demandUniqueKeys(page);
        send(kind, page.polledRows(), out);
        scanningMs += System.currentTimeMillis() - startMs;
        if (page.more()) {
            scanned = page.end();
        } else {
            if (phase == PollPosition.Phase.SNAPSHOT) {
                session.capture()
                        .log(
                                "the snapshot of %s has ended, after %d ms of queries"
                                        .formatted(table.ref(), scanningMs));
            }
            endScan();
        }
    }

    private void endScan() {
        phase = PollPosition.Phase.POLLING;
        scanned = List.of();
        planComparison();
        scanningMs = 0;
    }

    private void planComparison() {
        nextComparisonMs =
                Math.min(
                        nextComparisonMs,
                        session.polling().nextComparisonMs(System.currentTimeMillis(), scanningMs));
    }

    private void send(PolledPage.Kind kind, List<PolledRow> rows, Consumer<PolledPage> out) {
        if (!rows.isEmpty()) {
            out.accept(PolledPage.of(kind, table.ref(), rows));
        }
    }
}
