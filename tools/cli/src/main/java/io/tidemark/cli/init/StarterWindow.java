package io.tidemark.cli.init;

import static java.util.stream.Collectors.joining;

import io.tidemark.common.change.TableShape;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;

/**
 * A first aggregate for a table: its rows per 10 minutes, and the sum and the range of a few
 * amounts.
 *
 * @param amounts the columns that are most likely to be amounts, and not codes
 */
record StarterWindow(String eventTime, List<RowType.RowField> amounts) {
    private static final int MOST_AMOUNTS = 3;

    // These match a name in small letters, with underscores between its words.
    private static final Pattern CODE =
            Pattern.compile(
                    "(.*_)?(.*id|no|nr|num|number|key|version|.*code|cd|type|status|state|kind|class|category|group|level|priority|rank|flag"
                        + "|zip|phone|year|quarter|month|week|day|hour|lat|latitude|lon|lng|longitude|by|ref)|(is|has)_.*");
    private static final Pattern AMOUNT =
            Pattern.compile(
                    ".*(amount|total|price|cost|revenue|fare|fee|tax|discount|balance|cents|qty|quantity|paid|bid|weight|distance|duration|volume|energy|kwh|power|voltage|value|bytes).*");

    /** Empty if the table has no timestamp. */
    static Optional<StarterWindow> of(TableShape table) {
        List<RowType.RowField> numbers =
                table.rowType().getFields().stream()
                        .filter(
                                field ->
                                        field.getType().is(LogicalTypeFamily.NUMERIC)
                                                && !table.keyNames().contains(field.getName())
                                                && !isCode(field))
                        .toList();
        // A whole number with an unknown name is as likely a code, so it is the last resort.
        List<RowType.RowField> likely =
                Stream.concat(
                                numbers.stream()
                                        .filter(field -> AMOUNT.matcher(wordsOf(field)).matches()),
                                numbers.stream()
                                        .filter(
                                                field ->
                                                        !field.getType()
                                                                .is(
                                                                        LogicalTypeFamily
                                                                                .INTEGER_NUMERIC)))
                        .distinct()
                        .toList();
        return table.rowType().getFields().stream()
                .filter(field -> TableShape.isTimestamp(field.getType()))
                .findFirst()
                .map(
                        time ->
                                new StarterWindow(
                                        time.getName(),
                                        (likely.isEmpty() ? numbers : likely)
                                                .stream().limit(MOST_AMOUNTS).toList()));
    }

    private static boolean isCode(RowType.RowField field) {
        return CODE.matcher(wordsOf(field)).matches()
                && !wordsOf(field).matches("(.*_)?(paid|bid)");
    }

    private static String wordsOf(RowType.RowField field) {
        return StarterScripts.stemOf(field.getName());
    }

    String selectList() {
        List<String> lines =
                new ArrayList<>(List.of("_wstart AS window_start, count(*) AS row_count"));
        Set<String> stems = new HashSet<>();
        for (RowType.RowField amount : amounts) {
            String stem =
                    stems.add(wordsOf(amount))
                            ? wordsOf(amount)
                            : wordsOf(amount) + "_" + lines.size();
            lines.add(
                    Stream.of("sum", "avg", "min", "max")
                            .map(
                                    function ->
                                            "%1$s(%2$s) AS %1$s_%3$s"
                                                    .formatted(
                                                            function,
                                                            ScriptText.name(amount.getName()),
                                                            stem))
                            .collect(joining(", ")));
        }
        return String.join(",\n  ", lines);
    }
}
