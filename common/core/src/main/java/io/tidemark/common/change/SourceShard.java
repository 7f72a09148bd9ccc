package io.tidemark.common.change;

import java.io.Serializable;

/**
 * The table in which a change happened. A part that is not known is empty.
 *
 * @param server its host and port, or the name that another tool gave the server
 * @param schema empty for MySQL, which has none
 */
public record SourceShard(String server, String database, String schema, String table)
        implements Serializable {
    public static final SourceShard UNKNOWN = new SourceShard("", "", "", "");

    @Override
    public String toString() {
        return server + "/" + database + "." + (schema.isEmpty() ? "" : schema + ".") + table;
    }
}
