package io.tidemark.ingest.heal;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.ingest.follow.ScanKind;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.Partitions;
import io.tidemark.ingest.table.TableRef;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * One shard's last scan, and which of the rows that it did not meet are to be deleted. Those of a
 * dropped partition are only forgotten, so they stay in the target, and later scans leave them
 * alone.
 */
final class KnownShard {
    private static final int KEYS_PER_QUERY = 200;

    private final TableRef ref;
    private ScanKind kind = ScanKind.SNAPSHOT;
    private String cause = "";
    private boolean scanning;
    private boolean sweeping;
    private long expected;
    private long scanned;
    private long sent;

    /** Each that it has had since its last scan ended, with the bounds that it had first. */
    private Partitions partitions = Partitions.NONE;

    /** Which keys the sweep deletes, over their {@link #keyColumns}. Empty for all. */
    private String condition = "";

    private String keyColumns = "";

    KnownShard(TableRef ref) {
        this.ref = ref;
    }

    TableRef ref() {
        return ref;
    }

    ScanKind kind() {
        return kind;
    }

    String cause() {
        return cause;
    }

    boolean isBusy() {
        return scanning || sweeping;
    }

    boolean isSweeping() {
        return sweeping;
    }

    long expected() {
        return expected;
    }

    long scanned() {
        return scanned;
    }

    long sent() {
        return sent;
    }

    void countScanned(int rows) {
        scanned += rows;
    }

    void countSent() {
        sent++;
    }

    void begin(ScanKind newKind, String newCause, long expectedRows, Partitions now) {
        sent = isBusy() && kind == newKind ? sent : 0;
        kind = newKind;
        cause = newCause;
        scanning = true;
        expected = expectedRows;
        scanned = 0;
        partitions = with(now);
    }

    void abandonScan() {
        scanning = false;
    }

    private Partitions with(Partitions now) {
        return !now.table().equals(partitions.table())
                ? now
                : new Partitions(
                        now.table(),
                        Stream.concat(
                                        partitions.all().stream(),
                                        now.all().stream().filter(part -> !partitions.has(part)))
                                .toList());
    }

    /** Returns the names of the partitions that have been dropped. */
    List<String> end(Partitions now, String newKeyColumns) {
        Partitions all = with(now);
        List<Partitions.Partition> dropped =
                all.all().stream().filter(part -> !now.has(part)).toList();
        // Once a partition is gone, a neighbour or the default one may cover its keys.
        String deletable =
                now.table().isEmpty() ? "" : anyOf(now.all()) + " AND NOT " + anyOf(dropped);
        // The rows that an unfinished sweep would have kept are still there.
        condition =
                sweeping
                                && !condition.isEmpty()
                                && !deletable.isEmpty()
                                && !condition.contains(deletable)
                        ? deletable + " AND " + condition
                        : deletable;
        keyColumns = newKeyColumns;
        partitions = now;
        scanning = false;
        sweeping = true;
        return dropped.stream().map(Partitions.Partition::name).toList();
    }

    private static String anyOf(List<Partitions.Partition> some) {
        return some.stream()
                .map(part -> " OR (" + part.condition() + ")")
                .collect(joining("", "coalesce(false", ", false)"));
    }

    /** Ends the sweep, and says whether no other scan has begun meanwhile. */
    boolean swept() {
        sweeping = false;
        condition = "";
        return !scanning;
    }

    /** The database itself says which of these keys lie in the partitions that it still has. */
    List<Bytes> deletable(
            List<Bytes> keys, Function<Bytes, List<@Nullable String>> texts, CaptureSpec capture)
            throws SQLException {
        if (condition.isEmpty() || keys.isEmpty()) {
            return keys;
        }
        List<Bytes> deletable = new ArrayList<>();
        try (Connection connection = capture.connect()) {
            for (int from = 0; from < keys.size(); from += KEYS_PER_QUERY) {
                StringJoiner rows = new StringJoiner(" UNION ALL ");
                List<@Nullable String> values = new ArrayList<>();
                for (int i = from; i < Math.min(from + KEYS_PER_QUERY, keys.size()); i++) {
                    rows.add("SELECT " + i + " AS tidemark_place, " + keyColumns);
                    List<@Nullable String> cells = texts.apply(keys.get(i));
                    for (int column = 0; column < cells.size(); column++) {
                        values.add(
                                asParameter(
                                        requireNonNull(cells.get(column)),
                                        capture.shape()
                                                .rowType()
                                                .getTypeAt(capture.shape().key().get(column))));
                    }
                }
                deletable.addAll(
                        Sql.list(
                                connection,
                                "SELECT tidemark_place FROM (" + rows + ") t WHERE " + condition,
                                row -> keys.get(row.getInt(1)),
                                values.toArray()));
            }
        }
        return deletable;
    }

    /** Sessions are in UTC, and MySQL does not read the letter for it. */
    private static String asParameter(String text, LogicalType type) {
        return TableShape.isTimestamp(type) ? text.replace("Z", "") : text;
    }

    void write(ByteWriter out) {
        partitions.write(
                ref.write(out)
                        .writeText(kind.name())
                        .writeText(cause)
                        .writeLong(scanning ? 1 : 0)
                        .writeLong(sweeping ? 1 : 0)
                        .writeLong(expected)
                        .writeLong(scanned)
                        .writeLong(sent));
        out.writeText(condition).writeText(keyColumns);
    }

    static KnownShard read(ByteReader in) {
        KnownShard shard = new KnownShard(TableRef.read(in));
        shard.kind = ScanKind.valueOf(in.readText());
        shard.cause = in.readText();
        shard.scanning = in.readLong() == 1;
        shard.sweeping = in.readLong() == 1;
        shard.expected = in.readLong();
        shard.scanned = in.readLong();
        shard.sent = in.readLong();
        shard.partitions = Partitions.read(in);
        shard.condition = in.readText();
        shard.keyColumns = in.readText();
        return shard;
    }
}
