/** The races that read or write PostgreSQL. */
@NullMarked
package io.tidemark.bench.speed.database;

import org.jspecify.annotations.NullMarked;
