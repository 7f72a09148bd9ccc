/** Writes changes and watermarks to a topic, in one transaction for each checkpoint. */
@NullMarked
package io.tidemark.common.changelog.kafka.sink;

import org.jspecify.annotations.NullMarked;
