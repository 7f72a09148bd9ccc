package io.tidemark.common.runtime;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.connector.file.sink.FileSink;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.sink.filesystem.BucketAssigner;
import org.apache.flink.streaming.api.functions.sink.filesystem.OutputFileConfig;
import org.apache.flink.streaming.api.functions.sink.filesystem.bucketassigners.SimpleVersionedStringSerializer;
import org.apache.flink.streaming.api.functions.sink.filesystem.rollingpolicies.OnCheckpointRollingPolicy;
import org.jspecify.annotations.Nullable;

/** Writes lines into a folder, exactly once: a file appears when its checkpoint completes. */
public final class LineFiles {
    public static final TypeInformation<byte[]> LINES =
            PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO;

    private LineFiles() {}

    /** With {@code ordered}, the files' paths sort in the order of their lines, across restarts. */
    public static void write(DataStream<byte[]> lines, String folder, boolean ordered, String uid) {
        FileSink<Line> sink =
                FileSink.<Line>forRowFormat(
                                absolute(folder),
                                (line, file) -> {
                                    file.write(line.text());
                                    file.write('\n');
                                })
                        .withBucketAssigner(new Subfolders())
                        .withRollingPolicy(OnCheckpointRollingPolicy.build())
                        .withOutputFileConfig(
                                OutputFileConfig.builder().withPartSuffix(".jsonl").build())
                        .build();
        new SubfolderStep(ordered)
                .after(lines, uid + "/subfolders", new WireType<>(Line.class, new LineWire()))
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
    private record Line(String subfolder, byte[] text) {}

    /**
     * Flink numbers its files afresh, under a random name, at each start and after each checkpoint
     * that had no line. So each such run of files gets a subfolder named by its time.
     */
    private static final class SubfolderStep extends Step<byte[], Line> {
        private static final DateTimeFormatter NAME =
                DateTimeFormatter.ofPattern("uuuuMMdd-HHmmss-SSS").withZone(ZoneOffset.UTC);

        private final boolean ordered;
        private transient @Nullable String subfolder;
        private transient long namedMs;
        private transient boolean sawLine;

        SubfolderStep(boolean ordered) {
            this.ordered = ordered;
        }

        @Override
        protected void process(byte[] text) {
            if (subfolder == null) {
                namedMs = Math.max(namedMs + 1, System.currentTimeMillis());
                subfolder = ordered ? NAME.format(Instant.ofEpochMilli(namedMs)) : "";
            }
            sawLine = true;
            emit(new Line(subfolder, text));
        }

        @Override
        protected void flush() {
            subfolder = sawLine ? subfolder : null;
            sawLine = false;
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

    private record LineWire() implements Wire<Line> {
        @Override
        public void write(Line line, DataOutputView out) throws IOException {
            out.writeUTF(line.subfolder());
            Wire.writeBytes(line.text(), out);
        }

        @Override
        public Line read(DataInputView in) throws IOException {
            return new Line(in.readUTF(), requireNonNull(Wire.readBytes(in)));
        }
    }
}
