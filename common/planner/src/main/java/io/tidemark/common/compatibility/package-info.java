/** Works out what an edit of a script does to saved state, before any job starts. */
@NullMarked
package io.tidemark.common.compatibility;

import org.jspecify.annotations.NullMarked;
