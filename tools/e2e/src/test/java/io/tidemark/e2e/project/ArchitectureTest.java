package io.tidemark.e2e.project;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import io.tidemark.e2e.support.Project;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The rules of docs/architecture.md. Maven holds the order of the modules in common/. */
class ArchitectureTest {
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
                .check(ProductClasses.ALL);
    }

    @Test
    void noPackageIsInACycle() {
        slices().matching("io.tidemark.(**)").should().beFreeOfCycles().check(ProductClasses.ALL);
    }

    @Test
    void noTwoClassesHaveOneName() throws IOException {
        assertThat(Project.javaSources().stream().map(file -> file.getFileName().toString()))
                .filteredOn(name -> !name.equals("package-info.java"))
                .hasSizeGreaterThan(ProductClasses.ALL.size() / 3)
                .doesNotHaveDuplicates();
    }

    @Test
    void theWindowEngineNeedsNothingOfFlinkEvenIndirectly() {
        List<JavaClass> engine =
                ProductClasses.ALL.stream()
                        .filter(
                                type ->
                                        type.getPackageName()
                                                .matches(
                                                        "io.tidemark.window.(engine|tree|kind|aggregate)"))
                        .toList();
        assertThat(engine).isNotEmpty();

        assertThat(
                        reachableFrom(engine).stream()
                                .flatMap(type -> type.getDirectDependenciesFromSelf().stream()))
                .filteredOn(use -> use.getTargetClass().getName().contains("org.apache.flink."))
                .extracting(Dependency::getDescription)
                .isEmpty();
    }

    /** These classes, and all others of ours that they use through any number of steps. */
    private static Set<JavaClass> reachableFrom(List<JavaClass> roots) {
        Set<JavaClass> reached = new HashSet<>();
        Deque<JavaClass> open = new ArrayDeque<>(roots);
        while (!open.isEmpty()) {
            JavaClass type = open.remove().getBaseComponentType();
            if (type.getName().startsWith("io.tidemark.") && reached.add(type)) {
                type.getDirectDependenciesFromSelf().forEach(use -> open.add(use.getTargetClass()));
            }
        }
        return reached;
    }

    @Test
    void theCodecsUseNoClassOfFlink() {
        noClasses()
                .that()
                .resideInAPackage("..common.codec..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.apache.flink..")
                .check(ProductClasses.ALL);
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
                .check(ProductClasses.ALL);
    }

    @Test
    void nothingNeedsWhatAStockDistributionHides() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "org.apache.flink.table.planner..", "org.apache.calcite..", "scala..")
                .check(ProductClasses.ALL);
    }
}
