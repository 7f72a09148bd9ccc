package io.tidemark.common.connector;

/**
 * A table, topic, database or folder that a job reads or writes. It holds no secret.
 *
 * @param name as its server knows it
 * @param server the address of its database or its brokers, or empty for files
 * @param declared its name in the script
 * @param client what the server knows the job by there: its consumer group, the prefix of its
 *     transactional ids, or its target in the ledger
 */
public record Endpoint(
        Access access, Kind kind, String name, String server, String declared, String client) {
    /** What the job does there. */
    public enum Access {
        READ,
        WRITE,
        REJECTS
    }

    /** The page and {@code status} spell these in lower case. */
    public enum Kind {
        TABLE,
        TOPIC,
        DATABASE,
        FILES
    }

    public static Endpoint ofFiles(Access access, String path, String declared) {
        return new Endpoint(access, Kind.FILES, path, "", declared, "");
    }

    public boolean isTopic(Access how) {
        return kind == Kind.TOPIC && access == how;
    }

    /** Two scripts may list the same brokers differently, so a topic goes by its name. */
    public boolean feeds(Endpoint reader) {
        return isTopic(Access.WRITE) && reader.isTopic(Access.READ) && name.equals(reader.name);
    }
}
