// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0
package thaw.test.netty;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import org.crac.Context;
import org.crac.Resource;

/** The listening channel, closed from a checkpoint until the restore. */
final class Listener implements Resource {
    private final ServerBootstrap bootstrap;
    private volatile Channel channel;

    Listener(ServerBootstrap bootstrap) {
        this.bootstrap = bootstrap;
        bind();
    }

    @Override
    public void beforeCheckpoint(Context<? extends Resource> context) {
        channel.close().syncUninterruptibly();
    }

    @Override
    public void afterRestore(Context<? extends Resource> context) {
        bind();
    }

    private void bind() {
        channel = bootstrap.bind().syncUninterruptibly().channel();
    }
}
