package io.tidemark.e2e.support;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.TimeZone;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.parallel.Isolated;

/**
 * Marks a class whose tests set the JVM's time zone. It runs alone, and each test's zone is undone.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@Isolated
@ExtendWith(ChangesTimeZone.Restorer.class)
public @interface ChangesTimeZone {
    final class Restorer implements BeforeEachCallback, AfterEachCallback {
        private TimeZone original;

        @Override
        public void beforeEach(ExtensionContext test) {
            original = TimeZone.getDefault();
        }

        @Override
        public void afterEach(ExtensionContext test) {
            TimeZone.setDefault(original);
        }
    }
}
