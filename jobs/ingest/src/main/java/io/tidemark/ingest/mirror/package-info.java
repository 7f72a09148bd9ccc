/** What the catalog says of a whole database, and how its tables' definitions follow that. */
@NullMarked
package io.tidemark.ingest.mirror;

import org.jspecify.annotations.NullMarked;
