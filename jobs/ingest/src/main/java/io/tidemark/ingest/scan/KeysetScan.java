package io.tidemark.ingest.scan;

import static java.util.Objects.requireNonNull;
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
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.util.function.SupplierWithException;
import org.jspecify.annotations.Nullable;

/**
 * Reads rows page by page in the order of some columns, each page from where the last one ended. No
 * transaction stays open in between. The captured table is {@code t} in its queries. Several
 * threads may read pages at once.
 */
public final class KeysetScan {
    private static final int MOST_ROWS = 10_000;
    private static final int FIRST_ROWS = 256;

    /** Pages are sized by the rows before them, to hold about this many characters. */
    private static final int PAGE_CHARS = 1 << 20;

    /** If the rows turn out larger than those before, the page is cut short here. */
    private static final int MOST_CHARS = 4 * PAGE_CHARS;

    /** A column under the alias of its table. */
    public record Term(String sql, SourceColumn column) {
        public static Term of(String alias, SourceColumn column, CaptureDialect dialect) {
            return new Term(alias + "." + dialect.quote(column.name()), column);
        }

        public Condition is(String operator, String value) {
            return Condition.of(sql + " " + operator + " " + column.bind(), value);
        }

        public String select() {
            return column.select().apply(sql);
        }
    }

    /** A row, with the values of the order's columns and of the extra ones. */
    public record Line(TextRow row, List<String> position, List<@Nullable String> extras) {}

    /** The lines of one query, and whether more may follow. */
    public record Page(List<Line> lines, boolean more) {
        public List<TextRow> rows() {
            return lines.stream().map(Line::row).toList();
        }

        public List<String> end() {
            return lines.get(lines.size() - 1).position();
        }
    }

    private final CaptureSpec capture;
    private final TableRef table;
    private final String from;
    private final List<Term> order;
    private final int cellCount;
    private final int[] orderPlaces;
    private final int orderEnd;
    private final boolean softDeletes;
    private final String select;
    private final String orderBy;
    private volatile int pageRows = FIRST_ROWS;

    public KeysetScan(
            CaptureSpec capture,
            SourceTable table,
            String from,
            List<Term> order,
            List<Term> extras) {
        Optional<SourceColumn> softDelete =
                Optional.ofNullable(capture.softDeleteColumn()).flatMap(table::column);
        this.capture = capture;
        this.table = table.ref();
        this.from = from;
        this.order = order;
        this.cellCount = table.declared().size();
        this.softDeletes = softDelete.isPresent();
        List<String> selected = new ArrayList<>(selects(terms(capture, table.declared())));
        // The order's columns are mostly declared too, and need not be sent twice.
        selects(order).stream().filter(term -> !selected.contains(term)).forEach(selected::add);
        this.orderPlaces = selects(order).stream().mapToInt(selected::indexOf).toArray();
        this.orderEnd = selected.size();
        selected.addAll(selects(terms(capture, softDelete.stream().toList())));
        selected.addAll(selects(extras));
        this.select = select(selected);
        this.orderBy = order.stream().map(Term::sql).collect(joining(", ", " ORDER BY ", ""));
    }

    /** A scan of the captured table alone. */
    public static KeysetScan of(CaptureSpec capture, SourceTable table, List<SourceColumn> order) {
        return new KeysetScan(
                capture,
                table,
                capture.dialect().sql(table.ref()) + " t",
                terms(capture, order),
                List.of());
    }

    private static List<Term> terms(CaptureSpec capture, List<SourceColumn> columns) {
        return columns.stream().map(column -> Term.of("t", column, capture.dialect())).toList();
    }

    private static List<String> selects(List<Term> terms) {
        return terms.stream().map(Term::select).toList();
    }

    private String select(List<String> expressions) {
        return "SELECT " + String.join(", ", expressions) + " FROM " + from;
    }

    public List<Term> order() {
        return order;
    }

    /** How many rows a page should have, as far as their size is known. */
    int pageRows() {
        return pageRows;
    }

    /** Locks the rows of some keys and reads them, but for those that others have locked. */
    public List<Line> lock(Connection connection, Condition keys) throws SQLException {
        return Sql.list(
                connection,
                select + capture.dialect().lockOrSkip(keys.sql()),
                row -> line(Sql.cells(row)),
                keys.values().toArray());
    }

    /** The rows behind a position, or else up to it. An empty position is no bound. */
    Condition bound(boolean after, List<String> position) {
        List<Term> terms = order.subList(0, position.size());
        return position.isEmpty()
                ? Condition.ALWAYS
                : capture.dialect()
                        .compare(
                                terms.stream().map(Term::sql).toList(),
                                after,
                                terms.stream().map(term -> term.column().bind()).toList(),
                                position);
    }

    /** The position so many rows behind another, by the index alone. Empty if there are fewer. */
    List<String> skip(Connection connection, List<String> after, int rows) throws SQLException {
        Condition where = bound(true, after);
        return Sql.first(
                        connection,
                        select(selects(order))
                                + " WHERE "
                                + where.sql()
                                + orderBy
                                + " LIMIT 1 OFFSET "
                                + (rows - 1),
                        row -> required(Sql.cells(row)),
                        where.values().toArray())
                .orElse(List.of());
    }

    /**
     * The rows behind a position, which may name only the first columns of the order, or none. A
     * page that is cut short closes the connection.
     */
    public Page page(
            SupplierWithException<Connection, SQLException> connection,
            Condition where,
            List<String> after)
            throws SQLException {
        return page(connection, where, after, pageRows);
    }

    Page page(
            SupplierWithException<Connection, SQLException> connection,
            Condition where,
            List<String> after,
            int mostRows)
            throws SQLException {
        Condition all = where.and(bound(true, after));
        List<Line> lines = new ArrayList<>();
        long[] chars = {0};
        boolean whole =
                capture.dialect().stream(
                        connection.get(),
                        new Condition(
                                select + " WHERE " + all.sql() + orderBy + " LIMIT " + mostRows,
                                all.values()),
                        texts -> {
                            if (chars[0] > MOST_CHARS) {
                                return false;
                            }
                            for (String text : texts) {
                                chars[0] += text == null ? 1 : text.length() + 8;
                            }
                            return lines.add(line(texts));
                        });
        // After the query, since a policy may have come just before it.
        new TableChecks(capture, connection.get()).demandAllRows(table);
        if (!lines.isEmpty()) {
            long fitting = Math.max(1, PAGE_CHARS * (long) lines.size() / chars[0]);
            pageRows =
                    (int)
                            Math.min(
                                    Math.min(fitting, MOST_ROWS),
                                    Math.max(pageRows, 4 * lines.size()));
        }
        return new Page(lines, !whole || lines.size() == mostRows);
    }

    /**
     * Refuses if two rows have a key of this page, which is in key order. A primary key does not
     * hold across the tables that inherit from its own.
     */
    void demandUniqueKeys(Connection connection, Page page) throws SQLException {
        List<Line> lines = page.lines();
        for (int i = 1; i < lines.size(); i++) {
            if (lines.get(i).position().equals(lines.get(i - 1).position())) {
                throw sharedKey(lines.get(i).position());
            }
        }
        // The next page starts behind the last key, and would pass over its other rows.
        if (page.more() && !capture.dialect().children(connection, List.of(table)).isEmpty()) {
            Condition last = Condition.ALWAYS;
            for (int i = 0; i < order.size(); i++) {
                last = last.and(order.get(i).is("=", page.end().get(i)));
            }
            if (Sql.holds(
                    connection,
                    "SELECT count(*) > 1 FROM " + from + " WHERE " + last.sql(),
                    last.values().toArray())) {
                throw sharedKey(page.end());
            }
        }
    }

    private NonRecoverableException sharedKey(List<String> key) {
        // Not by the capture, which would log the key.
        return capture.database()
                .refusal(
                        "table %s and the tables that inherit from it have more than one row with the key (%s). Make the key unique across them."
                                .formatted(table, String.join(", ", key)));
    }

    private Line line(List<@Nullable String> texts) {
        List<String> position = new ArrayList<>(orderPlaces.length);
        for (int place : orderPlaces) {
            position.add(requireNonNull(texts.get(place)));
        }
        boolean deleted = softDeletes && CaptureSpec.marksDeleted(texts.get(orderEnd));
        return new Line(
                new TextRow(deleted, texts.subList(0, cellCount), 0),
                position,
                texts.subList(orderEnd + (softDeletes ? 1 : 0), texts.size()));
    }

    private static List<String> required(List<@Nullable String> texts) {
        List<String> all = new ArrayList<>(texts.size());
        texts.forEach(text -> all.add(requireNonNull(text)));
        return all;
    }
}
