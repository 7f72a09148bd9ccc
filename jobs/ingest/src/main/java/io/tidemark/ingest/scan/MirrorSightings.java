package io.tidemark.ingest.scan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tidemark.common.change.MirrorEvent;
import io.tidemark.common.change.Origin;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.mirror.MirrorColumn;
import io.tidemark.common.mirror.MirrorTable;
import io.tidemark.common.reconcile.Reconciler;
import io.tidemark.ingest.table.TableRef;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Turns the rows of a mirrored table into sightings. Its values stay texts. Not thread-safe.
 *
 * <p>A digest leaves out each value that is its column's {@link MirrorColumn#fill}, and knows a
 * column by its id. So no row differs after a rename, or when a column with a constant is added.
 */
public final class MirrorSightings implements RowSightings {
    private final MirrorTable table;
    private final List<MirrorColumn> columns;
    private final List<UnaryOperator<String>> spellings;
    private final List<Integer> key;
    private final boolean bag;
    private final ByteWriter scratch = new ByteWriter();

    public MirrorSightings(MirrorTable table) {
        this.table = table;
        this.columns = table.sourceColumns();
        this.spellings =
                columns.stream()
                        .map(column -> ExactTexts.of(column.type(), column.nativeType()))
                        .toList();
        this.key = table.keyPlaces();
        this.bag = table.isBag();
    }

    /** The texts of which a key was made. */
    public static List<String> textsOf(Bytes key) {
        List<String> texts = new ArrayList<>();
        for (ByteReader in = new ByteReader(key.array()); in.hasMore(); ) {
            texts.add(in.readText());
        }
        return texts;
    }

    @Override
    public List<Sighting> of(TableRef unused, List<TextRow> texts) {
        long readMs = System.currentTimeMillis();
        List<Sighting> all = new ArrayList<>(texts.size());
        texts.forEach(
                row -> all.add(sighting(row.cells(), MirrorEvent.Operation.INSERT, 0, readMs)));
        return all;
    }

    /** An update that changes what tells its row from others gives two sightings. */
    @Override
    public void read(
            @Nullable List<@Nullable String> before,
            @Nullable List<@Nullable String> after,
            Origin origin,
            Consumer<Sighting> out) {
        if (after == null) {
            out.accept(
                    sighting(
                            requireNonNull(before),
                            MirrorEvent.Operation.DELETE,
                            origin.commitMs(),
                            origin.processMs()));
            return;
        }
        Sighting row =
                sighting(
                        after, MirrorEvent.Operation.INSERT, origin.commitMs(), origin.processMs());
        Sighting old =
                before == null || !(bag || movesKey(before, after))
                        ? null
                        : sighting(
                                before,
                                bag ? MirrorEvent.Operation.REPLACE : MirrorEvent.Operation.DELETE,
                                origin.commitMs(),
                                origin.processMs());
        if (old == null) {
            out.accept(
                    before == null
                            ? row
                            : new Sighting(
                                    row.key(),
                                    false,
                                    row.digest(),
                                    List.of(rowOf(row).as(MirrorEvent.Operation.UPDATE))));
        } else if (!old.key().equals(row.key())) {
            out.accept(old);
            out.accept(row);
        }
    }

    private boolean movesKey(List<@Nullable String> before, List<@Nullable String> after) {
        for (int place : key) {
            if (!Objects.equals(before.get(place), after.get(place))) {
                return true;
            }
        }
        return false;
    }

    public static MirrorEvent.Row rowOf(Sighting sighting) {
        return (MirrorEvent.Row) sighting.events().get(0);
    }

    /** A bag's row is known by a hash of its values. Its last cell is left for its key. */
    private Sighting sighting(
            List<@Nullable String> texts,
            MirrorEvent.Operation operation,
            long commitMs,
            long processMs) {
        @Nullable String[] cells = new String[table.columns().size()];
        scratch.clear();
        for (int place = 0; place < columns.size(); place++) {
            MirrorColumn column = columns.get(place);
            String text = texts.get(place);
            String cell = text == null ? null : spellings.get(place).apply(text);
            cells[place] = cell;
            if (!Objects.equals(cell, column.fill())) {
                scratch.writeLong(column.id())
                        .writeOptional(cell == null ? null : cell.getBytes(UTF_8));
            }
        }
        byte[] content = scratch.toArray();
        scratch.clear();
        if (bag) {
            UUID hash = UUID.nameUUIDFromBytes(content);
            scratch.writeLong(hash.getMostSignificantBits())
                    .writeLong(hash.getLeastSignificantBits());
        } else {
            // Only a change from before the table had this key can lack it, and a scan follows
            // that.
            key.forEach(place -> scratch.writeText(requireNonNullElse(cells[place], "")));
        }
        return new Sighting(
                new Bytes(scratch.toArray()),
                operation.removes(),
                bag ? 0 : Reconciler.digest(content),
                List.of(
                        new MirrorEvent.Row(
                                table.name(),
                                operation,
                                Arrays.asList(cells),
                                commitMs,
                                processMs)));
    }
}
