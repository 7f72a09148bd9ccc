package io.tidemark.common.changelog;

import io.tidemark.common.connector.ChangeSource;
import io.tidemark.common.json.MessageReader;

/** What the sources of messages have in common. */
interface MessageSource extends ChangeSource {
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
