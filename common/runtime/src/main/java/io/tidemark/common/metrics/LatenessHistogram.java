package io.tidemark.common.metrics;

import org.apache.flink.metrics.Histogram;
import org.apache.flink.metrics.HistogramStatistics;

/** Exposes {@link LatenessBuckets} as a Flink metric. Each row counts as the end of its bucket. */
record LatenessHistogram(LatenessBuckets buckets) implements Histogram {
    @Override
    public void update(long latenessMs) {
        buckets.add(latenessMs, 1);
    }

    @Override
    public long getCount() {
        return buckets.rows();
    }

    @Override
    public HistogramStatistics getStatistics() {
        return new Statistics(buckets);
    }

    private static final class Statistics extends HistogramStatistics {
        private final LatenessBuckets buckets = new LatenessBuckets();

        Statistics(LatenessBuckets live) {
            buckets.add(live);
        }

        @Override
        public double getQuantile(double quantile) {
            return (double)
                    buckets.coveringMs((long) Math.ceil(quantile * (double) buckets.rows()));
        }

        /** No samples are kept. */
        @Override
        public long[] getValues() {
            return new long[0];
        }

        @Override
        public int size() {
            return (int) Math.min(buckets.rows(), Integer.MAX_VALUE);
        }

        @Override
        public double getMean() {
            return buckets.mean(ms -> ms);
        }

        @Override
        public double getStdDev() {
            double mean = getMean();
            return Math.sqrt(buckets.mean(ms -> (ms - mean) * (ms - mean)));
        }

        @Override
        public long getMax() {
            return buckets.coveringMs(buckets.rows());
        }

        @Override
        public long getMin() {
            return buckets.coveringMs(Math.min(buckets.rows(), 1));
        }
    }
}
