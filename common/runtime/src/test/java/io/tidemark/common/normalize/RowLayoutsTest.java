package io.tidemark.common.normalize;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.RowCodec;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.format.RowWriter;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RowLayoutsTest {
    private static final TableShape STORED =
            table("id DECIMAL(5, 0), n INT, s VARCHAR(3), ts TIMESTAMP(3)", 0);
    private static final BinaryRowData ROW =
            new BinaryRows(STORED.rowType())
                    .copyOf(
                            GenericRowData.of(
                                    DecimalData.fromUnscaledLong(300, 5, 0),
                                    -7,
                                    StringData.fromString("abc"),
                                    TimestampData.fromEpochMillis(1_500)));

    private static TableShape table(String columns, int key) {
        return new TableShape(
                "m",
                (RowType)
                        LogicalTypeParser.parse(
                                "ROW<" + columns + ">", RowLayoutsTest.class.getClassLoader()),
                List.of(key));
    }

    private static Optional<RowLayouts> editedTo(TableShape table) {
        return RowLayouts.of(List.of(RowLayouts.columnsOf(STORED)), "id", table, false);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    id DECIMAL(5, 0), n INT, s VARCHAR(3), ts TIMESTAMP(3)  | 300,-7,abc,1970-01-01 00:00:01.5
                    id DECIMAL(25, 0), n BIGINT, s STRING, ts TIMESTAMP(9)  | 300,-7,abc,1970-01-01 00:00:01.5
                    k DECIMAL(5, 0), n BIGINT, t VARCHAR(3), ts TIMESTAMP(3) | 300,-7,abc,1970-01-01 00:00:01.5
                    id DECIMAL(5, 0), s STRING                              | 300,abc
                    id DECIMAL(5, 0), x INT, n INT, s STRING, ts TIMESTAMP(3) | 300,null,-7,abc,1970-01-01 00:00:01.5
                    """)
    void aStoredRowIsReadInTheEditedColumnsUnderTheSameKey(String columns, String expected) {
        TableShape edited = table(columns, 0);
        byte[] stored =
                new IndexEntry(ROW, false)
                        .toBytes(RowLayouts.of(List.of(), "", STORED, false).orElseThrow());

        IndexEntry entry = IndexEntry.of(stored, editedTo(edited).orElseThrow());

        assertThat(String.join(",", new RowWriter(edited.rowType()).cells(entry.row())))
                .isEqualTo(expected);
        assertThat(entry.deleted()).isFalse();
        assertThat(RowCodec.ofKey(edited).encode(entry.row()))
                .isEqualTo(RowCodec.ofKey(STORED).encode(ROW));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    id DECIMAL(5, 0), n INT, s VARCHAR(3), x INT NOT NULL, ts TIMESTAMP(3) | 0
                    id DECIMAL(5, 0), n SMALLINT, s VARCHAR(3), ts TIMESTAMP(3)   | 0
                    id DECIMAL(5, 0), n DOUBLE, s VARCHAR(3), ts TIMESTAMP(3)     | 0
                    id DECIMAL(5, 0), n INT, s VARCHAR(2), ts TIMESTAMP(3)        | 0
                    id DECIMAL(5, 0), n INT, s VARCHAR(3), ts TIMESTAMP_LTZ(3)    | 0
                    id DECIMAL(5, 0), s VARCHAR(3), n INT, ts TIMESTAMP(3)        | 0
                    id DECIMAL(5, 0), x BIGINT, s VARCHAR(3), ts TIMESTAMP(3)     | 0
                    id DECIMAL(5, 0), x INT, s VARCHAR(3)                         | 0
                    id DECIMAL(7, 2), n INT, s VARCHAR(3), ts TIMESTAMP(3)        | 0
                    n INT, s VARCHAR(3), ts TIMESTAMP(3)                          | 0
                    id DECIMAL(5, 0), n INT, s VARCHAR(3), ts TIMESTAMP(3)        | 1
                    """)
    void otherEditsAreRefused(String columns, int key) {
        assertThat(editedTo(table(columns, key))).isEmpty();
    }

    @Test
    void aRowOfVersion1IsRefusedWithBothNumbers() {
        byte[] stored = new ByteWriter().writeLong(1).writeBlock(BinaryRows.toBytes(ROW)).toArray();

        assertThatThrownBy(() -> IndexEntry.of(stored, editedTo(STORED).orElseThrow()))
                .isInstanceOf(NonRecoverableException.class)
                .hasMessageContainingAll("key index", "version 1", "version 2");
    }

    @Test
    void aTombstoneOfVersion2HasTheseBytes() {
        TableShape table = table("id INT", 0);
        RowLayouts layouts = RowLayouts.of(List.of(), "", table, false).orElseThrow();
        IndexEntry tombstone =
                new IndexEntry(new BinaryRows(table.rowType()).copyOf(GenericRowData.of(5)), true);
        byte[] stored =
                HexFormat.of()
                        .parseHex(
                                "8102"
                                        + "80"
                                        + "8101"
                                        + "8110"
                                        + "0000000000000000"
                                        + "0500000000000000");

        assertThat(tombstone.toBytes(layouts)).isEqualTo(stored);
        assertThat(IndexEntry.of(stored, layouts)).isEqualTo(tombstone);
    }
}
