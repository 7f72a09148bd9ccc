/** The races that read change messages. */
@NullMarked
package io.tidemark.bench.speed.kafka;

import org.jspecify.annotations.NullMarked;
