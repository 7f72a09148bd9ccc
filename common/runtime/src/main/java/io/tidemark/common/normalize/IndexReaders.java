package io.tidemark.common.normalize;

import io.tidemark.common.change.BackfillEvent;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.format.ColumnUse;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.state.RepairRequest;
import io.tidemark.common.state.UnionState;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * The statements that read a key index. The list is stored with the index, so that after a restore
 * it can send its rows to the readers that an edit has added.
 */
public final class IndexReaders implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final String HISTORY_OF = "/history of ";
    private static final StoredFormat FORMAT = new StoredFormat("key index readers", 1);

    /** Which of the rows that the table already has a reader gets. */
    public enum Past {
        /** All, if an edit has added it. */
        IF_ADDED,
        /** All, also at the end of a second reading. */
        AGAIN,
        NEVER
    }

    private final TreeMap<String, Past> names = new TreeMap<>();
    private final RepairRequest reread;
    private final ColumnUse use;
    private final boolean sourceFillsAddedColumns;

    public IndexReaders() {
        this(RepairRequest.NONE, ColumnUse.ALL);
    }

    public IndexReaders(RepairRequest reread, ColumnUse use) {
        this(reread, use, false);
    }

    /**
     * @param sourceFillsAddedColumns whether the source sends its rows again when an edit adds a
     *     column
     */
    public IndexReaders(RepairRequest reread, ColumnUse use, boolean sourceFillsAddedColumns) {
        this.sourceFillsAddedColumns = sourceFillsAddedColumns;
        this.reread = reread;
        this.use = use;
    }

    boolean anyUses(String column) {
        return use.uses(column);
    }

    boolean sourceFillsAddedColumns() {
        return sourceFillsAddedColumns;
    }

    /** Whether the source sends all its rows again after an edit of its columns. */
    boolean getsAllRows() {
        return sourceFillsAddedColumns || reread.isAsked();
    }

    public RepairRequest reread() {
        return reread;
    }

    List<String> those(Predicate<String> test) {
        return names.keySet().stream().filter(test).toList();
    }

    /** Whether no reader goes on from the rows that it has. */
    public boolean areAllRestated() {
        return restated().size() == names.size();
    }

    List<String> restated() {
        return those(name -> names.get(name) == Past.AGAIN);
    }

    /** Gives the index's output as this reader is to see it. */
    public DataStream<Event> add(String uid, Past past, DataStream<Event> indexed) {
        // The number of an INSERT would change with the order of the statements.
        String stem = uid.replaceFirst("#\\d+$", "");
        String name = stem;
        for (int count = 2; names.putIfAbsent(name, past) != null; count++) {
            name = stem + "#" + count;
        }
        return new OwnHistoryOperator(name)
                .chainedTo(
                        indexed,
                        name + HISTORY_OF + indexed.getTransformation().getUid(),
                        EventSerializer.TYPE);
    }

    /**
     * Whether the uid is that of a repeated read: one statement reads an index twice, or two
     * INSERTs into one table both read it.
     */
    public static boolean isRepeat(String uid) {
        return uid.matches(".*#\\d+" + HISTORY_OF + ".*");
    }

    /**
     * Stores the list, and gives the readers that the restored one lacks; none on a fresh start.
     */
    public List<String> restoreAndFindAdded(StateInitializationContext context) throws Exception {
        UnionState state = new UnionState(context, FORMAT);
        Set<String> added = new TreeSet<>();
        for (ByteReader stored : state.restored().stream().limit(1).toList()) {
            added.addAll(those(name -> names.get(name) != Past.NEVER));
            while (stored.hasMore()) {
                added.remove(stored.readText());
            }
        }
        state.store(out -> names.keySet().forEach(out::writeText));
        return List.copyOf(added);
    }

    private static final class OwnHistoryOperator extends BaseOperator<Event, Event> {
        private static final long serialVersionUID = 1L;

        private final String reader;

        OwnHistoryOperator(String reader) {
            this.reader = reader;
        }

        @Override
        protected void process(Event event) {
            if (!(event instanceof BackfillEvent history)) {
                emit(event);
            } else if (history.readers().contains(reader)) {
                emit(history.event());
            }
        }
    }
}
