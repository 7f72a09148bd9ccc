package io.tidemark.ingest.scan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.Reject;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.format.ColumnUse;
import io.tidemark.common.format.MalformedException;
import io.tidemark.common.format.message.RowImages;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.StartupMode;
import io.tidemark.ingest.table.UnreadableValues;
import java.util.function.Consumer;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Reads images by the same rules as change messages in JSON, so that a value is the same whatever
 * method captured it, and whether or not it came through Kafka. Not thread-safe.
 */
final class CapturedRows {
    private final CaptureSpec capture;
    private final RowImages images;

    /** Puts NULL for whatever it cannot read, if the table asks for that. */
    private final @Nullable RowImages lenient;

    CapturedRows(CaptureSpec capture) {
        this.capture = capture;
        this.images = RowImages.ofDatabase(capture.shape(), capture.use());
        this.lenient =
                capture.unreadableValues() == UnreadableValues.NULL
                        ? RowImages.ofDatabase(
                                capture.shape(), withoutNullable(capture.shape(), capture.use()))
                        : null;
    }

    private static ColumnUse withoutNullable(TableShape shape, ColumnUse use) {
        return new ColumnUse(
                shape.rowType().getFields().stream()
                        .filter(field -> field.getType().isNullable() || !use.uses(field.getName()))
                        .map(RowType.RowField::getName)
                        .filter(
                                name ->
                                        !shape.keyNames().contains(name)
                                                && !name.equals(use.version()))
                        .collect(toSet()),
                use.version());
    }

    /**
     * Gives a change, or a reject and what is left of the change. At least one image must be there.
     *
     * @param schema the images' Kafka Connect schema, or a missing node
     */
    void read(
            @Nullable JsonNode before,
            @Nullable JsonNode after,
            JsonNode schema,
            Origin origin,
            Consumer<Event> out) {
        MalformedException fault;
        try {
            out.accept(change(images, before, after, schema, origin));
            return;
        } catch (MalformedException e) {
            fault = e;
        }
        Change withNulls = null;
        try {
            if (lenient != null) {
                withNulls = change(lenient, before, after, schema, origin);
            }
        } catch (MalformedException e) {
            fault = e;
        }
        out.accept(
                Reject.malformed(
                        capture.shape().name(),
                        origin,
                        fault.detail() + (withNulls == null ? "" : Reject.WENT_ON),
                        String.valueOf(after != null ? after : before)));
        if (withNulls != null) {
            out.accept(withNulls);
        } else if (capture.startup() != StartupMode.SNAPSHOT) {
            // A bare snapshot has no earlier row to take out.
            fault.removal().ifPresent(out);
        }
    }

    private static Change change(
            RowImages images,
            @Nullable JsonNode before,
            @Nullable JsonNode after,
            JsonNode schema,
            Origin origin)
            throws MalformedException {
        if (after == null) {
            return images.delete(requireNonNull(before), schema, origin);
        }
        return before == null
                ? images.insert(after, schema, false, origin)
                : images.update(before, after, schema, origin);
    }
}
