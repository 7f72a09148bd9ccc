package io.tidemark.ingest.scan;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.RowCodec;
import io.tidemark.common.change.SourceShard;
import io.tidemark.common.format.Json;
import io.tidemark.common.format.MalformedException;
import io.tidemark.common.format.PlainRowWriter;
import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.common.mirror.NativeType;
import io.tidemark.common.normalize.KeyRouter;
import io.tidemark.common.reconcile.Reconciler;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.StartupMode;
import io.tidemark.ingest.table.TableRef;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Turns the rows of one table, as a query or the log gives them, into sightings. Not thread-safe.
 */
public final class Sightings implements RowSightings {

    /** The digest of any row that is rejected, so that no scan rejects it again. */
    private static final long REJECTED = 0;

    private final CaptureSpec capture;
    private final boolean logged;
    private final CapturedRows rows;
    private final RowCodec keys;
    private final PlainRowWriter plain;

    /** For old rows, of which the log may have only the key. */
    private final PlainRowWriter partial;

    /**
     * The log has no texts, so for a {@code logged} table digests are those of the rows that are
     * read.
     */
    public Sightings(CaptureSpec capture, boolean logged) {
        this.capture = capture;
        this.logged = logged;
        this.rows = new CapturedRows(capture);
        this.keys = RowCodec.ofKey(capture.shape());
        this.plain = new PlainRowWriter(capture.shape().rowType());
        RowType type = capture.shape().rowType();
        this.partial =
                new PlainRowWriter(
                        RowType.of(
                                IntStream.range(0, type.getFieldCount())
                                        .mapToObj(
                                                column ->
                                                        type.getTypeAt(column)
                                                                .copy(
                                                                        !capture.shape()
                                                                                .key()
                                                                                .contains(column)))
                                        .toArray(LogicalType[]::new)));
    }

    @Override
    public List<Sighting> of(TableRef table, List<TextRow> texts) {
        SourceShard shard = capture.shardOf(table);
        long readMs = System.currentTimeMillis();
        List<Sighting> all = new ArrayList<>(texts.size());
        Origin origin = new Origin(0, "", 0, 0, readMs, shard);
        // A bare snapshot compares nothing.
        boolean byTexts = !logged && capture.startup() != StartupMode.SNAPSHOT;
        for (TextRow row : texts) {
            if (row.commitMs() != origin.commitMs()) {
                origin = origin.stamped(row.commitMs(), readMs, shard, null);
            }
            read(
                    row.gone() ? row.cells() : null,
                    row.gone() ? null : row.cells(),
                    origin,
                    found ->
                            all.add(
                                    !byTexts
                                            ? found
                                            : new Sighting(
                                                    found.key(),
                                                    found.gone(),
                                                    row.digest(),
                                                    found.events())));
        }
        return all;
    }

    /** Takes the texts of a change that keeps its key. */
    @Override
    public void read(
            @Nullable List<@Nullable String> before,
            @Nullable List<@Nullable String> after,
            Origin origin,
            Consumer<Sighting> out) {
        BinaryRowData old =
                before == null ? null : partial.rowOf(after == null ? before : keyOnly(before));
        BinaryRowData row = after == null ? null : plain.rowOf(after);
        if ((before == null) == (old == null) && (after == null) == (row == null)) {
            Change change = Change.of(old, row, origin);
            out.accept(
                    new Sighting(
                            keys.encode(change.row()),
                            row == null,
                            row != null && logged ? digestOf(row) : 0,
                            List.of(change)));
        } else {
            read(toJson(before), toJson(after), MissingNode.getInstance(), origin, out);
        }
    }

    private List<@Nullable String> keyOnly(List<@Nullable String> cells) {
        @Nullable String[] key = new String[cells.size()];
        for (int column : capture.shape().key()) {
            key[column] = cells.get(column);
        }
        return Arrays.asList(key);
    }

    /** Takes the images of a change. One that moves its row to another key gives two sightings. */
    public void read(
            @Nullable JsonNode before,
            @Nullable JsonNode after,
            JsonNode schema,
            Origin origin,
            Consumer<Sighting> out) {
        List<Event> events = new ArrayList<>(2);
        rows.read(before, after, schema, origin, events::add);
        if (!(events.get(events.size() - 1) instanceof Change change)) {
            long digest =
                    Reconciler.digest(
                            String.valueOf(after != null ? after : before).getBytes(UTF_8));
            out.accept(new Sighting(Sighting.unreadableKey(digest), after == null, digest, events));
        } else if (change.after() == null) {
            out.accept(new Sighting(keys.encode(change.row()), after == null, REJECTED, events));
        } else {
            KeyRouter.byKey(
                    change,
                    keys,
                    (key, part) -> {
                        if (part.after() == null) {
                            out.accept(new Sighting(key, true, 0, List.of(part)));
                        } else {
                            events.set(events.size() - 1, part);
                            out.accept(
                                    new Sighting(
                                            key, false, logged ? digestOf(part.row()) : 0, events));
                        }
                    });
        }
    }

    private static long digestOf(BinaryRowData row) {
        return Reconciler.digest(BinaryRows.toBytes(row));
    }

    private @Nullable JsonNode toJson(@Nullable List<@Nullable String> cells) {
        if (cells == null) {
            return null;
        }
        ObjectNode image = JsonNodeFactory.instance.objectNode();
        List<RowType.RowField> columns = capture.shape().rowType().getFields();
        for (int i = 0; i < columns.size(); i++) {
            image.set(columns.get(i).getName(), toJson(cells.get(i), columns.get(i).getType()));
        }
        return image;
    }

    /** A query's text, as a message would have the value. */
    private JsonNode toJson(@Nullable String cell, LogicalType type) {
        if (cell == null || isZeroDate(cell, type)) {
            return JsonNodeFactory.instance.nullNode();
        }
        try {
            return type.is(LogicalTypeRoot.ARRAY)
                    ? Json.parse(cell.getBytes(UTF_8))
                    : TextNode.valueOf(cell);
        } catch (MalformedException pastALimit) {
            // As text, it is rejected under its column's name.
            return TextNode.valueOf(cell);
        }
    }

    private boolean isZeroDate(String cell, LogicalType type) {
        return NativeType.isZeroDate(cell, type)
                && capture.database().product() == DatabaseProduct.MYSQL;
    }
}
