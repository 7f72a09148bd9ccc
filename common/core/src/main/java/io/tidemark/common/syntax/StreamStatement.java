package io.tidemark.common.syntax;

import io.tidemark.common.error.Position;
import io.tidemark.common.script.Token;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A parsed {@code CREATE STREAM}.
 *
 * @param from the table's path, with its dots
 * @param where empty if there is none
 */
public record StreamStatement(
        Position position,
        Token name,
        boolean ifNotExists,
        StreamOptions options,
        List<Token> target,
        List<Token> targetColumns,
        List<SelectItem> items,
        List<Token> from,
        Token fromAlias,
        List<Token> where,
        List<List<Token>> partitionBy,
        @Nullable WindowClause window) {

    /** An expression of the select list, and the name that it was given, if any. */
    public record SelectItem(List<Token> expression, @Nullable Token alias) {}
}
