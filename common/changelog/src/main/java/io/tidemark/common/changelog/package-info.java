/** The {@code changelog} connector: changes as messages, in Kafka or in files. */
@NullMarked
package io.tidemark.common.changelog;

import org.jspecify.annotations.NullMarked;
