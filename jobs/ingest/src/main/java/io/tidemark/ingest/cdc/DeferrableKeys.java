package io.tidemark.ingest.cdc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tidemark.common.codec.ByteWriter;
import io.tidemark.ingest.follow.Report;
import io.tidemark.ingest.follow.ReportSerializer;
import io.tidemark.ingest.scan.Sighting;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.TableRef;
import io.tidemark.ingest.table.TrackedTable;
import java.io.Closeable;
import java.io.IOException;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Sees to it that no key ever has two rows, which all later operators count on.
 *
 * <p>Under a {@code DEFERRABLE} key it may have several, until the transaction ends. Only an insert
 * can bring that about, and an update of the key counts as a delete and an insert. So from the
 * first insert into such a table, the transaction's changes of it wait in {@link HeldChanges}.
 */
final class DeferrableKeys implements Closeable {
    private static final int CHANGES_PER_PASS = 200_000;
    private static final ReportSerializer SERIALIZER = new ReportSerializer();

    interface Receiver {
        void accept(CaptureSpec capture, TableRef table, List<Sighting> rows, int bytes)
                throws InterruptedException;
    }

    private record KeyKind(TupleChange.Relation relation, boolean deferrable) {}

    private final DatabaseLog log;
    private final Map<TableRef, KeyKind> keyKinds = new HashMap<>();
    private final Set<TableRef> holding = new HashSet<>();
    private final Map<String, CaptureSpec> captures = new HashMap<>();
    private @Nullable HeldChanges held;

    DeferrableKeys(DatabaseLog log) {
        this.log = log;
    }

    /** Whether this change has to wait. */
    boolean holds(CaptureSpec capture, TupleChange.Relation relation, TupleReader.Images images)
            throws SQLException {
        return holding.contains(relation.table())
                || (images.before() == null
                        && !images.isUpdate()
                        && hasDeferrableKey(capture, relation));
    }

    /** Holds what a change gives for one declared table. */
    void add(
            CaptureSpec capture,
            TableRef table,
            List<@Nullable String> key,
            TupleReader.Images images,
            List<Sighting> rows)
            throws IOException {
        if (held == null) {
            held = new HeldChanges(CHANGES_PER_PASS);
        }
        TrackedTable tracked = capture.tracked();
        // A transaction may outlast a table's definition.
        String name =
                LogFollower.nameOf(capture)
                        + (tracked == null
                                ? ""
                                : " "
                                        + tracked.table().load().id()
                                        + " "
                                        + tracked.table().revision());
        holding.add(table);
        captures.put(name, capture);

        DataOutputSerializer change = new DataOutputSerializer(256);
        SERIALIZER.write(new Report.Rows(name, table, Report.Via.LOG, rows), change);
        held.add(
                hash(name + " " + table, key),
                hashOfRow(images.before()),
                hashOfRow(images.after()),
                change.getCopyOfBuffer());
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

    @SuppressWarnings(
            "ReferenceEquality") // DDL may change the key, and leave the columns as they are.
    private boolean hasDeferrableKey(CaptureSpec capture, TupleChange.Relation relation)
            throws SQLException {
        KeyKind kind = keyKinds.get(relation.table());
        if (kind == null || kind.relation() != relation) {
            kind = new KeyKind(relation, log.hasDeferrableKey(capture, relation.table()));
            keyKinds.put(relation.table(), kind);
        }
        return kind.deferrable();
    }

    private static long hashOfRow(@Nullable List<@Nullable String> row) {
        return row == null ? HeldChanges.NO_ROW : hash("", row).getLeastSignificantBits();
    }

    private static UUID hash(String table, List<@Nullable String> cells) {
        ByteWriter all = new ByteWriter().writeText(table);
        cells.forEach(cell -> all.writeOptional(cell == null ? null : cell.getBytes(UTF_8)));
        return UUID.nameUUIDFromBytes(all.toArray());
    }

    @Override
    public void close() throws IOException {
        if (held != null) {
            held.close();
        }
    }
}
