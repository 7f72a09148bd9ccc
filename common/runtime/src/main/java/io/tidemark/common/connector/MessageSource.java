package io.tidemark.common.connector;

import io.tidemark.common.format.message.MessageReader;

/**
 * A source of JSON messages, from Kafka or from files. Its format decides how changes are matched.
 */
public interface MessageSource extends ChangeSource {
    MessageReader.Format format();

    @Override
    default boolean matchedByKey() {
        return format().matchedByKey();
    }

    @Override
    default boolean insertOnly() {
        return format().envelope() == MessageReader.Envelope.PLAIN && !matchedByKey();
    }
}
