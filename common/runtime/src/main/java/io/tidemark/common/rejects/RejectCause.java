package io.tidemark.common.rejects;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * What rejects have in common: their detail without the values that it quotes.
 *
 * <p>{@code column 'v': "abc" is not a valid INT} has the cause {@code column 'v': ... is not a
 * valid INT}.
 */
public final class RejectCause {
    private static final int MAX_LENGTH = 240;
    private static final String BLANK = "...";

    /** PostgreSQL lists the row behind this. */
    private static final Pattern ROW = Pattern.compile("(?s)(\\R| Detail: ).*");

    private static final List<Pattern> VALUES =
            Stream.of(
                            "(?<=': ).+(?= is not a valid )",
                            "(?<=not JSON: ).+",
                            "(?<!constraint |column |relation |index"
                                    + " )(?<!\\w)\"(\\\\.|[^\"\\\\])*+\"?",
                            "(?<=entry ).*(?= for key )",
                            "(?<=value:? |string:? |parse |is )'[^']*'",
                            // Neither a part of a name, nor the precision of a type.
                            "(?<![\\w(]|UTF-|ISO |\\(\\d{1,2}, )-?\\d+([-.,:TE ]\\d+)*+")
                    .map(Pattern::compile)
                    .toList();

    private RejectCause() {}

    public static String of(String detail) {
        String cause = ROW.matcher(StringUtils.left(detail, 4 * MAX_LENGTH)).replaceFirst("");
        for (Pattern value : VALUES) {
            cause = value.matcher(cause).replaceAll(BLANK);
        }
        return StringUtils.abbreviate(cause.strip(), MAX_LENGTH);
    }
}
