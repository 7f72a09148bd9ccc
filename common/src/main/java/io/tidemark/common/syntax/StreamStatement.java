package io.tidemark.common.syntax;

import io.tidemark.common.error.Position;
import io.tidemark.common.script.Token;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A parsed {@code CREATE STREAM}.
 *
 * @param watermarkMs null if the statement leaves it to the table
 * @param from the table's path, with its dots
 * @param where empty if there is none
 */
public record StreamStatement(
        Position position,
        Token name,
        boolean ifNotExists,
        Trigger trigger,
        @Nullable Long watermarkMs,
        boolean ignoreExpired,
        List<Token> target,
        List<Token> targetColumns,
        List<SelectItem> items,
        List<Token> from,
        Token fromAlias,
        List<Token> where,
        List<List<Token>> partitionBy,
        @Nullable Interval window) {

    /** Which windows are shown. */
    public enum Trigger {
        AT_ONCE,
        WINDOW_CLOSE
    }

    /** An expression of the select list, and the name that it was given, if any. */
    public record SelectItem(List<Token> expression, @Nullable Token alias) {}

    /** {@code INTERVAL(size, offset)}. */
    public record Interval(Position position, long sizeMs, long offsetMs) {}
}
