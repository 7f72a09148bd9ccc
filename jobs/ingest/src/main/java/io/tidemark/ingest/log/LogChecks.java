package io.tidemark.ingest.log;

import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.TableRef;

/** What Flink CDC demands of a table, on both databases. */
public final class LogChecks {
    private LogChecks() {}

    /**
     * Flink CDC stores a table's name unquoted, and uses it as a regular expression. Debezium
     * misreads non-ASCII names in the log, and then drops the table's changes without a word.
     */
    public static void demandPlainName(CaptureSpec capture, TableRef table) {
        if (!(table.namespace() + table.name()).matches("[\\w-]+")) {
            throw capture.refusal(
                    "log capture needs schema and table names made of ASCII letters, digits, _ and -. Rename %s, or use another 'method'."
                            .formatted(capture.dialect().sql(table)));
        }
    }
}
