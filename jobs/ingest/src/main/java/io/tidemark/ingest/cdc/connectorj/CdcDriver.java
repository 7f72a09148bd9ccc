package io.tidemark.ingest.cdc.connectorj;

import com.mysql.cj.conf.ConnectionUrl;
import com.mysql.cj.jdbc.NonRegisteringDriver;
import io.tidemark.common.jdbc.Database;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Opens Flink CDC's connections with the login and the properties of the script's URL. Public since
 * Flink CDC makes it by reflection.
 *
 * <p>Flink CDC would paste the properties into a URL of its own, unescaped and with their
 * passwords, and share one pool among all URLs with the same server and user. So it gets only an
 * alias as the user's name, which stands for the whole URL.
 */
public final class CdcDriver extends NonRegisteringDriver {
    private static final CopyOnWriteArrayList<Properties> LOGINS = new CopyOnWriteArrayList<>();

    /** What Flink CDC sets, and the script's URL alone may decide. */
    private static final List<String> NOT_FOR_CDC = List.of("user", "password", "useSSL");

    public CdcDriver() throws SQLException {}

    /** A name such as {@code app#0}, which holds only in this JVM. */
    public static String aliasOf(Database database) {
        Properties login = database.properties();
        LOGINS.addIfAbsent(login);
        return login.getProperty("user") + "#" + LOGINS.indexOf(login);
    }

    @Override
    public Connection connect(String url, Properties ofCdc) throws SQLException {
        String alias = ofCdc.getProperty("user");
        Properties properties = new Properties();
        properties.putAll(
                LOGINS.get(Integer.parseInt(alias.substring(alias.lastIndexOf('#') + 1))));
        ConnectionUrl.getConnectionUrlInstance(url, ofCdc)
                .getOriginalProperties()
                .forEach(
                        (name, value) -> {
                            if (!NOT_FOR_CDC.contains(name)) {
                                properties.setProperty(name, value);
                            }
                        });
        return super.connect(url.substring(0, url.indexOf('?')), properties);
    }
}
