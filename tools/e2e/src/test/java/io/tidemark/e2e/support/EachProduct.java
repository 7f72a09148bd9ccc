package io.tidemark.e2e.support;

import io.tidemark.common.jdbc.DatabaseProduct;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.ArgumentsProvider;
import org.junit.jupiter.params.provider.ArgumentsSource;
import org.junit.jupiter.params.support.ParameterDeclarations;

/** Runs a class of tests on each database, and a subclass that asks for it on ClickHouse alone. */
@Retention(RetentionPolicy.RUNTIME)
@Inherited
@ArgumentsSource(EachProduct.Products.class)
public @interface EachProduct {
    /** Marks such a subclass. */
    interface OnlyClickHouse {}

    /** The databases for a class. */
    final class Products implements ArgumentsProvider {
        @Override
        public Stream<Arguments> provideArguments(
                ParameterDeclarations parameters, ExtensionContext context) {
            return OnlyClickHouse.class.isAssignableFrom(context.getRequiredTestClass())
                    ? Stream.of(Arguments.of(DatabaseProduct.CLICKHOUSE))
                    : Stream.of(DatabaseProduct.values()).map(Arguments::of);
        }
    }
}
