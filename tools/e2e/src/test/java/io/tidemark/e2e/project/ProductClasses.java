package io.tidemark.e2e.project;

import static java.util.stream.Collectors.toSet;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.tidemark.e2e.support.Project;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Set;

/**
 * The classes of all main sources as ArchUnit sees them. They are read once, which takes seconds.
 */
final class ProductClasses {
    static final JavaClasses ALL = read();

    private ProductClasses() {}

    private static JavaClasses read() {
        try {
            Set<String> main =
                    Project.javaSources().stream()
                            .map(Object::toString)
                            .filter(file -> file.contains("/src/main/"))
                            .map(ProductClasses::outerClass)
                            .collect(toSet());
            return new ClassFileImporter()
                    .withImportOption(
                            location -> main.contains(outerClass(location.asURI().toString())))
                    .importPackages("io.tidemark");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String outerClass(String path) {
        return path.replaceFirst(".*/io/tidemark/([\\w/-]+).*", "$1");
    }
}
