package io.tidemark.ingest.follow;

import io.tidemark.common.error.Position;
import io.tidemark.ingest.table.CaptureMethod;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.TableRef;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A whole database that is read once, and not followed.
 *
 * @param checks if only those tables are to be read that a log could follow, that log
 */
public record StillDatabase(CaptureSpec capture, @Nullable ServerCapture checks)
        implements ServerCapture {
    @Override
    public CaptureMethod method() {
        return CaptureMethod.LOG;
    }

    @Override
    public Follower follower(List<CaptureSpec> tables, FollowerHost host, byte[] position) {
        return new NoFollower();
    }

    @Override
    public void check(Connection connection, Consumer<String> warnings) {}

    @Override
    public void checkTables(Connection connection, List<SourceTable> tables) throws SQLException {
        if (checks != null) {
            checks.checkTables(connection, tables);
        }
    }

    private static final class NoFollower implements Follower {
        private static final long PAUSE_MS = 1_000;

        private boolean open;

        @Override
        public List<SourceTable> review(CaptureSpec capture) {
            throw new IllegalStateException("A whole database has no declared table.");
        }

        @Override
        public boolean isOpen() {
            return open;
        }

        @Override
        public boolean open() {
            open = true;
            return true;
        }

        @Override
        public long poll() {
            return PAUSE_MS;
        }

        @Override
        public long auditPauseMs(CaptureSpec capture, TableRef shard, long scanMs) {
            return Long.MAX_VALUE;
        }

        @Override
        public Position position() {
            return () -> new byte[0];
        }

        @Override
        public int trail() {
            return 0;
        }

        @Override
        public void release(Position position) {}

        @Override
        public void close() {
            open = false;
        }
    }
}
