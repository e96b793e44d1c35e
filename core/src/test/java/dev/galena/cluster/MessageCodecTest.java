package dev.galena.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.storage.RemoteFile;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InvalidClassException;
import java.io.Serializable;
import java.net.URI;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MessageCodecTest {
    private static Object roundTrip(Object message) throws IOException {
        return MessageCodec.read(new DataInputStream(new ByteArrayInputStream(MessageCodec.encode(message))));
    }

    @Test
    void readsRequestsAndFailuresWithTheirCauses() throws IOException {
        Object request = new SparkRequest.Download(Map.of("/copy", new RemoteFile.Listed("hdfs://a/b", 1, "1")));
        assertThat(roundTrip(request)).isEqualTo(request);
        GalenaException fault = new GalenaException(ErrorCode.STORAGE, "Full.", new java.sql.SQLException("No space"));
        assertThatThrownBy(((TaskResult<?>) roundTrip(new TaskResult.Failed<>(fault)))::get)
                .hasMessage("Full.")
                .hasRootCauseMessage("No space");
    }

    @Test
    void refusesLambdasAndOtherClasses() {
        Runnable lambda = (Runnable & Serializable) () -> {};
        assertThatThrownBy(() -> roundTrip(lambda)).isInstanceOf(InvalidClassException.class);
        assertThatThrownBy(() -> roundTrip(List.of(URI.create("file:/a")))).isInstanceOf(InvalidClassException.class);
    }
}
