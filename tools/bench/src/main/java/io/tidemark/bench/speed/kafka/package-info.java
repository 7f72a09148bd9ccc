/** The races that read change messages. Internal. */
@NullMarked
package io.tidemark.bench.speed.kafka;

import org.jspecify.annotations.NullMarked;
