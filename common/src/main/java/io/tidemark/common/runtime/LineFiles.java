package io.tidemark.common.runtime;

import java.io.File;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.connector.file.sink.FileSink;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.sink.filesystem.BucketAssigner;
import org.apache.flink.streaming.api.functions.sink.filesystem.OutputFileConfig;
import org.apache.flink.streaming.api.functions.sink.filesystem.bucketassigners.BasePathBucketAssigner;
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
        FileSink<byte[]> sink =
                FileSink.<byte[]>forRowFormat(
                                absolute(folder),
                                (line, file) -> {
                                    file.write(line);
                                    file.write('\n');
                                })
                        .withBucketAssigner(
                                ordered ? new FolderPerStart() : new BasePathBucketAssigner<>())
                        .withRollingPolicy(OnCheckpointRollingPolicy.build())
                        .withOutputFileConfig(
                                OutputFileConfig.builder().withPartSuffix(".jsonl").build())
                        .build();
        lines.sinkTo(sink).name(uid).uid(uid).setParallelism(1);
    }

    /** Fixes a relative path now, since the tasks may have another working folder. */
    public static Path absolute(String location) {
        Path path = new Path(location);
        return path.toUri().getScheme() == null
                ? Path.fromLocalFile(new File(location).getAbsoluteFile())
                : path;
    }

    /**
     * Flink numbers its files afresh at each start, so each start gets a folder named by its time.
     */
    private static final class FolderPerStart implements BucketAssigner<byte[], String> {
        private static final long serialVersionUID = 1L;
        private transient @Nullable String folder;

        @Override
        public String getBucketId(byte[] line, BucketAssigner.Context context) {
            if (folder == null) {
                folder =
                        DateTimeFormatter.ofPattern("uuuuMMdd-HHmmss-SSS")
                                .format(LocalDateTime.now(ZoneOffset.UTC));
            }
            return folder;
        }

        @Override
        public SimpleVersionedSerializer<String> getSerializer() {
            return SimpleVersionedStringSerializer.INSTANCE;
        }
    }
}
