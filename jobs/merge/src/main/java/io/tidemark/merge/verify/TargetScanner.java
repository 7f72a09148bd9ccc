package io.tidemark.merge.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.connector.SinkScanner;
import io.tidemark.common.format.MalformedException;
import io.tidemark.common.format.RowReader;
import io.tidemark.common.format.RowWriter;
import io.tidemark.merge.store.CommitLedger;
import io.tidemark.merge.store.TargetContents;
import io.tidemark.merge.store.TargetDialect;
import io.tidemark.merge.store.TargetStore;
import io.tidemark.merge.table.MergeTarget;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** The current rows of a keyed target, compared as its columns keep them. */
public record TargetScanner(TargetDialect dialect) implements SinkScanner {
    @Override
    public OptionalInt versionColumn() throws SQLException {
        String name = dialect.effectiveTarget().versionColumn();
        return name == null
                ? OptionalInt.empty()
                : OptionalInt.of(dialect.target().columns().indexOf(name));
    }

    @Override
    public Reader open() throws SQLException {
        MergeTarget target = dialect.target();
        try (TargetStore store = dialect.openStore()) {
            if (new CommitLedger(store.session(), store.tables()).othersCommittedAfter(0)) {
                throw target.refusal(
                        "table %s cannot have its rows replaced: its ledger lists another job,"
                            + " whose rows would be deleted. Write to a table of this job's own.",
                        target.table());
            }
        }
        return new Rows(target, dialect.contents());
    }

    private static final class Rows implements Reader {
        private final TableShape shape;
        private final TargetContents contents;
        private final RowTexts texts;
        private final RowWriter writer;
        private final RowReader keys;
        private final BinaryRows rows;

        Rows(MergeTarget target, TargetContents contents) {
            this.shape = target.shape();
            this.contents = contents;
            this.texts = new RowTexts(target, contents.columns(), Set.of());
            this.writer = new RowWriter(shape.rowType());
            // A partition key may be NULL.
            List<RowType.RowField> nullable = new ArrayList<>();
            for (RowType.RowField field : shape.rowType().getFields()) {
                nullable.add(new RowType.RowField(field.getName(), field.getType().copy(true)));
            }
            this.keys = new RowReader(new RowType(nullable));
            this.rows = new BinaryRows(shape.rowType());
        }

        @Override
        public Kept keptAs(BinaryRowData row) {
            return keptAs(texts.spell(writer.cells(row)));
        }

        private Kept keptAs(List<@Nullable String> spelt) {
            return new Kept(
                    new Bytes(texts.keyOf(spelt).getBytes(UTF_8)),
                    new Bytes(texts.valuesOf(spelt).getBytes(UTF_8)));
        }

        @Override
        public boolean hasLostRows() {
            return false;
        }

        @Override
        public void replay(BiConsumer<Kept, Change> reader) throws SQLException, IOException {
            contents.forEach(
                    cells -> {
                        List<@Nullable String> spelt = texts.spell(cells);
                        BinaryRowData key = keyOf(spelt).orElse(null);
                        if (key != null) {
                            reader.accept(keptAs(spelt), Change.of(null, key, Origin.computed()));
                        }
                    });
        }

        /** Empty for a key that the script's types cannot hold. No job of ours wrote that row. */
        private Optional<BinaryRowData> keyOf(List<@Nullable String> spelt) {
            ObjectNode json = JsonNodeFactory.instance.objectNode();
            shape.key()
                    .forEach(i -> json.put(shape.rowType().getFieldNames().get(i), spelt.get(i)));
            try {
                return Optional.of(
                        rows.copyOf(
                                keys.read(json, MissingNode.getInstance(), shape.key()::contains)));
            } catch (MalformedException e) {
                return Optional.empty();
            }
        }
    }
}
