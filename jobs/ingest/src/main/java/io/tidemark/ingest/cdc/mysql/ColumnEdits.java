package io.tidemark.ingest.cdc.mysql;

import io.tidemark.ingest.binlog.BinlogTables;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Reads which columns an {@code ALTER TABLE} renames or drops. */
final class ColumnEdits {
    private static final String NAME = "(`(?:[^`]|``)*+`|\"(?:[^\"]|\"\")*+\"|[\\w$\\P{ASCII}]++)";
    private static final String NO_COLUMN =
            "(?!(?:INDEX|KEY|PRIMARY|FOREIGN|CHECK|CONSTRAINT|PARTITION|DEFAULT)\\b)";

    /** Texts and other quoted names are matched too, so that their words are passed over. */
    private static final Pattern EDIT =
            Pattern.compile(
                    "(?is)\\bRENAME\\s+COLUMN\\s*%1$s\\s*TO\\s*%1$s|\\bCHANGE\\b\\s*+(?:COLUMN\\b\\s*)?+%1$s\\s*%1$s|\\bDROP\\b\\s*+(?:COLUMN\\b\\s*)?+%2$s%1$s|'(?:[^'\\\\]++|\\\\.)*+'|%1$s"
                            .formatted(NAME, NO_COLUMN));

    private ColumnEdits() {}

    /** The new names by the old ones. That of a dropped column is empty. */
    static Map<String, String> in(String sql) {
        Map<String, String> names = new HashMap<>();
        for (MatchResult edit : EDIT.matcher(sql).results().toList()) {
            if (edit.group(1) != null) {
                names.put(plain(edit.group(1)), plain(edit.group(2)));
            } else if (edit.group(3) != null
                    && !plain(edit.group(3)).equals(plain(edit.group(4)))) {
                names.put(plain(edit.group(3)), plain(edit.group(4)));
            } else if (edit.group(5) != null) {
                names.put(plain(edit.group(5)), "");
            }
        }
        return names;
    }

    private static String plain(String name) {
        String quote = name.substring(0, 1);
        return quote.equals("`") || quote.equals("\"")
                ? BinlogTables.unquote(name).replace(quote + quote, quote)
                : name;
    }
}
