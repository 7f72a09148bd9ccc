package io.tidemark.common.rejects;

import io.tidemark.common.change.Event;
import io.tidemark.common.runtime.LineFiles;
import io.tidemark.common.runtime.Step;
import io.tidemark.common.settings.Settings;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;

/** Gathers the rejects of all operators of a job, and writes them as JSON lines, exactly once. */
public final class Rejects {
    /** The job's accumulator that counts them. */
    public static final String COUNT = "rejects";

    /** The accumulator that counts the rows which a target refused, and keeps itself. */
    public static final String COUNT_IN_DATABASES = "rejects-in-databases";

    private final List<DataStream<Event>> streams = new ArrayList<>();

    /** Takes the rejects of an operator, and gives its main output. */
    public <T> DataStream<T> of(SingleOutputStreamOperator<T> operator) {
        streams.add(operator.getSideOutput(Step.REJECTS));
        return operator;
    }

    /** The setting; or else {@code rejects} beside the checkpoints, or in the working folder. */
    public static String folder(Settings settings, ReadableConfig flink) {
        return settings.find(Settings.REJECTS_PATH)
                .orElseGet(
                        () ->
                                flink.getOptional(CheckpointingOptions.CHECKPOINTS_DIRECTORY)
                                        .map(
                                                checkpoints ->
                                                        new org.apache.flink.core.fs.Path(
                                                                        checkpoints)
                                                                .getParent())
                                        .map(
                                                parent ->
                                                        new org.apache.flink.core.fs.Path(
                                                                        parent, "rejects")
                                                                .toString())
                                        .orElse("rejects"));
    }

    public void writeTo(String folder, String jobName) {
        streams.stream()
                .reduce(DataStream::union)
                .ifPresent(
                        all -> {
                            DataStream<byte[]> lines =
                                    new RejectLineStep(jobName)
                                            .after(all, "rejects/format", LineFiles.LINES)
                                            .setParallelism(1);
                            LineFiles.write(lines, folder, false, "rejects/write");
                        });
    }
}
