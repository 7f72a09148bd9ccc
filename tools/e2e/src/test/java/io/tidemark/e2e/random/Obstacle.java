package io.tidemark.e2e.random;

/** A good reason to refuse a table, with the words by which the refusal must name it. */
enum Obstacle {
    NO_PRIMARY_KEY("has no primary key"),
    ROW_SECURITY("BYPASSRLS"),
    CHILD_TABLE("inherits from"),
    UNLOGGED("is unlogged"),
    MYISAM("MyISAM"),
    PARTIAL_ROWS_IN_LOG("REPLICA IDENTITY FULL"),
    DEFERRABLE_KEY_OF_PARTITIONS("is deferrable"),
    VIRTUAL_COLUMN("and the virtual column"),
    GENERATED_COLUMN_BEFORE_18("is generated");

    private final String words;

    Obstacle(String words) {
        this.words = words;
    }

    boolean isNamedBy(String refusal) {
        return refusal.contains(words);
    }
}
