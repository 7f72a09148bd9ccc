package io.tidemark.ingest.inspect;

import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.ingest.cdc.mysql.BinlogCapture;
import io.tidemark.ingest.cdc.postgres.WalCapture;
import io.tidemark.ingest.follow.ServerCapture;
import io.tidemark.ingest.poll.PollSpec;
import io.tidemark.ingest.poll.PolledCapture;
import io.tidemark.ingest.table.CaptureMethod;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.SourceColumn;
import io.tidemark.ingest.table.SourceTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.jspecify.annotations.Nullable;

/** Tries the methods from best to worst, by the checks that a job makes at its start. */
record MethodChoice(CaptureSpec capture, SourceTable table, Connection connection) {
    private static final Pattern LAST_CHANGE = Pattern.compile("(?i)updat|modif|chang");

    /** Gives the options of the first that passes, and notes why each better one does not. */
    Map<String, String> best(List<String> notes) throws SQLException {
        List<String> warnings = new ArrayList<>();
        Optional<String> noLog =
                obstacle(
                        capture.database().product() == DatabaseProduct.MYSQL
                                ? new BinlogCapture(capture)
                                : new WalCapture(capture),
                        warnings);
        if (noLog.isEmpty()) {
            notes.addAll(warnings);
            return Map.of("method", CaptureMethod.LOG.toString());
        }
        notes.add("method 'log' would be best, but " + noLog.get());
        String lastObstacle = "it has no column to poll by";
        for (PollSpec polling : candidates(notes)) {
            warnings.clear();
            Optional<String> obstacle =
                    obstacle(
                            new PolledCapture(
                                    capture.withCompareInterval(compareIntervalOf(polling)),
                                    polling),
                            warnings);
            if (obstacle.isEmpty()) {
                notes.addAll(warnings);
                return optionsOf(polling);
            }
            lastObstacle = obstacle.get().replaceFirst("\\.$", "");
        }
        throw capture.refusal(
                "no method can capture table %s. For polling or triggers, %s. For 'log', %s"
                        .formatted(table.ref(), lastObstacle, noLog.get()));
    }

    private Optional<String> obstacle(ServerCapture method, List<String> warnings)
            throws SQLException {
        try {
            method.check(connection, warnings::add);
            return Optional.empty();
        } catch (NonRecoverableException e) {
            return Optional.of(capture.database().causeOf(e));
        }
    }

    private List<PollSpec> candidates(List<String> notes) throws SQLException {
        List<PollSpec> candidates = new ArrayList<>();
        if (capture.dialect().triggers().mayInstall(connection, table.ref())) {
            candidates.add(polling(CaptureMethod.TRIGGER, null));
        } else {
            notes.add(
                    "method 'trigger' would be next, but the user may not install triggers."
                            + " 'tidemark capture install --print' gives the statements for an"
                            + " administrator.");
        }
        List<String> stamped = capture.dialect().stampedColumns(connection, table.ref());
        List<SourceColumn> times = having(column -> column.is(LogicalTypeFamily.TIMESTAMP));
        Stream.concat(
                        stamped.stream(),
                        SourceTable.names(times).stream().filter(LAST_CHANGE.asPredicate()))
                .forEach(name -> candidates.add(polling(CaptureMethod.TIMESTAMP, name)));
        having(column -> column.isWholeNumber() && column.name().matches("(?i)(row_?)?version"))
                .forEach(column -> candidates.add(polling(CaptureMethod.VERSION, column.name())));
        // The rest see only inserts by themselves, and all else by comparisons.
        table.key().stream()
                .filter(SourceColumn::isWholeNumber)
                .filter(column -> table.key().size() == 1 || times.isEmpty())
                .forEach(column -> candidates.add(polling(CaptureMethod.ID, column.name())));
        times.forEach(column -> candidates.add(polling(CaptureMethod.TIMESTAMP, column.name())));
        return candidates;
    }

    private List<SourceColumn> having(Predicate<SourceColumn> trait) {
        return table.declared().stream().filter(trait).toList();
    }

    /** Only {@code id} must be told to compare. */
    private static @Nullable Duration compareIntervalOf(PollSpec polling) {
        return polling.method() == CaptureMethod.ID ? Duration.ofMinutes(1) : null;
    }

    private static PollSpec polling(CaptureMethod method, @Nullable String column) {
        Duration second = Duration.ofSeconds(1);
        return new PollSpec(method, column, second, second, null, "1", "0");
    }

    private static Map<String, String> optionsOf(PollSpec polling) {
        Map<String, String> options =
                new LinkedHashMap<>(Map.of("method", polling.method().toString()));
        if (polling.column() != null) {
            options.put("cursor-column", polling.column());
        }
        Duration compareInterval = compareIntervalOf(polling);
        if (compareInterval != null) {
            options.put("compare-interval", compareInterval.toMinutes() + " min");
        }
        return options;
    }
}
