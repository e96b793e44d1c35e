package dev.galena.server.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.server.auth.TlsCertificate;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** A certificate for 127.0.0.1 and its key, as the PEM files that users have. */
public record SelfSignedCertificate(Path certificate, Path key, KeyStore store) {
    private static final String SECRET = "secret";

    public static SelfSignedCertificate in(Path folder, String algorithm) throws Exception {
        Path file = folder.resolve(algorithm + ".p12");
        Process keytool = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "keytool")
                                .toString(),
                        "-genkeypair",
                        "-alias",
                        "ours",
                        "-keyalg",
                        algorithm,
                        "-dname",
                        "CN=localhost",
                        "-ext",
                        "san=ip:127.0.0.1",
                        "-storepass",
                        SECRET,
                        "-keystore",
                        file.toString())
                .start();
        assertThat(keytool.waitFor()).isZero();
        KeyStore store = KeyStore.getInstance(file.toFile(), SECRET.toCharArray());
        return new SelfSignedCertificate(
                Files.writeString(
                        folder.resolve(algorithm + ".crt"),
                        pem("CERTIFICATE", store.getCertificate("ours").getEncoded())),
                Files.writeString(
                        folder.resolve(algorithm + ".key"),
                        pem(
                                "PRIVATE KEY",
                                store.getKey("ours", SECRET.toCharArray()).getEncoded())),
                store);
    }

    private static String pem(String kind, byte[] bytes) {
        return "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
                .formatted(kind, Base64.getMimeEncoder().encodeToString(bytes));
    }

    public SSLContext forServer() {
        return TlsCertificate.fromPem(certificate, key);
    }

    public SSLContext forClient() throws GeneralSecurityException {
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(store);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        return context;
    }
}
