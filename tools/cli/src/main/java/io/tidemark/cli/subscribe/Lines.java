package io.tidemark.cli.subscribe;

import io.tidemark.cli.topics.MessageBatch;
import java.util.List;

/** Formats messages as lines, in one of the output formats. */
interface Lines {
    /** The column that holds the text of a message which is no JSON object. */
    String TEXT_COLUMN = "message";

    default void begin(LineBuffer out) {}

    void write(MessageBatch.Message message, LineBuffer out);

    /** The columns of the last header written, which a later run must go on with. */
    default List<String> header() {
        return List.of();
    }
}
