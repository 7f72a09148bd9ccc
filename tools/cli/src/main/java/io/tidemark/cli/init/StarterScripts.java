package io.tidemark.cli.init;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.jdbc.Database;
import io.tidemark.ingest.inspect.InspectedTable;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/**
 * The scripts of a pipeline for one table: four that aggregate it, or two that copy it if it has no
 * timestamp.
 *
 * @param tableName as the database knows it
 * @param stem of the names of jobs, topics and the target
 */
record StarterScripts(InspectedTable inspected, Database database, String tableName, String stem) {
    private static final int MAX_STEM = 40;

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

    Map<String, String> byFileName() {
        Map<String, String> scripts = new LinkedHashMap<>();
        scripts.put("ingest.sql", ingest());
        StarterWindow.of(inspected.shape())
                .ifPresentOrElse(
                        window -> {
                            scripts.put("watermark.sql", watermark());
                            scripts.put("window.sql", window(window));
                            scripts.put("merge.sql", merge(window.shape(), stem + "_10m"));
                        },
                        () -> scripts.put("merge.sql", merge(inspected.shape(), stem)));
        return scripts;
    }

    String target() {
        return stem + (StarterWindow.of(inspected.shape()).isPresent() ? "_10m" : "_copy");
    }

    private String ingest() {
        Map<String, String> options = login("capture", tableName);
        inspected.method().forEach((key, value) -> options.put(key, ScriptText.literal(value)));
        String unreadable = "";
        if (StarterWindow.of(inspected.shape()).isPresent()) {
            // This job copies every column, so it cannot tell which of them the windows read.
            options.put("unreadable-values", ScriptText.literal("null"));
            unreadable =
                    "\n"
                        + "-- A value that its type cannot hold, such as NaN or infinity, goes on"
                        + " as NULL, so its row\n"
                        + "-- still counts. The rejects list each such row.";
        }
        return """
        -- Copies the table, and then every change to it, into a Kafka topic.
        -- The password is the variable DB_PASSWORD. The brokers are the setting 'tidemark.kafka'.

        SET 'tidemark.name' = '%s-ingest';

        -- Remove the columns that you do not need, here and in the other scripts.%4$s
        CREATE TABLE captured %s WITH %s;

        CREATE TABLE changes
        WITH ('connector' = 'changelog', 'topic' = '%1$s')
        LIKE captured (EXCLUDING OPTIONS);

        INSERT INTO changes SELECT * FROM captured;
        """
                .formatted(
                        stem,
                        ScriptText.columns(inspected.shape()),
                        ScriptText.options(options),
                        unreadable);
    }

    private String watermark() {
        return """
        -- Puts the changes in the order of their event time, which is the first timestamp column.

        SET 'tidemark.name' = '%s-watermark';

        CREATE TABLE changes %s WITH ('connector' = 'changelog', 'topic' = '%1$s');

        CREATE TABLE ordered
        WITH ('connector' = 'changelog', 'topic' = '%1$s_ordered')
        LIKE changes (EXCLUDING OPTIONS);

        -- A row waits for one that is over a minute newer, or until the table is quiet. A later change
        -- passes straight through.
        CREATE STREAM by_time WATERMARK 1m INTO ordered
        AS SELECT * FROM changes;
        """
                .formatted(stem, ScriptText.columns(inspected.shape()));
    }

    private String window(StarterWindow window) {
        return """
        -- Aggregates the rows per 10 minutes. A late, changed or deleted row corrects its window.

        SET 'tidemark.name' = '%s-window';

        CREATE TABLE ordered %s WITH ('connector' = 'changelog', 'topic' = '%1$s_ordered');

        CREATE TABLE windows %s WITH ('connector' = 'changelog', 'topic' = '%1$s_10m');

        -- A window shows once the table has a row from a minute after its end, or once its time has
        -- passed and the table is quiet. To aggregate by a column, add PARTITION BY, and add the
        -- column to the select list, the table and its key.
        CREATE STREAM per_10m INTO windows
        AS SELECT
          %s
        FROM ordered INTERVAL(10m);
        """
                .formatted(
                        stem,
                        ScriptText.columns(inspected.shape()),
                        ScriptText.columns(window.shape()),
                        window.selectList());
    }

    private String merge(TableShape shape, String topic) {
        return """
        -- Keeps a table equal to a topic, exactly once. The table is created if it is missing.

        SET 'tidemark.name' = '%s-merge';

        CREATE TABLE results %s WITH ('connector' = 'changelog', 'topic' = '%s');

        -- This is the source's own database. Point it at your warehouse, before the first run.
        CREATE TABLE target WITH %s LIKE results (EXCLUDING OPTIONS);

        INSERT INTO target SELECT * FROM results;
        """
                .formatted(
                        stem,
                        ScriptText.columns(shape),
                        topic,
                        ScriptText.options(login("merge", target())));
    }

    private Map<String, String> login(String connector, String table) {
        Map<String, String> options = new LinkedHashMap<>();
        options.put("connector", ScriptText.literal(connector));
        options.put("url", ScriptText.variable("DB_URL", database.url()));
        options.put(
                "username", ScriptText.variable("DB_USER", requireNonNull(database.username())));
        options.put("password", ScriptText.variable("DB_PASSWORD", ""));
        options.put("table-name", ScriptText.literal(table));
        return options;
    }
}
