package io.tidemark.common.connector;

import io.tidemark.common.format.message.MessageReader;

/**
 * A source of JSON messages, from Kafka or from files. Its format decides how changes are matched.
 */
public interface MessageSource extends ChangeSource {
    MessageReader.Format format();

    /** Whether it may emit a {@link io.tidemark.common.change.TruncateEvent}. */
    default boolean mayTruncate() {
        return matchedByKey() && format().envelope() != MessageReader.Envelope.PLAIN;
    }

    @Override
    default boolean matchedByKey() {
        return format().matchedByKey();
    }

    @Override
    default boolean insertOnly() {
        return format().envelope() == MessageReader.Envelope.PLAIN && !matchedByKey();
    }
}
