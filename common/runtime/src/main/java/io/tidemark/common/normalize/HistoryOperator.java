package io.tidemark.common.normalize;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.SnapshotPhase;
import io.tidemark.common.change.WatermarkEvent;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.flink.SourceChains;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.state.RepairRequest;
import io.tidemark.common.state.UnionState;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;

/**
 * Remembers how far each partition or file was read. When they are read again, it flags the changes
 * up to there as a snapshot, so that the key index can tell them from those that its readers have
 * never had.
 */
public final class HistoryOperator extends BaseOperator<Event, Event>
        implements SourceChains.Member {
    public static final String UID = "/offsets-read";

    private static final long serialVersionUID = 1L;
    private static final StoredFormat FORMAT = new StoredFormat("offsets read", 1);

    private final boolean readsAgain;
    private transient UnionState state;
    private transient boolean gathers;

    /** Whether it has seen all that the job has read. If not, an unknown place may be history. */
    private transient boolean complete;

    private transient Map<String, Long> readBefore;
    private transient Map<String, Long> read;

    public HistoryOperator(RepairRequest reread) {
        this.readsAgain = reread.isAsked();
    }

    @Initializer
    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        state = new UnionState(context, FORMAT);
        gathers = readsAgain;
        // Chained to the source, it counts as restored also if it has no state of its own.
        complete = !context.isRestored();
        readBefore = new HashMap<>();
        for (ByteReader in : state.restored()) {
            complete = in.readLong() == 1;
            while (in.hasMore()) {
                readBefore.merge(in.readText(), in.readLong(), Math::max);
            }
        }
        read = new HashMap<>(subtask() == 0 ? readBefore : Map.of());
    }

    @Override
    protected void process(Event event) {
        if (!(event instanceof Change change)) {
            // The flags may stay for later starts, whose changes are all new.
            gathers &=
                    !(event instanceof WatermarkEvent watermark
                            && watermark.snapshot() == SnapshotPhase.ENDED);
            emit(event);
        } else if (gathers && wasRead(change.origin())) {
            emit(change.asSnapshot());
        } else {
            // Files in different folders may have the same name.
            read.merge(change.origin().place(), change.origin().offset(), Math::max);
            emit(change);
        }
    }

    private boolean wasRead(Origin origin) {
        Long last = readBefore.get(origin.place());
        return last == null ? !complete : origin.offset() <= last;
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        state.store(
                out -> {
                    out.writeLong(complete ? 1 : 0);
                    read.forEach((place, offset) -> out.writeText(place).writeLong(offset));
                });
    }
}
