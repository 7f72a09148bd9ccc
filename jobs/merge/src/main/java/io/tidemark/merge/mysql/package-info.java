/** What is particular to MySQL. Internal. */
@NullMarked
package io.tidemark.merge.mysql;

import org.jspecify.annotations.NullMarked;
