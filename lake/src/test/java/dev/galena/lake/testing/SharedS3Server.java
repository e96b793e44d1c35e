package dev.galena.lake.testing;

import dev.galena.storage.LocalFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** Gives a parameter of type {@link S3Server} the one server of this JVM, which stops after the last test. */
public final class SharedS3Server implements ParameterResolver {
    private record Running(S3Server server, Path folder) implements AutoCloseable {
        @Override
        public void close() {
            server.close();
            LocalFiles.deleteTree(folder);
        }
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == S3Server.class;
    }

    @Override
    public S3Server resolveParameter(ParameterContext parameter, ExtensionContext context) {
        S3Server.requireInstalled();
        return context.getRoot()
                .getStore(ExtensionContext.Namespace.GLOBAL)
                .computeIfAbsent(Running.class, key -> start(), Running.class)
                .server();
    }

    private static Running start() {
        try {
            Path folder = Files.createTempDirectory("galena-s3-");
            return new Running(new S3Server(folder), folder);
        } catch (IOException fault) {
            throw new UncheckedIOException(fault);
        }
    }
}
