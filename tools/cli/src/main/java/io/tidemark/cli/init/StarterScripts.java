package io.tidemark.cli.init;

import io.tidemark.common.jdbc.Database;
import io.tidemark.ingest.inspect.InspectedTable;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The scripts of a pipeline for one table. They aggregate it, or copy it if it has no timestamp.
 *
 * @param tableName as the database knows it
 * @param stem of the names of jobs, topics and the target
 */
record StarterScripts(InspectedTable inspected, Database database, String tableName, String stem) {
    private static final int MAX_STEM = 40;
    private static final String TOPICS = "CREATE DATABASE topics WITH ('connector' = 'changelog');";

    /** A name that is legal, unquoted, for Kafka and every database. */
    static String stemOf(String name) {
        String plain =
                name.replaceAll("(?<=[a-z])(?=[A-Z])", "_")
                        .toLowerCase(Locale.ROOT)
                        .replaceAll("[^a-z0-9]+", "_");
        String stem =
                plain.substring(0, Math.min(plain.length(), MAX_STEM)).replaceAll("^_|_$", "");
        return stem.isEmpty() ? "t" + Integer.toHexString(name.hashCode()) : stem;
    }

    /** The scripts of separate jobs, by their files' names. */
    Map<String, String> separateJobs() {
        Map<String, String> scripts = new LinkedHashMap<>();
        scripts.put("ingest.sql", ingest());
        window().ifPresent(
                        window -> {
                            scripts.put("watermark.sql", watermark());
                            scripts.put("window.sql", window(window));
                        });
        scripts.put("merge.sql", merge(window().isPresent() ? target() : stem));
        return scripts;
    }

    Map<String, String> oneJob() {
        // The stream names its event time, so the order of the columns does not matter.
        boolean connects =
                Set.copyOf(inspected.shape().rowType().getFields())
                        .equals(Set.copyOf(inspected.connected().rowType().getFields()));
        String write =
                window().map(
                                window ->
                                        stream(
                                                window,
                                                "dw." + ScriptText.name(target()),
                                                sourceTable(connects)))
                        .orElse(
                                "CREATE TABLE dw.%s AS SELECT * FROM %s;\n"
                                        .formatted(
                                                ScriptText.name(target()), sourceTable(connects)));
        return Map.of(
                stem + ".sql",
                """
                -- Keeps table %2$s right, whatever changes in its source. It needs no Kafka.
                -- The password is the variable DB_PASSWORD.

                SET 'tidemark.name' = '%1$s';

                %3$s

                %4$s

                %5$s\
                """
                        .formatted(stem, target(), source(connects), warehouse(), write));
    }

    String target() {
        return stem + (window().isPresent() ? "_10m" : "_copy");
    }

    private Optional<StarterWindow> window() {
        return StarterWindow.of(inspected.shape());
    }

    private String ingest() {
        boolean connects = inspected.shape().equals(inspected.connected());
        return """
        -- Copies the table, and then every change to it, into a Kafka topic.
        -- The password is the variable DB_PASSWORD. The brokers are the setting 'tidemark.kafka'.

        SET 'tidemark.name' = '%1$s-ingest';

        %2$s

        %3$s

        CREATE TABLE topics.`%1$s` AS SELECT * FROM %4$s;
        """
                .formatted(stem, source(connects), TOPICS, sourceTable(connects));
    }

    private String watermark() {
        return """
        -- Puts the changes in the order of their event time, which is the first timestamp column.

        SET 'tidemark.name' = '%1$s-watermark';

        %2$s

        -- A row waits for one that is over a minute newer, or until the table is quiet. A later change
        -- passes straight through.
        CREATE STREAM by_time WATERMARK 1m INTO topics.`%1$s_ordered` AS SELECT * FROM topics.`%1$s`;
        """
                .formatted(stem, TOPICS);
    }

    private String window(StarterWindow window) {
        return """
        SET 'tidemark.name' = '%s-window';

        %s

        %s\
        """
                .formatted(
                        stem,
                        TOPICS,
                        stream(
                                window,
                                "topics." + ScriptText.name(target()),
                                "topics." + ScriptText.name(stem + "_ordered")));
    }

    private static String stream(StarterWindow window, String into, String from) {
        return """
        -- Aggregates the rows per 10 minutes. A late, changed or deleted row corrects its window. To
        -- aggregate by a column, add PARTITION BY and its name ahead of INTERVAL.
        CREATE STREAM per_10m INTO %s AS SELECT
          %s
        FROM %s INTERVAL(10m) ON %s;
        """
                .formatted(into, window.selectList(), from, ScriptText.name(window.eventTime()));
    }

    private String merge(String topic) {
        return """
        -- Keeps a table equal to a topic, exactly once. The table is created if it is missing.

        SET 'tidemark.name' = '%s-merge';

        %s

        %s

        CREATE TABLE dw.%s AS SELECT * FROM topics.%s;
        """
                .formatted(
                        stem,
                        TOPICS,
                        warehouse(),
                        ScriptText.name(target()),
                        ScriptText.name(topic));
    }

    /**
     * The source's database; or its one table, if that needs other types or another order than the
     * database gives.
     */
    private String source(boolean connects) {
        Map<String, String> options = ScriptText.login("capture", database);
        if (!connects) {
            options.put("table-name", ScriptText.literal(tableName));
        } else if (tableName.contains(".")) {
            options.put(
                    "schema", ScriptText.literal(tableName.substring(0, tableName.indexOf('.'))));
        }
        inspected.method().forEach((key, value) -> options.put(key, ScriptText.literal(value)));
        String unreadable = "";
        if (window().isPresent()) {
            options.put("unreadable-values", ScriptText.literal("null"));
            unreadable =
                    """
                    -- A value that its type cannot hold, such as NaN or infinity, goes on as NULL, so its row still
                    -- counts. The rejects list each such row.
                    """;
        }
        return unreadable
                + (connects
                        ? "CREATE DATABASE db"
                        : "CREATE TABLE captured " + ScriptText.columns(inspected.shape()))
                + " WITH "
                + ScriptText.options(options)
                + ";";
    }

    private String sourceTable(boolean connects) {
        return connects
                ? "db." + ScriptText.name(tableName.substring(tableName.indexOf('.') + 1))
                : "captured";
    }

    private String warehouse() {
        return "-- This is the source's own database. Point it at your warehouse, before the first"
                + " run.\n"
                + "CREATE DATABASE dw WITH "
                + ScriptText.options(ScriptText.login("merge", database))
                + ";";
    }
}
