/** The commit protocol: writers stage each checkpoint's changes, and one committer merges them. */
@NullMarked
package io.tidemark.merge.commit;

import org.jspecify.annotations.NullMarked;
