package io.tidemark.ingest.mirror;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.mirror.MirrorColumn;
import io.tidemark.common.mirror.MirrorTable;
import io.tidemark.ingest.scan.ExactTexts;
import io.tidemark.ingest.table.ExactColumn;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.TrackedTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * Gives a mirrored table its next definition, from the columns that the catalog has now.
 *
 * <p>Say column 1 is called a, and column 2 b. If a becomes c, then column 1 is called c, and its
 * copy is renamed. If a and b swap their names, both count as dropped, and two columns as added,
 * since a copy that has missed some renames could not tell which of its columns is which.
 */
public final class Evolution {
    /** What only the database can tell. It is asked only of a column that is new or renamed. */
    public interface Source {
        Optional<String> fill(ExactColumn column) throws SQLException;

        long logEnd() throws SQLException;
    }

    /** A key keeps the texts of its values while its type stays within one of these. */
    private static final List<Pattern> SAME_TEXTS =
            List.of(
                    Pattern.compile("(tiny|small|medium|big)?int(eger)?\\b.*"),
                    Pattern.compile("text|(character varying|varchar)\\b.*"));

    private final Survey.Found now;
    private final Source source;
    private final Map<Integer, TrackedTable.Trace> traces = new TreeMap<>();
    private final List<MirrorColumn> columns = new ArrayList<>();
    private int lastId;

    private Evolution(Survey.Found now, Source source, int lastId) {
        this.now = now;
        this.source = source;
        this.lastId = lastId;
    }

    public static TrackedTable first(
            Survey.Found now, MirrorTable.Load load, String token, Source source)
            throws SQLException {
        Evolution next = new Evolution(now, source, 0);
        for (ExactColumn column : now.columns()) {
            next.add(column, null);
        }
        return next.finish(load, 0, token);
    }

    /**
     * Equal to the known one if nothing has changed.
     *
     * @param load the one to start if the table's key has changed, or if its token is new
     */
    public static TrackedTable next(
            TrackedTable known,
            Survey.Found now,
            ColumnHints hints,
            MirrorTable.Load load,
            String token,
            Source source)
            throws SQLException {
        Evolution next = new Evolution(now, source, known.lastId());
        Map<MirrorColumn, ExactColumn> kept = matches(known, now.columns(), hints);
        for (Map.Entry<MirrorColumn, ExactColumn> match : kept.entrySet()) {
            next.keep(match.getKey(), known.traceOf(match.getKey()), match.getValue());
        }
        for (ExactColumn column : now.columns()) {
            if (!kept.containsValue(column)) {
                next.add(
                        column,
                        source.fill(column)
                                .map(ExactTexts.of(typeOf(column), column.nativeType()))
                                .orElse(null));
            }
        }
        MirrorTable old = known.table();
        TrackedTable same = next.finish(old.load(), old.revision(), token);
        if (!token.equals(known.token()) || !hasSameKeys(old, same.table())) {
            return next.finish(load, 0, token);
        }
        return same.table().equals(old) ? same : next.finish(old.load(), old.revision() + 1, token);
    }

    private static Map<MirrorColumn, ExactColumn> matches(
            TrackedTable known, List<ExactColumn> found, ColumnHints hints) {
        List<MirrorColumn> old = known.table().sourceColumns();
        // A table that has taken another's place has other locators.
        boolean located =
                old.stream()
                        .map(column -> known.traceOf(column).locator())
                        .anyMatch(
                                locator ->
                                        !locator.isEmpty()
                                                && found.stream()
                                                        .anyMatch(
                                                                column ->
                                                                        column.locator()
                                                                                .equals(locator)));
        Map<MirrorColumn, ExactColumn> matches = new LinkedHashMap<>();
        for (MirrorColumn column : old) {
            found.stream()
                    .filter(
                            other ->
                                    located
                                            ? other.locator()
                                                    .equals(known.traceOf(column).locator())
                                            : other.name().equals(hints.nameOf(column)))
                    .filter(other -> !matches.containsValue(other))
                    .findFirst()
                    .ifPresent(other -> matches.put(column, other));
        }
        Set<MirrorColumn> all = Set.copyOf(matches.keySet());
        matches.entrySet()
                .removeIf(
                        match ->
                                !match.getKey().name().equals(match.getValue().name())
                                        && all.stream()
                                                .anyMatch(
                                                        other ->
                                                                other.id() != match.getKey().id()
                                                                        && (other.name()
                                                                                        .equals(
                                                                                                match.getValue()
                                                                                                        .name())
                                                                                || known.traceOf(
                                                                                                other)
                                                                                        .formerNames()
                                                                                        .contains(
                                                                                                match.getValue()
                                                                                                        .name()))));
        return matches;
    }

    private void keep(MirrorColumn old, TrackedTable.Trace trace, ExactColumn column)
            throws SQLException {
        boolean renamed = !old.name().equals(column.name());
        columns.add(
                new MirrorColumn(
                        old.id(), column.name(), typeOf(column), column.nativeType(), old.fill()));
        traces.put(
                old.id(),
                new TrackedTable.Trace(
                        column.locator(),
                        renamed ? source.logEnd() : trace.since(),
                        renamed
                                ? Stream.concat(Stream.of(old.name()), trace.formerNames().stream())
                                        .distinct()
                                        .toList()
                                : trace.formerNames(),
                        column.unlogged()));
    }

    private void add(ExactColumn column, @Nullable String fill) throws SQLException {
        columns.add(
                new MirrorColumn(
                        ++lastId, column.name(), typeOf(column), column.nativeType(), fill));
        traces.put(
                lastId,
                new TrackedTable.Trace(
                        column.locator(), source.logEnd(), List.of(), column.unlogged()));
    }

    private static LogicalType typeOf(ExactColumn column) {
        return requireNonNull(column.column().type());
    }

    private TrackedTable finish(MirrorTable.Load load, int revision, String token) {
        List<String> key = SourceTable.names(now.table().key());
        return new TrackedTable(
                new MirrorTable(
                        now.table().ref().name(),
                        load,
                        revision,
                        key.isEmpty()
                                ? Stream.concat(columns.stream(), Stream.of(MirrorColumn.BAG_KEY))
                                        .toList()
                                : List.copyOf(columns),
                        key.isEmpty() ? List.of(MirrorColumn.BAG_KEY.name()) : key),
                traces,
                lastId,
                token,
                now.excluded());
    }

    /** Whether each row still has the key under which it was sent, also in a topic. */
    private static boolean hasSameKeys(MirrorTable old, MirrorTable next) {
        return old.key().equals(next.key())
                && IntStream.range(0, old.key().size())
                        .allMatch(
                                part -> {
                                    MirrorColumn was = old.columns().get(old.keyPlaces().get(part));
                                    MirrorColumn is =
                                            next.columns().get(next.keyPlaces().get(part));
                                    return was.id() == is.id()
                                            && (was.nativeType()
                                                            .name()
                                                            .equals(is.nativeType().name())
                                                    || SAME_TEXTS.stream()
                                                            .anyMatch(
                                                                    types ->
                                                                            types.matcher(
                                                                                                    was.nativeType()
                                                                                                            .name())
                                                                                            .matches()
                                                                                    && types.matcher(
                                                                                                    is.nativeType()
                                                                                                            .name())
                                                                                            .matches()));
                                });
    }
}
