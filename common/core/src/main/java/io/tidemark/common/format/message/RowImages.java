package io.tidemark.common.format.message;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.SourceShard;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.change.TruncateEvent;
import io.tidemark.common.format.ColumnUse;
import io.tidemark.common.format.MalformedException;
import io.tidemark.common.format.RowReader;
import io.tidemark.common.format.ValueNotation;
import io.tidemark.common.format.message.MessageReader.Envelope;
import io.tidemark.common.format.message.MessageReader.Format;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Builds a {@link Change} from a message's row images, the JSON of the row before and after. Not
 * thread-safe.
 *
 * <p>A row with an unreadable value in a column that the job uses is rejected, and must be in no
 * result. So the exception carries the {@link MalformedException#removal delete} of the row that it
 * was to replace, and a later update that fixes the row acts as an insert.
 */
public final class RowImages {
    /** How much of a truncate's message is kept in state, in case it must be rejected. */
    private static final int KEPT_CHARS = 4_000;

    private final Format format;
    private final RowReader rows;

    /** Our own messages keep their old image, since a dormant key index passes it on. */
    private final boolean isOurs;

    private final BinaryRows binary;
    private final Map<ValueNotation.Writer, RowImages> byWriter =
            new EnumMap<>(ValueNotation.Writer.class);

    RowImages(Format format) {
        this(format, format.notation());
    }

    private RowImages(Format format, ValueNotation notation) {
        this.format = format;
        this.rows = new RowReader(format.table().rowType(), notation);
        this.isOurs = notation.writer() == ValueNotation.Writer.TIDEMARK;
        this.binary = new BinaryRows(format.table().rowType());
    }

    /** For the rows of a keyed table that come straight from a database. */
    public static RowImages ofDatabase(TableShape table, ColumnUse use) {
        ValueNotation notation = ValueNotation.DEFAULT.writtenBy(ValueNotation.Writer.DATABASE);
        return new RowImages(new Format(table, Envelope.PLAIN, true, null, notation, use));
    }

    /** A copy that reads values in the notation of this writer. */
    RowImages writtenBy(ValueNotation.Writer writer) {
        RowImages known = byWriter.get(writer);
        if (known == null) {
            known = new RowImages(format, format.notation().writtenBy(writer));
            byWriter.put(writer, known);
        }
        return known;
    }

    RowReader rows() {
        return rows;
    }

    boolean isKey(String column) {
        return format.table().keyNames().contains(column);
    }

    boolean uses(String column) {
        return format.use().uses(column);
    }

    List<RowType.RowField> columns() {
        return format.table().rowType().getFields();
    }

    boolean matchedByKey() {
        return format.matchedByKey();
    }

    /** The name under which an image has a column, if it does. */
    @Nullable String nameIn(JsonNode image, String column) throws MalformedException {
        return rows.nameIn(image, column);
    }

    /** Whether {@code table-name} leaves out the messages of this table. */
    boolean isOtherTable(SourceShard named) {
        String wanted = format.onlyTable();
        return wanted != null
                && !wanted.equals(named.table())
                && !wanted.equals(named.schema() + "." + named.table())
                && !wanted.equals(named.database() + "." + named.table())
                && !wanted.equals(named.database() + "." + named.schema() + "." + named.table());
    }

    public Change insert(JsonNode after, JsonNode schema, boolean snapshot, Origin origin)
            throws MalformedException {
        return insert(after, List.of(), schema, snapshot, origin);
    }

    /** {@code unchanged} names the columns that {@link ToastPlaceholders} left without a value. */
    Change insert(
            JsonNode after,
            List<String> unchanged,
            JsonNode schema,
            boolean snapshot,
            Origin origin)
            throws MalformedException {
        try {
            BinaryRowData row = newRow(after, unchanged, schema);
            return new Change(null, row, snapshot, origin, Clocks.NONE, unchanged);
        } catch (MalformedException e) {
            throw e.removing(removal(MissingNode.getInstance(), after, schema, snapshot, origin));
        }
    }

    public Change update(JsonNode before, JsonNode after, JsonNode schema, Origin origin)
            throws MalformedException {
        return update(before, after, List.of(), schema, origin);
    }

    /** Where changes are matched by key, the old image holds only what the key index needs. */
    Change update(
            JsonNode before, JsonNode after, List<String> unchanged, JsonNode schema, Origin origin)
            throws MalformedException {
        BinaryRowData row;
        try {
            row = newRow(after, unchanged, schema);
        } catch (MalformedException e) {
            throw e.removing(removal(before, after, schema, false, origin));
        }
        if (!format.matchedByKey()) {
            return Change.of(oldRowIfItCounted(before, schema), row, origin);
        }
        BinaryRowData key = keyOnly(after, schema);
        boolean keyWillDo =
                EnvelopeFields.isAbsent(before) || (!isOurs && keyOnly(before, schema).equals(key));
        return new Change(
                keyWillDo ? key : oldRow(before, schema),
                row,
                false,
                origin,
                Clocks.NONE,
                unchanged);
    }

    public Change delete(JsonNode before, JsonNode schema, Origin origin)
            throws MalformedException {
        return Change.of(oldRow(before, schema), null, origin);
    }

    /** The delete of the row that an unreadable one replaces; null if the images do not name it. */
    private @Nullable Change removal(
            JsonNode before, JsonNode after, JsonNode schema, boolean snapshot, Origin origin) {
        try {
            GenericRowData next = rows.readRequiring(after, schema, column -> false);
            JsonNode named = EnvelopeFields.isAbsent(before) ? after : before;
            BinaryRowData old =
                    format.matchedByKey()
                            ? replacedRow(named, next, schema)
                            : oldRow(before, schema);
            return new Change(old, null, snapshot, origin, Clocks.NONE);
        } catch (MalformedException unknown) {
            return null;
        }
    }

    private BinaryRowData replacedRow(JsonNode named, GenericRowData next, JsonNode schema)
            throws MalformedException {
        GenericRowData row = rows.readRequiring(named, schema, format.table().key()::contains);
        String name = format.use().version();
        int version = name == null ? -1 : format.table().rowType().getFieldIndex(name);
        if (version >= 0) {
            row.setField(version, EarlierVersion.of(next.getField(version)));
        }
        return binary.copyOf(row);
    }

    private @Nullable BinaryRowData oldRowIfItCounted(JsonNode image, JsonNode schema)
            throws MalformedException {
        try {
            return oldRow(image, schema);
        } catch (MalformedException e) {
            if (e.isInValue() && !e.stopsSource()) {
                // The old row was rejected when it arrived, so there is nothing to retract.
                return null;
            }
            throw e;
        }
    }

    // Insert, update and delete for images that are already rows.

    Change insert(GenericRowData after, boolean snapshot, Origin origin) {
        return new Change(null, binary.copyOf(after), snapshot, origin, Clocks.NONE);
    }

    Change update(@Nullable GenericRowData before, GenericRowData after, Origin origin) {
        if (before != null && (isOurs || !format.matchedByKey())) {
            return Change.of(binary.copyOf(before), binary.copyOf(after), origin);
        }
        BinaryRowData key = keyOnly(after);
        return Change.of(
                before == null || keyOnly(before).equals(key) ? key : binary.copyOf(before),
                binary.copyOf(after),
                origin);
    }

    Change delete(GenericRowData before, Origin origin) {
        return Change.of(binary.copyOf(before), null, origin);
    }

    private BinaryRowData keyOnly(GenericRowData row) {
        GenericRowData key = new GenericRowData(row.getArity());
        format.table().key().forEach(column -> key.setField(column, row.getField(column)));
        return binary.copyOf(key);
    }

    /** A copy of an image in which another's fields replace those of the same name. */
    static JsonNode overlay(JsonNode image, JsonNode changed) throws MalformedException {
        if (!image.isObject() || !changed.isObject()) {
            throw new MalformedException("a row must be a JSON object");
        }
        EnvelopeFields replacing = new EnvelopeFields(changed);
        boolean sameSpelling =
                changed.properties().stream().allMatch(field -> image.has(field.getKey()));
        ObjectNode both = JsonNodeFactory.instance.objectNode();
        for (Map.Entry<String, JsonNode> field : image.properties()) {
            if (sameSpelling || !replacing.has(EnvelopeFields.fold(field.getKey()))) {
                both.set(field.getKey(), field.getValue());
            }
        }
        return both.setAll((ObjectNode) changed);
    }

    /** Only state that holds each key can turn a truncate into deletes. */
    TruncateEvent truncate(EnvelopeFields message, Origin origin) throws MalformedException {
        if (!format.matchedByKey()) {
            throw new MalformedException(
                    "the table was truncated, but its rows all stay, since they are not matched by"
                            + " key. Declare a PRIMARY KEY and leave 'deduplicate' on, and start"
                            + " without the saved state, into new targets");
        }
        if (format.envelope() == Envelope.PLAIN) {
            throw notFollowed("the table was truncated");
        }
        return new TruncateEvent(origin, StringUtils.abbreviate(message.toJson(), KEPT_CHARS));
    }

    /** The error for a statement that removes rows without naming them, and is not followed. */
    static MalformedException notFollowed(String what) {
        return new MalformedException(
                "%s, but the message names no rows, so they all stay. Put a new snapshot in place of these messages, and start with --resnapshot"
                        .formatted(what));
    }

    static MalformedException dropped() {
        return notFollowed("the table was dropped");
    }

    private BinaryRowData newRow(JsonNode image, List<String> unchanged, JsonNode schema)
            throws MalformedException {
        if (EnvelopeFields.isAbsent(image)) {
            throw new MalformedException("the message has no 'after' image");
        }
        IntPredicate sent = column -> unchanged.isEmpty() || !unchanged.contains(nameOf(column));
        return binary.copyOf(rows.read(image, schema, sent, sent.and(this::isUsed)));
    }

    private boolean isUsed(int column) {
        return uses(nameOf(column));
    }

    private String nameOf(int column) {
        return columns().get(column).getName();
    }

    private BinaryRowData oldRow(JsonNode image, JsonNode schema) throws MalformedException {
        if (EnvelopeFields.isAbsent(image)) {
            throw new MalformedException(
                    format.matchedByKey()
                            ? "the delete names no row: it has no 'before' image and no key"
                            : "the message has no 'before' image, which is needed unless the table"
                                    + " has a primary key and 'deduplicate' is on");
        }
        // With a key, a bad value elsewhere must not block the update that fixes it. The other
        // columns are still read: their version and event time decide whether the delete applies.
        IntPredicate required =
                format.matchedByKey() ? format.table().key()::contains : this::isUsed;
        return binary.copyOf(rows.readRequiring(image, schema, required));
    }

    private BinaryRowData keyOnly(JsonNode image, JsonNode schema) throws MalformedException {
        return binary.copyOf(rows.read(image, schema, format.table().key()::contains));
    }
}
