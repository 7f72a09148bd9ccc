package io.tidemark.e2e.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.common.format.Json;
import io.tidemark.e2e.support.Child;
import io.tidemark.e2e.support.Eventually;
import io.tidemark.e2e.support.Installed;
import io.tidemark.e2e.support.Outcome;
import io.tidemark.sandbox.Ports;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/** A Kubernetes API server on loopback, which enforces RBAC and runs no pods. */
final class ApiServer implements AutoCloseable {
    static final String NAMESPACE = "tidemark";

    private final Path folder;
    private final String url = "https://127.0.0.1:" + Ports.free();
    private final List<Child> servers = new ArrayList<>();
    private final Path admin;

    ApiServer(Path folder) throws Exception {
        this.folder = Files.createDirectories(folder);
        String etcd = "http://127.0.0.1:" + Ports.free();
        String peer = "http://127.0.0.1:" + Ports.free();
        String token = UUID.randomUUID().toString();
        Files.writeString(folder.resolve("tokens"), token + ",admin,1,system:masters\n");
        Files.writeString(
                folder.resolve("key"),
                "-----BEGIN PRIVATE KEY-----\n"
                        + Base64.getMimeEncoder()
                                .encodeToString(
                                        KeyPairGenerator.getInstance("RSA")
                                                .generateKeyPair()
                                                .getPrivate()
                                                .getEncoded())
                        + "\n-----END PRIVATE KEY-----\n");
        admin = configFor("admin", token);
        servers.add(
                new Child(
                        folder,
                        Map.of(),
                        List.of(
                                tool("etcd"),
                                "--listen-client-urls=" + etcd,
                                "--advertise-client-urls=" + etcd,
                                "--listen-peer-urls=" + peer)));
        servers.add(
                new Child(
                        folder,
                        Map.of(),
                        List.of(
                                tool("kube-apiserver"),
                                "--etcd-servers=" + etcd,
                                "--bind-address=127.0.0.1",
                                "--advertise-address=127.0.0.1",
                                "--secure-port=" + URI.create(url).getPort(),
                                "--endpoint-reconciler-type=none",
                                "--cert-dir=certs",
                                "--token-auth-file=tokens",
                                "--authorization-mode=RBAC",
                                "--service-cluster-ip-range=10.0.0.0/24",
                                "--service-account-key-file=key",
                                "--service-account-signing-key-file=key",
                                "--service-account-issuer=https://localhost")));
    }

    static String tool(String name) {
        return Installed.folder(
                        "KUBERNETES_TOOLS",
                        "a folder with " + name + ", or install micromamba and run bin/test")
                .resolve(name)
                .toString();
    }

    void awaitReady() throws Exception {
        Eventually.holds(() -> kubectl("get", "--raw", "/readyz").lines());
        kubectl("create", "namespace", NAMESPACE).lines();
    }

    /** A kubeconfig with the rights of a service account. */
    Path configOf(String account) throws Exception {
        return configFor(account, kubectl("create", "token", account).lines().get(0));
    }

    private Path configFor(String user, String token) throws IOException {
        return Files.writeString(
                folder.resolve(user + ".kubeconfig"),
                """
                apiVersion: v1
                kind: Config
                current-context: test
                clusters: [{name: test, cluster: {server: "%s", certificate-authority: "%s"}}]
                users: [{name: test, user: {token: "%s"}}]
                contexts: [{name: test, context: {cluster: test, user: test, namespace: %s}}]
                """
                        .formatted(url, folder.resolve("certs/apiserver.crt"), token, NAMESPACE));
    }

    /** The environment in which {@code kubectl} is found, and acts as the administrator. */
    Map<String, String> variables() {
        return Map.of(
                "KUBECONFIG",
                admin.toString(),
                "HOME",
                folder.toString(),
                "PATH",
                Path.of(tool("kubectl")).getParent() + ":" + System.getenv("PATH"));
    }

    Outcome kubectl(String... args) throws IOException, InterruptedException {
        try (Child kubectl =
                new Child(
                        folder,
                        variables(),
                        Stream.concat(Stream.of(tool("kubectl")), Stream.of(args)).toList())) {
            return kubectl.outcome();
        }
    }

    JsonNode get(String kind, String name) throws Exception {
        return Json.parse(
                String.join("\n", kubectl("get", kind, name, "-o", "json").lines())
                        .getBytes(UTF_8));
    }

    @Override
    public void close() throws InterruptedException {
        for (Child server : servers) {
            server.kill();
        }
    }
}
