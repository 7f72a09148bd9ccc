package io.tidemark.common.format.message;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.SourceOrder;
import io.tidemark.common.change.SourceShard;
import io.tidemark.common.format.Json;
import io.tidemark.common.format.MalformedException;
import io.tidemark.common.format.RowReader;
import io.tidemark.common.format.ValueNotation.Writer;
import java.util.List;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Reads Debezium's envelope, which Tidemark writes too: {@code before}, {@code after}, {@code op}.
 */
record DebeziumMessageReader(RowImages images) {
    /** {@code key} is the Kafka key, which names the row of a delete that has no image. */
    List<Event> read(
            EnvelopeFields message, JsonNode envelopeSchema, byte @Nullable [] key, Origin read)
            throws MalformedException {
        EnvelopeFields source = new EnvelopeFields(message.get("source"));
        SourceShard named = shardOf(source, "name");
        if (images.isOtherTable(named)) {
            return List.of();
        }
        Writer writer = Writer.ofConnector(source.text("connector"));
        boolean ours = writer.isOurs();
        RowImages written = images.writtenBy(writer);
        Origin origin =
                read.stamped(
                        source.timeMs("ts_ms", 1, 0),
                        message.timeMs("ts_ms", 1, read.processMs()),
                        ours ? shardOf(new EnvelopeFields(source.get("shard")), "server") : named,
                        ours ? null : orderOf(message, source, read));
        JsonNode schema = RowReader.fieldSchema(envelopeSchema, "after");
        JsonNode before = message.get("before");
        JsonNode after = message.get("after");
        List<String> unchanged = ours ? List.of() : ToastPlaceholders.fill(after, before, images);
        if (!ours && !images.matchedByKey()) {
            ToastPlaceholders.fill(before, MissingNode.getInstance(), images);
        }
        String op = message.word("op");
        // Before its version 1.3, the MySQL connector gave a snapshot's rows as 'c'.
        boolean snapshot =
                op.equals("r") || (op.equals("c") && marksSnapshot(source.text("snapshot")));
        Change ofNullKey =
                ours
                        ? new NullKeyRowReader(written)
                                .read(op, snapshot, before, after, schema, origin)
                        : null;
        if (ofNullKey != null) {
            return List.of(ofNullKey);
        }
        return switch (op) {
            case "r", "c" -> List.of(written.insert(after, unchanged, schema, snapshot, origin));
            case "u" -> List.of(written.update(before, after, unchanged, schema, origin));
            case "d" ->
                    List.of(
                            EnvelopeFields.isAbsent(before) && key != null && images.matchedByKey()
                                    ? deleteByKey(written, key, schema, origin)
                                    : written.delete(before, schema, origin));
            case "t" ->
                    List.of(
                            images.truncate(
                                    message, origin.withOrder(orderOf(message, source, read))));
            // An application's own note in PostgreSQL's log, which changes no row.
            case "m" -> List.of();
            default ->
                    throw new MalformedException(
                            "'op' is '" + StringUtils.abbreviate(op, 20) + "', not r, c, u or d");
        };
    }

    /** Skips a heartbeat, a transaction boundary or DDL, but for a TRUNCATE or a DROP. */
    List<Event> readNotice(EnvelopeFields message, Origin read) throws MalformedException {
        EnvelopeFields source = new EnvelopeFields(message.get("source"));
        String sql = message.text("ddl");
        SourceShard named = TruncateStatement.tableOf(sql, shardOf(source, "name"));
        // A snapshot starts with a DROP of each table.
        if (images.isOtherTable(named) || !Set.of("", "false").contains(source.word("snapshot"))) {
            return List.of();
        } else if (TruncateStatement.is(sql)) {
            Origin origin =
                    read.stamped(
                            source.timeMs("ts_ms", 1, 0),
                            message.timeMs("ts_ms", 1, read.processMs()),
                            named,
                            orderOf(message, source, read));
            return List.of(images.truncate(message, origin));
        } else if (message.get("tablechanges")
                .valueStream()
                .anyMatch(change -> change.path("type").asText().equals("DROP"))) {
            throw RowImages.dropped();
        }
        return List.of();
    }

    private static SourceOrder orderOf(EnvelopeFields message, EnvelopeFields source, Origin read)
            throws MalformedException {
        return SourceOrders.ofDebezium(
                source.get("lsn"),
                source.get("file"),
                source.get("pos"),
                source.get("server_id"),
                message.timeMs("ts_ms", 1, 0),
                read);
    }

    static boolean marksSnapshot(String flag) {
        String word = EnvelopeFields.fold(flag.strip());
        return word.equals("true") || word.equals("last");
    }

    private static SourceShard shardOf(EnvelopeFields names, String server)
            throws MalformedException {
        return new SourceShard(
                names.text(server), names.text("db"), names.text("schema"), names.text("table"));
    }

    private static Change deleteByKey(RowImages images, byte[] key, JsonNode schema, Origin origin)
            throws MalformedException {
        JsonNode root = Json.parse(key);
        return root.has("schema") && root.has("payload")
                ? images.delete(root.get("payload"), root.get("schema"), origin)
                : images.delete(root, schema, origin);
    }
}
