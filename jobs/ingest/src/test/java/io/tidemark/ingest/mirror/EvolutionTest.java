package io.tidemark.ingest.mirror;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.mirror.MirrorTable;
import io.tidemark.common.mirror.NativeType;
import io.tidemark.ingest.table.ExactColumn;
import io.tidemark.ingest.table.SourceColumn;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.TableRef;
import io.tidemark.ingest.table.TrackedTable;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.table.types.logical.IntType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EvolutionTest {
    private static final Evolution.Source SOURCE =
            new Evolution.Source() {
                @Override
                public Optional<String> fill(ExactColumn column) {
                    return Optional.empty();
                }

                @Override
                public long logEnd() {
                    return 100;
                }
            };

    /** Columns are written as a name with any locator behind a colon. The first is the key. */
    private static Survey.Found catalog(String columns) {
        List<ExactColumn> exact =
                Stream.of(columns.split(" ", -1))
                        .map(
                                column ->
                                        new ExactColumn(
                                                new SourceColumn(
                                                        StringUtils.substringBefore(column, ":"),
                                                        "integer",
                                                        new IntType(),
                                                        false,
                                                        UnaryOperator.identity(),
                                                        "?",
                                                        "bigint"),
                                                new NativeType(
                                                        NativeType.POSTGRESQL,
                                                        "integer",
                                                        false,
                                                        List.of()),
                                                StringUtils.substringAfter(column, ":"),
                                                false))
                        .toList();
        List<SourceColumn> all = exact.stream().map(ExactColumn::column).toList();
        return new Survey.Found(
                new SourceTable(new TableRef("public", "t"), all, all, all.subList(0, 1)),
                exact,
                List.of(),
                Map.of());
    }

    private static MirrorTable.Load load(int number) {
        return new MirrorTable.Load("lineage", number, List.of(), false, false);
    }

    private static String describe(MirrorTable table) {
        return table.columns().stream()
                .map(column -> column.name() + column.id())
                .collect(joining(" ", table.load().number() + "/" + table.revision() + " ", ""));
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(
            textBlock =
                    """
                    nothing changes,            k:1 a:2 b:3,     0/0 k1 a2 b3
                    a rename,                   k:1 c:2 b:3,     0/1 k1 c2 b3
                    a drop and an add,          k:1 b:3 a:4,     0/1 k1 b3 a4
                    a new column takes a name,  k:1 c:2 b:3 a:4, 0/1 k1 c2 b3 a4
                    a swap,                     k:1 b:2 a:3,     0/1 k1 b4 a5
                    the table is replaced,      k:7 b:8 a:9,     0/0 k1 a2 b3
                    another key,                a:2 k:1 b:3,     1/0 k1 a2 b3
                    """)
    void aColumnKeepsItsIdWhileItIsTheSame(String what, String columns, String expected)
            throws SQLException {
        TrackedTable known = Evolution.first(catalog("k:1 a:2 b:3"), load(0), "", SOURCE);
        assertThat(
                        describe(
                                Evolution.next(
                                                known,
                                                catalog(columns),
                                                new ColumnHints(),
                                                load(1),
                                                "",
                                                SOURCE)
                                        .table()))
                .as(what)
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({"100, 0/1 k1 b2", "99, 0/1 k1 b3"})
    void withoutLocatorsOnlyARenameSinceTheDefinitionCounts(long offset, String expected)
            throws SQLException {
        TrackedTable known = Evolution.first(catalog("k a"), load(0), "", SOURCE);
        ColumnHints hints = new ColumnHints();
        hints.note(known, Map.of("a", "b"), offset);
        assertThat(
                        describe(
                                Evolution.next(known, catalog("k b"), hints, load(1), "", SOURCE)
                                        .table()))
                .isEqualTo(expected);
    }
}
