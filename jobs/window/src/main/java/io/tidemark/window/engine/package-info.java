/**
 * Keeps windows right under late rows, updates and deletes. Plain Java: an operator supplies state
 * and timers.
 */
@NullMarked
package io.tidemark.window.engine;

import org.jspecify.annotations.NullMarked;
