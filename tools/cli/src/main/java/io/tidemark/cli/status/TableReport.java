package io.tidemark.cli.status;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.tidemark.common.metrics.CaptureMetrics;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What {@code status} says of one captured table, over all its servers.
 *
 * @param scanCause why it is being scanned, or else why it last was
 */
public record TableReport(
        String name,
        @Nullable String stopCause,
        boolean scanning,
        @Nullable String scanCause,
        long rowsRead,
        long rowsExpected,
        long heals,
        long audits,
        long rowsMended,
        long rowsMissed) {
    static final Set<String> METRICS =
            Set.of(
                    CaptureMetrics.STOP_CAUSE,
                    CaptureMetrics.RUNNING,
                    CaptureMetrics.CAUSE,
                    CaptureMetrics.SCANNED,
                    CaptureMetrics.EXPECTED,
                    CaptureMetrics.HEALS,
                    CaptureMetrics.AUDITS,
                    CaptureMetrics.MENDED,
                    CaptureMetrics.MENDED_BY_AUDIT);

    /**
     * @param servers the metrics of each, by their names
     */
    static TableReport of(String name, List<Map<String, String>> servers) {
        List<Map<String, String>> scanning =
                servers.stream()
                        .filter(server -> number(server, CaptureMetrics.RUNNING) > 0)
                        .toList();
        return new TableReport(
                name,
                texts(servers, CaptureMetrics.STOP_CAUSE, " "),
                !scanning.isEmpty(),
                texts(scanning.isEmpty() ? servers : scanning, CaptureMetrics.CAUSE, ", and "),
                sum(servers, CaptureMetrics.SCANNED),
                sum(servers, CaptureMetrics.EXPECTED),
                sum(servers, CaptureMetrics.HEALS),
                sum(servers, CaptureMetrics.AUDITS),
                sum(servers, CaptureMetrics.MENDED),
                sum(servers, CaptureMetrics.MENDED_BY_AUDIT));
    }

    private static long number(Map<String, String> server, String metric) {
        return Long.parseLong(server.getOrDefault(metric, "0"));
    }

    private static long sum(List<Map<String, String>> servers, String metric) {
        return servers.stream().mapToLong(server -> number(server, metric)).sum();
    }

    private static @Nullable String texts(
            List<Map<String, String>> servers, String metric, String separator) {
        String all =
                servers.stream()
                        .map(server -> server.getOrDefault(metric, ""))
                        .filter(text -> !text.isEmpty())
                        .distinct()
                        .collect(joining(separator));
        return all.isEmpty() ? null : all;
    }

    boolean isStopped() {
        return stopCause != null;
    }

    /** A database that has no statistics yet estimates no rows, and old ones may be too low. */
    boolean hasEstimate() {
        return rowsExpected > 0 && rowsExpected >= rowsRead;
    }

    /** Follows the count of the rows that were read. */
    String ofAbout() {
        return hasEstimate() ? " of about " + Amounts.count(rowsExpected) : "";
    }

    /** Empty if there is nothing to tell, so that a job with many tables stays readable. */
    Optional<String> line() {
        String mended =
                "%s mended by %s and %s"
                        .formatted(
                                Amounts.count(rowsMended, "row"),
                                Amounts.count(heals, "heal"),
                                Amounts.count(audits, "audit"));
        String state;
        if (stopCause != null) {
            state = "STOPPED: " + stopCause;
        } else if (scanning) {
            state =
                    "scanning%s: %s read%s; %s"
                            .formatted(
                                    scanCause == null ? "" : ", since " + scanCause,
                                    Amounts.count(rowsRead, "row"),
                                    ofAbout(),
                                    mended);
        } else if (heals > 0 || rowsMended > 0) {
            state = mended + (scanCause == null ? "" : "; last scanned since " + scanCause);
        } else {
            return Optional.empty();
        }
        return Optional.of("table '" + name + "': " + state);
    }

    JsonNode toJson() {
        return JsonNodeFactory.instance
                .objectNode()
                .put("table", name)
                .put("stopCause", stopCause)
                .put("scanning", scanning)
                .put("scanCause", scanCause)
                .put("scanRowsRead", rowsRead)
                .put("scanRowsExpected", rowsExpected)
                .put("heals", heals)
                .put("audits", audits)
                .put("rowsMended", rowsMended)
                .put("rowsMissed", rowsMissed);
    }
}
