/** The records that we put into a topic: rows, markers and table descriptions. */
@NullMarked
package io.tidemark.common.changelog.kafka;

import org.jspecify.annotations.NullMarked;
