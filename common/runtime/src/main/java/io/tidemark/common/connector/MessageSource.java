package io.tidemark.common.connector;

import io.tidemark.common.format.message.MessageReader;

/** What the sources of messages have in common. */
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
