package io.tidemark.e2e.project;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ArchitectureIT {
    private static final JavaClasses PRODUCT =
            new ClassFileImporter()
                    .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
                    .importPackages("io.tidemark");

    @ParameterizedTest
    @ValueSource(strings = {"common", "ingest", "watermark", "window", "merge"})
    void aJobKnowsOnlyCommonAndCommonKnowsNoJob(String module) {
        String[] others =
                Stream.of("ingest", "watermark", "window", "merge", "cli", "sandbox", "bench")
                        .filter(other -> !other.equals(module))
                        .map(other -> "io.tidemark." + other + "..")
                        .toArray(String[]::new);

        noClasses()
                .that()
                .resideInAPackage("io.tidemark." + module + "..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(others)
                .check(PRODUCT);
    }

    @Test
    void theWindowEngineIsPlainJava() {
        noClasses()
                .that()
                .resideInAnyPackage("..window.engine..", "..window.aggregate..", "..common.bytes..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.apache.flink..")
                .check(PRODUCT);
    }

    @Test
    void theWatermarkJobSortsWithoutFlinksRuntime() {
        noClasses()
                .that()
                .resideInAPackage("..watermark.order..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "org.apache.flink.runtime..",
                        "org.apache.flink.streaming..",
                        "org.apache.flink.api..")
                .check(PRODUCT);
    }

    @Test
    void nothingNeedsWhatAStockDistributionHides() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "org.apache.flink.table.planner..", "org.apache.calcite..", "scala..")
                .check(PRODUCT);
    }
}
