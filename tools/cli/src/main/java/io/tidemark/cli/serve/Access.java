package io.tidemark.cli.serve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import io.tidemark.common.error.ScriptException;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks a request's host, origin and token. The first two keep a page of another site from
 * reaching this server through its visitor's browser.
 */
public final class Access {
    /** A browser cannot add a header to a WebSocket, so it offers its token as a subprotocol. */
    static final String TOKEN_PROTOCOL = "tidemark.token.";

    private static final String BEARER = "bearer ";
    private static final Pattern IP_ADDRESS =
            Pattern.compile("[0-9]{1,3}(\\.[0-9]{1,3}){3}|\\[[0-9a-f:.]+]");

    private final @Nullable String token;
    private final Set<String> hosts;
    private final Set<String> origins;

    public Access(@Nullable String token, Set<String> hosts, Set<String> origins) {
        this.token = token;
        this.hosts =
                Stream.concat(Stream.of("localhost"), hosts.stream())
                        .map(Access::withoutPort)
                        .collect(toSet());
        this.origins = origins.stream().map(Access::checkedOrigin).collect(toSet());
    }

    private static String checkedOrigin(String origin) {
        String plain = origin.toLowerCase(Locale.ROOT).replaceFirst("/$", "");
        if (!plain.matches("https?://[^/*?#@\\s]+")) {
            throw new ScriptException(
                    "--allow-origin %s is no origin. Write a scheme and one host, as in https://example.com."
                            .formatted(origin));
        }
        return plain;
    }

    private static String withoutPort(String host) {
        return host.toLowerCase(Locale.ROOT).replaceFirst(":[0-9]*$", "");
    }

    /**
     * Guards against DNS rebinding. An IP address is always allowed, since it cannot be rebound.
     */
    boolean knowsHost(@Nullable String host) {
        return host != null
                && (hosts.contains(withoutPort(host))
                        || IP_ADDRESS.matcher(withoutPort(host)).matches());
    }

    /** Only browsers send an origin. Behind a proxy, the page's own may be https. */
    boolean trustsOrigin(@Nullable String origin, String host) {
        return origin == null
                || origin.equalsIgnoreCase("http://" + host)
                || origin.equalsIgnoreCase("https://" + host)
                || origins.contains(origin.toLowerCase(Locale.ROOT));
    }

    boolean takesToken(@Nullable String authorization, List<String> protocols) {
        if (token == null) {
            return true;
        }
        String asProtocol =
                TOKEN_PROTOCOL
                        + Base64.getUrlEncoder()
                                .withoutPadding()
                                .encodeToString(token.getBytes(UTF_8));
        return (authorization != null
                        && authorization.toLowerCase(Locale.ROOT).startsWith(BEARER)
                        && same(token, authorization.substring(BEARER.length()).strip()))
                || protocols.stream().anyMatch(offered -> same(asProtocol, offered));
    }

    /** Compares in constant time. */
    private static boolean same(String secret, String shown) {
        return MessageDigest.isEqual(shown.getBytes(UTF_8), secret.getBytes(UTF_8));
    }
}
