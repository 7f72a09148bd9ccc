package io.tidemark.ingest.cdc.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Set;
import org.postgresql.core.Oid;

/**
 * Tells Debezium that the {@code numeric} columns of one replication stream are text, which is how
 * the stream has their values. It would parse them, and fail for ever on {@code Infinity}, even in
 * a column that the script does not declare.
 */
final class NumericAsText {
    private static final byte TYPE = 'Y';
    private static final byte RELATION = 'R';
    private static final int NO_MODIFIER = -1;

    /** With the domains over it, which the stream announces ahead of a table that has them. */
    private final Set<Integer> numericTypes = new HashSet<>(Set.of(Oid.NUMERIC));

    /** Takes each message of pgoutput, from its first byte. */
    void edit(ByteBuffer message) {
        byte kind = message.get();
        if (kind == TYPE) {
            int type = message.getInt();
            // The base type's schema, which is empty for pg_catalog, and its name.
            if (name(message).isEmpty() && name(message).equals("numeric")) {
                numericTypes.add(type);
            }
        } else if (kind == RELATION) {
            editColumns(message);
        }
    }

    private void editColumns(ByteBuffer relation) {
        // The table's id, schema, name and replica identity.
        relation.getInt();
        name(relation);
        name(relation);
        relation.get();
        for (int left = relation.getShort(); left > 0; left--) {
            // The column's flags and name.
            relation.get();
            name(relation);
            if (numericTypes.contains(relation.getInt(relation.position()))) {
                relation.putInt(Oid.TEXT).putInt(NO_MODIFIER);
            } else {
                relation.position(relation.position() + 2 * Integer.BYTES);
            }
        }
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
