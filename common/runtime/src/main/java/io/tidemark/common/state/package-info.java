/**
 * What operators store about their own state: its signature, and the repairs that were carried out
 * on it.
 */
@NullMarked
package io.tidemark.common.state;

import org.jspecify.annotations.NullMarked;
