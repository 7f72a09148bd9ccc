package io.tidemark.common.index;

import static java.util.stream.Collectors.joining;

import io.tidemark.common.bytes.ByteReader;
import io.tidemark.common.bytes.Bytes;
import io.tidemark.common.bytes.StoredFormat;
import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventWire;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.clock.AlignStep;
import io.tidemark.common.runtime.Definition;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.SharedState;
import io.tidemark.common.script.Token;
import java.io.IOException;
import java.util.Arrays;
import java.util.Objects;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.metrics.Counter;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * Holds the current row of each key, and gives every change its true before-image. So a repeated
 * change, a missing before-image and a delete that carries only the key all leave the right table.
 * A change that alters nothing is skipped.
 */
public final class KeyIndexStep extends AlignStep {
    private static final long serialVersionUID = 1L;

    /** A block in Flink's binary row format, laid out as the stored definition's columns. */
    private static final StoredFormat FORMAT = new StoredFormat("key index", 1);

    private static final StoredFormat BOUND = new StoredFormat("highest key", 1);

    private final Definition definition;
    private final int arity;
    private transient ValueState<byte[]> rows;
    private transient Counter skipped;
    private transient SharedState storedHighest;

    /**
     * No stored key is higher. So snapshots and rising ids, which come in key order, need no read.
     */
    private transient byte[] highest;

    private KeyIndexStep(TableShape table, String jobName) {
        this.arity = table.rowType().getFieldCount();
        this.definition =
                new Definition("table '" + table.name() + "'", jobName)
                        .with(
                                "the column list",
                                table.rowType().getFields().stream()
                                        .map(
                                                field ->
                                                        Token.quote(field.getName())
                                                                + " "
                                                                + field.getType()
                                                                        .copy(true)
                                                                        .asSerializableString())
                                        .collect(joining(", ")))
                        .with("PRIMARY KEY", String.join(", ", table.keyNames()));
    }

    public static DataStream<Event> index(
            DataStream<Event> changes, TableShape table, String jobName, String uid) {
        return new KeyIndexStep(table, jobName)
                .after(KeyRouter.shuffle(changes, table, uid), uid + "/key-index", EventWire.TYPE);
    }

    @Initializer
    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        definition.guard(context);
        rows =
                context.getKeyedStateStore()
                        .getState(
                                new ValueStateDescriptor<>(
                                        "rows", BytePrimitiveArraySerializer.INSTANCE));
        skipped = getMetricGroup().counter("repeatsSkipped");
        storedHighest = new SharedState(context, BOUND);
        highest =
                storedHighest.restored().stream()
                        .map(ByteReader::readBlock)
                        .max(Arrays::compareUnsigned)
                        .orElse(new byte[0]);
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        storedHighest.store(out -> out.writeBlock(highest));
    }

    @Override
    protected void pass(Bytes key, Change change) throws IOException {
        setCurrentKey(key);
        boolean surelyNew = Arrays.compareUnsigned(key.array(), highest) > 0;
        if (surelyNew) {
            highest = key.array();
        }
        byte[] stored = surelyNew ? null : rows.value();
        BinaryRowData before =
                stored == null
                        ? null
                        : BinaryRows.fromBytes(FORMAT.reader(stored).readBlock(), arity);
        BinaryRowData after = change.after();
        if (Objects.equals(before, after)) {
            skipped.inc();
            return;
        }
        if (after == null) {
            rows.clear();
        } else {
            rows.update(FORMAT.writer().writeBlock(BinaryRows.toBytes(after)).toArray());
        }
        emit(change.withRows(before, after));
    }
}
