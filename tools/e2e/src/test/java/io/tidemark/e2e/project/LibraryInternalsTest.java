package io.tidemark.e2e.project;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.core.domain.JavaAccess.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.lang.syntax.elements.ClassesShould;
import org.junit.jupiter.api.Test;

/**
 * Each library's internals are known in one place, so that an upgrade has one place to reread. What
 * a place assumes is checked by the {@code *AssumptionsTest} beside it.
 */
class LibraryInternalsTest {

    /** The classes outside some packages and classes, which are named without io.tidemark. */
    private static ClassesShould noClassOutside(String... places) {
        return noClasses()
                .that()
                .haveNameNotMatching("io\\.tidemark\\.(" + String.join("|", places) + ")([.$].*)?")
                .should();
    }

    @Test
    void onlyCommonSqlTouchesTheTableApisInternals() {
        noClassOutside("common.sql", "common.flink.Bounds")
                .dependOnClassesThat(
                        resideInAnyPackage(
                                        "org.apache.flink.table.api.internal..",
                                        "org.apache.flink.table.delegation..",
                                        "org.apache.flink.table.operations..",
                                        "org.apache.flink.table.runtime.generated..",
                                        "org.apache.flink.table.runtime.operators..",
                                        "org.apache.flink.streaming.api.transformations..")
                                .or(
                                        nameMatching(
                                                "org.apache.flink.table.catalog.(CatalogManager|ContextResolved.*)")))
                .check(ProductClasses.ALL);
    }

    /** IndexReaders reads a uid of our own. */
    @Test
    void onlyPlannedOperatorsReadsThePlannersNames() {
        noClassOutside("common.sql.PlannedOperators", "common.normalize.IndexReaders")
                .callMethodWhere(
                        describe(
                                "a transformation's name is read",
                                call ->
                                        call.getTargetOwner()
                                                        .isAssignableTo(
                                                                "org.apache.flink.api.dag.Transformation")
                                                && call.getName()
                                                        .matches("get(Uid|Name|Description)")))
                .check(ProductClasses.ALL);
    }

    /** Three places: inside a task, reading a savepoint, and embedding a cluster. */
    @Test
    void operatorsUseOnlyStateAndRecordsOfFlinksRuntime() {
        noClassOutside(
                        "common.flink",
                        "common.compatibility",
                        "cli.local",
                        "cli.verify.VerificationRun",
                        "bench.speed.race.FlinkJob")
                .dependOnClassesThat(
                        resideInAnyPackage(
                                        "org.apache.flink.runtime..",
                                        "org.apache.flink.streaming.runtime..")
                                .and(
                                        describe(
                                                "are not for operators",
                                                (JavaClass type) ->
                                                        !type.getSimpleName()
                                                                .matches(
                                                                        "State(Initialization|Snapshot)Context|KeyedStateBackend|KeyGroupRange.*|VoidNamespace.*|StreamRecord|ProcessingTimeService|OperatorID|GlobalAggregateManager|Throwable(Type|Annotation)"))))
                .check(ProductClasses.ALL);
    }

    @Test
    void onlyOnePackageExtendsTheKafkaConnectorOrUsesItsReaders() {
        noClassOutside("common.changelog.kafka.internals")
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "org.apache.flink.connector.kafka.source.reader",
                        "org.apache.flink.connector.kafka.source.reader.fetcher..",
                        "org.apache.flink.connector.kafka.source.metrics..",
                        "org.apache.flink.connector.kafka.sink.internal..")
                .orShould()
                .beAssignableTo(
                        resideInAnyPackage("org.apache.flink.connector.kafka..")
                                .and(
                                        describe(
                                                "are classes",
                                                (JavaClass type) -> !type.isInterface())))
                .check(ProductClasses.ALL);
    }

    /** The benchmark also runs Flink CDC by itself, for comparison. */
    @Test
    void onlyIngestCdcKnowsFlinkCdcDebeziumAndTheBinlogClient() {
        noClassOutside("ingest.cdc", "bench.speed.database.BareCdc")
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "org.apache.flink.cdc..", "io.debezium..", "com.github.shyiko..")
                .check(ProductClasses.ALL);
    }

    @Test
    void nothingKnowsThePostgresDriversCore() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.postgresql.core..", "org.postgresql.jdbc..")
                .check(ProductClasses.ALL);
    }

    @Test
    void onlyOnePackageKnowsConnectorJsInternals() {
        noClassOutside("ingest.cdc.connectorj")
                .dependOnClassesThat()
                .haveNameMatching(
                        "com\\.mysql\\.(?!cj\\.(ServerVersion|jdbc\\.NonRegisteringDriver)$).*")
                .check(ProductClasses.ALL);
    }

    @Test
    void onlyOneClassOpensPrivateFields() {
        noClassOutside("common.changelog.kafka.internals.StockWriterCloser")
                .callMethodWhere(target(nameMatching("(try)?[sS]etAccessible|privateLookupIn")))
                .check(ProductClasses.ALL);
    }

    @Test
    void onlyTheNamedPlacesUseALibrarysImplementationClasses() {
        noClassOutside("common.sql", "common.flink", "ingest.cdc")
                .dependOnClassesThat()
                .haveNameMatching("(?!io\\.tidemark).*Impl")
                .check(ProductClasses.ALL);
    }
}
