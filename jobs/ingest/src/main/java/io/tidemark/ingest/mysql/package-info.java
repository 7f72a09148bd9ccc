/** MySQL's catalog, types, transactions and triggers. Internal. */
@NullMarked
package io.tidemark.ingest.mysql;

import org.jspecify.annotations.NullMarked;
