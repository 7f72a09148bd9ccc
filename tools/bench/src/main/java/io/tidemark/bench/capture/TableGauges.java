package io.tidemark.bench.capture;

import io.tidemark.common.metrics.CaptureMetrics;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricConfig;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;

/**
 * A metric reporter that shows the {@link CaptureMetrics} of the one table that is being captured.
 */
public final class TableGauges implements MetricReporterFactory, MetricReporter {
    /** For a job that reports here, and checkpoints as often as a local run does. */
    static final Map<String, String> SETTINGS =
            Map.of(
                    "metrics.reporter.tables.factory.class",
                    TableGauges.class.getName(),
                    "execution.checkpointing.interval",
                    "1 s");

    private static final Map<String, Gauge<?>> GAUGES = new ConcurrentHashMap<>();

    /** Zero until the table's operator has started. */
    static long read(String name) {
        Gauge<?> gauge = GAUGES.get(name);
        return gauge == null ? 0 : ((Number) gauge.getValue()).longValue();
    }

    @Override
    public MetricReporter createMetricReporter(Properties properties) {
        return this;
    }

    @Override
    public void open(MetricConfig config) {}

    @Override
    public void close() {
        GAUGES.clear();
    }

    @Override
    public void notifyOfAddedMetric(Metric metric, String name, MetricGroup group) {
        if (metric instanceof Gauge<?> gauge
                && group.getAllVariables().containsKey("<" + CaptureMetrics.GROUP + ">")) {
            GAUGES.put(name, gauge);
        }
    }

    @Override
    public void notifyOfRemovedMetric(Metric metric, String name, MetricGroup group) {
        GAUGES.remove(name, metric);
    }
}
