// SPDX-License-Identifier: GPL-2.0-only

import com.zaxxer.hikari.HikariDataSource;

/** Takes the URL of a database. */
public final class HikariPool {
    private HikariPool() { }

    public static void main(String[] args) throws Exception {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(args[0]);
        pool.setMaximumPoolSize(JdbcPool.SIZE);
        JdbcPool.serve(pool);
    }
}
