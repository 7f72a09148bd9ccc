/** Makes one table of several tables and servers. */
@NullMarked
package io.tidemark.ingest.shard;

import org.jspecify.annotations.NullMarked;
