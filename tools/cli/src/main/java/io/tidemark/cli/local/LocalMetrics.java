package io.tidemark.cli.local;

import static java.util.Objects.requireNonNull;

import io.tidemark.cli.status.JobFigures;
import io.tidemark.cli.status.JobMetrics;
import io.tidemark.cli.status.JobReport;
import io.tidemark.common.metrics.CaptureMetrics;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.MetricOptions;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricConfig;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;
import org.jspecify.annotations.Nullable;

/** Collects the metrics of one job on an embedded cluster, for code in the same process. */
public final class LocalMetrics implements AutoCloseable {
    private static final String NAME = "tidemark";
    private static final String JOB = "job";
    private static final String CHECKPOINT_ID = "lastCompletedCheckpointId";
    private static final String CHECKPOINT_PATH = "lastCheckpointExternalPath";

    /** Flink makes a reporter from its settings, so that finds its collector by the job's id. */
    private static final Map<String, LocalMetrics> OPEN = new ConcurrentHashMap<>();

    private record Place(String group, @Nullable String table, String name) {}

    private final String job;
    private final Map<Metric, Place> metrics = new ConcurrentHashMap<>();
    private JobReport.@Nullable Checkpoint checkpoint;

    public LocalMetrics(JobID id) {
        job = id.toString();
        OPEN.put(job, this);
    }

    /** The cluster's configuration, with the reporter beside those that it has. */
    public Configuration addTo(Configuration cluster) {
        Configuration all = new Configuration(cluster);
        all.setString("metrics.reporter." + NAME + ".factory.class", Factory.class.getName());
        all.setString("metrics.reporter." + NAME + "." + JOB, job);
        all.getOptional(MetricOptions.REPORTERS_LIST)
                .ifPresent(chosen -> all.set(MetricOptions.REPORTERS_LIST, chosen + "," + NAME));
        return all;
    }

    public JobFigures figures() {
        JobMetrics values = new JobMetrics();
        metrics.forEach(
                (metric, place) -> {
                    if (JobMetrics.NAMES.contains(place.name)) {
                        values.add(place.group, place.table, place.name, valueOf(metric));
                    }
                });
        return values.figures();
    }

    /** Its time is that of the first call which saw it. */
    synchronized JobReport.@Nullable Checkpoint lastCheckpoint() {
        long id = NumberUtils.toLong(valueOf(CHECKPOINT_ID));
        if (id > (checkpoint == null ? 0 : checkpoint.id())) {
            checkpoint =
                    new JobReport.Checkpoint(
                            id, System.currentTimeMillis(), valueOf(CHECKPOINT_PATH));
        }
        return checkpoint;
    }

    private String valueOf(String name) {
        return metrics.entrySet().stream()
                .filter(metric -> metric.getValue().name.equals(name))
                .map(metric -> valueOf(metric.getKey()))
                .findFirst()
                .orElse("");
    }

    private static String valueOf(Metric metric) {
        return metric instanceof Counter counter
                ? String.valueOf(counter.getCount())
                : String.valueOf(((Gauge<?>) metric).getValue());
    }

    @Override
    public void close() {
        OPEN.remove(job);
    }

    /** Flink finds it through {@link java.util.ServiceLoader}. */
    public static final class Factory implements MetricReporterFactory {
        @Override
        public MetricReporter createMetricReporter(Properties settings) {
            return new Reporter(requireNonNull(OPEN.get(settings.getProperty(JOB))).metrics);
        }
    }

    private record Reporter(Map<Metric, Place> metrics) implements MetricReporter {
        @Override
        public void notifyOfAddedMetric(Metric metric, String name, MetricGroup group) {
            if (JobMetrics.NAMES.contains(name)
                    || name.equals(CHECKPOINT_ID)
                    || name.equals(CHECKPOINT_PATH)) {
                Map<String, String> scope = group.getAllVariables();
                metrics.put(
                        metric,
                        new Place(
                                new TreeMap<>(scope).toString(),
                                scope.get("<" + CaptureMetrics.GROUP + ">"),
                                name));
            }
        }

        @Override
        public void notifyOfRemovedMetric(Metric metric, String name, MetricGroup group) {
            metrics.remove(metric);
        }

        @Override
        public void open(MetricConfig config) {}

        @Override
        public void close() {}
    }
}
