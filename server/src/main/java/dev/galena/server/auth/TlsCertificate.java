package dev.galena.server.auth;

import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** The server's certificate, for both ports. */
public final class TlsCertificate {
    private static final Pattern KEY = Pattern.compile("(?s)-----BEGIN PRIVATE KEY-----(.*?)-----END PRIVATE KEY-----");
    private static final char[] NO_PASSWORD = {};

    private TlsCertificate() {}

    /** From PEM files: a chain that starts with the server's certificate, and its unencrypted PKCS #8 key. */
    public static SSLContext fromPem(Path certificate, Path key) {
        try (InputStream pem = Files.newInputStream(certificate)) {
            Certificate[] chain = CertificateFactory.getInstance("X.509")
                    .generateCertificates(pem)
                    .toArray(Certificate[]::new);
            if (chain.length == 0) {
                throw new CertificateException("there is no certificate in the file");
            }
            KeyStore store = KeyStore.getInstance("PKCS12");
            store.load(null, null);
            store.setKeyEntry("galena", privateKey(key, chain[0].getPublicKey()), NO_PASSWORD, chain);
            KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            keys.init(store, NO_PASSWORD);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(keys.getKeyManagers(), null, null);
            return context;
        } catch (NoSuchFileException absent) {
            throw new GalenaException(ErrorCode.INVALID_ARGUMENT, "There is no file " + absent.getFile() + ".", absent);
        } catch (IOException | GeneralSecurityException | IllegalArgumentException fault) {
            throw new GalenaException(
                    ErrorCode.INVALID_ARGUMENT,
                    certificate + " and " + key + " are not a PEM certificate and its key: " + fault.getMessage(),
                    fault);
        }
    }

    private static PrivateKey privateKey(Path file, PublicKey certified) throws IOException, GeneralSecurityException {
        Matcher pem = KEY.matcher(Files.readString(file, StandardCharsets.ISO_8859_1));
        if (!pem.find()) {
            throw new GalenaException(
                    ErrorCode.INVALID_ARGUMENT,
                    file
                            + " has no BEGIN PRIVATE KEY line. `openssl pkcs8 -topk8 -nocrypt` converts other kinds of key.");
        }
        PrivateKey key = KeyFactory.getInstance(certified.getAlgorithm())
                .generatePrivate(new PKCS8EncodedKeySpec(Base64.getMimeDecoder().decode(pem.group(1))));
        // Checks that the key matches the certificate. A mismatch would otherwise show only as failed handshakes.
        Signature signature = Signature.getInstance(
                switch (key.getAlgorithm()) {
                    case "RSA" -> "SHA256withRSA";
                    case "EC" -> "SHA256withECDSA";
                    default -> key.getAlgorithm();
                });
        signature.initSign(key);
        byte[] signed = signature.sign();
        signature.initVerify(certified);
        if (!signature.verify(signed)) {
            throw new InvalidKeyException("the key belongs to another certificate");
        }
        return key;
    }
}
