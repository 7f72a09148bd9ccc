/** Cuts a CREATE STREAM into a projection, the window operator, and a projection of its results. */
@NullMarked
package io.tidemark.window.plan;

import org.jspecify.annotations.NullMarked;
