package io.tidemark.e2e.stored;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.runtime.ResourceNames;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Project;
import io.tidemark.e2e.support.Servers;
import io.tidemark.e2e.support.StoredJob;
import io.tidemark.e2e.support.StoredSavepoint;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.e2e.support.TestTopic;
import io.tidemark.sandbox.Sandbox;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What streams have stored in a release opens in this one. A missing sample is written first. */
class StoredStreamsIT {
    private static final Path SAMPLE =
            Project.HOME.resolve("tools/e2e/src/test/resources/stored/streams-v1");

    /** The rows that the job had printed by its savepoint. */
    private static final List<String> SAVED =
            words(
                    """
                    sliding,57,1 sliding,0,5 sliding,3,12 sliding,6,17 sliding,9,9
                    filled,0,1 filled,4,4 filled,8,17
                    session,1,22
                    state,1,1 state,4,4 state,8,17
                    event,1,5
                    count,1,5 count,8,17
                    month,2,on,6.0,10.25,5.0
                    ordered,1,on
                    id,1 id,2 version,1,1 version,2,2 flag,1,1 flag,2,2
                    """);

    private static final List<String> RESUMED =
            words(
                    """
                    sliding,57,1 sliding,0,1 sliding,3,8 sliding,6,17 sliding,9,9 sliding,15,20 sliding,18,20
                    filled,0,1 filled,4,1 filled,8,17 filled,12,17 filled,16,17 filled,20,20
                    session,1,1 session,8,17 session,20,20
                    state,1,9 state,9,9 state,20,20
                    event,1,18
                    count,1,9 count,9,29
                    month,2,on,8.5,46.25,10.5
                    ordered,1,on ordered,8,on ordered,9,off ordered,20,on
                    id,1 id,2 id,3 version,1,1 version,2,3 version,3,4 flag,1,1 flag,2,3 flag,3,4
                    """);

    @TempDir Path folder;

    private static List<String> words(String text) {
        return List.of(text.strip().split("\\s+"));
    }

    /** Applies a job's changes. A row that is removed without being there stays, with its sign. */
    private static List<String> rows(List<String> before, Cli job) {
        List<String> rows = new ArrayList<>(before);
        for (String change : StoredJob.changes(job)) {
            String row = change.substring("+I,".length());
            if (change.startsWith("+")) {
                rows.add(row);
            } else if (!rows.remove(row)) {
                rows.add(change);
            }
        }
        return rows;
    }

    @Test
    void everyKindOfWindowIsCorrectedFromItsSavedRows() throws Exception {
        StoredJob stored = new StoredJob(SAMPLE, "streams", folder);
        // A new server, whose slot can still start before the saved position.
        try (Sandbox servers = Sandbox.start(folder.resolve("servers"), 0, 0);
                TestDatabase database = new TestDatabase(servers, "stored_streams")) {
            database.execute(
                    """
                    CREATE TABLE r (id int PRIMARY KEY, ts timestamp, state text);
                    ALTER TABLE r REPLICA IDENTITY FULL;
                    INSERT INTO r VALUES (1, '2025-01-01 00:00:01', 'on'), (4, '2025-01-01 00:00:04', 'off'),
                      (8, '2025-01-01 00:00:08', 'on');
                    CREATE TABLE p (id serial PRIMARY KEY, version int, pending int DEFAULT 1);
                    INSERT INTO p (version) VALUES (1), (2)
                    """);
            String last = "INSERT INTO r VALUES (9, '2025-01-01 00:00:09', 'on')";
            if (stored.isMissing()) {
                StoredSavepoint.moveLogPast("0/4000000", database);
                try (Cli job = stored.start("URL=" + database.url())) {
                    job.until(() -> assertThat(rows(List.of(), job)).contains("session,1,13"));
                    // From the log, so that the savepoint holds a position in it.
                    database.execute(last);
                    job.until(
                            () ->
                                    assertThat(rows(List.of(), job))
                                            .containsExactlyInAnyOrderElementsOf(SAVED));
                }
                stored.keep();
            }
            database.execute(last);
            StoredSavepoint.recreateSlot(ResourceNames.of("streams", "r"), "r", database);
            StoredSavepoint.moveLogPast("0/6000000", database);
            database.execute(
                    """
                    DELETE FROM r WHERE id = 4;
                    UPDATE r SET state = 'off' WHERE id = 9;
                    INSERT INTO r VALUES (20, '2025-01-01 00:00:20', 'on');
                    UPDATE p SET version = 3 WHERE id = 2;
                    INSERT INTO p (version) VALUES (4)
                    """);
            try (Cli job = stored.resume("URL=" + database.url())) {
                job.until(
                        () ->
                                assertThat(rows(SAVED, job))
                                        .containsExactlyInAnyOrderElementsOf(RESUMED));
            }
        }
    }

    @Test
    void aSelectOverBoundedInputKeepsTheRowsThatItHasGathered() throws Exception {
        StoredJob stored = new StoredJob(SAMPLE, "selected", folder);
        if (stored.isMissing()) {
            try (Cli job = stored.start("RATE=5")) {
                job.until(
                        () ->
                                assertThat(folder.resolve("state"))
                                        .isDirectoryRecursivelyContaining("glob:**/chk-5"));
            }
            stored.keep();
        }

        try (Cli job = stored.resume("RATE=1000")) {
            assertThat(job.outcome().lines().stream().skip(1))
                    .containsExactlyInAnyOrderElementsOf(
                            IntStream.rangeClosed(1, 200).mapToObj(String::valueOf).toList());
        }
    }

    /** No test can have the sample's topic, so its id is read only to be refused. */
    @Test
    void offsetsOfAnotherTopicOfTheSameNameAreRefused() throws Exception {
        StoredJob stored = new StoredJob(SAMPLE, "topic", folder);
        new TestTopic(Servers.kafka(), "stored_streams").create(1).send(0, "{'id':1}");
        if (stored.isMissing()) {
            try (Cli job = stored.start("tidemark.kafka=" + Servers.kafka())) {
                job.until(() -> assertThat(StoredJob.changes(job)).containsExactly("+I,1"));
            }
            stored.keep();
        }
        try (Cli job = stored.resume("tidemark.kafka=" + Servers.kafka())) {
            assertThat(job.outcome().error(1)).contains("topic 'stored_streams'", "was deleted");
        }
    }
}
