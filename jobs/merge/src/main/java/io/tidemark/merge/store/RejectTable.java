package io.tidemark.merge.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.Reject;
import io.tidemark.common.format.Json;
import io.tidemark.merge.table.MergeTarget;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;

/** One writer's view of {@code tidemark_rejects}. */
public record RejectTable(TargetSession session, OwnTables tables, MergeTarget target) {
    /** A statement ends when it has this much text, or this many rows. */
    private static final int MAX_CHARS = 1 << 18;

    private static final int MAX_ROWS = 1_000;

    private static final String PLACES = "(?, ?, ?, 'refused', ?, ?, ?, now())";

    public void add(List<StagedChange> refused, long version) throws SQLException {
        String insert =
                "INSERT INTO "
                        + session.name(tables.rejects())
                        + " (target, writer, load_version, reason, detail, operation, record,"
                        + " rejected_at) VALUES ";
        List<Object> values = new ArrayList<>();
        int rows = 0;
        long chars = 0;
        for (int i = 0; i < refused.size(); i++) {
            StagedChange change = refused.get(i);
            String record = toJson(change);
            Collections.addAll(
                    values,
                    tables.target().table(),
                    tables.writer(),
                    version,
                    requireNonNull(change.refusal()),
                    change.deleted() ? "delete" : "upsert",
                    record);
            rows++;
            chars += record.length();
            if (rows == MAX_ROWS || chars >= MAX_CHARS || i == refused.size() - 1) {
                String places = String.join(", ", Collections.nCopies(rows, PLACES));
                session.execute(insert + places, values.toArray());
                values.clear();
                rows = 0;
                chars = 0;
            }
        }
    }

    public Reject describe(String detail) {
        return refusal(tables.target().table(), detail, "");
    }

    private String toJson(StagedChange change) {
        List<String> columns = target.columns();
        return new String(
                Json.toBytes(
                        json -> {
                            json.writeStartObject();
                            for (int i = 0; i < columns.size(); i++) {
                                json.writeStringField(columns.get(i), change.cells().get(i));
                            }
                            json.writeEndObject();
                        }),
                UTF_8);
    }

    /** The tables of which it holds rejects: its target, or those of its mirror. */
    public List<String> tablesWithRejects() throws SQLException {
        List<String> all =
                new ArrayList<>(
                        session.texts(
                                "SELECT DISTINCT target" + ofWriter() + " ORDER BY target",
                                tables.writer()));
        if (target.isMirror()) {
            // The same job may have single targets too.
            all.removeAll(
                    session.texts(
                            "SELECT target FROM "
                                    + session.name(tables.writers())
                                    + " WHERE writer = ?",
                            tables.writer()));
        } else {
            all.retainAll(List.of(tables.target().table()));
        }
        return all;
    }

    private String ofWriter() {
        return " FROM " + session.name(tables.rejects()) + " WHERE writer = ?";
    }

    /** Holds those of one commit at a time. */
    public void forEach(Consumer<Reject> reader) throws SQLException {
        String ofTable = ofWriter() + " AND target = ?";
        for (String table : tablesWithRejects()) {
            for (String version :
                    session.texts(
                            "SELECT DISTINCT load_version" + ofTable + " ORDER BY load_version",
                            tables.writer(),
                            table)) {
                session.query(
                                "SELECT detail, record" + ofTable + " AND load_version = ?",
                                tables.writer(),
                                table,
                                Long.parseLong(version))
                        .forEach(
                                row ->
                                        reader.accept(
                                                refusal(
                                                        table,
                                                        requireNonNull(row.get(0)),
                                                        requireNonNull(row.get(1)))));
            }
        }
    }

    private static Reject refusal(String table, String detail, String record) {
        return new Reject(Reject.Reason.REFUSED, table, null, null, detail, record);
    }

    public void removeAfter(long version) throws SQLException {
        String later = "target = ? AND writer = ? AND load_version > ?";
        session.delete(tables.rejects(), later, tables.target().table(), tables.writer(), version);
    }
}
