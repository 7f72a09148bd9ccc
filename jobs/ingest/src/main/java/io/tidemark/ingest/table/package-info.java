/** What is captured, how a database describes it, and the checks at the start. */
@NullMarked
package io.tidemark.ingest.table;

import org.jspecify.annotations.NullMarked;
