package io.tidemark.ingest.poll;

import static java.util.Objects.requireNonNull;

import io.tidemark.ingest.table.Condition;
import io.tidemark.ingest.table.Method;
import io.tidemark.ingest.table.SourceColumn;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.Startup;
import io.tidemark.ingest.table.TableRef;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads one table: a snapshot, then polls, and now and then all rows again for a comparison. One
 * query runs at a time, so a later sighting of a row is never older than an earlier one.
 */
final class TablePoller {
    private static final long START_PAUSE_MS = 100;

    private final Session session;
    private final SourceTable table;
    private final Scan byKey;
    private final @Nullable Finder finder;

    private Bookmark.Phase phase;
    private List<String> scanned;
    private long nextComparisonMs;
    private String storage;
    private long nextPollMs;
    private long lastStepMs;
    private long scanningMs;

    TablePoller(Session session, SourceTable table, Bookmark bookmark) {
        this.session = session;
        this.table = table;
        this.byKey = Scan.of(session, table, table.key());
        this.finder =
                session.capture().startup() == Startup.SNAPSHOT
                        ? null
                        : finder(session, table, bookmark.cursor());
        this.phase = bookmark.phase();
        this.scanned = bookmark.scanned();
        this.nextComparisonMs = bookmark.nextComparisonMs();
        this.storage = bookmark.storage();
        if (phase == Bookmark.Phase.POLLING && nextComparisonMs == Long.MAX_VALUE) {
            // An edit may have turned comparisons on.
            planComparison();
        }
    }

    private static Finder finder(Session session, SourceTable table, Bookmark.Cursor cursor) {
        Polling polling = session.polling();
        if (polling.method() == Method.TRIGGER) {
            return new TriggerFinder(session, table, cursor);
        }
        SourceColumn column = table.column(requireNonNull(polling.column())).orElseThrow();
        return polling.method() == Method.FLAG
                ? new FlagFinder(session, table, column)
                : CursorFinder.of(session, table, column, cursor);
    }

    SourceTable table() {
        return table;
    }

    Bookmark bookmark() {
        return new Bookmark(
                table.ref(),
                phase,
                scanned,
                finder == null ? Bookmark.Cursor.START : finder.cursor(),
                nextComparisonMs,
                storage);
    }

    boolean hasEndedSnapshot() {
        return phase == Bookmark.Phase.POLLING || phase == Bookmark.Phase.COMPARING;
    }

    /**
     * When it has work again. Among tables that have work now, the one that waited longest is
     * first.
     */
    long dueMs() {
        return switch (phase) {
            case NEW -> nextPollMs;
            case SNAPSHOT, COMPARING -> lastStepMs;
            case POLLING ->
                    finder == null ? Long.MAX_VALUE : Math.min(nextPollMs, nextComparisonMs);
        };
    }

    void review() throws SQLException {
        if (finder == null || phase == Bookmark.Phase.NEW) {
            return;
        }
        finder.review();
        String now = storage(finder);
        if (!now.equals(storage)) {
            storage = now;
            finder.forget();
            nextComparisonMs = 0;
        }
        noteLostTrack(finder);
    }

    /**
     * Reads a page or two. With {@code late}, the table is a shard that came after the snapshot.
     */
    void step(boolean late, Consumer<Page> out) throws SQLException {
        lastStepMs = System.currentTimeMillis();
        switch (phase) {
            case NEW -> start(late);
            case SNAPSHOT -> scan(late ? Page.Kind.CHANGES : Page.Kind.SNAPSHOT, out);
            case POLLING, COMPARING -> {
                poll(requireNonNull(finder), out);
                compare(out);
            }
        }
    }

    private String storage(Finder finder) throws SQLException {
        StringBuilder all =
                new StringBuilder(session.dialect().storage(session.connection(), table.ref()));
        for (TableRef own : finder.ownTables()) {
            all.append(' ').append(session.dialect().storage(session.connection(), own));
        }
        return all.toString();
    }

    private void start(boolean late) throws SQLException {
        if (finder != null) {
            boolean ready = finder.start();
            storage = storage.isEmpty() ? storage(finder) : storage;
            if (!ready) {
                nextPollMs = lastStepMs + START_PAUSE_MS;
                return;
            }
        }
        phase = Bookmark.Phase.SNAPSHOT;
        if (session.capture().startup() == Startup.LATEST && !late) {
            endScan();
        }
    }

    private void poll(Finder finder, Consumer<Page> out) throws SQLException {
        if (lastStepMs < nextPollMs) {
            return;
        }
        try {
            boolean more = finder.poll(rows -> send(Page.Kind.CHANGES, rows, out));
            nextPollMs =
                    System.currentTimeMillis()
                            + (more ? 0 : session.polling().interval().toMillis());
        } finally {
            noteLostTrack(finder);
        }
    }

    private void noteLostTrack(Finder finder) {
        if (finder.lostTrack()) {
            nextComparisonMs = 0;
        }
    }

    private void compare(Consumer<Page> out) throws SQLException {
        if (phase == Bookmark.Phase.POLLING && lastStepMs >= nextComparisonMs) {
            phase = Bookmark.Phase.COMPARING;
            nextComparisonMs = Long.MAX_VALUE;
            out.accept(Page.news(Page.Kind.COMPARISON_STARTED, table.ref()));
        }
        if (phase == Bookmark.Phase.COMPARING) {
            scan(Page.Kind.COMPARISON, out);
            if (phase == Bookmark.Phase.POLLING) {
                out.accept(Page.news(Page.Kind.COMPARISON_ENDED, table.ref()));
            }
        }
    }

    private void scan(Page.Kind kind, Consumer<Page> out) throws SQLException {
        long startMs = System.currentTimeMillis();
        Scan.Result page = byKey.page(Condition.ALWAYS, scanned);
        byKey.demandUniqueKeys(page);
        send(kind, page.sightings(), out);
        scanningMs += System.currentTimeMillis() - startMs;
        if (page.more()) {
            scanned = page.end();
        } else {
            endScan();
        }
    }

    private void endScan() {
        phase = Bookmark.Phase.POLLING;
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

    private void send(Page.Kind kind, List<Sighting> rows, Consumer<Page> out) {
        if (!rows.isEmpty()) {
            out.accept(Page.of(kind, table.ref(), rows));
        }
    }
}
