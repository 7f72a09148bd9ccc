/** The tables of a whole database, whose columns are known only while the job runs. */
@NullMarked
package io.tidemark.common.mirror;

import org.jspecify.annotations.NullMarked;
