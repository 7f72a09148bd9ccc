/** Reads a topic's committed messages, and reports each partition's progress to event time. */
@NullMarked
package io.tidemark.common.changelog.kafka.source;

import org.jspecify.annotations.NullMarked;
