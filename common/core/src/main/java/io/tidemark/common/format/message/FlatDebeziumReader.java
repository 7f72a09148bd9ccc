package io.tidemark.common.format.message;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.SourceOrder;
import io.tidemark.common.change.SourceShard;
import io.tidemark.common.format.FlatObject;
import io.tidemark.common.format.MalformedException;
import io.tidemark.common.format.ReusedJsonParser;
import io.tidemark.common.format.RowReader;
import io.tidemark.common.format.ValueNotation;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Reads the usual message straight from Jackson's tokens: Debezium's envelope, with no schema block
 * and no nested column. It returns exactly the change that {@link DebeziumMessageReader} would, or
 * null to leave the message to that reader, which words every error. Not thread-safe.
 *
 * <p>It exists for speed: a tree takes 45% longer for each message, which slowed the {@code kafka}
 * race of {@code bin/bench} by about 7%.
 */
@SuppressWarnings("EnumOrdinal") // A field's slot is its place in the enum, and is never stored.
final class FlatDebeziumReader {
    private enum Top {
        BEFORE,
        AFTER,
        OP,
        TS_MS,
        SOURCE,
        PAYLOAD,
        __TIDEMARK
    }

    private enum Source {
        CONNECTOR,
        NAME,
        DB,
        SCHEMA,
        TABLE,
        TS_MS,
        SNAPSHOT,
        SHARD,
        SERVER,
        LSN,
        FILE,
        POS,
        SERVER_ID
    }

    private final RowImages images;
    private final int arity;
    private final ReusedJsonParser parser = new ReusedJsonParser();
    private final FlatObject before;
    private final FlatObject after;
    private final FlatObject shard = new FlatObject(namesOf(Source.values()), Map.of());
    private final FlatObject source =
            new FlatObject(namesOf(Source.values()), Map.of("shard", shard));
    private final FlatObject message;

    FlatDebeziumReader(RowType rowType, RowImages images) {
        this.images = images;
        this.arity = rowType.getFieldCount();
        this.before = new FlatObject(rowType.getFieldNames(), Map.of());
        this.after = new FlatObject(rowType.getFieldNames(), Map.of());
        this.message =
                new FlatObject(
                        namesOf(Top.values()),
                        Map.of("before", before, "after", after, "source", source));
    }

    private static List<String> namesOf(Enum<?>[] fields) {
        return Stream.of(fields).map(field -> EnvelopeFields.fold(field.name())).toList();
    }

    /** Whether a table qualifies: no column is nested, or named before or after. */
    static boolean supports(RowType rowType) {
        return rowType.getChildren().stream()
                        .allMatch(type -> type.is(LogicalTypeFamily.PREDEFINED))
                && rowType.getFieldNames().stream()
                        .map(EnvelopeFields::fold)
                        .noneMatch(Set.of("before", "after")::contains);
    }

    /** Null unless it is a usual and faultless message of this table. */
    @Nullable Change read(byte[] text, Origin read) {
        try {
            boolean usual =
                    parser.read(text, message)
                            && get(Top.PAYLOAD).isMissingNode()
                            && get(Top.__TIDEMARK).isMissingNode();
            return usual ? toChange(read) : null;
        } catch (MalformedException unusual) {
            return null;
        }
    }

    private @Nullable Change toChange(Origin read) throws MalformedException {
        SourceShard named = shardOf(source, Source.NAME);
        ValueNotation.Writer writer =
                ValueNotation.Writer.ofConnector(text(source, Source.CONNECTOR));
        boolean ours = writer.isOurs();
        RowImages written = images.writtenBy(writer);
        RowReader rows = written.rows();
        if (images.isOtherTable(named)
                || (!ours && (hasPlaceholder(before) || hasPlaceholder(after)))) {
            return null;
        }
        Origin origin =
                read.stamped(
                        EnvelopeFields.timeMs(source.get(Source.TS_MS.ordinal()), 1, 0),
                        EnvelopeFields.timeMs(get(Top.TS_MS), 1, read.processMs()),
                        ours ? shardOf(shard, Source.SERVER) : named,
                        ours ? null : order(read));
        return switch (get(Top.OP).asText()) {
            case "r" -> written.insert(rows.read(after), true, origin);
            case "c" ->
                    written.insert(
                            rows.read(after),
                            DebeziumMessageReader.marksSnapshot(text(source, Source.SNAPSHOT)),
                            origin);
            case "u" ->
                    written.update(
                            images.matchedByKey() && EnvelopeFields.isAbsent(get(Top.BEFORE))
                                    ? null
                                    : rows.read(before),
                            rows.read(after),
                            origin);
            case "d" -> written.delete(rows.read(before), origin);
            default -> null;
        };
    }

    private SourceOrder order(Origin read) {
        return SourceOrders.ofDebezium(
                source.get(Source.LSN.ordinal()),
                source.get(Source.FILE.ordinal()),
                source.get(Source.POS.ordinal()),
                source.get(Source.SERVER_ID.ordinal()),
                EnvelopeFields.timeMs(get(Top.TS_MS), 1, 0),
                read);
    }

    private JsonNode get(Top field) {
        return message.get(field.ordinal());
    }

    private boolean hasPlaceholder(FlatObject image) {
        for (int column = 0; column < arity; column++) {
            if (ToastPlaceholders.isPlaceholder(image.get(column))) {
                return true;
            }
        }
        return false;
    }

    private static SourceShard shardOf(FlatObject names, Source server) {
        return new SourceShard(
                text(names, server),
                text(names, Source.DB),
                text(names, Source.SCHEMA),
                text(names, Source.TABLE));
    }

    private static String text(FlatObject object, Source field) {
        return object.get(field.ordinal()).asText("");
    }
}
