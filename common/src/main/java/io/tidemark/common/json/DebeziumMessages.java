package io.tidemark.common.json;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.Shard;
import io.tidemark.common.json.Notation.Writer;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Debezium's envelope, which is also the one that we write. */
final class DebeziumMessages {
    private final Images images;

    DebeziumMessages(Images images) {
        this.images = images;
    }

    /** {@code key} is the Kafka key, which names the row of a delete that has no image. */
    List<Event> read(Fields message, JsonNode envelopeSchema, byte @Nullable [] key, Origin read)
            throws MalformedException {
        Fields source = new Fields(message.get("source"));
        Shard named = shardOf(source, "name");
        if (images.isOtherTable(named)) {
            return List.of();
        }
        Writer writer = Writer.ofConnector(source.text("connector"));
        boolean ours = writer.isOurs();
        Images written = images.writtenBy(writer);
        Origin origin =
                read.stamped(
                        source.timeMs("ts_ms", 1, 0),
                        message.timeMs("ts_ms", 1, read.processMs()),
                        ours ? shardOf(new Fields(source.get("shard")), "server") : named);
        JsonNode schema = RowReader.fieldSchema(envelopeSchema, "after");
        JsonNode before = message.get("before");
        JsonNode after = message.get("after");
        List<String> unchanged = ours ? List.of() : Placeholders.fill(after, before, images);
        if (!ours && !images.matchedByKey()) {
            Placeholders.fill(before, MissingNode.getInstance(), images);
        }
        String op = message.word("op");
        Change ofNullKey =
                ours ? new NullKeyRows(written).read(op, before, after, schema, origin) : null;
        if (ofNullKey != null) {
            return List.of(ofNullKey);
        }
        return switch (op) {
            // Before its version 1.3, the MySQL connector gave a snapshot's rows as 'c'.
            case "r", "c" ->
                    List.of(
                            written.insert(
                                    after,
                                    unchanged,
                                    schema,
                                    op.equals("r") || marksSnapshot(source.text("snapshot")),
                                    origin));
            case "u" -> List.of(written.update(before, after, unchanged, schema, origin));
            case "d" ->
                    List.of(
                            Fields.isAbsent(before) && key != null && images.matchedByKey()
                                    ? deleteByKey(written, key, schema, origin)
                                    : written.delete(before, schema, origin));
            case "t" -> throw Images.emptied("truncated");
            // An application's own note in PostgreSQL's log, which changes no row.
            case "m" -> List.of();
            default ->
                    throw new MalformedException(
                            "'op' is '"
                                    + org.apache.commons.lang3.StringUtils.abbreviate(op, 20)
                                    + "', not r, c, u or d");
        };
    }

    /** A heartbeat, the bound of a transaction or a change of the schema gives nothing. */
    List<Event> readNotice(Fields message) throws MalformedException {
        Fields source = new Fields(message.get("source"));
        // A snapshot starts with a DROP of each table.
        if (!images.isOtherTable(shardOf(source, "name"))
                && Set.of("", "false").contains(source.word("snapshot"))) {
            if (message.word("ddl").startsWith("truncate")) {
                throw Images.emptied("truncated");
            } else if (message.get("tablechanges")
                    .valueStream()
                    .anyMatch(change -> change.path("type").asText().equals("DROP"))) {
                throw Images.emptied("dropped");
            }
        }
        return List.of();
    }

    static boolean marksSnapshot(String flag) {
        String word = Fields.fold(flag.strip());
        return word.equals("true") || word.equals("last");
    }

    private static Shard shardOf(Fields names, String server) throws MalformedException {
        return new Shard(
                names.text(server), names.text("db"), names.text("schema"), names.text("table"));
    }

    private static Change deleteByKey(Images images, byte[] key, JsonNode schema, Origin origin)
            throws MalformedException {
        JsonNode root = Json.parse(key);
        return root.has("schema") && root.has("payload")
                ? images.delete(root.get("payload"), root.get("schema"), origin)
                : images.delete(root, schema, origin);
    }
}
