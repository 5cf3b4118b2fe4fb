// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0
package thaw.test.netty;

import java.net.InetSocketAddress;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpServerCodec;
import org.crac.Core;

/**
 * An HTTP server whose event loops live through a checkpoint, and with them the epoll, eventfd and
 * timerfd descriptors that Netty's native library opened.
 */
public final class App {
    private static final int EVENT_LOOPS = 2;
    private static final int MAX_REQUEST_BYTES = 8192;

    // A context holds its resources weakly.
    private static Listener listener;

    private App() {
    }

    public static void main(String[] args) {
        HelloHandler hello = new HelloHandler();
        ServerBootstrap bootstrap = new ServerBootstrap()
                .group(new MultiThreadIoEventLoopGroup(EVENT_LOOPS, EpollIoHandler.newFactory()))
                .channel(EpollServerSocketChannel.class)
                .localAddress(new InetSocketAddress("127.0.0.1", Integer.getInteger("port", 8080)))
                .childHandler(new ChannelInitializer<Channel>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        channel.pipeline().addLast(
                                new HttpServerCodec(), new HttpObjectAggregator(MAX_REQUEST_BYTES), hello);
                    }
                });
        listener = new Listener(bootstrap);
        Core.getGlobalContext().register(listener);
        System.out.println("READY");
    }
}
