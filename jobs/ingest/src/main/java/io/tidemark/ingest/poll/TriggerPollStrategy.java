package io.tidemark.ingest.poll;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.ingest.scan.KeysetScan;
import io.tidemark.ingest.scan.TextRow;
import io.tidemark.ingest.table.CaptureDialect;
import io.tidemark.ingest.table.SourceColumn;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.TableRef;
import io.tidemark.ingest.table.Triggers;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Follows the ids of a trigger's log as a cursor, and gives the current row of each entry's key. So
 * the order in which entries commit cannot matter.
 *
 * <p>Pruning keeps the last settled entry. If that is missing, the state is older than the log or
 * belongs to another one, and a comparison makes up for the entries that are gone.
 */
final class TriggerPollStrategy implements PollStrategy {
    private static final int PRUNED_AT_ONCE = 20_000;

    private final PollSession session;
    private final SourceTable table;
    private final TriggerLog log;
    private final CursorPollStrategy entries;
    private boolean lostTrack;
    private boolean reviewed;
    private long prunedBelow;

    /**
     * The log's first entry, which has no key. The first scan covers it, also if it is read later.
     */
    private long scannedEntry;

    /**
     * A checkpointed batch from before this one may refer to a log that has since been replaced.
     */
    private long firstBatch;

    TriggerPollStrategy(PollSession session, SourceTable table, PollPosition.Cursor stored) {
        this.session = session;
        this.table = table;
        this.log = new TriggerLog(session.capture(), table);
        this.firstBatch = session.batchNumber();
        CaptureDialect dialect = session.dialect();
        List<SourceColumn> key =
                session.capture().shape().key().stream().map(table.declared()::get).toList();
        String join =
                key.stream()
                        .map(column -> dialect.quote(column.name()))
                        .map(name -> "t." + name + " = l." + name)
                        .collect(joining(" AND "));
        KeysetScan scan =
                new KeysetScan(
                        session.capture(),
                        table,
                        log.sql() + " l LEFT JOIN " + dialect.sql(table.ref()) + " t ON " + join,
                        List.of(KeysetScan.Term.of("l", dialect.triggers().id(), dialect)),
                        Stream.concat(Stream.of(dialect.triggers().time()), key.stream())
                                .map(column -> KeysetScan.Term.of("l", column, dialect))
                                .toList());
        this.entries =
                new CursorPollStrategy(
                        session, table.ref(), scan, log.sql() + " l", this::polledRows, stored);
    }

    private List<TextRow> polledRows(KeysetScan.Page page) {
        TableShape shape = session.capture().shape();
        List<TextRow> rows = new ArrayList<>();
        for (KeysetScan.Line line : page.lines()) {
            List<@Nullable String> logged = line.extras().subList(1, line.extras().size());
            if (logged.get(0) == null) {
                lostTrack |= Long.parseLong(line.position().get(0)) != scannedEntry;
                continue;
            }
            long changedMs =
                    LocalDateTime.parse(requireNonNull(line.extras().get(0)).replace(' ', 'T'))
                            .toInstant(ZoneOffset.UTC)
                            .toEpochMilli();
            List<@Nullable String> cells = line.row().cells();
            List<@Nullable String> found = shape.key().stream().map(cells::get).toList();
            // The join may also find the key in another letter case, which is another row for us.
            if (!found.equals(logged)) {
                rows.add(TextRow.gone(logged, shape, changedMs));
            }
            if (found.get(0) != null) {
                rows.add(new TextRow(line.row().gone(), cells, changedMs));
            }
        }
        return rows;
    }

    @Override
    public void install() throws SQLException {
        if (!reviewed && !log.isInstalled(session.connection())) {
            log.install(session.connection());
        }
        reviewed = true;
    }

    @Override
    public void reinstall() throws SQLException {
        Connection connection = session.connection();
        if (!log.isInstalled(connection)
                && session.dialect().triggers().mayInstall(connection, table.ref())) {
            log.install(connection);
        }
    }

    @Override
    public boolean start() throws SQLException {
        if (!entries.start()) {
            return false;
        }
        scannedEntry = lowestIdFrom(0);
        return true;
    }

    @Override
    public boolean poll(Consumer<List<TextRow>> found) throws SQLException {
        boolean more = entries.poll(found);
        return prune() || more;
    }

    @Override
    public void peek(Consumer<List<TextRow>> found) throws SQLException {
        entries.readUnsettled(found);
    }

    /** Says whether more is to be pruned. */
    private boolean prune() throws SQLException {
        PollBatch stored = session.stored();
        long below =
                stored.positionOf(table.ref())
                        .filter(unused -> stored.number() >= firstBatch)
                        .map(position -> position.cursor().settled())
                        .map(Long::parseLong)
                        .orElse(0L);
        if (below <= prunedBelow) {
            return false;
        }
        long lowest = lowestIdFrom(prunedBelow);
        long end = Math.min(below, Math.max(lowest, prunedBelow) + PRUNED_AT_ONCE);
        Sql.execute(
                session.connection(),
                "DELETE FROM %s WHERE %2$s >= ? AND %2$s < ?".formatted(log.sql(), Triggers.ID),
                prunedBelow,
                end);
        prunedBelow = end;
        return end < below;
    }

    /** 0 if there is none. */
    private long lowestIdFrom(long first) throws SQLException {
        return Sql.first(
                        session.connection(),
                        "SELECT min(%1$s) FROM %2$s WHERE %1$s >= ?"
                                .formatted(Triggers.ID, log.sql()),
                        row -> row.getLong(1),
                        first)
                .orElseThrow();
    }

    @Override
    public void review() throws SQLException {
        if (!log.isInstalled(session.connection())) {
            throw session.capture()
                    .refusal(
                            "the triggers on table %s or their log %s are gone, disabled or for another key. Run 'tidemark capture install %s'; the job then resumes, and compares all rows."
                                    .formatted(
                                            table.ref(),
                                            log.ref(),
                                            session.capture().database().declaredAt().file()));
        }
        String settled = entries.cursor().settled();
        boolean intact =
                settled == null
                        ? reviewed
                        : Sql.holds(
                                session.connection(),
                                "SELECT true FROM " + log.sql() + " WHERE " + Triggers.ID + " = ?",
                                Long.parseLong(settled));
        reviewed = true;
        if (!intact) {
            forget();
        }
    }

    @Override
    public List<TableRef> ownTables() {
        return List.of(log.ref());
    }

    @Override
    public void forget() {
        entries.forget();
        scannedEntry = 0;
        lostTrack = true;
        prunedBelow = 0;
        firstBatch = session.batchNumber();
    }

    @Override
    public PollPosition.Cursor cursor() {
        return entries.cursor();
    }

    @Override
    public boolean lostTrack() {
        boolean lost = lostTrack;
        lostTrack = false;
        return lost;
    }
}
