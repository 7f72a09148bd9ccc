package io.tidemark.common.change;

import io.tidemark.common.mirror.MirrorTable;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An element of the changelog of a whole database. All its tables share one order. */
public sealed interface MirrorEvent extends Event {
    /** Comes ahead of a table's rows, whenever it has changed, and again after each start. */
    record Defined(MirrorTable table) implements MirrorEvent {}

    /** What has happened to a row. */
    enum Operation {
        /** A load has found it. */
        READ("r"),
        INSERT("c"),
        UPDATE("u"),
        DELETE("d"),

        /** A row of a bag goes, but only since it comes again with other values. */
        REPLACE("x");

        private final String letter;

        Operation(String letter) {
            this.letter = letter;
        }

        public String letter() {
            return letter;
        }

        public boolean removes() {
            return this == DELETE || this == REPLACE;
        }
    }

    /**
     * One change.
     *
     * @param cells a text for each column of the table's last definition. A delete may have only
     *     the key
     * @param commitMs when the source committed it, or 0
     */
    record Row(
            String table,
            Operation operation,
            List<@Nullable String> cells,
            long commitMs,
            long processMs)
            implements MirrorEvent {
        public Row as(Operation other) {
            return new Row(table, other, cells, commitMs, processMs);
        }

        /** The delete of a key, given in the key's order. */
        public static Row removal(
                MirrorTable table, Operation operation, List<? extends @Nullable String> key) {
            @Nullable String[] cells = new String[table.columns().size()];
            List<Integer> places = table.keyPlaces();
            for (int i = 0; i < places.size(); i++) {
                cells[places.get(i)] = key.get(i);
            }
            return new Row(
                    table.name(), operation, Arrays.asList(cells), 0, System.currentTimeMillis());
        }
    }

    /** The table's load has given every row. */
    record Loaded(String table) implements MirrorEvent {}

    /** The script no longer chooses the table. */
    record Excluded(MirrorTable table) implements MirrorEvent {}

    /** No transaction of the source has changes on both sides of this. */
    record Boundary() implements MirrorEvent {}

    /** A Kafka record that has yet to be read as one of the others. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Encoded(
            byte @Nullable [] key,
            byte @Nullable [] value,
            byte @Nullable [] marker,
            String position)
            implements MirrorEvent {
        public long offset() {
            return Long.parseLong(position.substring(position.lastIndexOf(':') + 1));
        }
    }
}
