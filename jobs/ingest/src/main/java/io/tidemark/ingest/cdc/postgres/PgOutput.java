package io.tidemark.ingest.cdc.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tidemark.ingest.cdc.LogNote;
import io.tidemark.ingest.cdc.TupleChange;
import io.tidemark.ingest.table.TableRef;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads the messages of PostgreSQL's output plugin pgoutput, in version 1 of its protocol. */
final class PgOutput {
    /** PostgreSQL counts microseconds from here. */
    private static final long EPOCH_MS = Instant.parse("2000-01-01T00:00:00Z").toEpochMilli();

    private final WalPosition from;

    /**
     * By their ids. The stream announces any that is not built in, and gives a domain the name of
     * the type that it restricts.
     */
    private final Map<Integer, String> types;

    private final Map<Integer, TupleChange.Relation> tables = new HashMap<>();
    private boolean inTransaction;
    private long commitMs;

    PgOutput(WalPosition from, Map<Integer, String> builtInTypes) {
        this.from = from;
        this.types = new HashMap<>(builtInTypes);
    }

    static long microsOf(Instant time) {
        return (time.toEpochMilli() - EPOCH_MS) * 1_000;
    }

    boolean isInTransaction() {
        return inTransaction;
    }

    /** The buffer must be backed by an array from its start. */
    void read(ByteBuffer message, long lsn, Consumer<LogNote> out) {
        byte kind = message.get();
        switch (kind) {
            case 'B' -> {
                inTransaction = true;
                long commitLsn = message.getLong();
                commitMs = EPOCH_MS + message.getLong() / 1_000;
                out.accept(new LogNote.Begin(commitLsn, Integer.toUnsignedLong(message.getInt())));
            }
            case 'C' -> {
                inTransaction = false;
                // Flags and the commit's own LSN come before its end.
                out.accept(
                        new LogNote.Commit(
                                from.at(message.getLong(message.position() + 1 + Long.BYTES))));
            }
            case 'Y' -> {
                int id = message.getInt();
                // The schema of a built-in type is empty, and any other may have a type of the same
                // name.
                boolean builtIn = name(message).isEmpty();
                String name = name(message);
                types.put(id, builtIn ? name : name.startsWith("_") ? "_text" : "text");
            }
            case 'R' -> {
                int id = message.getInt();
                TupleChange.Relation relation = table(message);
                tables.put(id, relation);
                out.accept(new LogNote.Altered(relation.table(), Map.of()));
            }
            case 'T' -> {
                int count = message.getInt();
                // Its options.
                message.get();
                for (int i = 0; i < count; i++) {
                    out.accept(
                            new LogNote.Unlogged(
                                    tableOf(message).table(), "it was truncated", false));
                }
            }
            case 'I', 'U', 'D' -> out.accept(change(message, lsn, kind == 'U'));
            default -> {}
        }
    }

    private TupleChange.Relation table(ByteBuffer message) {
        TableRef ref = new TableRef(name(message), name(message));
        List<String> columns = new ArrayList<>();
        List<String> typeNames = new ArrayList<>();
        // Its replica identity.
        message.get();
        for (int left = message.getShort(); left > 0; left--) {
            // The column's flags come before its name, and its type's modifier last.
            message.get();
            columns.add(name(message));
            typeNames.add(types.getOrDefault(message.getInt(), "text"));
            message.getInt();
        }
        return new TupleChange.Relation(ref, columns, typeNames);
    }

    private TupleChange.Relation tableOf(ByteBuffer message) {
        return requireNonNull(tables.get(message.getInt()));
    }

    private TupleChange change(ByteBuffer message, long lsn, boolean isUpdate) {
        TupleChange.Relation relation = tableOf(message);
        List<@Nullable String> before = null;
        List<@Nullable String> after = null;
        Set<Integer> unlogged = Set.of();
        while (message.hasRemaining()) {
            boolean isNew = message.get() == 'N';
            @Nullable String[] row = new String[message.getShort()];
            for (int column = 0; column < row.length; column++) {
                byte kind = message.get();
                if (kind == 't') {
                    row[column] = text(message, message.getInt());
                } else if (kind == 'u' && isNew) {
                    // A large value that has not changed.
                    row[column] = before == null ? null : before.get(column);
                    if (row[column] == null) {
                        unlogged = new HashSet<>(unlogged);
                        unlogged.add(column);
                    }
                }
            }
            before = isNew ? before : Arrays.asList(row);
            after = isNew ? Arrays.asList(row) : null;
        }
        return new TupleChange(relation, lsn, commitMs, isUpdate, before, after, unlogged);
    }

    private static String name(ByteBuffer message) {
        int length = 0;
        while (message.get(message.position() + length) != 0) {
            length++;
        }
        String name = text(message, length);
        message.get();
        return name;
    }

    private static String text(ByteBuffer message, int length) {
        int start = message.position();
        message.position(start + length);
        return new String(message.array(), message.arrayOffset() + start, length, UTF_8);
    }
}
