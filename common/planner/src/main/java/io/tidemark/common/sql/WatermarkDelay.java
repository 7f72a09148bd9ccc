package io.tidemark.common.sql;

import io.tidemark.common.error.Position;
import io.tidemark.common.script.Token;
import java.math.BigDecimal;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.table.catalog.WatermarkSpec;

/** Reads how far a table's {@code WATERMARK FOR} trails its column. */
public final class WatermarkDelay {
    private static final Pattern DELAYED =
            Pattern.compile(
                    "(?i)`?[^`]+?`?(?: - INTERVAL '(\\d+(?:\\.\\d+)?)'"
                            + " (SECOND|MINUTE|HOUR|DAY)(?:\\([\\d, ]+\\))?)?");

    private WatermarkDelay() {}

    /** Throws unless it is a plain delay. */
    public static long msOf(WatermarkSpec watermark, Position statement, String remedy) {
        String expression = watermark.getWatermarkExpression().asSerializableString();
        Matcher delay = DELAYED.matcher(expression);
        if (!delay.matches()
                || !expression.startsWith(Token.quote(watermark.getRowtimeAttribute()))) {
            throw statement.error(
                    "the table's watermark, " + expression + ", is not a plain delay. " + remedy);
        }
        if (delay.group(1) == null) {
            return 0;
        }
        long unitMs =
                ChronoUnit.valueOf(delay.group(2).toUpperCase(Locale.ROOT) + "S")
                        .getDuration()
                        .toMillis();
        return new BigDecimal(delay.group(1)).multiply(BigDecimal.valueOf(unitMs)).longValue();
    }
}
