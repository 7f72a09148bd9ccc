package io.tidemark.e2e.changelog;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Outcome;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.e2e.support.TestTopic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Metadata columns, versions and edited columns, in whole jobs. */
class ChangelogIT {
    @TempDir Path folder;

    private void save(String file, String messages) throws IOException {
        Files.writeString(folder.resolve(file), messages.replace('\'', '"'));
    }

    @Test
    void metadataSurvivesAHopThroughTheWatermarkJobAndMergeStoresTheFirstProcessTime()
            throws Exception {
        save(
                "m.jsonl",
                """
                {'op':'r','after':{'id':1,'ts':5000},'ts_ms':7001,'source':{'name':'east','db':'plant','schema':'s','table':'m_0','ts_ms':0}}
                {'op':'c','after':{'id':1,'ts':4000},'ts_ms':7002,'source':{'name':'west','db':'plant','table':'m_1','ts_ms':6002}}
                {'op':'c','after':{'id':2,'ts':3000},'ts_ms':7003,'source':{'name':'west','db':'plant','table':'m_1','ts_ms':6003}}
                {'op':'u','before':null,'after':{'id':2,'ts':3500},'ts_ms':7004,'source':{'name':'west','db':'plant','table':'m_1','ts_ms':6004}}
                {'op':'c','after':{'id':2,'ts':2000},'ts_ms':7005,'source':{'name':'east','db':'plant','schema':'s','table':'m_0','ts_ms':6005}}
                {'op':'d','before':{'id':2},'ts_ms':7006,'source':{'name':'east','db':'plant','schema':'s','table':'m_0','ts_ms':6006}}
                """);
        TestTopic ordered = TestTopic.unborn();
        Cli.run(
                        folder,
                        """
                        CREATE TABLE m (shard STRING METADATA FROM 'table' VIRTUAL, id INT, ts TIMESTAMP(3), operation STRING METADATA,
                          PRIMARY KEY (shard, id) NOT ENFORCED) WITH ('connector' = 'changelog', 'path' = '${DIR}/m.jsonl');
                        CREATE TABLE ordered (shard STRING, id INT, ts TIMESTAMP(3), first_op STRING, PRIMARY KEY (shard, id) NOT ENFORCED) WITH (%s);
                        CREATE STREAM s WATERMARK 1h INTO ordered AS SELECT shard, id, ts, operation FROM m;
                        """
                                .formatted(ordered.options()))
                .lines();

        try (TestDatabase database = TestDatabase.create()) {
            Cli.run(
                            folder,
                            """
                            CREATE TABLE base (id INT, first_op STRING, table_name STRING METADATA, PRIMARY KEY (table_name, id) NOT ENFORCED)
                            WITH (%s, 'bounded' = 'true', 'table-name' = 'ordered');
                            CREATE TABLE m (`server` STRING METADATA, database_name STRING METADATA, schema_name STRING METADATA,
                              op_ts TIMESTAMP_LTZ(3) METADATA, seen TIMESTAMP_LTZ(3) METADATA FROM 'process_time') LIKE base;
                            CREATE TABLE t WITH (%s) LIKE m (EXCLUDING OPTIONS);
                            INSERT INTO t SELECT * FROM m;
                            """
                                    .formatted(ordered.options(), database.options("merge", "t")))
                    .lines();

            assertThat(
                            database.rows(
                                    "SELECT table_name, id, first_op, server, database_name,"
                                            + " schema_name, extract(epoch FROM op_ts)::float,"
                                            + " extract(epoch FROM seen)::float, extract(epoch FROM"
                                            + " process_time)::float FROM t"))
                    .containsExactly(
                            "m_0,1,r,east,plant,s,null,7.001,7.001",
                            "m_1,1,c,west,plant,null,6.002,7.002,7.002",
                            "m_1,2,u,west,plant,null,6.004,7.004,7.004");
        }
    }

    @Test
    void theHighestVersionCountsInAWindowAndInAPlainCopy() throws Exception {
        save(
                "m.jsonl",
                """
                {'id':1,'ts':1000,'ver':3,'v':1}
                {'id':1,'ts':11000,'ver':1,'v':2}
                {'id':1,'ts':1000,'ver':2,'v':4}
                {'id':2,'ts':1000,'ver':5,'v':8}
                {'op':'d','before':{'id':2}}
                {'id':2,'ts':1000,'ver':4,'v':8}
                {'id':2,'ts':1000,'ver':5,'v':8}
                {'op':'d','before':{'id':3,'ver':2}}
                {'id':3,'ts':1000,'ver':1,'v':16}
                {'id':4,'ts':1000,'ver':2,'v':32}
                {'op':'d','before':{'id':4,'ver':1}}
                {'id':5,'ts':1000,'ver':1,'v':64}
                {'op':'d','before':{'id':5,'ver':1}}
                {'id':5,'ts':1000,'ver':2,'v':128}
                {'id':5,'ts':1000,'ver':2,'v':256}
                {'id':5,'ts':1000,'ver':null,'v':512}
                {'id':6,'ts':1000,'ver':1,'v':1024}
                {'op':'d','before':{'id':6,'ver':7}}
                {'id':6,'ts':1000,'ver':6,'v':1024}
                """);
        try (TestDatabase database = TestDatabase.create()) {
            Outcome outcome =
                    Cli.run(
                            folder,
                            """
                            CREATE TABLE m (id INT PRIMARY KEY NOT ENFORCED, ts TIMESTAMP(3), ver INT, v INT)
                            WITH ('connector' = 'changelog', 'path' = '${DIR}/m.jsonl', 'version-column' = 'ver');
                            CREATE STREAM s INTO sums AS SELECT _wstart, count(*), sum(v) FROM m INTERVAL(10s);
                            SELECT * FROM sums;
                            CREATE TABLE again LIKE m;
                            CREATE TABLE t WITH (%s) LIKE m (EXCLUDING OPTIONS);
                            INSERT INTO t SELECT * FROM again;
                            """
                                    .formatted(database.options("merge", "t")),
                            "--output",
                            "csv");

            assertThat(outcome.lines()).hasSize(2).last().isEqualTo("1970-01-01 00:00:00,3,289");
            assertThat(outcome.err()).contains("19 in, 10 applied, 9 skipped");
            assertThat(database.rows("SELECT id, ver, v FROM t"))
                    .containsExactly("1,3,1", "4,2,32", "5,2,256");
        }
    }

    @Test
    void aRestoredKeyIndexFollowsDroppedRenamedAndWidenedColumns() throws Exception {
        TestTopic changes = TestTopic.unborn().create(1);
        String script =
                "CREATE TABLE m (%s) WITH ("
                        + changes.options()
                        + ", 'version-column' = 'n'); SELECT * FROM m;";
        String[] options = {"--state", folder.resolve("state").toString(), "--output", "csv"};
        changes.send(
                0,
                "{'op':'d','before':{'id':3,'n':9}}",
                "{'id':1,'gone':'x','n':-7,'price':1.5}",
                "{'id':2,'gone':'y','n':8,'price':2.5}");
        try (Cli job =
                Cli.start(
                        folder,
                        script.formatted(
                                "id INT PRIMARY KEY NOT ENFORCED, gone STRING, n INT, price"
                                        + " DECIMAL(4, 1)"),
                        options)) {
            job.until(() -> assertThat(job.out()).contains("2,y,8,2.5"));
        }

        changes.send(0, "{'id':1,'n':5000000000,'price':1.25}");
        String widened = "id BIGINT PRIMARY KEY NOT ENFORCED, n BIGINT, price DECIMAL(30, 2)";
        try (Cli job = Cli.start(folder, script.formatted(widened), options)) {
            job.until(() -> assertThat(job.out()).contains("-U,1,-7,1.50", "+U,1,5000000000,1.25"));
        }
        assertThat(
                        Cli.run(folder, script.formatted(widened + ", more INT NOT NULL"), options)
                                .error(1))
                .contains("the column list was");

        changes.send(
                0,
                "{'k':3,'n':8,'cost':99}",
                "{'op':'d','before':{'k':1}}",
                "{'op':'d','before':{'k':2}}");
        try (Cli job =
                Cli.start(
                        folder,
                        script.formatted(widened.replace("id ", "k ").replace("price", "cost")),
                        options)) {
            job.until(() -> assertThat(job.out()).contains("-D,1,5000000000,1.25", "-D,2,8,2.50"));
            assertThat(job.out())
                    .as("the tombstone has outlived both edits")
                    .doesNotContain("99.00");
        }
    }
}
