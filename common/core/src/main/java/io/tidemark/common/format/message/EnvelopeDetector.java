package io.tidemark.common.format.message;

import io.tidemark.common.format.MalformedException;
import io.tidemark.common.format.message.MessageReader.Envelope;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.table.types.logical.RowType;

/**
 * Detects a message's envelope by its field names. Some of an envelope's fields are enough, or else
 * a damaged envelope with {@code id} and {@code ts} would be read as a bare row.
 */
final class EnvelopeDetector {
    private static final List<String> CANAL =
            List.of("isddl", "pknames", "mysqltype", "sqltype", "es");
    private static final List<String> GOLDEN_GATE = List.of("op_type", "op_ts", "table", "pos");
    private static final List<String> DEBEZIUM = List.of("op", "before", "after", "source");
    private static final List<String> STATEMENT = List.of("database", "table", "type");
    private static final List<String> TRANSACTION =
            List.of("status", "id", "event_count", "data_collections");

    private final Set<String> columns;

    EnvelopeDetector(RowType rowType) {
        columns =
                rowType.getFieldNames().stream()
                        .map(EnvelopeFields::fold)
                        .collect(Collectors.toSet());
    }

    Envelope of(EnvelopeFields message) throws MalformedException {
        boolean image = wraps(message, "before") || wraps(message, "after");
        if (message.has("op") && (image || (wraps(message, "source") && wraps(message, "op")))) {
            return Envelope.DEBEZIUM;
        } else if ((message.has("op_type") && (image || wraps(message, "table")))
                || (image && hasFieldsOf(message, GOLDEN_GATE, 2))) {
            return Envelope.OGG;
        } else if (hasFieldsOf(message, CANAL, 2)) {
            return Envelope.CANAL;
        } else if (hasFieldsOf(message, STATEMENT, 3)
                || (hasFieldsOf(message, STATEMENT, 2) && wrapsRows(message))) {
            return message.get("data").isArray() ? Envelope.CANAL : Envelope.MAXWELL;
        }
        return image && hasFieldsOf(message, DEBEZIUM, 3) ? Envelope.DEBEZIUM : Envelope.PLAIN;
    }

    /** Whether the message is a heartbeat, a transaction boundary or DDL from Debezium. */
    boolean isNotice(EnvelopeFields message) throws MalformedException {
        return (message.size() == 1 && wraps(message, "ts_ms"))
                || hasFieldsOf(message, TRANSACTION, TRANSACTION.size())
                || (wraps(message, "tablechanges") && wraps(message, "source"));
    }

    private boolean wrapsRows(EnvelopeFields message) throws MalformedException {
        return (wraps(message, "data") && message.get("data").isContainerNode())
                || message.word("type").startsWith("database-");
    }

    /** Whether a message has this field as a part of its envelope, rather than as a column. */
    boolean wraps(EnvelopeFields message, String field) throws MalformedException {
        return message.has(field)
                && (!columns.contains(field)
                        || (message.has("ts_ms") && message.get("source").isObject()));
    }

    /** Whether the message has enough of these fields, and one at least is not a column. */
    private boolean hasFieldsOf(EnvelopeFields message, List<String> fields, int enough) {
        int found = 0;
        boolean foreign = false;
        for (String field : fields) {
            if (message.has(field)) {
                found++;
                foreign |= !columns.contains(field);
            }
        }
        return foreign && found >= enough;
    }
}
