package io.tidemark.ingest.cdc.postgres;

import io.tidemark.common.jdbc.Database;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.common.runtime.QuietClose;
import io.tidemark.ingest.cdc.DatabaseLog;
import io.tidemark.ingest.cdc.LogNote;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import org.apache.flink.api.common.time.Deadline;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyDual;

/**
 * Streams a slot, by PostgreSQL's replication protocol. The driver's own stream would confirm each
 * keep-alive's position, and so, inside a long transaction, commits that no checkpoint holds.
 */
final class WalReader implements DatabaseLog.Reader {
    private static final byte KEEP_ALIVE = 'k';
    private static final byte DATA = 'w';
    private static final byte STATUS = 'r';

    /** The message's kind, two positions and a time. */
    private static final int DATA_HEADER = 1 + 3 * Long.BYTES;

    private static final int STATUS_BYTES = 2 + 4 * Long.BYTES;
    private static final Duration STATUS_PERIOD = Duration.ofSeconds(1);
    private static final int BYTES_PER_POLL = 256 << 10;
    private static final long PAUSE_MS = 50;

    /** A log that has had no change for so long is polled four times less often. */
    private static final Duration QUIET = Duration.ofSeconds(10);

    private final WalPosition from;
    private final LongSupplier releasedLsn;
    private final Connection connection;
    private final CopyDual stream;
    private final PgOutput output;
    private Deadline nextStatus = Deadline.now();
    private Deadline quietFrom = Deadline.fromNow(QUIET);
    private long receivedLsn;

    /** It starts where the slot stands. While {@code releasedLsn} is zero, the slot stays there. */
    WalReader(Database database, WalPosition from, LongSupplier releasedLsn) throws SQLException {
        this.from = from;
        this.releasedLsn = releasedLsn;
        connection =
                database.connect(
                        Map.of(
                                "replication",
                                "database",
                                "assumeMinServerVersion",
                                "10",
                                "preferQueryMode",
                                "simple"));
        try {
            Sql.execute(
                    connection,
                    "SET TimeZone = 'UTC'; SET extra_float_digits = 3; SET bytea_output = 'hex';"
                            + " SET IntervalStyle = 'postgres'; SET lc_monetary = 'C'");
            Map<Integer, String> types = new HashMap<>();
            // The server announces the types from this id on.
            Sql.list(
                            connection,
                            "SELECT oid::int, typname FROM pg_type WHERE oid < 10000",
                            row -> Map.entry(row.getInt(1), row.getString(2)))
                    .forEach(type -> types.put(type.getKey(), type.getValue()));
            output = new PgOutput(from, types);
            stream =
                    connection
                            .unwrap(PGConnection.class)
                            .getCopyAPI()
                            .copyDual(
                                    "START_REPLICATION SLOT %s LOGICAL 0/0 (proto_version '1', publication_names '%1$s')"
                                            .formatted(Sql.quote(from.slot())));
        } catch (SQLException e) {
            close();
            throw e;
        }
    }

    @Override
    public List<LogNote> poll() throws SQLException, IOException {
        List<LogNote> notes = new ArrayList<>();
        long bytes = 0;
        boolean sawChange = false;
        while (bytes < BYTES_PER_POLL) {
            byte[] message = stream.isActive() ? stream.readFromCopy(false) : null;
            if (message == null) {
                break;
            }
            ByteBuffer fields = ByteBuffer.wrap(message);
            long lsn = fields.getLong(1);
            receivedLsn = Math.max(receivedLsn, lsn);
            bytes += message.length;
            if (message[0] == DATA) {
                sawChange = true;
                output.read(fields.position(DATA_HEADER), lsn, notes::add);
            } else if (message[0] == KEEP_ALIVE && !output.isInTransaction()) {
                notes.add(new LogNote.Commit(from.at(lsn)));
            }
            if (message[0] == KEEP_ALIVE && message[message.length - 1] != 0) {
                sendStatus();
            }
        }
        if (sawChange) {
            quietFrom = Deadline.fromNow(QUIET);
        }
        if (bytes > 0) {
            notes.add(new LogNote.Size(bytes));
        } else if (!stream.isActive()) {
            throw new IOException("The connection to PostgreSQL's log was lost.");
        }
        if (nextStatus.isOverdue() && stream.isActive()) {
            sendStatus();
        }
        return notes;
    }

    /**
     * Says what was received, what is stored and what is applied. The time only serves the server's
     * statistics.
     */
    private void sendStatus() throws SQLException {
        long released = releasedLsn.getAsLong();
        ByteBuffer status =
                ByteBuffer.allocate(STATUS_BYTES)
                        .put(STATUS)
                        .putLong(receivedLsn)
                        .putLong(released)
                        .putLong(released)
                        .putLong(PgOutput.microsOf(Instant.now()))
                        // Asks for a keep-alive, which tells how far the log has been read.
                        .put((byte) 1);
        stream.writeToCopy(status.array(), 0, STATUS_BYTES);
        stream.flushCopy();
        nextStatus = Deadline.fromNow(STATUS_PERIOD);
    }

    @Override
    public long pauseMs() {
        return quietFrom.hasTimeLeft() ? PAUSE_MS : 4 * PAUSE_MS;
    }

    @Override
    public void close() {
        // A polite end would first take all that the server has sent.
        QuietClose.of(() -> connection.abort(Runnable::run));
    }
}
