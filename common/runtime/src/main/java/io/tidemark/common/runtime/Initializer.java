package io.tidemark.common.runtime;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/** Tells NullAway that a framework calls this method before any other, so it may set fields. */
@Target(ElementType.METHOD)
public @interface Initializer {}
