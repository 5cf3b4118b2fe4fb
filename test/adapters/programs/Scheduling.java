// SPDX-License-Identifier: GPL-2.0-only

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.Properties;

import org.quartz.impl.StdSchedulerFactory;

/** Takes whether its scheduler is in a cluster. */
public final class Scheduling {
    private static final String URL = "jdbc:h2:mem:jobs;DB_CLOSE_DELAY=-1;MODE=LEGACY";

    private Scheduling() { }

    public static void main(String[] args) throws Exception {
        try (Connection connection = DriverManager.getConnection(URL); Statement statement = connection.createStatement()) {
            statement.execute("runscript from 'classpath:org/quartz/impl/jdbcjobstore/tables_h2.sql'");
        }
        Properties settings = new Properties();
        settings.setProperty("org.quartz.scheduler.instanceId", "AUTO");
        settings.setProperty("org.quartz.threadPool.threadCount", "1");
        settings.setProperty("org.quartz.jobStore.class", "org.quartz.impl.jdbcjobstore.JobStoreTX");
        settings.setProperty("org.quartz.jobStore.isClustered", args[0]);
        settings.setProperty("org.quartz.jobStore.dataSource", "jobs");
        settings.setProperty("org.quartz.dataSource.jobs.provider", "hikaricp");
        settings.setProperty("org.quartz.dataSource.jobs.driver", "org.h2.Driver");
        settings.setProperty("org.quartz.dataSource.jobs.URL", URL);
        var scheduler = new StdSchedulerFactory(settings).getScheduler();
        Desk.serve(_ -> scheduler.getJobGroupNames().size());
    }
}
