/** What jobs report of themselves, wherever they run, and the progress that is shown of it. */
@NullMarked
package io.tidemark.cli.status;

import org.jspecify.annotations.NullMarked;
