/** MySQL's catalog, types, transactions and triggers. */
@NullMarked
package io.tidemark.ingest.mysql;

import org.jspecify.annotations.NullMarked;
