package io.tidemark.common.runtime;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.NetworkSerializer;
import io.tidemark.common.change.NetworkTypeInfo;
import io.tidemark.common.change.WatermarkEvent;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.jspecify.annotations.Nullable;

/**
 * A value, a {@link WatermarkEvent} or a notice to a key index on its way through a shuffle, with
 * the key that picks its subtask.
 */
public record KeyedRecord<T>(
        Bytes key, @Nullable T value, @Nullable WatermarkEvent progress, @Nullable Event notice) {
    public static final TypeInformation<KeyedRecord<Change>> CHANGES = type(new ChangeSerializer());

    private static final Map<Integer, List<Bytes>> KEYS_OF_GROUPS = new ConcurrentHashMap<>();

    public static <T> KeyedRecord<T> value(Bytes key, T value) {
        return new KeyedRecord<>(key, value, null, null);
    }

    public static <T> KeyedRecord<T> progress(Bytes key, WatermarkEvent progress) {
        return new KeyedRecord<>(key, null, progress, null);
    }

    public static <T> KeyedRecord<T> notice(Bytes key, Event notice) {
        return new KeyedRecord<>(key, null, null, notice);
    }

    public static <T> KeyedStream<KeyedRecord<T>, Bytes> shuffle(
            DataStream<KeyedRecord<T>> stream) {
        return stream.keyBy(KeyedRecord::key, BytesSerializer.TYPE);
    }

    /** One key for each key group. What is sent under all of them reaches every subtask. */
    public static List<Bytes> keysOfAllGroups(int maxParallelism) {
        return KEYS_OF_GROUPS.computeIfAbsent(maxParallelism, KeyedRecord::findKeys);
    }

    private static List<Bytes> findKeys(int maxParallelism) {
        Map<Integer, Bytes> keys = new TreeMap<>();
        for (long candidate = 0; keys.size() < maxParallelism; candidate++) {
            Bytes key = new Bytes(new ByteWriter().writeLong(candidate).toArray());
            keys.putIfAbsent(KeyGroupRangeAssignment.assignToKeyGroup(key, maxParallelism), key);
        }
        return List.copyOf(keys.values());
    }

    @SuppressWarnings("unchecked") // A class literal cannot name its type argument.
    public static <T> TypeInformation<KeyedRecord<T>> type(NetworkSerializer<T> values) {
        return new NetworkTypeInfo<>(
                (Class<KeyedRecord<T>>) (Class<?>) KeyedRecord.class,
                new KeyedRecordSerializer<>(values));
    }

    private record KeyedRecordSerializer<T>(NetworkSerializer<T> values)
            implements NetworkSerializer<KeyedRecord<T>> {
        private static final int VALUE = 0;
        private static final int WATERMARK = 1;
        private static final int NOTICE = 2;
        private static final EventSerializer EVENTS = new EventSerializer();

        @Override
        public void write(KeyedRecord<T> keyed, DataOutputView out) throws IOException {
            BytesSerializer.INSTANCE.serialize(keyed.key(), out);
            WatermarkEvent progress = keyed.progress();
            Event notice = keyed.notice();
            if (progress != null) {
                out.writeByte(WATERMARK);
                EventSerializer.writeWatermark(progress, out);
            } else if (notice != null) {
                out.writeByte(NOTICE);
                EVENTS.write(notice, out);
            } else {
                out.writeByte(VALUE);
                values.write(requireNonNull(keyed.value()), out);
            }
        }

        @Override
        public KeyedRecord<T> read(DataInputView in) throws IOException {
            Bytes key = BytesSerializer.INSTANCE.deserialize(in);
            return switch (in.readByte()) {
                case WATERMARK -> progress(key, EventSerializer.readWatermark(in));
                case NOTICE -> notice(key, EVENTS.read(in));
                default -> value(key, values.read(in));
            };
        }
    }

    private record ChangeSerializer() implements NetworkSerializer<Change> {
        @Override
        public void write(Change change, DataOutputView out) throws IOException {
            EventSerializer.writeChange(change, out);
        }

        @Override
        public Change read(DataInputView in) throws IOException {
            return EventSerializer.readChange(in);
        }
    }
}
