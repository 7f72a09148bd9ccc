package io.tidemark.e2e.topics;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.util.List;

/** Answers of /v1/status, for the page's tests. */
final class SampleStatus {
    private SampleStatus() {}

    static JsonNode of(ObjectNode... jobs) {
        ObjectNode status = JsonNodeFactory.instance.objectNode();
        status.putArray("jobs").addAll(List.of(jobs));
        return status;
    }

    /** A running job that has no figures yet. What it reads and writes is given as "kind name". */
    static ObjectNode job(String name, int stage, List<String> reads, List<String> writes) {
        ObjectNode job = JsonNodeFactory.instance.objectNode();
        job.put("job", name)
                .put("id", "0123")
                .put("state", "RUNNING")
                .put("parallelism", 1)
                .put("stage", stage);
        List.of(
                        "checkpoint",
                        "lagMs",
                        "unread",
                        "clock",
                        "late",
                        "rejected",
                        "lastFailure",
                        "caughtUp",
                        "logHeldBytes")
                .forEach(job::putNull);
        addPlaces(job.putArray("reads"), reads);
        addPlaces(job.putArray("writes"), writes);
        job.putArray("tables");
        return job;
    }

    private static void addPlaces(ArrayNode array, List<String> places) {
        for (String place : places) {
            String[] parts = place.split(" ", 2);
            array.addObject().put("kind", parts[0]).put("name", parts[1]);
        }
    }

    /** Adds a captured table that has nothing to tell. */
    static ObjectNode table(ObjectNode job, String name) {
        ObjectNode table = job.withArrayProperty("tables").addObject();
        table.put("table", name).putNull("stopCause").put("scanning", false).putNull("scanCause");
        List.of("scanRowsRead", "scanRowsExpected", "heals", "audits", "rowsMended", "rowsMissed")
                .forEach(count -> table.put(count, 0));
        return table;
    }

    static ObjectNode scan(ObjectNode job, String name, String cause, long read, long expected) {
        return table(job, name)
                .put("scanning", true)
                .put("scanCause", cause)
                .put("scanRowsRead", read)
                .put("scanRowsExpected", expected);
    }

    /** Four jobs in a row, each with something else to tell. The third writes the given topic. */
    static JsonNode meters(String averages) {
        ObjectNode ingest =
                job(
                        "meters-ingest",
                        0,
                        List.of("table meters", "table sites", "table tariffs"),
                        List.of("topic readings"));
        ingest.put("caughtUp", false)
                .put("lagMs", 185_000)
                .put("rejected", 0)
                .put("logHeldBytes", 3 << 19);
        scan(ingest, "meters", "it was truncated", 250_000, 1_000_000)
                .put("heals", 2)
                .put("rowsMended", 40);
        scan(ingest, "sites", "the job is new", 1_200, 0)
                .put("audits", 1)
                .put("rowsMended", 2)
                .put("rowsMissed", 2);
        table(ingest, "tariffs").put("stopCause", "its primary key was dropped.");
        ObjectNode watermark =
                job("meters-watermark", 1, List.of("topic readings"), List.of("topic ordered"));
        watermark.put("caughtUp", true).put("lagMs", 400).put("unread", 0).put("rejected", 0);
        ObjectNode window =
                job("meters-window", 2, List.of("topic ordered"), List.of("topic " + averages));
        window.put("caughtUp", true)
                .put("lagMs", 2_300)
                .put("unread", 12)
                .put("clock", "2025-06-01T08:00:00")
                .put("late", 7)
                .put("rejected", 1_234);
        ObjectNode merge =
                job("meters-merge", 3, List.of("topic " + averages), List.of("database warehouse"));
        merge.put("state", "RESTARTING").put("lastFailure", "The target refused the connection.");
        for (ObjectNode job : List.of(ingest, watermark, window)) {
            job.putObject("checkpoint")
                    .put("id", 12)
                    .put("time", Instant.now().minusSeconds(310).toString())
                    .put("path", "/state/chk-12");
        }
        return of(ingest, watermark, window, merge);
    }
}
