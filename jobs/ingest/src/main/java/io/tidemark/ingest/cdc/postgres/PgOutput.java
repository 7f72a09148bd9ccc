package io.tidemark.ingest.cdc.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tidemark.ingest.cdc.LogNote;
import io.tidemark.ingest.table.TableRef;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.postgresql.core.Oid;

/**
 * Reads and edits the messages of pgoutput that are about tables, ahead of Debezium. Each starts
 * behind its kind.
 */
final class PgOutput {
    private static final int NO_MODIFIER = -1;

    private record Relation(TableRef table, List<String> columns) {}

    /** With the domains over it, which the stream announces ahead of a table that has them. */
    private final Set<Integer> numericTypes = new HashSet<>(Set.of(Oid.NUMERIC));

    private final Map<Integer, Relation> relations = new HashMap<>();

    void type(ByteBuffer message) {
        int type = message.getInt();
        // The base type's schema, which is empty for pg_catalog, and its name.
        if (name(message).isEmpty() && name(message).equals("numeric")) {
            numericTypes.add(type);
        }
    }

    /**
     * Tells Debezium that the {@code numeric} columns are text, which is how the stream has their
     * values. It would parse them, and fail for ever on {@code Infinity}, even in a column that the
     * script does not declare.
     */
    void relation(ByteBuffer message) {
        int id = message.getInt();
        Relation relation =
                new Relation(new TableRef(name(message), name(message)), new ArrayList<>());
        // Its replica identity.
        message.get();
        for (int left = message.getShort(); left > 0; left--) {
            // The column's flags.
            message.get();
            relation.columns.add(name(message));
            if (numericTypes.contains(message.getInt(message.position()))) {
                message.putInt(Oid.TEXT).putInt(NO_MODIFIER);
            } else {
                message.position(message.position() + 2 * Integer.BYTES);
            }
        }
        relations.put(id, relation);
    }

    List<TableRef> truncated(ByteBuffer message) {
        int count = message.getInt();
        // Its options.
        message.get();
        return IntStream.range(0, count)
                .mapToObj(i -> requireNonNull(relations.get(message.getInt())).table)
                .toList();
    }

    /**
     * The columns that a change leaves out. An old row may hold only the key, and a new one lacks
     * the large values that have not changed. Those become NULL, unless the old row has them, since
     * Debezium has no placeholder for most types.
     */
    LogNote.Gaps gaps(ByteBuffer message) {
        List<String> columns = requireNonNull(relations.get(message.getInt())).columns;
        Set<String> before = new HashSet<>();
        Set<String> after = new HashSet<>();
        boolean hasOldRow = false;
        while (message.hasRemaining()) {
            boolean old = message.get() != 'N';
            hasOldRow |= old;
            for (int i = 0, count = message.getShort(); i < count; i++) {
                byte kind = message.get();
                if (kind == 't') {
                    int length = message.getInt();
                    message.position(message.position() + length);
                } else if (old
                        || (kind == 'u' && (!hasOldRow || before.contains(columns.get(i))))) {
                    (old ? before : after).add(columns.get(i));
                    message.put(message.position() - 1, (byte) 'n');
                }
            }
        }
        return before.isEmpty() && after.isEmpty()
                ? LogNote.Gaps.NONE
                : new LogNote.Gaps(before, after);
    }

    private static String name(ByteBuffer message) {
        int start = message.position();
        int length = 0;
        while (message.get() != 0) {
            length++;
        }
        return UTF_8.decode(message.slice(start, length)).toString();
    }
}
