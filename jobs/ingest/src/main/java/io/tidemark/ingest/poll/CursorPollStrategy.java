package io.tidemark.ingest.poll;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.ingest.scan.KeysetScan;
import io.tidemark.ingest.scan.TextRow;
import io.tidemark.ingest.table.AwaitedTransactions;
import io.tidemark.ingest.table.CaptureMethod;
import io.tidemark.ingest.table.Condition;
import io.tidemark.ingest.table.SourceColumn;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.StartupMode;
import io.tidemark.ingest.table.TableRef;
import java.math.BigInteger;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/**
 * Finds rows by a column whose values rise as they are written, but not as they are committed.
 *
 * <p>Each poll reads the rows above the highest value seen, so most rows arrive at once. A slow
 * transaction may yet commit a lower value. So once all transactions have ended that were open when
 * a value was seen, the range up to it is read a second time, and is then <i>settled</i>: no row
 * can appear in it any more.
 *
 * <p>Id 7 is drawn, then 8, which commits and is read. 7 commits a minute later. Its transaction
 * was open when 8 was seen, so the range up to 8 is read again only now, and has both.
 */
final class CursorPollStrategy implements PollStrategy {
    /**
     * How long a snapshot waits for open transactions. Past that, the table is read twice instead.
     */
    private static final Duration START_PATIENCE = Duration.ofSeconds(3);

    private static final int MOST_UNSETTLED_PAGES = 4;

    /**
     * A value that is settled once the transactions that were open at {@code listFromMs} have
     * ended.
     */
    private record Settling(String value, long listFromMs, AwaitedTransactions transactions) {}

    private final PollSession session;
    private final TableRef table;
    private final KeysetScan scan;
    private final KeysetScan.Term cursor;
    private final String highestQuery;
    private final Function<KeysetScan.Page, List<TextRow>> polledRows;

    private @Nullable String settled;
    private List<String> seen;
    private int offsetSeconds;
    private long risenMs = System.currentTimeMillis();
    private long polledMs;
    private @Nullable Settling settling;
    private @Nullable List<String> reread;

    /** {@code cursorTable} is the table, with its alias, that has the first column of the order. */
    CursorPollStrategy(
            PollSession session,
            TableRef table,
            KeysetScan scan,
            String cursorTable,
            Function<KeysetScan.Page, List<TextRow>> polledRows,
            PollPosition.Cursor stored) {
        this.session = session;
        this.table = table;
        this.scan = scan;
        this.cursor = scan.order().get(0);
        this.highestQuery =
                "SELECT "
                        + cursor.column().select().apply("max(" + cursor.sql() + ")")
                        + " FROM "
                        + cursorTable;
        this.polledRows = polledRows;
        this.settled = stored.settled();
        this.seen = stored.seen();
        this.offsetSeconds = stored.offsetSeconds();
    }

    static CursorPollStrategy of(
            PollSession session,
            SourceTable table,
            SourceColumn cursor,
            PollPosition.Cursor stored) {
        List<SourceColumn> order =
                Stream.concat(Stream.of(cursor), table.key().stream()).distinct().toList();
        return new CursorPollStrategy(
                session,
                table.ref(),
                KeysetScan.of(session.capture(), table, order),
                session.dialect().sql(table.ref()) + " t",
                KeysetScan.Page::rows,
                stored);
    }

    @Override
    public PollPosition.Cursor cursor() {
        return new PollPosition.Cursor(settled, seen, offsetSeconds);
    }

    @Override
    public void forget() {
        if (cursor.column().is(LogicalTypeFamily.TIMESTAMP)) {
            return;
        }
        settled = null;
        seen = List.of();
        settling = null;
        reread = null;
    }

    @Override
    public boolean start() throws SQLException {
        if (settling == null) {
            seen =
                    Sql.first(
                                    session.connection(),
                                    highestQuery,
                                    row -> Stream.ofNullable(row.getString(1)).toList())
                            .orElseThrow();
            beginSettling();
        }
        if (settling == null) {
            return true;
        }
        boolean latest = session.capture().startup() == StartupMode.LATEST;
        if (latest || isOver(settling)) {
            settled = settling.value();
            if (latest && cursor.column().is(LogicalTypeFamily.TIMESTAMP)) {
                // Further rows may yet get this second's stamp.
                String lastSecond = requireNonNull(CursorClock.before(readClock(), 0));
                settled = Collections.min(List.of(requireNonNull(settled), lastSecond));
            }
            settling = null;
            return true;
        }
        return System.currentTimeMillis() > settling.listFromMs() + START_PATIENCE.toMillis();
    }

    @Override
    public boolean poll(Consumer<List<TextRow>> found) throws SQLException {
        if (settling != null && reread != null) {
            return readAgain(settling.value(), reread, found);
        }
        if (cursor.column().is(LogicalTypeRoot.TIMESTAMP_WITHOUT_TIME_ZONE)) {
            readClock();
        }
        long nowMs = System.currentTimeMillis();
        KeysetScan.Page page =
                seen.size() == 1 && mayRepeat()
                        ? scan.page(session::connection, cursor.is(">=", seen.get(0)), List.of())
                        : scan.page(
                                session::connection,
                                Condition.of(cursor.sql() + " IS NOT NULL"),
                                seen);
        found.accept(polledRows.apply(page));
        polledMs = seen.size() > 1 ? polledMs : nowMs;
        if (!page.lines().isEmpty()) {
            risenMs =
                    seen.isEmpty() || !seen.get(0).equals(page.end().get(0))
                            ? System.currentTimeMillis()
                            : risenMs;
            seen = List.copyOf(page.end());
            settleUnbrokenRun(page);
        }
        if (page.more()) {
            return true;
        }
        // Without the key, an idle poll does not meet the rows that share the highest value.
        seen = seen.subList(0, Math.min(seen.size(), 1));
        if (settling == null) {
            beginSettling();
        } else if (isSettled(settling.value())) {
            settling = null;
        } else if (isOver(settling)) {
            reread = Stream.ofNullable(settled).toList();
        }
        return reread != null;
    }

    /**
     * Whether a clock that counts seconds may have given the highest value to further rows since
     * the last poll. Those would otherwise wait for every open transaction.
     */
    private boolean mayRepeat() {
        LogicalType type = requireNonNull(cursor.column().type());
        return session.polling().method() == CaptureMethod.TIMESTAMP
                && (cursor.column().isWholeNumber()
                        || (LogicalTypeChecks.getPrecision(type) == 0 && !isSettled(seen.get(0))))
                && scan.order().size() > 1
                && polledMs < risenMs + session.polling().overlap().toMillis();
    }

    private boolean readAgain(String upTo, List<String> after, Consumer<List<TextRow>> found)
            throws SQLException {
        KeysetScan.Page page = scan.page(session::connection, cursor.is("<=", upTo), after);
        found.accept(polledRows.apply(page));
        if (page.more()) {
            reread = page.end();
            return true;
        }
        settled = upTo;
        settling = null;
        reread = null;
        beginSettling();
        return false;
    }

    /**
     * Reads behind the settled value. Only a few pages, since a long transaction makes that range
     * grow.
     */
    void readUnsettled(Consumer<List<TextRow>> found) throws SQLException {
        List<String> after = Stream.ofNullable(settled).toList();
        for (int pages = 0; pages < MOST_UNSETTLED_PAGES; pages++) {
            KeysetScan.Page page = scan.page(session::connection, Condition.ALWAYS, after);
            found.accept(polledRows.apply(page));
            if (!page.more()) {
                return;
            }
            after = page.end();
        }
    }

    /** Unique numbers without a gap leave no room for a late row. */
    private void settleUnbrokenRun(KeysetScan.Page page) {
        if (settled == null || scan.order().size() > 1 || !cursor.column().isWholeNumber()) {
            return;
        }
        BigInteger last = new BigInteger(settled);
        for (KeysetScan.Line line : page.lines()) {
            if (!new BigInteger(line.position().get(0)).equals(last.add(BigInteger.ONE))) {
                break;
            }
            last = last.add(BigInteger.ONE);
        }
        settled = last.toString();
    }

    private void beginSettling() throws SQLException {
        if (seen.isEmpty() || isSettled(seen.get(0))) {
            return;
        }
        String value = seen.get(0);
        if (cursor.column().is(LogicalTypeFamily.TIMESTAMP)) {
            // Writers can still commit times below a timestamp that lies in the future.
            value = Collections.min(List.of(value, readClock()));
        }
        if (!isSettled(value)) {
            settling =
                    new Settling(
                            value,
                            System.currentTimeMillis() + session.polling().overlap().toMillis(),
                            new AwaitedTransactions());
        }
    }

    /** The writers' time. If daylight saving has turned it back, the cursor goes back as far. */
    private String readClock() throws SQLException {
        CursorClock clock = CursorClock.read(session, cursor.column());
        if (clock.offsetSeconds() < offsetSeconds) {
            settled =
                    settled == null
                            ? null
                            : CursorClock.before(settled, offsetSeconds - clock.offsetSeconds());
            seen = Stream.ofNullable(settled).toList();
            settling = null;
        }
        offsetSeconds = clock.offsetSeconds();
        return clock.time();
    }

    /** Times are ISO text in one zone, which sorts as they do. */
    private boolean isSettled(String value) {
        return settled != null
                && (cursor.column().isWholeNumber()
                                ? new BigInteger(value).compareTo(new BigInteger(settled))
                                : value.compareTo(settled))
                        <= 0;
    }

    private boolean isOver(Settling wait) throws SQLException {
        if (session.openTransactions(wait.listFromMs())
                .filter(wait.transactions()::haveEnded)
                .isPresent()) {
            return true;
        }
        if (System.currentTimeMillis() > wait.listFromMs()) {
            wait.transactions()
                    .warnIfSlow(
                            "the search for slow commits in table " + table, session.warnings());
        }
        return false;
    }
}
