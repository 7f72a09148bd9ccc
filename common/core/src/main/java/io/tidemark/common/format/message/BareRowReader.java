package io.tidemark.common.format.message;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Origin;
import io.tidemark.common.format.MalformedException;
import io.tidemark.common.format.ValueNotation.Writer;

/**
 * Reads a row without an envelope as an insert, or as a delete if Debezium's flattening
 * transformation has flagged it with {@code __deleted} or {@code __op}.
 */
record BareRowReader(RowImages images, EnvelopeDetector detector) {
    Change read(JsonNode row, EnvelopeFields fields, JsonNode schema, boolean keyed, Origin origin)
            throws MalformedException {
        RowImages written = images.writtenBy(writerOf(fields, keyed));
        String deleteFlag = fields.has("__deleted") ? "__deleted" : "__op";
        if (detector.wraps(fields, deleteFlag)
                && fields.word(deleteFlag).equals(deleteFlag.equals("__op") ? "d" : "true")) {
            if (!images.matchedByKey()) {
                throw new MalformedException(
                        "the row is marked '%s', which needs a primary key and 'deduplicate'"
                                .formatted(deleteFlag));
            }
            return written.delete(row, schema, origin);
        }
        return written.insert(
                row,
                ToastPlaceholders.fill(row, MissingNode.getInstance(), images),
                schema,
                fields.word("__op").equals("r")
                        || DebeziumMessageReader.marksSnapshot(fields.text("__source_snapshot"))
                        || DebeziumMessageReader.marksSnapshot(fields.text("__snapshot")),
                origin);
    }

    private static Writer writerOf(EnvelopeFields fields, boolean keyed) {
        if (fields.has("__deleted") || fields.has("__op")) {
            return Writer.DEBEZIUM;
        }
        return keyed ? Writer.PERHAPS_DEBEZIUM : Writer.UNKNOWN;
    }
}
