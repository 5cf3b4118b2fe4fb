// SPDX-License-Identifier: GPL-2.0-only

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

import javax.sql.DataSource;

/** Borrows all that a pool has, and takes the next number of a sequence on each connection. */
final class JdbcPool {
    static final int SIZE = 4;

    private JdbcPool() { }

    static void serve(DataSource pool) throws Exception {
        try (Connection connection = pool.getConnection(); Statement statement = connection.createStatement()) {
            statement.execute("create sequence if not exists numbers");
        }
        Desk.serve(_ -> {
            List<Connection> borrowed = new ArrayList<>();
            try {
                return Desk.repeat(SIZE, () -> {
                    borrowed.add(pool.getConnection());
                    try (Statement statement = borrowed.getLast().createStatement(); ResultSet row = statement.executeQuery("select nextval('numbers')")) {
                        row.next();
                        return row.getLong(1);
                    }
                });
            } finally {
                for (Connection connection : borrowed) {
                    connection.close();
                }
            }
        });
    }
}
