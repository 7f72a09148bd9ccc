package io.tidemark.ingest.log;

import io.tidemark.ingest.table.Capture;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.TableRef;
import java.time.ZoneId;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/** What Flink CDC demands of a table, and where it falls short, on both databases. */
public final class LogChecks {
    private LogChecks() {}

    /**
     * Flink CDC stores a table's name unquoted, and uses it as a regular expression. Debezium
     * misreads non-ASCII names in the log, and then drops the table's changes without a word.
     */
    public static void demandPlainName(Capture capture, TableRef table) {
        if (!(table.namespace() + table.name()).matches("[\\w-]+")) {
            throw capture.refusal(
                    "log capture needs schema and table names made of ASCII letters, digits, _ and -. Rename %s, or use another 'method'."
                            .formatted(capture.dialect().sql(table)));
        }
    }

    /**
     * Flink CDC's snapshot reads a time without a zone through java.sql.Timestamp, in the JVM's
     * zone.
     */
    public static void adviseOnTimeZone(List<SourceTable> tables, Consumer<String> warnings) {
        ZoneId zone = ZoneId.systemDefault();
        if (!zone.getRules().getTransitionRules().isEmpty()
                && tables.stream()
                        .flatMap(table -> table.declared().stream())
                        .anyMatch(
                                column -> column.is(LogicalTypeRoot.TIMESTAMP_WITHOUT_TIME_ZONE))) {
            warnings.accept(
                    "the snapshot shifts a TIMESTAMP that lies in an hour which daylight saving skips in %s. Run this job's JVMs with -Duser.timezone=UTC."
                            .formatted(zone));
        }
    }
}
