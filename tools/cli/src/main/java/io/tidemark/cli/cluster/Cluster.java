package io.tidemark.cli.cluster;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.common.error.NonRecoverableException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** A Flink cluster, and the jobs that it runs or remembers. */
record Cluster(FlinkRest rest) {

    /** The newest first. */
    private List<RemoteJob> jobs() {
        JsonNode jobs = rest.get("/jobs/overview").path("jobs");
        if (!jobs.isArray()) {
            throw rest.notFlink("it lists no jobs");
        }
        return jobs.valueStream()
                .sorted(
                        Comparator.comparingLong((JsonNode job) -> job.path("start-time").asLong())
                                .reversed())
                .map(job -> new RemoteJob(rest, job))
                .toList();
    }

    RemoteJob job(String id) {
        return new RemoteJob(rest, rest.get("/jobs/" + id));
    }

    /** All runs of a job, the newest first. */
    List<RemoteJob> runsOf(String name) {
        return jobs().stream().filter(job -> job.name().equals(name)).toList();
    }

    /** For each name, the run that has not ended, or else the newest. */
    List<RemoteJob> ourJobs() {
        Map<String, RemoteJob> byName = new TreeMap<>();
        for (RemoteJob job : jobs()) {
            if (job.isOurs()) {
                byName.merge(
                        job.name(),
                        job,
                        (newer, older) -> newer.hadEnded() && !older.hadEnded() ? older : newer);
            }
        }
        return List.copyOf(byName.values());
    }

    RemoteJob named(String name) {
        List<RemoteJob> all = ourJobs();
        for (RemoteJob job : all) {
            if (job.name().equals(name)) {
                return job;
            }
        }
        String advice =
                all.isEmpty()
                        ? "Start it with 'tidemark submit'."
                        : all.stream().map(RemoteJob::name).collect(joining(", ", "It has: ", "."));
        throw new NonRecoverableException(
                "the cluster at %s has no job '%s'. %s".formatted(rest, name, advice));
    }

    RemoteJob running(String name) {
        RemoteJob job = named(name);
        if (job.hadEnded()) {
            throw new NonRecoverableException(
                    "job '%s' does not run: it is %s. Start it with 'tidemark submit'."
                            .formatted(name, job.state()));
        }
        return job;
    }

    Optional<String> setting(String key) {
        return rest.get("/jobmanager/config")
                .valueStream()
                .filter(entry -> entry.path("key").asText().equals(key))
                .map(entry -> entry.path("value").asText())
                .findFirst();
    }

    /**
     * Throws unless the cluster has {@code needed} free slots, counting the {@code freed} ones of a
     * job that will stop.
     */
    void demandSlots(String name, int needed, int freed) {
        boolean growsOnDemand =
                setting("execution.target")
                        .filter(target -> target.matches("(kubernetes|yarn)-.*"))
                        .isPresent();
        // A job that has just ended takes a moment to give its slots back.
        if (!growsOnDemand
                && !Waiting.until(Duration.ofSeconds(3), () -> freeSlots() + freed >= needed)) {
            throw new NonRecoverableException(
                    "job '%s' needs %d slots, but the cluster has %d for it. Add TaskManagers, or lower 'parallelism.default'."
                            .formatted(name, needed, freeSlots() + freed));
        }
    }

    private int freeSlots() {
        return rest.get("/overview").path("slots-available").asInt();
    }
}
