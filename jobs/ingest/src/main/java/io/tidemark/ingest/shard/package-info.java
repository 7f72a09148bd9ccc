/**
 * Makes one table of several tables and servers, each of which is a <em>shard</em>. The window
 * engine uses that word for something else.
 */
@NullMarked
package io.tidemark.ingest.shard;

import org.jspecify.annotations.NullMarked;
