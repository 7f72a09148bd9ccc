/** Looks at a live table, so that a script can be written for it. */
@NullMarked
package io.tidemark.ingest.survey;

import org.jspecify.annotations.NullMarked;
