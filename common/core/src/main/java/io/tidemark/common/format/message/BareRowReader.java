package io.tidemark.common.format.message;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Origin;
import io.tidemark.common.format.MalformedException;
import io.tidemark.common.format.ValueNotation.Writer;

/** Rows without an envelope. Debezium's flattening transformation may add fields to them. */
final class BareRowReader {
    private final RowImages images;
    private final EnvelopeDetector signs;

    BareRowReader(RowImages images, EnvelopeDetector signs) {
        this.images = images;
        this.signs = signs;
    }

    Change read(JsonNode row, EnvelopeFields fields, JsonNode schema, boolean keyed, Origin origin)
            throws MalformedException {
        RowImages written = images.writtenBy(writerOf(fields, keyed));
        String watermark = fields.has("__deleted") ? "__deleted" : "__op";
        if (signs.wraps(fields, watermark)
                && fields.word(watermark).equals(watermark.equals("__op") ? "d" : "true")) {
            if (!images.matchedByKey()) {
                throw new MalformedException(
                        "the row is marked '%s', which needs a primary key and 'deduplicate'"
                                .formatted(watermark));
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
