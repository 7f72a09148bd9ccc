/** Judges what an edit of a script does to saved state, before any job starts. Internal. */
@NullMarked
package io.tidemark.common.edit;

import org.jspecify.annotations.NullMarked;
