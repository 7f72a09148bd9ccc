package io.tidemark.ingest.heal;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.metrics.CaptureMetrics;
import io.tidemark.common.metrics.ProgressMetrics;
import io.tidemark.common.runtime.JobWarnings;
import io.tidemark.ingest.follow.ScanKind;
import io.tidemark.ingest.table.CaptureMethod;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.TableRef;
import java.time.Duration;
import java.util.Collection;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.metrics.MetricGroup;

/** Logs and counts one table's scans, and shows how far they are. */
final class ScanMetrics {
    /**
     * Of heals that come again and again, as under a cascade, only so many in this time are
     * warnings.
     */
    private static final long QUIET_MS = Duration.ofMinutes(10).toMillis();

    private static final int WARNINGS_BEFORE_QUIET = 100;

    private final CaptureSpec capture;
    private final JobID job;

    /** Otherwise it is the audits' ordinary work to find changes. */
    private final boolean seesEveryChange;

    private final AtomicLong heals = new AtomicLong();
    private final AtomicLong audits = new AtomicLong();
    private final AtomicLong mended = new AtomicLong();
    private final AtomicLong mendedByAudit = new AtomicLong();
    private volatile Shown shown = new Shown("", 0, 0, 0);
    private volatile String stoppedBy = "";
    private volatile boolean catchingUp;
    private long periodStartMs;
    private int warned;

    private record Shown(String cause, int running, long scanned, long expected) {}

    ScanMetrics(MetricGroup operator, CaptureSpec capture, CaptureMethod method, JobID job) {
        this.seesEveryChange = !method.watchesColumn();
        this.capture = capture;
        this.job = job;
        MetricGroup group = operator.addGroup(CaptureMetrics.GROUP, capture.shape().name());
        group.gauge(CaptureMetrics.HEALS, heals::get);
        group.gauge(CaptureMetrics.AUDITS, audits::get);
        group.gauge(CaptureMetrics.MENDED, mended::get);
        group.gauge(CaptureMetrics.MENDED_BY_AUDIT, mendedByAudit::get);
        group.gauge(CaptureMetrics.RUNNING, () -> shown.running);
        group.gauge(CaptureMetrics.SCANNED, () -> shown.scanned);
        group.gauge(CaptureMetrics.EXPECTED, () -> shown.expected);
        group.gauge(CaptureMetrics.CAUSE, () -> shown.cause);
        group.gauge(CaptureMetrics.STOPPED, () -> stoppedBy.isEmpty() ? 0 : 1);
        group.gauge(CaptureMetrics.STOP_CAUSE, () -> stoppedBy);
        ProgressMetrics.reportCatchingUp(group, () -> catchingUp && stoppedBy.isEmpty());
    }

    void stoppedBy(String cause) {
        stoppedBy = cause;
    }

    void show(Collection<KnownShard> shards) {
        Shown all = new Shown(shown.cause, 0, 0, 0);
        for (KnownShard shard : shards) {
            if (shard.isBusy()) {
                all =
                        new Shown(
                                shard.cause(),
                                all.running + 1,
                                all.scanned + shard.scanned(),
                                all.expected + shard.expected());
            } else if (all.cause.isEmpty()) { // After a restore.
                all = new Shown(shard.cause(), 0, 0, 0);
            }
        }
        shown = all;
        catchingUp =
                shards.stream().anyMatch(shard -> shard.isBusy() && shard.kind() != ScanKind.AUDIT);
    }

    void started(KnownShard shard) {
        shown = new Shown(shard.cause(), 1, 0, shard.expected());
        tell(
                "scanning table %s, since %s".formatted(shard.ref(), shard.cause()),
                shard.kind() == ScanKind.HEAL);
    }

    void sent(KnownShard shard) {
        shard.countSent();
        if (mends(shard)) {
            mended.incrementAndGet();
            mendedByAudit.addAndGet(shard.kind() == ScanKind.AUDIT && seesEveryChange ? 1 : 0);
        }
    }

    private static boolean mends(KnownShard shard) {
        return shard.kind() == ScanKind.HEAL || shard.kind() == ScanKind.AUDIT;
    }

    void ended(KnownShard shard) {
        if (!mends(shard)) {
            capture.log(
                    "the scan of table %s has ended, after %d rows"
                            .formatted(shard.ref(), shard.scanned()));
            JobWarnings.tell(
                    job,
                    String.format(
                            Locale.ROOT,
                            "scanned table %s: %,d %s",
                            shard.ref(),
                            shard.scanned(),
                            shard.scanned() == 1 ? "row" : "rows"));
            return;
        }
        boolean audit = shard.kind() == ScanKind.AUDIT;
        (audit ? audits : heals).incrementAndGet();
        tell(
                "the scan of table %s has mended %d %s"
                        .formatted(shard.ref(), shard.sent(), shard.sent() == 1 ? "row" : "rows"),
                !audit || (shard.sent() > 0 && seesEveryChange));
    }

    void dropped(TableRef shard, String partition) {
        warn(
                "the partition %s of table %s was dropped or detached. Its rows stay, unless 'dropped-partitions' is 'delete'"
                        .formatted(partition, shard));
    }

    private void tell(String event, boolean unusual) {
        long nowMs = System.currentTimeMillis();
        if (nowMs > periodStartMs + QUIET_MS) {
            periodStartMs = nowMs;
            warned = 0;
        }
        if (unusual && warned++ < WARNINGS_BEFORE_QUIET) {
            warn(event);
        } else {
            capture.log(event);
        }
    }

    private void warn(String event) {
        JobWarnings.raise(job, capture.database().declaredAt() + ": " + event + ".");
    }

    void write(ByteWriter out) {
        Stream.of(heals, audits, mended, mendedByAudit)
                .forEach(count -> out.writeLong(count.get()));
    }

    void restore(ByteReader in) {
        Stream.of(heals, audits, mended, mendedByAudit).forEach(count -> count.set(in.readLong()));
    }
}
