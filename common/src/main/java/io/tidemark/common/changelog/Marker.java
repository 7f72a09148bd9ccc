package io.tidemark.common.changelog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.common.bytes.StoredFormat;
import io.tidemark.common.json.Json;
import io.tidemark.common.json.MalformedException;
import java.util.Arrays;
import java.util.Optional;

/**
 * A message that is not a row. It has a reserved key and no value, so that other readers skip it as
 * a tombstone, and says what it means in a header.
 */
enum Marker {
    SNAPSHOT_START("snapshot-start"),
    SNAPSHOT_END("snapshot-end");

    static final String HEADER = "tidemark.marker";

    private static final StoredFormat FORMAT = new StoredFormat("marker", 1);

    private final String type;

    Marker(String type) {
        this.type = type;
    }

    byte[] key() {
        return ("{\"__tidemark\":\"" + type + "\"}").getBytes(UTF_8);
    }

    byte[] header() {
        return ("{\"version\":" + FORMAT.version() + ",\"type\":\"" + type + "\"}").getBytes(UTF_8);
    }

    /** Empty for a type that a later release added, which this one can do without. */
    static Optional<Marker> parse(byte[] header) throws MalformedException {
        JsonNode fields = Json.parse(header);
        FORMAT.check(fields.path("version").asLong());
        return Arrays.stream(values())
                .filter(marker -> marker.type.equals(fields.path("type").asText()))
                .findFirst();
    }
}
