package io.tidemark.ingest.cdc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.ingest.follow.Report;
import io.tidemark.ingest.follow.ReportSerializer;
import io.tidemark.ingest.scan.Sighting;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.TableRef;
import java.io.Closeable;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * Sees to it that no key ever has two rows, which all later operators count on.
 *
 * <p>Under a {@code DEFERRABLE} key it may have several, until the transaction ends. Only an insert
 * can bring that about, and Debezium reports an update of the key as a delete and an insert. So
 * from the first insert into such a table, the transaction's changes of it wait in {@link
 * HeldChanges}.
 */
final class DeferrableKeys implements Closeable {
    private static final int CHANGES_PER_PASS = 200_000;
    private static final ReportSerializer SERIALIZER = new ReportSerializer();

    interface Receiver {
        void accept(CaptureSpec capture, TableRef table, List<Sighting> rows, int bytes)
                throws InterruptedException;
    }

    /** Debezium makes a table's schema anew after any DDL on it, so this holds for one schema. */
    private record KeyKind(Schema schema, boolean deferrable) {}

    private final DatabaseLog log;
    private final Map<TableRef, KeyKind> keyKinds = new HashMap<>();
    private final Set<TableRef> holding = new HashSet<>();
    private final Map<String, CaptureSpec> captures = new HashMap<>();
    private @Nullable HeldChanges held;

    DeferrableKeys(DatabaseLog log) {
        this.log = log;
    }

    /** Holds what a record gives for one declared table, if it has to. */
    boolean takes(CaptureSpec capture, TableRef table, SourceRecord record, List<Sighting> rows)
            throws IOException, SQLException {
        if (!holding.contains(table) && !mayShareKey(capture, table, record)) {
            return false;
        }
        if (held == null) {
            held = new HeldChanges(CHANGES_PER_PASS);
        }
        String name = LogFollower.nameOf(capture);
        holding.add(table);
        captures.put(name, capture);
        Struct before = ((Struct) record.value()).getStruct("before");
        Struct after = ((Struct) record.value()).getStruct("after");
        // Debezium knows no key once the table is dropped, and then each row stands for itself.
        Struct key = requireNonNullElse((Struct) record.key(), after != null ? after : before);
        DataOutputSerializer change = new DataOutputSerializer(256);
        SERIALIZER.write(new Report.Rows(name, table, Report.Via.LOG, rows), change);
        held.add(
                hash(name + " " + table, key, column -> true),
                hashOfRow(capture, before),
                hashOfRow(capture, after),
                change.getCopyOfBuffer());
        return true;
    }

    /** At the commit. */
    void release(Receiver out) throws IOException, InterruptedException {
        if (held != null && !held.isEmpty()) {
            held.release(
                    change -> {
                        Report.Rows rows =
                                (Report.Rows) SERIALIZER.read(new DataInputDeserializer(change));
                        out.accept(
                                requireNonNull(captures.get(rows.table())),
                                rows.shard(),
                                rows.rows(),
                                change.length);
                    });
            holding.clear();
        }
    }

    private boolean mayShareKey(CaptureSpec capture, TableRef table, SourceRecord record)
            throws SQLException {
        if (!((Struct) record.value()).getString("op").equals("c")) {
            return false;
        }
        KeyKind kind = keyKinds.get(table);
        if (kind == null || kind.schema() != record.valueSchema()) {
            kind = new KeyKind(record.valueSchema(), log.hasDeferrableKey(capture, table));
            keyKinds.put(table, kind);
        }
        return kind.deferrable();
    }

    private static long hashOfRow(CaptureSpec capture, @Nullable Struct row) {
        List<String> used = new ArrayList<>(capture.shape().rowType().getFieldNames());
        used.add(requireNonNullElse(capture.softDeleteColumn(), ""));
        return row == null
                ? HeldChanges.NO_ROW
                : hash("", row, column -> Sql.findColumn(column, used).isPresent())
                        .getLeastSignificantBits();
    }

    private static UUID hash(String table, Struct row, Predicate<String> columns) {
        ByteWriter all = new ByteWriter().writeText(table);
        for (Field field : row.schema().fields()) {
            if (columns.test(field.name())) {
                all.writeOptional(
                        StructReader.toJson(row.getWithoutDefault(field.name()))
                                .toString()
                                .getBytes(UTF_8));
            }
        }
        return UUID.nameUUIDFromBytes(all.toArray());
    }

    @Override
    public void close() throws IOException {
        if (held != null) {
            held.close();
        }
    }
}
