package io.tidemark.e2e.support;

import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricConfig;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;

/** A Flink metric reporter, through which a test reads the streams' metrics of a job in its JVM. */
public final class MetricProbe implements MetricReporterFactory, MetricReporter {
    public static final String SETTING =
            "metrics.reporter.probe.factory.class=" + MetricProbe.class.getName();

    /** The probe does not tell jobs apart, so the classes that use it take turns. */
    public static final String LOCK = "metric probe";

    /**
     * The stream, the captured table or the reason of rejects, and the name of each metric of a
     * running subtask.
     */
    private static final Map<Metric, String> LIVE = new ConcurrentHashMap<>();

    /** One for each operator and subtask that reports it. */
    public static List<Metric> find(String stream, String name) {
        return LIVE.entrySet().stream()
                .filter(metric -> metric.getValue().equals(stream + "." + name))
                .map(Map.Entry::getKey)
                .toList();
    }

    public static long sum(String stream, String name) {
        return find(stream, name).stream()
                .mapToLong(
                        metric ->
                                metric instanceof Gauge<?> gauge
                                        ? (Long) gauge.getValue()
                                        : ((Counter) metric).getCount())
                .sum();
    }

    @Override
    public MetricReporter createMetricReporter(Properties properties) {
        return this;
    }

    @Override
    public void notifyOfAddedMetric(Metric metric, String name, MetricGroup group) {
        Map<String, String> labels = group.getAllVariables();
        String stream =
                labels.getOrDefault(
                        "<stream>", labels.getOrDefault("<reason>", labels.get("<table>")));
        if (stream != null) {
            LIVE.put(metric, stream + "." + name);
        }
    }

    @Override
    public void notifyOfRemovedMetric(Metric metric, String name, MetricGroup group) {
        LIVE.remove(metric);
    }

    @Override
    public void open(MetricConfig config) {}

    @Override
    public void close() {}
}
