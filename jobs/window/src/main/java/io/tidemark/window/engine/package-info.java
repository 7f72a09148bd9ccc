/**
 * Keeps windows right under late rows, updates and deletes. Plain Java: an operator supplies state
 * and timers. To <em>fire</em> a shard is to emit how its windows differ from those last emitted.
 */
@NullMarked
package io.tidemark.window.engine;

import org.jspecify.annotations.NullMarked;
