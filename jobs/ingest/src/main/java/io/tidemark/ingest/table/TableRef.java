package io.tidemark.ingest.table;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import java.io.Serializable;

/**
 * A table on one server, with both parts as the database spells them.
 *
 * @param namespace PostgreSQL's schema, or MySQL's database
 */
public record TableRef(String namespace, String name) implements Serializable {
    public TableRef sibling(String other) {
        return new TableRef(namespace, other);
    }

    @Override
    public String toString() {
        return namespace + "." + name;
    }

    public ByteWriter write(ByteWriter out) {
        return out.writeText(namespace).writeText(name);
    }

    public static TableRef read(ByteReader in) {
        return new TableRef(in.readText(), in.readText());
    }
}
