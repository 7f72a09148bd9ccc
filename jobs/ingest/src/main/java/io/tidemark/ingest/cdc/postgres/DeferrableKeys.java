package io.tidemark.ingest.cdc.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.ingest.cdc.RecordDeserializer;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.TableRef;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.cdc.debezium.DebeziumDeserializationSchema;
import org.apache.flink.util.Collector;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * Reads the log's records so that no key ever has two rows, which all later operators count on.
 *
 * <p>Under a {@code DEFERRABLE} key it may have several, until the transaction ends. Only an insert
 * can bring that about, and Debezium reports an update of the key as a delete and an insert. So
 * from the first insert into such a table, the rest of the transaction waits in {@link
 * HeldChanges}. Those count as not sent, so a restore reads them again.
 */
final class DeferrableKeys implements DebeziumDeserializationSchema<Event>, Closeable {
    private static final long serialVersionUID = 1L;
    private static final int CHANGES_PER_PASS = 200_000;

    private final CaptureSpec capture;
    private final LogPosition position;
    private final RecordDeserializer records;
    private final Set<String> usedColumns = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    private transient @Nullable Map<String, KeyKind> keyKinds;
    private transient @Nullable HeldChanges held;

    /** Debezium makes a table's schema anew after any DDL on it, so this holds for one schema. */
    private record KeyKind(Schema schema, boolean deferrable) {}

    DeferrableKeys(CaptureSpec capture, LogPosition position) {
        this.capture = capture;
        this.position = position;
        this.records = new RecordDeserializer(capture, position);
        usedColumns.addAll(capture.shape().rowType().getFieldNames());
        if (capture.softDeleteColumn() != null) {
            usedColumns.add(capture.softDeleteColumn());
        }
    }

    /** Must see every record first, also a heartbeat, which may be all that tells of a commit. */
    void releaseIfCommitted(SourceRecord next, Consumer<Event> out) throws IOException {
        if (held != null
                && !held.isEmpty()
                && next.sourceOffset() != null
                && position.isPastCommit(next.sourceOffset())) {
            held.release(out);
        }
    }

    @Override
    public void deserialize(SourceRecord record, Collector<Event> out)
            throws IOException, SQLException {
        if ((held == null || held.isEmpty()) && !mayShareKey(record)) {
            records.deserialize(record, out);
            return;
        }
        List<Event> events = new ArrayList<>();
        records.deserialize(record, new ListCollector<>(events));
        if (events.isEmpty()) {
            return;
        }
        if (held == null) {
            held = new HeldChanges(CHANGES_PER_PASS);
        }
        if (held.isEmpty()) {
            position.holdFromLastChange();
        }
        Struct before = ((Struct) record.value()).getStruct("before");
        Struct after = ((Struct) record.value()).getStruct("after");
        // Debezium knows no key once the table is dropped, and then each row stands for itself.
        Struct key = requireNonNullElse((Struct) record.key(), after != null ? after : before);
        held.add(
                hash(record.topic(), key, column -> true),
                hashOfRow(before),
                hashOfRow(after),
                events);
    }

    private boolean mayShareKey(SourceRecord record) throws SQLException {
        Field operation = record.valueSchema().field("op");
        Struct message = (Struct) record.value();
        if (operation == null || !"c".equals(message.get(operation))) {
            return false;
        }
        if (keyKinds == null) {
            keyKinds = new HashMap<>();
        }
        KeyKind kind = keyKinds.get(record.topic());
        if (kind == null || kind.schema() != record.valueSchema()) {
            Struct source = message.getStruct("source");
            TableRef table = new TableRef(source.getString("schema"), source.getString("table"));
            kind = new KeyKind(record.valueSchema(), isDeferrable(table));
            keyKinds.put(record.topic(), kind);
        }
        return kind.deferrable();
    }

    private boolean isDeferrable(TableRef table) throws SQLException {
        try (Connection connection = capture.connect()) {
            return Sql.holds(
                    connection,
                    "SELECT NOT indimmediate FROM pg_index WHERE indisprimary AND indrelid ="
                            + " to_regclass(?)",
                    capture.dialect().sql(table));
        }
    }

    private long hashOfRow(@Nullable Struct row) {
        return row == null
                ? HeldChanges.NO_ROW
                : hash("", row, usedColumns::contains).getLeastSignificantBits();
    }

    private static UUID hash(String table, Struct row, Predicate<String> columns) {
        ByteWriter all = new ByteWriter().writeText(table);
        for (Field field : row.schema().fields()) {
            if (columns.test(field.name())) {
                all.writeOptional(bytesOf(row.getWithoutDefault(field.name())));
            }
        }
        return UUID.nameUUIDFromBytes(all.toArray());
    }

    private static byte @Nullable [] bytesOf(@Nullable Object value) {
        if (value instanceof ByteBuffer buffer) {
            byte[] bytes = new byte[buffer.remaining()];
            buffer.duplicate().get(bytes);
            return bytes;
        } else if (value instanceof List<?> items) {
            ByteWriter all = new ByteWriter();
            items.forEach(item -> all.writeOptional(bytesOf(item)));
            return all.toArray();
        } else if (value instanceof byte[] bytes) {
            return bytes;
        }
        return value == null ? null : value.toString().getBytes(UTF_8);
    }

    @Override
    public TypeInformation<Event> getProducedType() {
        return EventSerializer.TYPE;
    }

    @Override
    public void close() throws IOException {
        if (held != null) {
            held.close();
        }
    }
}
