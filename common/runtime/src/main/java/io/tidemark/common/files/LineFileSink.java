package io.tidemark.common.files;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.NetworkSerializer;
import io.tidemark.common.change.NetworkTypeInfo;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.state.UnionState;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.connector.file.sink.FileSink;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.sink.filesystem.BucketAssigner;
import org.apache.flink.streaming.api.functions.sink.filesystem.OutputFileConfig;
import org.apache.flink.streaming.api.functions.sink.filesystem.bucketassigners.SimpleVersionedStringSerializer;
import org.apache.flink.streaming.api.functions.sink.filesystem.rollingpolicies.OnCheckpointRollingPolicy;
import org.jspecify.annotations.Nullable;

/** Writes lines into a folder, exactly once: a file appears when its checkpoint completes. */
public final class LineFileSink {
    public static final TypeInformation<byte[]> LINES =
            PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO;

    private LineFileSink() {}

    public static void write(DataStream<byte[]> lines, String folder, String uid) {
        write(lines, absolute(folder), null, uid);
    }

    /** The files' paths sort in the order of their lines, across restarts. */
    public static void writeInOrder(DataStream<byte[]> lines, OrderedFolder folder, String uid) {
        write(lines, folder.path(), folder, uid);
    }

    private static void write(
            DataStream<byte[]> lines, Path folder, @Nullable OrderedFolder ordered, String uid) {
        String prefix = ordered == null ? "part" : ordered.prefix();
        FileSink<Line> sink =
                FileSink.forRowFormat(folder, Line::writeTo)
                        .withBucketAssigner(new Subfolders())
                        .withRollingPolicy(OnCheckpointRollingPolicy.build())
                        .withOutputFileConfig(new OutputFileConfig(prefix, ".jsonl"))
                        .build();
        TypeInformation<Line> type = new NetworkTypeInfo<>(Line.class, new LineSerializer());
        new SubfolderOperator(ordered)
                .after(lines, uid + "/subfolders", type)
                .setParallelism(1)
                .sinkTo(sink)
                .name(uid)
                .uid(uid)
                .setParallelism(1);
    }

    /** Fixes a relative path now, since the tasks may have another working folder. */
    public static Path absolute(String location) {
        Path path = new Path(location);
        return path.toUri().getScheme() == null
                ? Path.fromLocalFile(new File(location).getAbsoluteFile())
                : path;
    }

    @SuppressWarnings("ArrayRecordComponent") // Never compared, and copies would cost.
    private record Line(String subfolder, byte[] text) {
        void writeTo(OutputStream file) throws IOException {
            file.write(text);
            file.write('\n');
        }
    }

    /**
     * Assigns lines to subfolders, so that paths sort in the order of writing. Flink's {@code
     * FileSink} starts numbering its files again, under a random name, at each start and after each
     * checkpoint without a line. So each such series of files gets a subfolder that is named by its
     * time.
     */
    private static final class SubfolderOperator extends BaseOperator<byte[], Line> {
        private static final StoredFormat FORMAT = new StoredFormat("written files", 1);

        private final @Nullable OrderedFolder ordered;
        private transient UnionState state;
        private transient @Nullable String subfolder;
        private transient long namedMs;
        private transient long files;
        private transient boolean sawLine;

        SubfolderOperator(@Nullable OrderedFolder ordered) {
            this.ordered = ordered;
        }

        @Initializer
        @Override
        public void initializeState(StateInitializationContext context) throws Exception {
            state = new UnionState(context, FORMAT);
            namedMs = System.currentTimeMillis();
            for (ByteReader stored : state.restored()) {
                long storedMs = stored.readLong();
                if (ordered != null) {
                    ordered.refuseIfBeyond(storedMs, stored.readLong());
                }
                namedMs = Math.max(namedMs, storedMs + 1);
            }
        }

        @Override
        protected void process(byte[] text) {
            if (subfolder == null) {
                namedMs = Math.max(namedMs + 1, System.currentTimeMillis());
                subfolder = ordered == null ? "" : OrderedFolder.subfolder(namedMs);
                files = 0;
            }
            sawLine = true;
            emit(new Line(subfolder, text));
        }

        @Override
        protected void flush() {
            subfolder = sawLine ? subfolder : null;
            files += sawLine ? 1 : 0;
            sawLine = false;
        }

        @Override
        public void snapshotState(StateSnapshotContext context) throws Exception {
            if (ordered != null) {
                state.store(out -> out.writeLong(namedMs).writeLong(files));
            }
        }
    }

    private static final class Subfolders implements BucketAssigner<Line, String> {
        @Override
        public String getBucketId(Line line, BucketAssigner.Context context) {
            return line.subfolder();
        }

        @Override
        public SimpleVersionedSerializer<String> getSerializer() {
            return SimpleVersionedStringSerializer.INSTANCE;
        }
    }

    private record LineSerializer() implements NetworkSerializer<Line> {
        @Override
        public void write(Line line, DataOutputView out) throws IOException {
            out.writeUTF(line.subfolder());
            NetworkSerializer.writeBytes(line.text(), out);
        }

        @Override
        public Line read(DataInputView in) throws IOException {
            return new Line(in.readUTF(), requireNonNull(NetworkSerializer.readBytes(in)));
        }
    }
}
