package io.tidemark.merge.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.common.json.RowWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/**
 * Loads changes into the stage with COPY. Each load commits by itself, so no transaction stays
 * open.
 */
public final class StageLoader implements AutoCloseable {
    private static final int BUFFER_CHARS = 2 << 20;
    private static final String NULL = "\\N";

    private final Connection connection;
    private final String copy;
    private final String attempt;
    private final TableShape shape;
    private final RowWriter rows;
    private final StringBuilder buffer = new StringBuilder();

    public StageLoader(MergeTarget target, UUID attempt) throws SQLException {
        this.attempt = attempt.toString();
        this.shape = target.shape();
        this.rows = new RowWriter(shape.rowType());
        try (Connection setup = target.database().connect()) {
            this.copy =
                    "COPY "
                            + OwnTables.ensure(setup, target).stage().sql()
                            + " (tidemark_attempt, tidemark_sequence, tidemark_deleted,"
                            + " tidemark_process_ms, tidemark_refusal, "
                            + Sql.quoteAll(target.columns())
                            + ") FROM STDIN";
        }
        this.connection = Sessions.open(target);
    }

    public void add(long sequence, Change change) throws SQLException {
        List<@Nullable String> cells = rows.cells(change.row());
        buffer.append(attempt)
                .append('\t')
                .append(sequence)
                .append('\t')
                .append(change.after() == null)
                .append('\t')
                .append(change.origin().processMs());
        appendCell(refusal(cells, change.after() == null));
        cells.forEach(this::appendCell);
        buffer.append('\n');
        if (buffer.length() >= BUFFER_CHARS) {
            flush();
        }
    }

    /** Why PostgreSQL could not take the row, in the cases that the merge would not notice. */
    private @Nullable String refusal(List<@Nullable String> cells, boolean deleted) {
        for (int i = 0; i < cells.size(); i++) {
            String cell = cells.get(i);
            if (cell == null
                    ? shape.key().contains(i)
                    : cell.indexOf('\0') >= 0 && (!deleted || shape.key().contains(i))) {
                return "column '"
                        + shape.rowType().getFieldNames().get(i)
                        + (cell == null
                                ? "' is in the key, but is NULL"
                                : "' holds a NUL character, which PostgreSQL cannot store");
            }
        }
        return null;
    }

    private void appendCell(@Nullable String cell) {
        buffer.append('\t');
        if (cell == null) {
            buffer.append(NULL);
            return;
        }
        for (int i = 0; i < cell.length(); i++) {
            char c = cell.charAt(i);
            switch (c) {
                case '\\' -> buffer.append("\\\\");
                case '\t' -> buffer.append("\\t");
                case '\n' -> buffer.append("\\n");
                case '\r' -> buffer.append("\\r");
                case '\0' -> buffer.append("\\\\u0000");
                default -> buffer.append(c);
            }
        }
    }

    public void flush() throws SQLException {
        if (buffer.isEmpty()) {
            return;
        }
        byte[] bytes = buffer.toString().getBytes(UTF_8);
        CopyIn load = connection.unwrap(PGConnection.class).getCopyAPI().copyIn(copy);
        load.writeToCopy(bytes, 0, bytes.length);
        load.endCopy();
        buffer.setLength(0);
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
