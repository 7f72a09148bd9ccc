package io.tidemark.cli.output;

import static java.util.stream.Collectors.joining;

import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.RowCodec;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.state.Clause;
import io.tidemark.common.state.StateSignature;
import io.tidemark.common.state.UnionState;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/** Gathers the table that a SELECT's changes leave, and sends its rows when the input ends. */
final class FinalTableOperator extends BaseOperator<Event, Event> implements StateSignature.Holder {
    private static final StoredFormat FORMAT = new StoredFormat("selected table", 1);

    private final StateSignature signature;
    private final TableShape shape;
    private final boolean resumable;
    private transient Map<BinaryRowData, Integer> copies;
    private transient UnionState state;
    private transient RowCodec keys;

    /** Filled only if the shape has a key: then a row that is taken back may differ elsewhere. */
    private transient Map<Bytes, BinaryRowData> byKey;

    /** Only a {@code resumable} run pays for putting the table into every checkpoint. */
    FinalTableOperator(TableShape shape, String jobName, boolean resumable) {
        String types =
                shape.rowType().getChildren().stream()
                        .map(LogicalType::asSummaryString)
                        .collect(joining(", ", "[", "]"));
        this.signature = new StateSignature("a SELECT", jobName).with(Clause.TYPES, types);
        this.shape = shape;
        this.resumable = resumable;
    }

    @Initializer
    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        signature.guard(context);
        copies = new LinkedHashMap<>();
        keys = RowCodec.ofKey(shape);
        byKey = new HashMap<>();
        state = new UnionState(context, FORMAT);
        for (ByteReader stored : state.restored()) {
            while (stored.hasMore()) {
                count(
                        BinaryRows.fromBytes(stored.readBlock(), shape.rowType().getFieldCount()),
                        stored.readInt());
            }
        }
    }

    @Override
    protected void process(Event event) {
        if (event instanceof Change change) {
            count(change.before(), -1);
            count(change.after(), 1);
        }
    }

    private void count(@Nullable BinaryRowData row, int more) {
        if (row != null && shape.hasKey()) {
            Bytes key = keys.encode(row);
            copies.remove(more > 0 ? byKey.put(key, row) : byKey.remove(key));
            if (more > 0) {
                copies.put(row, 1);
            }
        } else if (row != null) {
            copies.merge(row, more, (held, added) -> held + added == 0 ? null : held + added);
        }
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        if (resumable) {
            state.store(
                    out ->
                            copies.forEach(
                                    (row, count) ->
                                            out.writeBlock(BinaryRows.toBytes(row))
                                                    .writeLong(count)));
        }
    }

    @Override
    public void finish() {
        copies.forEach(
                (row, count) -> {
                    Change insert = Change.of(null, row, Origin.computed());
                    Collections.nCopies(Math.max(0, count), insert).forEach(this::emit);
                });
    }

    @Override
    public StateSignature signature() {
        return signature;
    }
}
