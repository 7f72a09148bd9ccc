/** Makes one table of several tables and servers. Internal. */
@NullMarked
package io.tidemark.ingest.shard;

import org.jspecify.annotations.NullMarked;
