package io.tidemark.ingest.poll;

import static java.util.stream.Collectors.joining;

import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.ingest.table.CaptureDialect;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.Condition;
import io.tidemark.ingest.table.SourceColumn;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.TableChecks;
import io.tidemark.ingest.table.TableRef;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads rows page by page in the order of some columns, each page from where the last one ended. No
 * transaction stays open in between. The captured table is {@code t} in its queries.
 */
final class KeysetScan {
    private static final int MOST_ROWS = 10_000;
    private static final int FIRST_ROWS = 64;

    /** Pages are sized by the rows before them, to hold about this many characters. */
    private static final int PAGE_CHARS = 2 << 20;

    /** A column under the alias of its table. */
    record Term(String sql, SourceColumn column) {
        static Term of(String alias, SourceColumn column, CaptureDialect dialect) {
            return new Term(alias + "." + dialect.quote(column.name()), column);
        }

        Condition is(String operator, String value) {
            return Condition.of(sql + " " + operator + " " + column.bind(), value);
        }

        String select() {
            return column.select().apply(sql);
        }
    }

    /** A row, with the values of the order's columns and of the extra ones. */
    record Line(PolledRow polledRow, List<String> position, List<@Nullable String> extras) {}

    record Result(List<Line> lines, boolean more) {
        List<PolledRow> polledRows() {
            return lines.stream().map(Line::polledRow).toList();
        }

        List<String> end() {
            return lines.get(lines.size() - 1).position();
        }
    }

    private final PollSession session;
    private final TableRef table;
    private final List<Term> order;
    private final int cellCount;
    private final boolean softDeletes;
    private final String select;
    private final String orderBy;
    private int pageRows = FIRST_ROWS;

    KeysetScan(
            PollSession session,
            SourceTable table,
            String from,
            List<Term> order,
            List<Term> extras) {
        Optional<SourceColumn> softDelete =
                Optional.ofNullable(session.capture().softDeleteColumn()).flatMap(table::column);
        this.session = session;
        this.table = table.ref();
        this.order = order;
        this.cellCount = table.declared().size();
        this.softDeletes = softDelete.isPresent();
        this.select =
                Stream.of(
                                terms(session, table.declared()),
                                order,
                                terms(session, softDelete.stream().toList()),
                                extras)
                        .flatMap(List::stream)
                        .map(Term::select)
                        .collect(joining(", ", "SELECT ", " FROM " + from));
        this.orderBy = order.stream().map(Term::sql).collect(joining(", ", " ORDER BY ", ""));
    }

    /** A scan of the captured table alone. */
    static KeysetScan of(PollSession session, SourceTable table, List<SourceColumn> order) {
        return new KeysetScan(
                session,
                table,
                session.dialect().sql(table.ref()) + " t",
                terms(session, order),
                List.of());
    }

    static List<Term> terms(PollSession session, List<SourceColumn> columns) {
        return columns.stream().map(column -> Term.of("t", column, session.dialect())).toList();
    }

    List<Term> order() {
        return order;
    }

    /** Locks the rows of some keys and reads them, but for those that others have locked. */
    List<Line> lock(Condition keys) throws SQLException {
        return Sql.list(
                session.connection(),
                select + session.dialect().lockOrSkip(keys.sql()),
                this::line,
                keys.values().toArray());
    }

    Condition after(List<String> position) {
        List<Term> terms = order.subList(0, position.size());
        return position.isEmpty()
                ? Condition.ALWAYS
                : session.dialect()
                        .after(
                                terms.stream().map(Term::sql).toList(),
                                terms.stream().map(term -> term.column().bind()).toList(),
                                position);
    }

    /** The rows behind a position, which may name only the first columns of the order, or none. */
    Result page(Condition where, List<String> after) throws SQLException {
        Condition all = where.and(after(after));
        List<Line> lines =
                Sql.list(
                        session.connection(),
                        select + " WHERE " + all.sql() + orderBy + " LIMIT " + pageRows,
                        this::line,
                        all.values().toArray());
        // After the query, since a policy may have come just before it.
        new TableChecks(session.capture(), session.connection()).demandAllRows(table);
        boolean more = lines.size() == pageRows;
        if (!lines.isEmpty()) {
            long chars =
                    lines.stream()
                            .flatMap(line -> line.polledRow().cells().stream())
                            .mapToLong(cell -> cell == null ? 1 : cell.length() + 8)
                            .sum();
            long fitting = Math.max(1, PAGE_CHARS * (long) lines.size() / chars);
            pageRows = (int) Math.min(fitting, more ? Math.min(4 * pageRows, MOST_ROWS) : pageRows);
        }
        return new Result(lines, more);
    }

    /**
     * Refuses if two rows have a key of this page, which is in key order. A primary key does not
     * hold across the tables that inherit from its own.
     */
    void demandUniqueKeys(Result page) throws SQLException {
        List<Line> lines = page.lines();
        for (int i = 1; i < lines.size(); i++) {
            if (lines.get(i).position().equals(lines.get(i - 1).position())) {
                throw sharedKey(lines.get(i).position());
            }
        }
        // The next page starts behind the last key, and would pass over its other rows.
        if (page.more()
                && !session.dialect().children(session.connection(), List.of(table)).isEmpty()) {
            Condition last = Condition.ALWAYS;
            for (int i = 0; i < order.size(); i++) {
                last = last.and(order.get(i).is("=", page.end().get(i)));
            }
            String query = select + " WHERE " + last.sql();
            if (Sql.list(session.connection(), query, row -> true, last.values().toArray()).size()
                    > 1) {
                throw sharedKey(page.end());
            }
        }
    }

    private NonRecoverableException sharedKey(List<String> key) {
        // Not by the capture, which would log the key.
        return session.capture()
                .database()
                .refusal(
                        "table %s and the tables that inherit from it have more than one row with the key (%s). Make the key unique across them, and resume."
                                .formatted(table, String.join(", ", key)));
    }

    private Line line(ResultSet row) throws SQLException {
        @Nullable String[] texts = new String[row.getMetaData().getColumnCount()];
        for (int i = 0; i < texts.length; i++) {
            texts[i] = row.getString(i + 1);
        }
        List<@Nullable String> all = Arrays.asList(texts);
        int orderEnd = cellCount + order.size();
        boolean deleted = softDeletes && CaptureSpec.marksDeleted(texts[orderEnd]);
        return new Line(
                new PolledRow(
                        deleted ? PolledRow.Kind.GONE : PolledRow.Kind.PRESENT,
                        all.subList(0, cellCount),
                        0),
                all.subList(cellCount, orderEnd),
                all.subList(orderEnd + (softDeletes ? 1 : 0), texts.length));
    }
}
