/** Keyed state in pages of neighbouring keys, so that RocksDB sees one entry for many rows. */
@NullMarked
package io.tidemark.common.pages;

import org.jspecify.annotations.NullMarked;
