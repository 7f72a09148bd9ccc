/** The commands that work alike on a local run and on a cluster. */
@NullMarked
package io.tidemark.cli.operate;

import org.jspecify.annotations.NullMarked;
