/** What is captured, how a database describes it, and the checks at the start. Internal. */
@NullMarked
package io.tidemark.ingest.table;

import org.jspecify.annotations.NullMarked;
