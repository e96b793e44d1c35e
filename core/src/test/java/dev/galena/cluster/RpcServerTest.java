package dev.galena.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

class RpcServerTest {
    @Test
    void sendsNothingToAListenerThatLacksTheSecret() throws IOException {
        try (ServerSocket server = new ServerSocket(0, 0, RpcChannel.loopback())) {
            FutureTask<Boolean> serving = new FutureTask<>(() -> {
                RpcServer.serve(server.getLocalPort() + " hello right", List.of("a-credential"), call -> null);
                return true;
            });
            CancellableWait.startDaemon("serving", serving);
            try (Socket socket = server.accept()) {
                assertThat(RpcChannel.receivesSecret(socket, "hello")).isTrue();
                RpcChannel.sendSecret(socket, "wrong");
                assertThat(socket.getInputStream().read()).isEqualTo(-1);
            }
            assertThatThrownBy(serving::get).hasMessageContaining("is not the Galena");
        }
    }
}
