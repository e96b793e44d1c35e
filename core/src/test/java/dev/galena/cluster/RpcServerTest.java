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
    void tellsNothingToAListenerThatLacksTheAnswer() throws IOException {
        try (ServerSocket server = new ServerSocket(0, 0, RpcChannel.loopback())) {
            FutureTask<Boolean> gateway = new FutureTask<>(() -> {
                RpcServer.serve(server.getLocalPort() + " hello right", List.of("a-credential"), call -> null);
                return true;
            });
            CancellableWait.start("gateway", gateway);
            try (Socket socket = server.accept()) {
                assertThat(RpcChannel.hears(socket, "hello")).isTrue();
                RpcChannel.say(socket, "wrong");
                assertThat(socket.getInputStream().read()).isEqualTo(-1);
            }
            assertThatThrownBy(gateway::get).hasMessageContaining("is not the Galena");
        }
    }
}
