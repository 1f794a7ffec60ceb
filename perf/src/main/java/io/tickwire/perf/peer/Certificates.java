package io.tickwire.perf.peer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;

/** A throwaway certificate for the QUIC server. The JDK makes one only through {@code keytool}. */
final class Certificates {
    static final String PASSWORD = "throwaway";

    private Certificates() {}

    static KeyManagerFactory selfSigned() throws IOException {
        Path directory = Files.createTempDirectory("tickwire-bench");
        Path store = directory.resolve("server.p12");
        try {
            List<String> command = new ArrayList<>();
            command.add(
                    Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
            command.addAll(
                    List.of("-genkeypair", "-keyalg", "EC", "-groupname", "secp256r1", "-dname", "CN=localhost"));
            command.addAll(List.of("-storepass", PASSWORD, "-keystore", store.toString()));
            Process keytool =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            String output = new String(keytool.getInputStream().readAllBytes(), UTF_8);
            if (keytool.onExit().join().exitValue() != 0) {
                throw new IOException("keytool failed: " + output);
            }
            KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            keys.init(KeyStore.getInstance(store.toFile(), PASSWORD.toCharArray()), PASSWORD.toCharArray());
            return keys;
        } catch (GeneralSecurityException e) {
            throw new IOException("cannot load the certificate", e);
        } finally {
            Files.deleteIfExists(store);
            Files.delete(directory);
        }
    }
}
