package io.tidemark.e2e.changelog;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Eventually;
import io.tidemark.e2e.support.Outcome;
import io.tidemark.e2e.support.Project;
import io.tidemark.e2e.support.Servers;
import io.tidemark.sandbox.KafkaBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Jobs on a broker with an authorizer, as a user who at first may do nothing. */
class KafkaAclsIT {
    private static final String LOGIN =
            "org.apache.kafka.common.security.plain.PlainLoginModule required username=%s"
                    + " password=%s;";
    private static final String PASSWORD = "marker5ecret";

    /** The arguments of kafka-acls.sh, as errors and docs give them. */
    private static final Pattern GRANT =
            Pattern.compile(
                    "--operation (\\w+) --(topic|transactional-id|group) (\\w+)("
                            + " --resource-pattern-type prefixed)?");

    private static final String ENDLESS_INSERT =
            "CREATE TABLE f (id INT PRIMARY KEY NOT ENFORCED) WITH ('connector' = 'datagen',"
                    + " 'rows-per-second' = '5'); INSERT INTO t SELECT * FROM f;";

    private static KafkaBroker broker;
    private static Admin root;

    @TempDir Path folder;

    private final String topic = Servers.freshName("guarded");

    @BeforeAll
    static void startBroker(@TempDir Path data) throws IOException {
        broker =
                Servers.guardedKafka(
                        data,
                        PASSWORD,
                        Map.of(
                                "authorizer.class.name",
                                "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
                                "super.users",
                                "User:root;User:ANONYMOUS"));
        root =
                Admin.create(
                        Map.of(
                                "bootstrap.servers",
                                broker.address(),
                                "security.protocol",
                                "SASL_PLAINTEXT",
                                "sasl.mechanism",
                                "PLAIN",
                                "sasl.jaas.config",
                                LOGIN.formatted("root", PASSWORD)));
    }

    @AfterAll
    static void stopBroker() {
        root.close();
        broker.close();
    }

    @BeforeEach
    void revokeAll() throws Exception {
        revoke(AclBindingFilter.ANY);
    }

    private static void revoke(AclBindingFilter acls) throws Exception {
        root.deleteAcls(List.of(acls)).all().get();
        Eventually.holds(() -> assertThat(root.describeAcls(acls).values().get()).isEmpty());
    }

    private static List<AclBinding> aclsIn(String text) {
        return GRANT.matcher(text).results().map(KafkaAclsIT::aclOf).toList();
    }

    private static AclBinding aclOf(MatchResult grant) {
        return new AclBinding(
                new ResourcePattern(
                        ResourceType.fromString(grant.group(2).replace('-', '_')),
                        grant.group(3),
                        grant.group(4) == null ? PatternType.LITERAL : PatternType.PREFIXED),
                new AccessControlEntry(
                        "User:job",
                        "*",
                        AclOperation.fromString(grant.group(1).replaceAll("\\B(?=[A-Z])", "_")),
                        AclPermissionType.ALLOW));
    }

    private static void grant(List<AclBinding> acls) throws Exception {
        assertThat(acls).isNotEmpty();
        root.createAcls(acls).all().get();
        Eventually.holds(
                () ->
                        assertThat(root.describeAcls(AclBindingFilter.ANY).values().get())
                                .containsAll(acls));
    }

    private List<AclBinding> documented() throws IOException {
        return aclsIn(
                Files.readString(Project.HOME.resolve("docs/topics.md"))
                        .replace("--topic TOPIC", "--topic " + topic));
    }

    private String table(String more) {
        return """
        SET 'tidemark.kafka' = '%s';
        SET 'tidemark.kafka.properties.security.protocol' = 'SASL_PLAINTEXT';
        SET 'tidemark.kafka.properties.sasl.mechanism' = 'PLAIN';
        SET 'tidemark.kafka.properties.sasl.jaas.config' = '%s';
        CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED) WITH ('connector' = 'changelog', 'topic' = '%s'%s);
        """
                .formatted(broker.address(), LOGIN.formatted("job", PASSWORD), topic, more);
    }

    /** Grants what each error names, until the script runs. Gives those ACLs. */
    private List<String> followErrors(String script) throws Exception {
        List<String> granted = new ArrayList<>();
        for (Outcome outcome = Cli.run(folder, script);
                outcome.status() != 0;
                outcome = Cli.run(folder, script)) {
            String error = outcome.error(1);
            assertThat(error).contains("job.sql:5:", "Kafka user lacks").doesNotContain(PASSWORD);
            for (AclBinding acl : aclsIn(error)) {
                granted.add(acl.entry().operation() + " " + acl.pattern().resourceType());
            }
            assertThat(granted).doesNotHaveDuplicates();
            grant(aclsIn(error));
        }
        return granted;
    }

    @Test
    void aJobRunsOnceItHasTheAclsThatItsErrorsName() throws Exception {
        assertThat(followErrors(table("") + "INSERT INTO t VALUES (7);"))
                .containsExactlyInAnyOrder(
                        "READ TOPIC", "WRITE TOPIC", "CREATE TOPIC", "WRITE TRANSACTIONAL_ID");
        revokeAll();
        String reader = table(", 'bounded' = 'true'") + "SELECT * FROM t;";

        assertThat(followErrors(reader)).containsExactly("READ TOPIC");
        assertThat(Cli.run(folder, reader).lines()).endsWith("7");
    }

    @Test
    void aWriterThatMayNotReadItsTopicIsToldSo() throws Exception {
        grant(
                documented().stream()
                        .filter(acl -> acl.entry().operation() != AclOperation.READ)
                        .toList());

        assertThat(Cli.run(folder, table("") + "INSERT INTO t VALUES (7);").error(1))
                .contains("lacks Read on topic '" + topic + "'. Run kafka-acls.sh");
    }

    @Test
    @Tag("long")
    void theDocumentedAclsSufficeAndEachJobNamesOneThatIsTakenAway() throws Exception {
        grant(documented());
        try (Cli writer = Cli.start(folder.resolve("writer"), table("") + ENDLESS_INSERT);
                Cli reader = Cli.start(folder.resolve("reader"), table("") + "SELECT * FROM t;")) {
            reader.until(() -> assertThat(reader.out().lines()).hasSizeGreaterThan(10));
            assertThat(writer.err()).doesNotContain("warning");

            revoke(aclsIn("--operation Write --topic " + topic).get(0).toFilter());
            assertThat(writer.outcome().error(1)).contains("lacks Write on topic '" + topic + "'");
            revoke(aclsIn("--operation Read --topic " + topic).get(0).toFilter());
            assertThat(reader.outcome().error(1)).contains("lacks Read on topic '" + topic + "'");
        }
    }

    @Test
    void aReaderThatMayNotUseItsGroupIsToldSo() throws Exception {
        grant(aclsIn("--operation Read --topic " + topic));

        assertThat(Cli.run(folder, table("") + "SELECT * FROM t;").error(1))
                .contains("lacks Read on group 'tidemark_job_t_");
    }
}
