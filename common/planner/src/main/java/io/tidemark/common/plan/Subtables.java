package io.tidemark.common.plan;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.script.Token;
import io.tidemark.common.syntax.StreamStatement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.types.logical.RowType;

/**
 * TDengine's {@code tbname}, which names one series. Here that is a table's key less its event
 * time.
 */
final class Subtables {
    private static final String NAME = "tbname";

    private Subtables() {}

    /**
     * The stream with the key's columns in place of that name, unless its source has such a column.
     */
    static StreamStatement resolve(StreamSource source) {
        StreamStatement stream = source.statement();
        Optional<Token> mention =
                stream.expressions().flatMap(List::stream).filter(Subtables::isName).findFirst();
        if (mention.isEmpty() || source.columns().getFieldIndex(mention.get().value()) >= 0) {
            return stream;
        }
        Token place = mention.get();
        List<String> own = source.key().get();
        String time = source.eventTime().column();
        RowType columns = source.columns();
        // Where the windows go by another column, the key has the series' own time.
        List<Token> series =
                own.stream()
                        .filter(
                                column ->
                                        own.contains(time)
                                                ? !column.equals(time)
                                                : !TableShape.isTimestamp(
                                                        columns.getTypeAt(
                                                                columns.getFieldIndex(column))))
                        .map(place::named)
                        .toList();
        if (series.isEmpty()) {
            throw place.error(
                    "tbname is the source's key less its event time, and here that leaves no"
                            + " column. Name the columns that tell one series from another.");
        }
        List<List<Token>> partitionBy = new ArrayList<>();
        for (List<Token> key : stream.partitionBy()) {
            partitionBy.addAll(
                    replace(key, List.of()).isEmpty()
                            ? series.stream().map(List::of).toList()
                            : List.of(key));
        }
        return stream.partitionedBy(partitionBy)
                .rewritten(tokens -> replace(tokens, valueOf(series)));
    }

    /** The one column, or else the columns' texts joined by underscores. */
    private static List<Token> valueOf(List<Token> series) {
        if (series.size() == 1) {
            return series;
        }
        Token place = series.get(0);
        List<Token> text = new ArrayList<>(place.generating("CONCAT_WS('_'"));
        series.forEach(
                column ->
                        text.addAll(
                                Token.concat(
                                        place.generating(", CAST("),
                                        List.of(column),
                                        place.generating("AS STRING)"))));
        return Token.concat(text, place.generating(")"));
    }

    private static List<Token> replace(List<Token> tokens, List<Token> value) {
        List<Token> replaced = new ArrayList<>();
        for (int i = 0; i < tokens.size(); i++) {
            boolean qualified =
                    i + 2 < tokens.size() && tokens.get(i + 1).is(".") && isName(tokens.get(i + 2));
            replaced.addAll(qualified || isName(tokens.get(i)) ? value : tokens.subList(i, i + 1));
            i += qualified ? 2 : 0;
        }
        return replaced;
    }

    private static boolean isName(Token token) {
        return token.isIdentifier() && token.value().equalsIgnoreCase(NAME);
    }
}
