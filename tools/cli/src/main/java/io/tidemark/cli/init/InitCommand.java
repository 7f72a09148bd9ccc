package io.tidemark.cli.init;

import static java.util.stream.Collectors.joining;

import io.tidemark.cli.console.Terminal;
import io.tidemark.common.error.Causes;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.error.Position;
import io.tidemark.common.error.ScriptException;
import io.tidemark.common.jdbc.Database;
import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.ingest.inspect.InspectedDatabase;
import io.tidemark.ingest.inspect.InspectedTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code tidemark init}. */
@Command(
        name = "init",
        description = {
            "Writes the scripts of a pipeline for a live PostgreSQL or MySQL table, or with no"
                + " table, the script that keeps a copy of the whole database. It changes nothing"
                + " there.",
            "The password comes from DB_PASSWORD in the environment, and is never written."
        })
public final class InitCommand implements Callable<Integer> {
    /** A stand-in for the place in a script, which the checks' messages start with. */
    private static final Position NOWHERE = new Position("init", 0, 0);

    private final Terminal terminal;

    @Parameters(
            index = "0",
            paramLabel = "URL",
            description =
                    "jdbc:postgresql://host:port/database or jdbc:mysql://host:port/database.")
    private String url = "";

    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "TABLE",
            description = "table or schema.table, in its exact letter case. Default: all tables.")
    private String table = "";

    @Option(
            names = "--user",
            paramLabel = "NAME",
            description = "Default: the URL's, DB_USER, or else postgres or root.")
    private @Nullable String user;

    @Option(
            names = "--to",
            paramLabel = "DIR",
            description = "The folder for the scripts. Default: the working folder.")
    private Path folder = Path.of("");

    @Option(
            names = "--name",
            paramLabel = "NAME",
            description =
                    "The stem of the names of jobs, topics and the target. Default: the table's, or"
                            + " the database's.")
    private @Nullable String name;

    @Option(
            names = "--one-job",
            description = "Writes one script, which needs no Kafka, in place of one for each job.")
    private boolean oneJob;

    public InitCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() {
        if (name != null && !name.equals(StarterScripts.stemOf(name))) {
            throw new ScriptException(
                    "--name takes up to 40 small ASCII letters, digits and inner underscores, as in %s."
                            .formatted(StarterScripts.stemOf(name)));
        }
        Database database = database();
        if (table.isEmpty()) {
            return forDatabase(database);
        }
        InspectedTable inspected = inspect(() -> InspectedTable.of(database, table));
        String stem = name != null ? name : StarterScripts.stemOf(inspected.shape().name());
        StarterScripts starter = new StarterScripts(inspected, database, table, stem);
        Map<String, String> scripts = oneJob ? starter.oneJob() : starter.separateJobs();
        demandNewFiles(scripts);
        demandNewTable(database, starter.target());
        write(scripts);
        terminal.progress(
                "Table %s is captured by method '%s'."
                        .formatted(table, inspected.method().get("method")));
        terminal.progress(
                (oneJob ? "The job" : "merge.sql")
                        + " creates table "
                        + starter.target()
                        + " in the same database, as the same user.");
        inspected.notes().forEach(note -> terminal.progress("note: " + note));
        scripts.keySet().forEach(file -> terminal.out().println(folder.resolve(file)));
        return 0;
    }

    private int forDatabase(Database database) {
        String stem = name != null ? name : StarterScripts.stemOf(database.name());
        InspectedDatabase inspected = inspect(() -> InspectedDatabase.of(database, stem));
        MirrorScript starter = new MirrorScript(database, stem);
        Map<String, String> scripts = Map.of(stem + ".sql", starter.text());
        demandNewFiles(scripts);
        demandEmptySchema(database, starter.schema());
        write(scripts);
        terminal.progress(
                "The job copies %d %s into the schema %s of the same server, as the same user."
                        .formatted(
                                inspected.tables(),
                                inspected.tables() == 1 ? "table" : "tables",
                                starter.schema()));
        inspected.notes().forEach(note -> terminal.progress("note: " + note));
        terminal.out().println(folder.resolve(stem + ".sql"));
        return 0;
    }

    private static void demandEmptySchema(Database database, String schema) {
        database.preflight(
                connection -> {
                    if (Sql.holds(
                            connection,
                            "SELECT count(*) > 0 FROM information_schema.tables WHERE table_schema"
                                    + " = ?",
                            schema)) {
                        throw new NonRecoverableException(
                                "the schema %s has tables, and the job would write to it. Choose another name with --name."
                                        .formatted(schema));
                    }
                });
    }

    /** The database, with the login moved out of the URL so that no script holds the password. */
    private Database database() {
        terminal.secrets().note("url", url);
        Database given = new Database(url, null, null, NOWHERE);
        if (!given.isOneOf(DatabaseProduct.POSTGRESQL, DatabaseProduct.MYSQL)) {
            throw new ScriptException(
                    "the URL must have the form jdbc:postgresql://host:port/database or"
                            + " jdbc:mysql://host:port/database.");
        }
        Properties inUrl = given.properties();
        String password =
                inUrl.getProperty("password", System.getenv().getOrDefault("DB_PASSWORD", ""));
        terminal.secrets().note("password", password);
        String superuser = given.product() == DatabaseProduct.MYSQL ? "root" : "postgres";
        String usual = System.getenv().getOrDefault("DB_USER", superuser);
        String[] parts = url.split("\\?", 2);
        String query =
                parts.length == 1
                        ? ""
                        : Stream.of(parts[1].split("&"))
                                .filter(pair -> !pair.matches("(?i)(user|\\w*password)=.*"))
                                .collect(joining("&"));
        return new Database(
                parts[0] + (query.isEmpty() ? "" : "?" + query),
                user != null ? user : inUrl.getProperty("user", usual),
                password,
                NOWHERE);
    }

    private static <T> T inspect(Supplier<T> inspection) {
        try {
            return inspection.get();
        } catch (NonRecoverableException e) {
            throw new NonRecoverableException(
                    Causes.describe(e)
                            .replace(NOWHERE + ": ", "")
                            .replace("'username' and 'password'", "--user and DB_PASSWORD")
                            .replace("'url'", "the URL")
                            .replace("'table-name'", "its name"));
        }
    }

    /** Users run the scripts without reading them, so the target must not be an existing table. */
    private static void demandNewTable(Database database, String target) {
        try (Connection connection = database.connect()) {
            DatabaseMetaData catalog = connection.getMetaData();
            try (ResultSet tables =
                    catalog.getTables(
                            connection.getCatalog(),
                            connection.getSchema(),
                            target.replace("_", catalog.getSearchStringEscape() + "_"),
                            null)) {
                if (tables.next()) {
                    throw new NonRecoverableException(
                            "table %s exists, and the pipeline would write to it. Choose another name with --name."
                                    .formatted(target));
                }
            }
        } catch (SQLException e) {
            throw database.refusal(e);
        }
    }

    private void demandNewFiles(Map<String, String> scripts) {
        for (String file : scripts.keySet()) {
            if (Files.exists(folder.resolve(file), LinkOption.NOFOLLOW_LINKS)) {
                throw new ScriptException(
                        folder.resolve(file)
                                + " exists. Remove it, or name another folder with --to.");
            }
        }
    }

    private void write(Map<String, String> scripts) {
        try {
            Files.createDirectories(folder.toAbsolutePath());
            for (Map.Entry<String, String> script : scripts.entrySet()) {
                Files.writeString(
                        folder.resolve(script.getKey()),
                        script.getValue(),
                        StandardOpenOption.CREATE_NEW);
            }
        } catch (IOException e) {
            throw new ScriptException(
                    "cannot write to "
                            + folder.toAbsolutePath()
                            + ". Give --to a folder that this user may write.");
        }
    }
}
