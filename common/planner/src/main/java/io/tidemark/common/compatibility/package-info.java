/**
 * Works out what an edit of a script does to saved state, before any job starts.
 *
 * <p>Operators' uids come from names in the script, such as {@code stream:corrected/windows}, and
 * those of the planner's operators are rewritten to match. So the uids and signatures of a script
 * can be compared with those of a savepoint or an older script.
 */
@NullMarked
package io.tidemark.common.compatibility;

import org.jspecify.annotations.NullMarked;
