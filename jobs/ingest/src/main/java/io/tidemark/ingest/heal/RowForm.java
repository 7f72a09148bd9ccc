package io.tidemark.ingest.heal;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.MirrorEvent;
import io.tidemark.common.change.Origin;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.format.RowWriter;
import io.tidemark.common.mirror.MirrorTable;
import io.tidemark.ingest.scan.MirrorSightings;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.TableRef;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How the changes of a table with a key are written: as typed rows, or as a mirror's texts. */
interface RowForm {
    /** The same row, for a key that is known to have had another, or none. */
    Event asUpdate(Event event, Bytes key);

    Event asInsert(Event event, boolean inSnapshot);

    Event deleteOf(Bytes key, TableRef shard);

    List<@Nullable String> textsOf(Bytes key);

    /** For a declared table. Not thread-safe. */
    final class Typed implements RowForm {
        private final CaptureSpec capture;
        private final KeyRows keys;
        private final RowWriter texts;

        Typed(CaptureSpec capture) {
            this.capture = capture;
            this.keys = new KeyRows(capture.shape());
            this.texts = new RowWriter(capture.shape().rowType(), capture.shape().key());
        }

        @Override
        public Event asUpdate(Event event, Bytes key) {
            return event instanceof Change change && change.before() == null
                    ? change.withRows(keys.rowOf(key), change.after())
                    : event;
        }

        @Override
        public Event asInsert(Event event, boolean inSnapshot) {
            return inSnapshot && event instanceof Change change ? change.asSnapshot() : event;
        }

        @Override
        public Event deleteOf(Bytes key, TableRef shard) {
            return Change.of(keys.rowOf(key), null, Origin.computed(capture.shardOf(shard)));
        }

        @Override
        public List<@Nullable String> textsOf(Bytes key) {
            return texts.cells(keys.rowOf(key));
        }
    }

    /** For one definition of a mirror's table. */
    record Texts(MirrorTable table) implements RowForm {
        @Override
        public Event asUpdate(Event event, Bytes key) {
            return ((MirrorEvent.Row) event).as(MirrorEvent.Operation.UPDATE);
        }

        @Override
        public Event asInsert(Event event, boolean inSnapshot) {
            MirrorEvent.Row row = (MirrorEvent.Row) event;
            return row.operation().removes()
                    ? row
                    : row.as(
                            inSnapshot ? MirrorEvent.Operation.READ : MirrorEvent.Operation.INSERT);
        }

        @Override
        public Event deleteOf(Bytes key, TableRef shard) {
            return MirrorEvent.Row.removal(
                    table, MirrorEvent.Operation.DELETE, MirrorSightings.textsOf(key));
        }

        @Override
        public List<@Nullable String> textsOf(Bytes key) {
            return new ArrayList<>(MirrorSightings.textsOf(key));
        }
    }
}
