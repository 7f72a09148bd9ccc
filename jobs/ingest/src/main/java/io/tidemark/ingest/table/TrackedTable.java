package io.tidemark.ingest.table;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.mirror.MirrorColumn;
import io.tidemark.common.mirror.MirrorTable;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A table of a mirror, with what it takes to know its columns again.
 *
 * @param traces by the columns' ids
 * @param lastId the highest that a column has had
 * @param token that of the flags with which its load began
 * @param excluded the locators of the columns in 'exclude-columns', by their names
 */
public record TrackedTable(
        MirrorTable table,
        Map<Integer, Trace> traces,
        int lastId,
        String token,
        Map<String, String> excluded) {
    /**
     * How a column is found in the catalog and in the log.
     *
     * @param locator as {@link ExactColumn#locator}
     * @param since where the log ended when the column got its name
     * @param formerNames the newest first
     */
    public record Trace(String locator, long since, List<String> formerNames, boolean unlogged) {}

    public Trace traceOf(MirrorColumn column) {
        return requireNonNull(traces.get(column.id()));
    }

    public void write(ByteWriter out) {
        out.writeText(table.toText()).writeLong(traces.size());
        traces.forEach(
                (id, trace) ->
                        StoredTexts.write(
                                        trace.formerNames,
                                        out.writeLong(id)
                                                .writeText(trace.locator)
                                                .writeLong(trace.since))
                                .writeLong(trace.unlogged ? 1 : 0));
        out.writeLong(lastId).writeText(token).writeLong(excluded.size());
        excluded.forEach((name, locator) -> out.writeText(name).writeText(locator));
    }

    public static TrackedTable read(ByteReader in) {
        MirrorTable table = MirrorTable.of(in.readText());
        Map<Integer, Trace> traces = new TreeMap<>();
        for (int left = in.readInt(); left > 0; left--) {
            traces.put(
                    in.readInt(),
                    new Trace(
                            in.readText(),
                            in.readLong(),
                            StoredTexts.read(in),
                            in.readLong() == 1));
        }
        return new TrackedTable(
                table,
                traces,
                in.readInt(),
                in.readText(),
                StoredTexts.read(in, pair -> Map.entry(pair.readText(), pair.readText())).stream()
                        .collect(toMap(Map.Entry::getKey, Map.Entry::getValue)));
    }
}
