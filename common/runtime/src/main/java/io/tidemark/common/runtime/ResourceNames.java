package io.tidemark.common.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Locale;
import java.util.UUID;

/** Names for what a job owns on other servers: slots, stage tables, groups and transactions. */
public final class ResourceNames {
    public static final String PREFIX = "tidemark_";

    private static final int READABLE_LENGTH = 36;

    private ResourceNames() {}

    /**
     * A name that is the same on every start, differs for other parts, and is a legal PostgreSQL
     * identifier and Kafka id. Servers hold these names, so the recipe must never change.
     */
    public static String of(String... parts) {
        String readable =
                String.join("_", parts).toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "_");
        String hash = UUID.nameUUIDFromBytes(String.join("\0", parts).getBytes(UTF_8)).toString();
        return PREFIX
                + readable.substring(0, Math.min(readable.length(), READABLE_LENGTH))
                + "_"
                + hash.substring(0, 8);
    }
}
