package io.tidemark.common.rejects;

import static java.util.stream.Collectors.joining;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.Reject;
import io.tidemark.common.files.LineFileSink;
import io.tidemark.common.files.OwnerOnly;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.settings.Settings;
import java.io.File;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.jspecify.annotations.Nullable;

/** Gathers the rejects of all operators of a job, and writes them as JSON lines, exactly once. */
public final class Rejects {
    /** The job's accumulator that counts them. */
    public static final String COUNT = "rejects";

    /**
     * The accumulator that counts the rows which a {@code merge} target put into its own table of
     * rejects.
     */
    public static final String COUNT_IN_DATABASES = "rejects-in-databases";

    /** The metrics of the two counts. */
    public static final String METRIC = "rejects";

    public static final String METRIC_IN_DATABASES = "rejectsInDatabase";

    private static final String DEFAULT_FOLDER = "rejects";

    private final Map<Transformation<?>, DataStream<Event>> streams = new LinkedHashMap<>();

    /** Collects an operator's side output of rejects, and returns its main output. */
    public <T> DataStream<T> of(SingleOutputStreamOperator<T> operator) {
        streams.put(operator.getTransformation(), operator.getSideOutput(BaseOperator.REJECTS));
        return operator;
    }

    /** The rejects of an operator, if they are collected. */
    public Optional<DataStream<Event>> from(Transformation<?> operator) {
        return Optional.ofNullable(streams.get(operator));
    }

    /**
     * The folder for rejects: {@code tidemark.rejects.path} if it is set, and none if only a topic
     * is. By default it is {@code rejects} beside the checkpoints, or in the working folder.
     */
    public static Optional<String> folder(Settings settings, ReadableConfig flink) {
        if (settings.find(Settings.REJECTS_PATH).isPresent()
                || settings.find(Settings.REJECTS_TOPIC).isPresent()) {
            return settings.find(Settings.REJECTS_PATH);
        }
        return Optional.of(
                flink.getOptional(CheckpointingOptions.CHECKPOINTS_DIRECTORY)
                        .map(checkpoints -> new Path(checkpoints).getParent())
                        .map(parent -> new Path(parent, DEFAULT_FOLDER).toString())
                        .orElse(DEFAULT_FOLDER));
    }

    /** Where rejects go, for messages. */
    public static String destination(Settings settings, ReadableConfig flink) {
        Optional<String> topic =
                settings.find(Settings.REJECTS_TOPIC).map(name -> "topic '" + name + "'");
        return Stream.concat(folder(settings, flink).stream(), topic.stream())
                .collect(joining(" and "));
    }

    /**
     * Adds the operators that count and write all rejects, in one subtask. Returns the counted
     * rejects, or empty if no operator has any.
     */
    public Optional<DataStream<Event>> write(Settings settings, ReadableConfig flink) {
        if (streams.isEmpty()) {
            return Optional.empty();
        }
        DataStream<Event> all = streams.values().stream().reduce(DataStream::union).orElseThrow();
        DataStream<Event> counted =
                new RejectCountOperator()
                        .after(all, "rejects/count", EventSerializer.TYPE)
                        .setParallelism(1);
        Optional<String> folder = folder(settings, flink);
        // A folder that the user chose is theirs to guard, and may be meant for others to read.
        File privateFolder =
                settings.find(Settings.REJECTS_PATH).isEmpty()
                                && folder.equals(Optional.of(DEFAULT_FOLDER))
                        ? new File(DEFAULT_FOLDER).getAbsoluteFile()
                        : null;
        // The writer stays even with no folder to write, so that its saved state still restores.
        DataStream<byte[]> lines =
                new LineOperator(
                                new RejectWriter(settings.name()),
                                folder.isPresent(),
                                privateFolder)
                        .chainedTo(counted, "rejects/format", LineFileSink.LINES);
        LineFileSink.write(lines, folder.orElse(DEFAULT_FOLDER), "rejects/write");
        return Optional.of(counted);
    }

    private static final class LineOperator extends BaseOperator<Event, byte[]> {
        private final RejectWriter lines;
        private final boolean wanted;
        private @Nullable File folderToProtect;

        LineOperator(RejectWriter lines, boolean wanted, @Nullable File folderToProtect) {
            this.lines = lines;
            this.wanted = wanted;
            this.folderToProtect = folderToProtect;
        }

        @Override
        protected void process(Event event) throws IOException {
            if (folderToProtect != null) {
                OwnerOnly.folder(folderToProtect.toPath());
                folderToProtect = null;
            }
            if (wanted) {
                emit(lines.toBytes((Reject) event));
            }
        }
    }
}
