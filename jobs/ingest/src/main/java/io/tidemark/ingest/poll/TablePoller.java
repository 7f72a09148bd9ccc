package io.tidemark.ingest.poll;

import static java.util.Objects.requireNonNull;

import io.tidemark.ingest.scan.TextRow;
import io.tidemark.ingest.table.CaptureMethod;
import io.tidemark.ingest.table.SourceColumn;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.TableRef;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Consumer;

/** Polls one shard by its strategy, and notices when its cursor no longer holds. */
final class TablePoller {
    private final PollSession session;
    private final SourceTable table;
    private final PollStrategy strategy;
    private boolean started;
    private String storage;
    private boolean cascaded;
    private long nextPollMs;

    TablePoller(PollSession session, SourceTable table, PollPosition position) {
        this.session = session;
        this.table = table;
        this.strategy = strategy(session, table, position.cursor());
        this.started = position.started();
        this.storage = position.storage();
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
        return new PollPosition(table.ref(), started, strategy.cursor(), storage);
    }

    long dueMs() {
        return nextPollMs;
    }

    /** Whether a foreign key changes its rows, and fires no trigger. */
    boolean isCascaded() {
        return cascaded;
    }

    /** Says whether its first scan may begin. */
    boolean start() throws SQLException {
        if (!started) {
            boolean ready = strategy.start();
            storage = storage.isEmpty() ? storage() : storage;
            started = ready;
        }
        return started;
    }

    /** Says whether it has been truncated or replaced, so that its cursor begins again. */
    boolean review() throws SQLException {
        cascaded = session.dialect().hasHiddenCascade(session.connection(), table.ref());
        if (!started) {
            strategy.install();
            return false;
        }
        if (!(storage + " ")
                .startsWith(session.dialect().storage(session.connection(), table.ref()) + " ")) {
            strategy.reinstall();
        }
        strategy.review();
        String now = storage();
        if (now.equals(storage)) {
            return false;
        }
        storage = now;
        strategy.forget();
        return true;
    }

    private String storage() throws SQLException {
        StringBuilder all =
                new StringBuilder(session.dialect().storage(session.connection(), table.ref()));
        for (TableRef own : strategy.ownTables()) {
            all.append(' ').append(session.dialect().storage(session.connection(), own));
        }
        return all.toString();
    }

    void poll(Consumer<List<TextRow>> found) throws SQLException {
        long pauseMs = session.polling().interval().toMillis();
        try {
            pauseMs = strategy.poll(found) ? 0 : pauseMs;
        } finally {
            nextPollMs = System.currentTimeMillis() + pauseMs;
        }
    }

    void peek(Consumer<List<TextRow>> found) throws SQLException {
        strategy.peek(found);
    }

    /** Whether changes may have passed unseen since the last call. */
    boolean lostTrack() {
        return strategy.lostTrack();
    }
}
