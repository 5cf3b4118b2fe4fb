// SPDX-License-Identifier: GPL-2.0-only

package thaw.bench;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.ServerSocketChannel;

import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/** Opening and closing a socket on loopback. */
public class OpenSocket extends Settings {
    private final InetSocketAddress anyPort = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    private ServerSocket listener;

    @Setup
    public void listen() throws IOException {
        listener = new ServerSocket(0, 1, anyPort.getAddress());
    }

    @TearDown
    public void close() throws IOException {
        listener.close();
    }

    @Benchmark
    public void connection() throws IOException {
        Socket client = new Socket(listener.getInetAddress(), listener.getLocalPort());
        Socket accepted = listener.accept();
        // A reset leaves no port in TIME_WAIT, which would slow down later iterations.
        client.setSoLinger(true, 0);
        client.close();
        accepted.close();
    }

    @Benchmark
    public void listeningChannel() throws IOException {
        try (ServerSocketChannel channel = ServerSocketChannel.open()) {
            channel.bind(anyPort);
        }
    }
}
