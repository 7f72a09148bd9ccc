package io.tidemark.cli.init;

import io.tidemark.common.jdbc.Database;
import java.util.Map;

/**
 * The script that keeps a copy of a whole database.
 *
 * @param stem of the names of the job and of the copy
 */
record MirrorScript(Database database, String stem) {
    String schema() {
        return stem + "_copy";
    }

    String text() {
        Map<String, String> warehouse = ScriptText.login("merge", database);
        warehouse.put("schema", ScriptText.literal(schema()));
        return """
        -- Keeps a copy of every table, whatever changes in their rows or their columns. It needs no Kafka.
        -- The password is the variable DB_PASSWORD.
        SET 'tidemark.name' = '%s';

        -- To leave something out, add 'exclude-tables' or 'exclude-columns'.
        CREATE DATABASE db WITH %s;

        -- This is the source's own server. Point it at your warehouse, before the first run.
        CREATE DATABASE dw WITH %s AS DATABASE db;
        """
                .formatted(
                        stem,
                        ScriptText.options(ScriptText.login("capture", database)),
                        ScriptText.options(warehouse));
    }
}
