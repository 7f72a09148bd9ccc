package io.tidemark.ingest.cdc.connectorj;

import com.github.shyiko.mysql.binlog.network.SSLMode;
import com.github.shyiko.mysql.binlog.network.SSLSocketFactory;
import com.mysql.cj.conf.ConnectionUrl;
import com.mysql.cj.conf.PropertyDefinitions.SslMode;
import com.mysql.cj.conf.PropertyKey;
import com.mysql.cj.jdbc.JdbcPropertySetImpl;
import com.mysql.cj.log.NullLogger;
import com.mysql.cj.protocol.ExportControlled;
import com.mysql.cj.protocol.a.NativeSocketConnection;
import io.tidemark.common.jdbc.Database;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import javax.net.ssl.SSLSocket;

/**
 * Has MySQL's JDBC driver make the handshake for the binary log's client, which is no JDBC
 * connection. So the URL's mode, stores, versions and ciphers mean the same there.
 */
public final class BinlogTls extends NativeSocketConnection implements SSLSocketFactory {
    public BinlogTls(Database database) {
        host = database.host();
        port = database.port();
        propertySet = new JdbcPropertySetImpl();
        // This also turns useSSL, requireSSL and verifyServerCertificate into a mode.
        propertySet.initializeProperties(
                ConnectionUrl.getConnectionUrlInstance(
                                "jdbc:mysql://" + database.address(), database.properties())
                        .getMainHost()
                        .exposeAsProperties());
    }

    /** Whether the client asks for TLS. Any verification is part of the handshake. */
    public SSLMode mode() {
        return switch (propertySet.<SslMode>getEnumProperty(PropertyKey.sslMode).getValue()) {
            case DISABLED -> SSLMode.DISABLED;
            case PREFERRED -> SSLMode.PREFERRED;
            case REQUIRED, VERIFY_CA, VERIFY_IDENTITY -> SSLMode.REQUIRED;
        };
    }

    @Override
    public SSLSocket createSocket(Socket plain) throws SocketException {
        try {
            return new EstablishedSocket(
                    (SSLSocket)
                            ExportControlled.performTlsHandshake(
                                    plain, this, null, new NullLogger("")));
        } catch (IOException e) {
            throw new SocketException(
                    "The TLS handshake for the binary log failed: " + e.getMessage());
        }
    }
}
