package io.tidemark.common.plan;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.error.Position;
import io.tidemark.common.input.EventTimeInput;
import io.tidemark.common.input.JobContext;
import io.tidemark.common.input.QueryInput;
import io.tidemark.common.script.SqlText;
import io.tidemark.common.script.Token;
import io.tidemark.common.sql.CatalogEntry;
import io.tidemark.common.sql.Query;
import io.tidemark.common.sql.SqlSession;
import io.tidemark.common.syntax.StreamStatement;
import java.util.List;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/**
 * A stream's source that Flink's own operators compute, such as an aggregate or a stock connector.
 */
final class QuerySource {
    private QuerySource() {}

    static StreamSource of(
            StreamStatement stream,
            CatalogEntry table,
            Query all,
            EventTimeColumn time,
            String signature,
            SqlSession session,
            String uid) {
        warnOfLostSnapshot(stream, table.name(), session.job());
        EventTimeInput input =
                inputOf(
                        withoutProcessingTime(all, stream, session),
                        table,
                        stream,
                        session.job(),
                        uid + "/input");
        return StreamSource.hidden(
                stream, input, time, signature, () -> keyOf(table, all), session);
    }

    /** For a join in the stream itself, with an input that is not ours. */
    static EventTimeInput ofJoin(
            StreamStatement stream, Query joined, String name, JobContext job, String uid) {
        warnOfLostSnapshot(stream, name, job);
        TableShape shape = new TableShape(name, joined.rowType(), List.of());
        return new QueryInput(
                shape, () -> joined.changes(shape, uid + "/input"), job, uid + "/input");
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
                                .add(stream.from().first().source()));
    }

    private static EventTimeInput inputOf(
            Query query, CatalogEntry table, StreamStatement stream, JobContext job, String uid) {
        boolean changes = !query.insertOnly();
        if (changes) {
            StreamSource.refuseChangingFunctions(query, stream);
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
                    .place()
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

    static List<String> keyOf(CatalogEntry table, Query all) {
        return table.definition() instanceof ResolvedCatalogTable
                ? TableShape.of("", table.schema()).keyNames()
                : all.findKey().stream().map(all.rowType().getFieldNames()::get).toList();
    }

    private static void warnOfLostSnapshot(StreamStatement stream, String name, JobContext job) {
        String cause =
                "'"
                        + name
                        + "' is behind Flink's own operators or a stock connector, so its rows have"
                        + " one clock and no snapshot. ";
        Position place = stream.from().place().position();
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
}
