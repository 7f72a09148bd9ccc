package io.tidemark.common.plan;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.error.Position;
import io.tidemark.common.input.ChangeInput;
import io.tidemark.common.input.ConnectorInput;
import io.tidemark.common.input.EventTimeInput;
import io.tidemark.common.input.JobContext;
import io.tidemark.common.input.QueryInput;
import io.tidemark.common.input.StreamResultInput;
import io.tidemark.common.script.SqlText;
import io.tidemark.common.script.Token;
import io.tidemark.common.sql.CatalogEntry;
import io.tidemark.common.sql.Query;
import io.tidemark.common.sql.SqlSession;
import io.tidemark.common.syntax.StreamStatement;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/**
 * What stands after a stream's FROM: a table, another stream's result, or a query of Flink's.
 *
 * @param input its rows, ahead of any view that only projects and filters
 * @param from the name under which expressions over {@code columns} are compiled
 * @param sourceTime the input's column that is the event time, if it is a stream's result; or else
 *     -1
 * @param signature its name and the text of its views
 * @param key the key's column names; lazy, since finding a view's key takes several plans
 */
record StreamSource(
        EventTimeInput input,
        List<Token> from,
        RowType columns,
        EventTimeColumn eventTime,
        int sourceTime,
        String signature,
        Supplier<List<String>> key) {

    static StreamSource of(
            StreamStatement stream, SqlSession session, ScriptTables tables, String uid) {
        Query all =
                session.query(
                        new SqlText(stream.position()).add("SELECT * FROM ").add(stream.from()));
        CatalogEntry table = session.find(session.qualify(stream.from())).orElseThrow();
        String name = table.name();
        String signature =
                (name + " " + tables.derivations().viewText(table.id().getObjectName())).strip();
        Supplier<List<String>> keyNames = () -> keyOf(table, all);
        ChangeInput direct = all.rowWise().map(Query.RowWise::input).orElse(null);
        if (direct instanceof StreamResultInput result) {
            EventTimeColumn time =
                    new EventTimeColumn(
                            result.clocked()
                                    .shape()
                                    .rowType()
                                    .getFieldNames()
                                    .get(result.timeColumn()),
                            Objects.requireNonNullElse(stream.options().watermarkDelayMs(), 0L));
            return new StreamSource(
                    result.clocked(),
                    stream.from(),
                    all.rowType(),
                    time,
                    result.timeColumn(),
                    signature,
                    keyNames);
        }
        EventTimeColumn time =
                EventTimeColumn.of(
                        stream, table.schema(), all.schema(), session.watermarksBehind(all));
        if (direct instanceof EventTimeInput clocked) {
            return new StreamSource(
                    clocked, stream.from(), all.rowType(), time, -1, signature, keyNames);
        }
        warnOfLostSnapshot(stream, name, session.job());
        Query stored = withoutProcessingTime(all, stream, session);
        EventTimeInput input = inputOf(stored, table, stream, session.job(), uid + "/input");
        Token hidden =
                new Token(
                        Token.Kind.WORD,
                        session.exposeHidden(input),
                        stream.from().get(0).position(),
                        true);
        return new StreamSource(
                input, List.of(hidden), stored.rowType(), time, -1, signature, keyNames);
    }

    /** For {@code --rebuild}: makes the input send all its rows again, or throws if it cannot. */
    void readAgainFor(StreamStatement stream, String uid) {
        Token place = stream.from().get(0);
        if (input instanceof ConnectorInput table) {
            table.rebuild(uid);
        } else if (input.startsOver().isPresent()) {
            input.restateTo(uid);
        } else if (sourceTime >= 0) {
            throw place.error(
                    "this is the result of stream '%s', which does not keep it. Add --rebuild %1$s, or use --from-now."
                            .formatted(input.shape().name()));
        } else {
            throw place.error(
                    "--rebuild cannot read rows again from behind a join, an aggregate or a stock"
                            + " connector. Use --from-now, or start a new job into new targets.");
        }
    }

    /** Leaves out PROCTIME() columns if rows change: a retraction would carry another value. */
    private static Query withoutProcessingTime(
            Query all, StreamStatement stream, SqlSession session) {
        List<String> kept =
                all.schema().getColumns().stream()
                        .filter(
                                column ->
                                        all.insertOnly()
                                                || !LogicalTypeChecks.canBeTimeAttributeType(
                                                        column.getDataType().getLogicalType())
                                                || !LogicalTypeChecks.isProctimeAttribute(
                                                        column.getDataType().getLogicalType()))
                        .map(column -> Token.quote(column.getName()))
                        .toList();
        return kept.size() == all.rowType().getFieldCount()
                ? all
                : session.query(
                        new SqlText(stream.position())
                                .add("SELECT " + String.join(", ", kept) + " FROM ")
                                .add(stream.from()));
    }

    private static EventTimeInput inputOf(
            Query query, CatalogEntry table, StreamStatement stream, JobContext job, String uid) {
        boolean changes = !query.insertOnly();
        if (changes) {
            refuseChangingFunctions(query, stream);
        }
        query.noteUse();
        query.demandBeforeImages();
        String name = table.name();
        // SQL may send an update as a delete and an insert. These options need it as one change.
        boolean pairs =
                changes
                        && (stream.options().ignoreUpdate()
                                || stream.options().ignoreDeleteAfterMs() != null);
        List<String> keyNames =
                pairs ? keyOf(table, query) : TableShape.of(name, table.schema()).keyNames();
        if (pairs && keyNames.isEmpty()) {
            throw stream.from()
                    .get(0)
                    .error(
                            "the rows of '"
                                    + name
                                    + "' change and have no key, so an update cannot be told from a"
                                    + " delete and an insert. Remove IGNORE UPDATE 1 and IGNORE"
                                    + " DELETE AFTER, or copy the rows to a keyed changelog table"
                                    + " first.");
        }
        TableShape shape =
                new TableShape(
                        name,
                        query.rowType(),
                        keyNames.stream().map(query.rowType()::getFieldIndex).toList());
        return new QueryInput(
                shape,
                () -> query.changes(pairs ? shape : shape.withKey(List.of()), uid),
                job,
                uid);
    }

    private static List<String> keyOf(CatalogEntry table, Query all) {
        return table.definition() instanceof ResolvedCatalogTable
                ? TableShape.of("", table.schema()).keyNames()
                : all.findKey().stream().map(all.rowType().getFieldNames()::get).toList();
    }

    private static void warnOfLostSnapshot(StreamStatement stream, String name, JobContext job) {
        String cause =
                "'"
                        + name
                        + "' is behind a join, an aggregate or a stock connector, so its rows have"
                        + " one clock and no snapshot. ";
        Position place = stream.from().get(0).position();
        if (stream.options().freesState()) {
            job.warn(
                    place,
                    cause
                            + (stream.options().ignoreExpired()
                                    ? "IGNORE EXPIRED 1"
                                    : "DELETE_MARK")
                            + " will reject those that come out of order; allow for them with"
                            + " WATERMARK.");
        }
        if (!stream.options().fillHistory()) {
            job.warn(place, cause + "FILL_HISTORY 0 will leave none out; use WHERE.");
        }
    }

    static void refuseChangingFunctions(Query query, StreamStatement stream) {
        Optional<String> function = query.changingFunction();
        if (function.isPresent()) {
            throw stream.position()
                    .error(
                            "the stream depends on "
                                    + function.get()
                                    + ", whose value would differ when a row is taken back. Store"
                                    + " that value in a column of the source.");
        }
    }
}
