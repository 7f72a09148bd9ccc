package io.tidemark.ingest.poll;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.ingest.scan.KeysetScan;
import io.tidemark.ingest.scan.TextRow;
import io.tidemark.ingest.table.CaptureDialect;
import io.tidemark.ingest.table.Condition;
import io.tidemark.ingest.table.SourceColumn;
import io.tidemark.ingest.table.SourceTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Finds rows by a flag that their writers set. It resets a flag only when the row still is as it
 * was last sent, and when no restore can take that back. A restored job simply reads the flags
 * again.
 */
final class FlagPollStrategy implements PollStrategy {
    /** Further rows are sent too, but their flags wait for a later pass. */
    private static final int MOST_REMEMBERED = 300_000;

    private static final int KEYS_PER_UPDATE = 500;

    /**
     * A row's hash, the batch that first sent those values, and the last pass that read the row.
     */
    private record Sent(long digest, long batch, long pass) {}

    private final PollSession session;
    private final SourceTable table;
    private final SourceColumn flag;
    private final KeysetScan scan;
    private final Condition pending;
    private final Map<Bytes, Sent> sent = new HashMap<>();
    private List<String> scanned = List.of();
    private long pass;

    FlagPollStrategy(PollSession session, SourceTable table, SourceColumn flag) {
        this.session = session;
        this.table = table;
        this.flag = flag;
        this.scan = KeysetScan.of(session.capture(), table, table.key());
        this.pending =
                KeysetScan.Term.of("t", flag, session.dialect())
                        .is("=", session.polling().flagPending());
    }

    @Override
    public boolean start() {
        return true;
    }

    @Override
    public boolean poll(Consumer<List<TextRow>> found) throws SQLException {
        KeysetScan.Page page = scan.page(session::connection, pending, scanned);
        found.accept(page.rows());
        page.rows().forEach(this::remember);
        List<KeysetScan.Line> stored = storedOf(page.lines());
        for (int from = 0; from < stored.size(); from += KEYS_PER_UPDATE) {
            reset(stored.subList(from, Math.min(from + KEYS_PER_UPDATE, stored.size())));
        }
        if (page.more()) {
            scanned = page.end();
        } else {
            scanned = List.of();
            sent.values().removeIf(row -> row.pass() < pass);
            pass++;
        }
        return page.more();
    }

    private void remember(TextRow row) {
        Bytes key = keyOf(row);
        long digest = row.digest();
        Sent before = sent.get(key);
        if (before != null || sent.size() < MOST_REMEMBERED) {
            sent.put(
                    key,
                    new Sent(
                            digest,
                            before != null && before.digest() == digest
                                    ? before.batch()
                                    : session.batchNumber(),
                            pass));
        }
    }

    private List<KeysetScan.Line> storedOf(List<KeysetScan.Line> rows) {
        return rows.stream().filter(row -> isStored(row.row())).toList();
    }

    private boolean isStored(TextRow row) {
        Sent last = sent.get(keyOf(row));
        return last != null
                && last.batch() <= session.stored().number()
                && last.digest() == row.digest();
    }

    private Bytes keyOf(TextRow row) {
        ByteWriter key = new ByteWriter();
        session.capture()
                .shape()
                .key()
                .forEach(column -> key.writeText(requireNonNull(row.cells().get(column))));
        return new Bytes(key.toArray());
    }

    /**
     * Reads the rows again under locks. If this fails, its connection is closed, which rolls back.
     */
    private void reset(List<KeysetScan.Line> rows) throws SQLException {
        Connection connection = session.connection();
        session.dialect().begin(connection);
        List<KeysetScan.Line> unchanged =
                storedOf(scan.lock(connection, keysOf(rows).and(pending)));
        if (!unchanged.isEmpty()) {
            update(keysOf(unchanged));
        }
        connection.setAutoCommit(true);
        unchanged.forEach(line -> sent.remove(keyOf(line.row())));
    }

    private Condition keysOf(List<KeysetScan.Line> rows) {
        String key = table.key().stream().map(SourceColumn::bind).collect(joining(", ", "(", ")"));
        return new Condition(
                "(%s) IN (%s)"
                        .formatted(
                                session.dialect().list(table.key()),
                                String.join(", ", Collections.nCopies(rows.size(), key))),
                rows.stream().flatMap(row -> row.position().stream()).toList());
    }

    private void update(Condition keys) throws SQLException {
        CaptureDialect dialect = session.dialect();
        String keptStamps =
                dialect.stampedColumns(session.connection(), table.ref()).stream()
                        .map(dialect::quote)
                        .map(name -> ", " + name + " = " + name)
                        .collect(joining());
        Sql.execute(
                session.connection(),
                "UPDATE %s SET %s = %s%s WHERE %s"
                        .formatted(
                                dialect.sql(table.ref()),
                                dialect.quote(flag.name()),
                                flag.bind(),
                                keptStamps,
                                keys.sql()),
                Stream.concat(Stream.of(session.polling().flagDone()), keys.values().stream())
                        .toArray());
    }
}
