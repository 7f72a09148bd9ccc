package io.tidemark.ingest.table;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import java.util.List;

/**
 * The partitions of a table that can be dropped.
 *
 * @param table changes when another table takes its name; empty if it has no such partitions
 */
public record Partitions(String table, List<Partition> all) {
    public static final Partitions NONE = new Partitions("", List.of());

    /**
     * One that holds rows itself.
     *
     * @param condition holds for its rows. It names only key columns, as both databases demand
     */
    public record Partition(String id, String name, String condition) {}

    /** One that has taken its place with the same bounds counts too, as after an exchange. */
    public boolean has(Partition wanted) {
        return all.stream()
                .anyMatch(
                        partition ->
                                partition.id.equals(wanted.id)
                                        || partition.condition.equals(wanted.condition));
    }

    public void write(ByteWriter out) {
        out.writeText(table).writeLong(all.size());
        all.forEach(part -> out.writeText(part.id).writeText(part.name).writeText(part.condition));
    }

    public static Partitions read(ByteReader in) {
        return new Partitions(
                in.readText(),
                StoredTexts.read(
                        in,
                        part -> new Partition(part.readText(), part.readText(), part.readText())));
    }
}
