/** What the commit protocol needs of a database, and the tables that it keeps in each. */
@NullMarked
package io.tidemark.merge.store;

import org.jspecify.annotations.NullMarked;
