package io.tidemark.common.mirror;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidemark.common.codec.StoredFormat;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One definition of a table that is mirrored. It holds for the rows that follow it.
 *
 * @param revision counts the definitions of one load, from 0
 */
public record MirrorTable(
        String name, Load load, int revision, List<MirrorColumn> columns, List<String> key)
        implements Serializable {
    private static final StoredFormat FORMAT = new StoredFormat("mirror table", 1);
    private static final JsonMapper JSON = new JsonMapper();

    /**
     * A series of changes that starts with every row of the table.
     *
     * @param lineage within one, columns with the same id are the same column
     * @param number counts the loads of a lineage
     * @param origins names the source's schema, once for each id by which its server is known
     * @param asked whether {@code --resnapshot} has started it
     * @param purged whether earlier loads may have kept the rows of dropped partitions
     */
    public record Load(
            String lineage, int number, List<String> origins, boolean asked, boolean purged)
            implements Serializable {
        /**
         * Copies hold a digest of it, so the recipe must never change. Only PostgreSQL has a
         * database between the two.
         */
        public static String origin(String server, String database, String schema) {
            return server + "/" + database + "/" + schema;
        }

        /** For one reading of a topic, whose loads must count as new ones. */
        public Load inReading(String reading) {
            return new Load(
                    reading.isEmpty() ? lineage : lineage + "+" + reading,
                    number,
                    origins,
                    asked,
                    purged);
        }

        /** The lineage without the reading. */
        public String writtenLineage() {
            return lineage.replaceFirst("\\+.*", "");
        }

        public String id() {
            return lineage + "/" + number;
        }
    }

    /** Whether the source table has no key, so that equal rows count. */
    public boolean isBag() {
        return columns.contains(MirrorColumn.BAG_KEY);
    }

    /** The source's own columns, which come first. */
    public List<MirrorColumn> sourceColumns() {
        return isBag() ? columns.subList(0, columns.size() - 1) : columns;
    }

    public List<String> names() {
        return columns.stream().map(MirrorColumn::name).toList();
    }

    public List<Integer> keyPlaces() {
        return key.stream().map(names()::indexOf).toList();
    }

    public Optional<MirrorColumn> column(int id) {
        return columns.stream().filter(column -> column.id() == id).findFirst();
    }

    public boolean isSameLoadAs(@Nullable MirrorTable other) {
        return other != null && load.id().equals(other.load.id());
    }

    public boolean isSameLineageAs(@Nullable MirrorTable other) {
        return other != null && load.lineage.equals(other.load.lineage);
    }

    public MirrorTable withColumns(List<MirrorColumn> others) {
        return new MirrorTable(name, load, revision, others, key);
    }

    public MirrorTable withLoad(Load other) {
        return new MirrorTable(name, other, revision, columns, key);
    }

    /** Has the fields of any meta message, and further ones. */
    public ObjectNode toJson() {
        ObjectNode json = JsonNodeFactory.instance.objectNode().put("table", name);
        json.putArray("columns").addAll(columns.stream().map(MirrorColumn::toJson).toList());
        key.forEach(json.putArray("key")::add);
        load.origins.forEach(
                json.putObject("mirror")
                                .put("version", FORMAT.version())
                                .put("lineage", load.lineage)
                                .put("load", load.number)
                                .put("revision", revision)
                                .put("asked", load.asked)
                                .put("purged", load.purged)
                                .putArray("origins")
                        ::add);
        return json;
    }

    /** Whether a meta message has the further fields. */
    public static boolean isIn(JsonNode json) {
        return json.has("mirror");
    }

    public static MirrorTable of(JsonNode json) {
        JsonNode own = json.path("mirror");
        FORMAT.check(own.path("version").asLong());
        return new MirrorTable(
                json.path("table").asText(),
                new Load(
                        own.path("lineage").asText(),
                        own.path("load").asInt(),
                        texts(own.path("origins")),
                        own.path("asked").asBoolean(),
                        own.path("purged").asBoolean()),
                own.path("revision").asInt(),
                json.path("columns").valueStream().map(MirrorColumn::of).toList(),
                texts(json.path("key")));
    }

    public String toText() {
        return toJson().toString();
    }

    public static MirrorTable of(String text) {
        try {
            return of(JSON.readTree(text));
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    static List<String> texts(JsonNode array) {
        return array.valueStream().map(JsonNode::asText).toList();
    }
}
