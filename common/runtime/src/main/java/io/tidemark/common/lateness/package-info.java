/**
 * When a row is late or expired, and the filter that keeps expired changes out of a stream.
 *
 * <p>A change behind the watermark is <em>late</em>, and still corrects its window. The
 * <em>horizon</em> is the watermark less {@code DELETE_MARK}. Behind it windows are final, their
 * state is freed, and changes have <em>expired</em>.
 */
@NullMarked
package io.tidemark.common.lateness;

import org.jspecify.annotations.NullMarked;
