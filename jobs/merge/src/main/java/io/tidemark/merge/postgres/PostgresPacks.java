package io.tidemark.merge.postgres;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidemark.common.change.NetworkSerializer;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.format.Json;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.common.jdbc.TableName;
import io.tidemark.merge.jdbc.StagePacks;
import io.tidemark.merge.store.StagedBatch;
import io.tidemark.merge.store.StagedChange;
import io.tidemark.merge.store.TargetSession;
import io.tidemark.merge.table.MergeTarget;
import io.tidemark.merge.table.TargetLayout;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.util.function.FunctionUtils;
import org.jspecify.annotations.Nullable;

/**
 * A pack is one array of text, with all values of its first column, then those of the second, and
 * so on. A header in JSON names them.
 */
final class PostgresPacks implements StagePacks {
    private static final StoredFormat FORMAT = new StoredFormat("stage pack", 1);

    /** Fewer changes are as cheap in rows, which are easier to look at. */
    private static final int FEWEST_CHANGES = 1_000;

    private static final String HEADER = "tidemark_pack_header";
    private static final String VALUES = "tidemark_pack";

    /** Our own columns that a pack has, and their types. */
    private static final Map<String, String> OWN =
            new TreeMap<>(
                    Map.of(
                            "tidemark_commit_ms",
                            "bigint",
                            "tidemark_deleted",
                            "boolean",
                            "tidemark_operation",
                            "char(1)",
                            "tidemark_process_ms",
                            "bigint"));

    private static final byte[] BINARY_COPY =
            "PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0".getBytes(ISO_8859_1);
    private static final int TEXT_TYPE = 25;

    @Override
    public List<String> addColumns(TargetLayout stage) {
        // To compress a pack would take longer than to merge it.
        return stage.find(VALUES).isPresent()
                ? List.of()
                : List.of(
                        "ALTER TABLE %s ADD %s text, ADD %s text[], ALTER %3$s SET STORAGE EXTERNAL"
                                .formatted(stage.name().sql(), HEADER, VALUES));
    }

    @Override
    public String isUnpacked() {
        return HEADER + " IS NULL";
    }

    @Override
    public boolean load(
            Connection connection,
            TableName stage,
            UUID attempt,
            List<StagedChange> changes,
            MergeTarget target)
            throws SQLException {
        if (changes.size() < FEWEST_CHANGES
                || !changes.stream().allMatch(change -> isPlain(change, target))) {
            return false;
        }
        byte[] row = FunctionUtils.uncheckedSupplier(() -> rowOf(attempt, changes, target)).get();
        PostgresTransactions.copy(
                connection,
                "COPY %s (tidemark_attempt, tidemark_sequence, tidemark_deleted, tidemark_process_ms, %s, %s) FROM STDIN BINARY"
                        .formatted(stage.sql(), HEADER, VALUES),
                row);
        return true;
    }

    /** Any other needs a row of its own, to be refused in. */
    private static boolean isPlain(StagedChange change, MergeTarget target) {
        for (int column : target.shape().key()) {
            if (change.cells().get(column) == null) {
                return false;
            }
        }
        for (String cell : change.cells()) {
            if (cell != null && cell.indexOf('\0') >= 0) {
                return false;
            }
        }
        return change.refusal() == null;
    }

    private static byte[] rowOf(UUID attempt, List<StagedChange> changes, MergeTarget target)
            throws IOException {
        ObjectNode header =
                JsonNodeFactory.instance
                        .objectNode()
                        .put("version", FORMAT.version())
                        .put("rows", changes.size())
                        .put(
                                "inserts_only",
                                changes.stream()
                                        .allMatch(
                                                change ->
                                                        change.operation().equals("r")
                                                                || change.operation().equals("c")));
        Stream.concat(OWN.keySet().stream(), target.stagedColumns().stream())
                .forEach(header.putArray("columns")::add);
        DataOutputSerializer out = new DataOutputSerializer(1 << 20);
        out.write(BINARY_COPY);
        out.writeShort(6);
        out.writeInt(2 * Long.BYTES);
        out.writeLong(attempt.getMostSignificantBits());
        out.writeLong(attempt.getLeastSignificantBits());
        out.writeInt(Long.BYTES);
        out.writeLong(changes.get(0).sequence());
        out.writeInt(1);
        out.writeBoolean(false);
        out.writeInt(Long.BYTES);
        out.writeLong(changes.get(0).processMs());
        write(header.toString(), out);
        int lengthAt = out.length();
        // The array's length in bytes, its one dimension, that it may hold NULL, its type, its size
        // and its first index.
        for (int field :
                new int[] {
                    0, 1, 1, TEXT_TYPE, changes.size() * (OWN.size() + target.columns().size()), 1
                }) {
            out.writeInt(field);
        }
        writeColumn(changes, change -> Long.toString(change.commitMs()), out);
        writeColumn(changes, change -> change.deleted() ? "t" : "f", out);
        writeColumn(changes, StagedChange::operation, out);
        writeColumn(changes, change -> Long.toString(change.processMs()), out);
        for (int column = 0; column < target.columns().size(); column++) {
            int place = column;
            writeColumn(changes, change -> change.cells().get(place), out);
        }
        ByteBuffer.wrap(out.getSharedBuffer())
                .putInt(lengthAt, out.length() - lengthAt - Integer.BYTES);
        out.writeShort(-1);
        return out.getCopyOfBuffer();
    }

    private static void writeColumn(
            List<StagedChange> changes,
            Function<StagedChange, @Nullable String> cell,
            DataOutputView out)
            throws IOException {
        for (StagedChange change : changes) {
            write(cell.apply(change), out);
        }
    }

    private static void write(@Nullable String text, DataOutputView out) throws IOException {
        NetworkSerializer.writeBytes(text == null ? null : text.getBytes(UTF_8), out);
    }

    @Override
    public List<Pack> find(TargetSession session, TableName stage, StagedBatch rows)
            throws SQLException {
        List<Pack> packs = new ArrayList<>();
        for (List<@Nullable String> row :
                session.query(
                        "SELECT tidemark_sequence, %s FROM %s WHERE %s AND %1$s IS NOT NULL ORDER BY 1"
                                .formatted(HEADER, stage.sql(), rows.condition()))) {
            JsonNode header =
                    FunctionUtils.uncheckedSupplier(
                                    () -> Json.parse(requireNonNull(row.get(1)).getBytes(UTF_8)))
                            .get();
            FORMAT.check(header.path("version").asLong());
            packs.add(
                    new Pack(
                            new StagedBatch(
                                    rows.attempt(),
                                    Long.parseLong(requireNonNull(row.get(0))),
                                    header.path("rows").asLong()),
                            header.path("columns").valueStream().map(JsonNode::asText).toList(),
                            header.path("inserts_only").asBoolean()));
        }
        return packs;
    }

    @Override
    public String select(Pack pack, TableName stage, List<String> columns) {
        long first = pack.rows().firstSequence();
        long count = pack.rows().rows();
        StringJoiner values =
                new StringJoiner(", ")
                        .add(
                                "generate_series(%s::bigint, %s) AS tidemark_sequence"
                                        .formatted(first, first + count - 1));
        for (String column : columns) {
            // An edit may have added the column since.
            String value =
                    Sql.findColumn(column, pack.columns())
                            .map(pack.columns()::indexOf)
                            .map(
                                    place ->
                                            "unnest(pack[%s:%s])"
                                                    .formatted(
                                                            place * count + 1, (place + 1) * count))
                            .orElse("NULL");
            values.add(
                    "CAST(%s AS %s) AS %s"
                            .formatted(value, OWN.getOrDefault(column, "text"), Sql.quote(column)));
        }
        // The slice reads the array from its storage once, and not for each column.
        return "SELECT %s FROM (SELECT %s[:] AS pack FROM %s WHERE %s OFFSET 0) p"
                .formatted(
                        values,
                        VALUES,
                        stage.sql(),
                        new StagedBatch(pack.rows().attempt(), first, 1).condition());
    }
}
