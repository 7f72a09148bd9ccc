/** The events that flow between the operators of a job, and their network serializers. */
@NullMarked
package io.tidemark.common.change;

import org.jspecify.annotations.NullMarked;
