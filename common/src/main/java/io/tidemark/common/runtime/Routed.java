package io.tidemark.common.runtime;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.bytes.ByteWriter;
import io.tidemark.common.bytes.Bytes;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.EventWire;
import io.tidemark.common.change.Progress;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.jspecify.annotations.Nullable;

/** A value or a {@link Progress} on its way through a shuffle, with the key that steers it. */
public record Routed<T>(Bytes key, @Nullable T value, @Nullable Progress progress) {
    public static final TypeInformation<Routed<Change>> CHANGES = type(new ChangeWire());

    public static <T> Routed<T> value(Bytes key, T value) {
        return new Routed<>(key, value, null);
    }

    public static <T> Routed<T> progress(Bytes key, Progress progress) {
        return new Routed<>(key, null, progress);
    }

    public static <T> KeyedStream<Routed<T>, Bytes> shuffle(DataStream<Routed<T>> stream) {
        return stream.keyBy(Routed::key, BytesSerializer.TYPE);
    }

    /** One key for each key group. What is sent under all of them reaches every subtask. */
    public static List<Bytes> keysOfAllGroups(int maxParallelism) {
        Map<Integer, Bytes> keys = new TreeMap<>();
        for (long candidate = 0; keys.size() < maxParallelism; candidate++) {
            Bytes key = new Bytes(new ByteWriter().writeLong(candidate).toArray());
            keys.putIfAbsent(KeyGroupRangeAssignment.assignToKeyGroup(key, maxParallelism), key);
        }
        return List.copyOf(keys.values());
    }

    @SuppressWarnings("unchecked") // A class literal cannot name its type argument.
    public static <T> TypeInformation<Routed<T>> type(Wire<T> values) {
        return new WireType<>((Class<Routed<T>>) (Class<?>) Routed.class, new RoutedWire<>(values));
    }

    private record RoutedWire<T>(Wire<T> values) implements Wire<Routed<T>> {
        @Override
        public void write(Routed<T> routed, DataOutputView out) throws IOException {
            BytesSerializer.INSTANCE.serialize(routed.key(), out);
            Progress progress = routed.progress();
            out.writeBoolean(progress != null);
            if (progress != null) {
                EventWire.writeProgress(progress, out);
            } else {
                values.write(requireNonNull(routed.value()), out);
            }
        }

        @Override
        public Routed<T> read(DataInputView in) throws IOException {
            Bytes key = BytesSerializer.INSTANCE.deserialize(in);
            return in.readBoolean()
                    ? progress(key, EventWire.readProgress(in))
                    : value(key, values.read(in));
        }
    }

    private record ChangeWire() implements Wire<Change> {
        @Override
        public void write(Change change, DataOutputView out) throws IOException {
            EventWire.writeChange(change, out);
        }

        @Override
        public Change read(DataInputView in) throws IOException {
            return EventWire.readChange(in);
        }
    }
}
