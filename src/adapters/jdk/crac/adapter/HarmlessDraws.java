// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.adapter;

import java.util.List;

/** The classes and packages of libraries that draw random values which copies may share. */
final class HarmlessDraws {
    static final List<String> NAMES = List.of(
        // They seed a generator, which the JDK varies.
        "catalina.util.SessionIdGeneratorBase",
        "h2.util.MathUtils",
        "springframework.util.AlternativeJdkIdGenerator",
        // Delays before a retry, and the choice of a server or a partition.
        "kafka.clients.NetworkClient",
        "kafka.clients.producer.internals.BuiltInPartitioner",
        "kafka.clients.producer.internals.StickyPartitionCache",
        "kafka.common.utils.",
        "quartz.core.QuartzSchedulerThread",
        // Names of generated classes, of temporary files, and of objects that never leave the JVM.
        "agroal.narayana.NarayanaTransactionIntegration",
        "bytebuddy.",
        "jansi.internal.JansiLoader",
        "javassist.",
        "quarkus.devservices.",
        "quarkus.netty.runtime.MachineIdGenerator",
        "quarkus.vertx.core.runtime.VertxCoreRecorder",
        "security.config.annotation.web.configurers.AnonymousConfigurer",
        "vertx.core.file.impl.FileCache",
        "vertx.core.impl.deployment.",
        "vertx.core.impl.DeploymentManager");

    private HarmlessDraws() { }
}
