package io.tidemark.merge.clickhouse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.tidemark.common.jdbc.Database;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URLEncoder;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Base64;
import java.util.Properties;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.api.common.time.Deadline;

/**
 * Sends statements to ClickHouse's HTTP interface. None is ever sent twice unless it was not run.
 */
final class HttpClient {
    static final int SESSION_NOT_FOUND = 372;

    private static final int SESSION_IS_LOCKED = 373;
    private static final Set<Integer> BAD_LOGIN = Set.of(192, 193, 194, 195, 516);

    /** No access to a database, read-only mode, and a missing privilege. */
    private static final Set<Integer> DENIED = Set.of(164, 291, 497);

    private static final Pattern ERROR =
            Pattern.compile(
                    "(?s).*?Code: (\\d+)[.,] (?:e\\.displayText\\(\\) = )?(?:DB::\\w+: )?(.*?)(?:,"
                            + " e\\.what.*| \\(version .*)?");

    private static final Duration ANSWER_PATIENCE = Duration.ofMinutes(5);

    /** The longest that a server allows by default. */
    private static final Duration SESSION_TIMEOUT = Duration.ofHours(1);

    private final Database database;
    private final String parameters;

    HttpClient(Database database) {
        this(database, "");
    }

    private HttpClient(Database database, String parameters) {
        this.database = database;
        this.parameters = parameters;
    }

    /** Runs statements in a session that exists, one at a time. They fail once it is gone. */
    HttpClient inSession(String id) {
        return new HttpClient(database, sessionParameters(id) + "&session_check=1");
    }

    HttpClient inNewSession(String id) throws SQLException {
        new HttpClient(database, sessionParameters(id)).send("SELECT 1", new byte[0]);
        return inSession(id);
    }

    private static String sessionParameters(String id) {
        return "&session_id="
                + URLEncoder.encode(id, UTF_8)
                + "&session_timeout="
                + SESSION_TIMEOUT.toSeconds();
    }

    /**
     * Gives the whole answer. Data is for an {@code INSERT} that ends with its format and a
     * newline.
     */
    byte[] send(String sql, byte[] data) throws SQLException {
        for (Deadline deadline = Deadline.fromNow(ANSWER_PATIENCE); ; pause()) {
            try {
                return post(sql.getBytes(UTF_8), data);
            } catch (SQLException e) {
                if (e.getErrorCode() != SESSION_IS_LOCKED) {
                    throw e;
                } else if (deadline.isOverdue()) {
                    throw new SQLException(
                            "ClickHouse still runs or receives a statement of an earlier instance"
                                    + " of this job. End that instance, or wait for the server's"
                                    + " http_receive_timeout",
                            e.getSQLState(),
                            e.getErrorCode());
                }
            } catch (IOException e) {
                throw new SQLException(
                        "the connection to ClickHouse failed: "
                                + requireNonNullElse(e.getMessage(), "no answer"),
                        "08006",
                        e);
            }
        }
    }

    static void pause() throws SQLException {
        try {
            Thread.sleep(10);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SQLException("The wait for ClickHouse was interrupted.", e);
        }
    }

    private byte[] post(byte[] sql, byte[] data) throws IOException, SQLException {
        Properties login = database.properties();
        String user =
                login.getProperty("user", "default") + ":" + login.getProperty("password", "");
        HttpExchange.Answer answer =
                new HttpExchange(
                                database.host(),
                                database.port(),
                                Boolean.parseBoolean(login.getProperty("ssl")),
                                answerPatienceMs(login))
                        // Otherwise an error could follow a part of the answer, under the status of
                        // a success.
                        .post(
                                "/?wait_end_of_query=1" + parameters,
                                "Basic " + Base64.getEncoder().encodeToString(user.getBytes(UTF_8)),
                                sql,
                                data);
        if (answer.status() != HttpURLConnection.HTTP_OK) {
            throw failure(answer.status(), new String(answer.body(), UTF_8).strip());
        }
        return answer.body();
    }

    /** The URL may set it, under the name that ClickHouse's own driver uses. */
    private static int answerPatienceMs(Properties login) throws SQLException {
        String millis =
                login.getProperty("socket_timeout", String.valueOf(ANSWER_PATIENCE.toMillis()));
        if (!millis.matches("\\d{1,9}")) {
            throw new SQLException("socket_timeout must be a number of milliseconds");
        }
        return Integer.parseInt(millis);
    }

    private static SQLException failure(int status, String text) {
        Matcher error = ERROR.matcher(text);
        if (!error.matches()) {
            return new SQLException(
                    "HTTP status " + status,
                    status == HttpURLConnection.HTTP_UNAUTHORIZED ? "28000" : "08006");
        }
        int code = Integer.parseInt(error.group(1));
        return new SQLException(error.group(2), BAD_LOGIN.contains(code) ? "28000" : "HY000", code);
    }

    static boolean isDenial(SQLException failure) {
        return DENIED.contains(failure.getErrorCode());
    }
}
