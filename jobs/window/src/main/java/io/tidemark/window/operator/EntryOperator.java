package io.tidemark.window.operator;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.NetworkSerializer;
import io.tidemark.common.change.RowCodec;
import io.tidemark.common.change.WatermarkEvent;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.input.JobContext;
import io.tidemark.common.lateness.LateDataFilterOperator;
import io.tidemark.common.lateness.LateDataFilterSpec;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.KeyedRecord;
import io.tidemark.window.engine.RowChange;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * The late-data filter of a stream with partitions. It encodes rows as entries, keyed by partition.
 */
final class EntryOperator
        extends LateDataFilterOperator<EntryOperator.PartitionedEntry, KeyedRecord<RowChange>> {
    static final TypeInformation<KeyedRecord<RowChange>> OUTPUT =
            KeyedRecord.type(new RowChangeSerializer());

    record PartitionedEntry(Bytes partition, Bytes entry) {}

    private final LateDataFilterSpec spec;
    private final int partitionKeys;
    private final boolean trustsRemovals;

    private transient List<Bytes> everyGroup;
    private transient RowCodec rowKey;
    private transient RowCodec partition;
    private transient RowCodec arguments;
    private transient ByteWriter scratch;

    /** With {@code trustsRemovals}, the source retracts only rows that it has delivered. */
    EntryOperator(LateDataFilterSpec spec, int partitionKeys, boolean trustsRemovals) {
        super(spec);
        this.spec = spec;
        this.partitionKeys = partitionKeys;
        this.trustsRemovals = trustsRemovals;
    }

    /** Adds this operator, and the shuffle by partition. */
    DataStream<KeyedRecord<RowChange>> partition(
            DataStream<Event> changes, JobContext job, String uid) {
        return KeyedRecord.shuffle(job.rejects().of(chainedTo(changes, uid + "/admit", OUTPUT)));
    }

    @Initializer
    @Override
    public void open() throws Exception {
        super.open();
        RowType projected = spec.projection().resultType();
        everyGroup = KeyedRecord.keysOfAllGroups(maxParallelism());
        rowKey = RowCodec.ofKey(spec.source());
        partition = RowCodec.ofRange(projected, 1, 1 + partitionKeys);
        arguments = RowCodec.ofRange(projected, 1 + partitionKeys, projected.getFieldCount());
        scratch = new ByteWriter();
    }

    @Override
    protected PartitionedEntry hold(TimestampData time, RowData projected, RowData source) {
        scratch.clear().writeTimestamp(time.getMillisecond(), time.getNanoOfMillisecond());
        rowKey.write(source, scratch);
        arguments.write(projected, scratch);
        return new PartitionedEntry(partition.encode(projected), new Bytes(scratch.toArray()));
    }

    @Override
    protected void pass(
            @Nullable PartitionedEntry removed, @Nullable PartitionedEntry added, Change change) {
        if (removed != null && added != null && !removed.partition().equals(added.partition())) {
            pass(removed, null, change);
            pass(null, added, change);
            return;
        }
        emit(
                KeyedRecord.value(
                        requireNonNull(added != null ? added : removed).partition(),
                        new RowChange(
                                entryOf(removed),
                                entryOf(added),
                                missedRows() || !trustsRemovals,
                                spec.watermarkOf(change.clocks()))));
    }

    private static byte @Nullable [] entryOf(@Nullable PartitionedEntry row) {
        return row == null ? null : row.entry().array();
    }

    @Override
    protected void pass(WatermarkEvent watermark) {
        everyGroup.forEach(key -> emit(KeyedRecord.progress(key, watermark)));
    }

    private record RowChangeSerializer() implements NetworkSerializer<RowChange> {
        @Override
        public void write(RowChange change, DataOutputView out) throws IOException {
            NetworkSerializer.writeBytes(change.removed(), out);
            NetworkSerializer.writeBytes(change.added(), out);
            out.writeBoolean(change.doubtful());
            out.writeLong(change.watermarkMs());
        }

        @Override
        public RowChange read(DataInputView in) throws IOException {
            return new RowChange(
                    NetworkSerializer.readBytes(in),
                    NetworkSerializer.readBytes(in),
                    in.readBoolean(),
                    in.readLong());
        }
    }
}
