/**
 * What the catalog says of a whole database, and how its tables' definitions follow that.
 *
 * <p>A definition comes from the catalog, and not from DDL. The scan that follows makes up for any
 * change that the log gave in between.
 */
@NullMarked
package io.tidemark.ingest.mirror;

import org.jspecify.annotations.NullMarked;
