package io.tidemark.merge.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tidemark.common.format.Json;
import io.tidemark.merge.table.MergeTarget;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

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

    public void removeAfter(long version) throws SQLException {
        String later = "target = ? AND writer = ? AND load_version > ?";
        session.delete(tables.rejects(), later, tables.target().table(), tables.writer(), version);
    }
}
