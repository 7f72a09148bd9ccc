package io.tidemark.common.rejects;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.Reject;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.error.Position;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.state.UnionState;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/**
 * Fails the job if a source yields nothing but malformed records, since its {@code CREATE TABLE}
 * must then be wrong. One good row, ever, turns the check off. It runs as one subtask, which
 * receives every reject and the first good row of each reader.
 */
public final class DeclarationCheck extends BaseOperator<Event, Event> {
    public static final OutputTag<Event> FIRST_ROWS =
            new OutputTag<>("first-rows", EventSerializer.TYPE);

    private static final StoredFormat FORMAT = new StoredFormat("declaration check", 1);

    /** How many malformed records it takes to fail a source that has not ended. */
    private static final int MAX_MALFORMED = 1_000;

    private final Position declaration;
    private transient UnionState state;
    private transient boolean sawRow;
    private transient long malformed;
    private transient @Nullable Reject first;

    private DeclarationCheck(Position declaration) {
        this.declaration = declaration;
    }

    public static void watch(
            SingleOutputStreamOperator<Event> source, Position declaration, String uid) {
        new DeclarationCheck(declaration)
                .after(
                        source.getSideOutput(FIRST_ROWS).union(source.getSideOutput(REJECTS)),
                        uid + "/declaration-check",
                        EventSerializer.TYPE)
                .forceNonParallel()
                .startNewChain();
    }

    @Initializer
    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        state = new UnionState(context, FORMAT);
        sawRow = state.restored().stream().anyMatch(stored -> stored.readLong() == 1);
    }

    @Override
    protected void process(Event event) {
        if (event instanceof Reject reject) {
            first = first == null ? reject : first;
            malformed++;
        } else {
            sawRow = true;
        }
    }

    /** Runs at a checkpoint barrier, when every good row ahead of the rejects has been reported. */
    @Override
    protected void flush() {
        if (malformed >= MAX_MALFORMED) {
            finish();
        }
    }

    @Override
    public void finish() {
        if (!sawRow && first != null) {
            throw new NonRecoverableException(
                    "%s: none of the %s records of table '%s' could be read. The first, at %s: %s. Make the table's columns and options match its records."
                            .formatted(
                                    declaration,
                                    malformed,
                                    first.table(),
                                    first.position(),
                                    first.detail()));
        }
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        state.store(out -> out.writeLong(sawRow ? 1 : 0));
    }
}
