package io.tidemark.ingest.cdc.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.debezium.relational.Column;
import io.debezium.relational.Table;
import io.debezium.relational.history.TableChanges;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.ingest.binlog.BinlogPlace;
import io.tidemark.ingest.table.TableRef;
import java.sql.Types;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BinlogPositionTest {
    private static final TableRef ORDERS = new TableRef("shop", "订单");

    private static BinlogPosition at(String file, long position) {
        return new BinlogPosition(
                new BinlogPlace("uuid", file, position), 0, "", Set.of(), Map.of(), Map.of());
    }

    private static BinlogPosition copyOf(BinlogPosition position) {
        ByteWriter out = new ByteWriter();
        position.write(out);
        ByteReader in = new ByteReader(out.writeText("next").toArray());
        BinlogPosition copy = BinlogPosition.read(in);
        assertThat(in.readText()).isEqualTo("next");
        return copy;
    }

    @Test
    void itIsReadAsItWasWrittenWithItsTablesColumns() {
        Table table =
                Table.editor()
                        .tableId(BinlogPosition.idOf(ORDERS))
                        .addColumns(
                                Column.editor()
                                        .name("id")
                                        .type("BIGINT UNSIGNED")
                                        .jdbcType(Types.BIGINT)
                                        .optional(false)
                                        .create(),
                                Column.editor()
                                        .name("state")
                                        .type("ENUM")
                                        .jdbcType(Types.CHAR)
                                        .charsetName("latin1")
                                        .optional(true)
                                        .enumValues(List.of("'new'", "'paid'"))
                                        .create())
                        .setPrimaryKeyNames("id")
                        .setDefaultCharsetName("utf8mb4")
                        .create();
        BinlogPosition position =
                new BinlogPosition(
                        new BinlogPlace("uuid", "binlog.000007", 3_000_000_000L),
                        1_748_764_800_000L,
                        "uuid:1-9:11",
                        Set.of("X'61',X'',1", "X'62',X'',1"),
                        Map.of(
                                table.id(),
                                new TableChanges.TableChange(
                                        TableChanges.TableChangeType.CREATE, table)),
                        Map.of(ORDERS, 7L << 32));
        BinlogPosition copy = copyOf(position);
        assertThat(copy).isEqualTo(position);
        assertThat(copy.columns().get(table.id()).getTable().columnWithName("state").enumValues())
                .containsExactly("'new'", "'paid'");
        assertThat(copyOf(at("binlog.000001", 4))).isEqualTo(at("binlog.000001", 4));
    }

    @Test
    void offsetsRiseAlongTheLogAlsoWhereFileNumbersGainADigit() {
        assertThat(
                        Stream.of(
                                        at("my.log.000001", 4),
                                        at("my.log.000001", 0xFFFFFFFFL),
                                        at("my.log.000002", 4),
                                        at("my.log.999999", 500),
                                        at("my.log.1000000", 4))
                                .map(BinlogPosition::offset))
                .isSorted()
                .doesNotHaveDuplicates();
    }

    @Test
    void aLaterVersionIsRefused() {
        assertThatThrownBy(
                        () ->
                                BinlogPosition.read(
                                        new ByteReader(new ByteWriter().writeLong(99).toArray())))
                .isInstanceOf(NonRecoverableException.class)
                .hasMessageContainingAll("binlog position", "99");
    }
}
