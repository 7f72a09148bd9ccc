package io.tidemark.common.change;

/**
 * Another tool's message that the table of its origin's shard was truncated. Only a source whose
 * changes are matched by key emits it, and the next keyed operator turns it into deletes.
 *
 * @param record the message, for the rejects
 */
public record TruncateEvent(Origin origin, String record) implements Event {}
