/** Compares what a source reports with what was sent before, and sends the difference. */
@NullMarked
package io.tidemark.ingest.heal;

import org.jspecify.annotations.NullMarked;
