// SPDX-License-Identifier: GPL-2.0-only

package thaw.test.spring;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.SmartLifecycle;
import org.springframework.jdbc.datasource.AbstractDataSource;
import org.springframework.stereotype.Component;

/** The recipe of doc/settings.md, which a test compares with this. */
@ConditionalOnProperty("database.url")
@Component
final class Database extends AbstractDataSource implements SmartLifecycle {
    private volatile HikariDataSource pool;

    Database() {
        start();
    }

    @Override
    public void start() {
        pool = new HikariDataSource();
        pool.setJdbcUrl(System.getenv("DATABASE_URL"));
        pool.setUsername(System.getenv("DATABASE_USER"));
        pool.setPassword(System.getenv("DATABASE_PASSWORD"));
    }

    @Override
    public void stop() {
        pool.close();
    }

    @Override
    public boolean isRunning() {
        return !pool.isClosed();
    }

    @Override
    public int getPhase() {
        return Integer.MIN_VALUE;   // starts before the web server, and stops after it
    }

    @Override
    public Connection getConnection() throws SQLException {
        return pool.getConnection();
    }

    @Override
    public Connection getConnection(String user, String password) throws SQLException {
        return pool.getConnection(user, password);
    }
}
