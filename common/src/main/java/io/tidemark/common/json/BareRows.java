package io.tidemark.common.json;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Origin;
import io.tidemark.common.json.Notation.Writer;

/** Rows without an envelope. Debezium's flattening transformation may add fields to them. */
final class BareRows {
    private final Images images;
    private final EnvelopeSigns signs;

    BareRows(Images images, EnvelopeSigns signs) {
        this.images = images;
        this.signs = signs;
    }

    Change read(JsonNode row, Fields fields, JsonNode schema, boolean keyed, Origin origin)
            throws MalformedException {
        Images written = images.writtenBy(writerOf(fields, keyed));
        String mark = fields.has("__deleted") ? "__deleted" : "__op";
        if (signs.wraps(fields, mark)
                && fields.word(mark).equals(mark.equals("__op") ? "d" : "true")) {
            if (!images.matchedByKey()) {
                throw new MalformedException(
                        "the row is marked '%s', which needs a primary key and 'deduplicate'"
                                .formatted(mark));
            }
            return written.delete(row, schema, origin);
        }
        return written.insert(
                row,
                Placeholders.fill(row, MissingNode.getInstance(), images),
                schema,
                fields.word("__op").equals("r")
                        || DebeziumMessages.marksSnapshot(fields.text("__source_snapshot"))
                        || DebeziumMessages.marksSnapshot(fields.text("__snapshot")),
                origin);
    }

    private static Writer writerOf(Fields fields, boolean keyed) {
        if (fields.has("__deleted") || fields.has("__op")) {
            return Writer.DEBEZIUM;
        }
        return keyed ? Writer.PERHAPS_DEBEZIUM : Writer.UNKNOWN;
    }
}
