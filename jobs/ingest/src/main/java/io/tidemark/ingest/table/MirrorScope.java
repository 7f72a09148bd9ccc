package io.tidemark.ingest.table;

import java.io.Serializable;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * What a capture of a whole database adds to the pattern of its tables.
 *
 * @param database its name in the script
 * @param excludedColumns matches {@code table.column}
 * @param rereadsAll whether {@code --resnapshot} names the database
 * @param reread the tables that it names
 */
public record MirrorScope(
        String database, Pattern excludedColumns, boolean rereadsAll, Set<String> reread)
        implements Serializable {
    public boolean excludes(TableRef table, String column) {
        return excludedColumns.matcher(table.name() + "." + column).matches();
    }

    public boolean rereads(TableRef table) {
        return rereadsAll || reread.contains(table.name());
    }
}
