package io.tidemark.common.format.message;

import io.tidemark.common.change.SourceShard;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** Reads the SQL that a message about DDL quotes. */
final class TruncateStatement {
    private static final String GAP = "(?:\\s++|/\\*.*?\\*/|--[^\\n]*+){0,20}+";
    private static final String NAME = "(`[^`]++`|\"[^\"]++\"|[\\p{L}\\d_$]++)";
    private static final int FLAGS = Pattern.CASE_INSENSITIVE | Pattern.DOTALL;
    private static final Pattern START = Pattern.compile(GAP + "truncate\\b", FLAGS);
    private static final Pattern WHOLE =
            Pattern.compile(
                    "%struncate\\b%1$s(?:table\\b%1$s)?(?:%s\\.)?%2$s%1$s;?%1$s"
                            .formatted(GAP, NAME),
                    FLAGS);

    private TruncateStatement() {}

    /** False for {@code ALTER TABLE ... TRUNCATE PARTITION}, which leaves the other rows. */
    static boolean is(String sql) {
        return START.matcher(sql).lookingAt();
    }

    /** The statement's table, if the message itself names none. Debezium's older ones do not. */
    static SourceShard tableOf(String sql, SourceShard named) {
        Matcher whole = WHOLE.matcher(sql);
        if (!named.table().isEmpty() || !whole.matches()) {
            return named;
        }
        String owner = whole.group(1) == null ? null : StringUtils.strip(whole.group(1), "`\"");
        boolean hasSchemas = !named.schema().isEmpty();
        return new SourceShard(
                named.server(),
                owner == null || hasSchemas ? named.database() : owner,
                owner != null && hasSchemas ? owner : named.schema(),
                StringUtils.strip(whole.group(2), "`\""));
    }
}
