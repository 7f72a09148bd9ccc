/** What is particular to MySQL. */
@NullMarked
package io.tidemark.merge.mysql;

import org.jspecify.annotations.NullMarked;
