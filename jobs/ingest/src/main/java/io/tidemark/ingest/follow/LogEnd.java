package io.tidemark.ingest.follow;

import java.sql.SQLException;

/** Where the log ends, asked once for all tables of a review, and only if one needs it. */
final class LogEnd {
    private final Follower follower;
    private long offset = -1;

    LogEnd(Follower follower) {
        this.follower = follower;
    }

    long get() throws SQLException {
        if (offset < 0) {
            offset = follower.end();
        }
        return offset;
    }
}
