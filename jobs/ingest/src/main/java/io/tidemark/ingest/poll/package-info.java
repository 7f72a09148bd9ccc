/** Capture by queries: the four polling methods, the trigger's log, and the bare snapshot. */
@NullMarked
package io.tidemark.ingest.poll;

import org.jspecify.annotations.NullMarked;
