// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package thaw.test.programs;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** Has SQLite count to a number, again and again, until the file that the property {@code until} names exists. */
public final class Queries {
    private Queries() { }

    public static void main(String[] args) throws SQLException {
        String query = "with recursive c(n) as (select 1 union all select n + 1 from c where n < " + args[1]
            + ") select count(*) from c";
        try (Connection connection = DriverManager.getConnection(args[0]); Statement statement = connection.createStatement()) {
            statement.execute("create table if not exists runs(n)");
            System.out.println("READY");
            do {
                try (ResultSet result = statement.executeQuery(query)) {
                    System.out.println("COUNTED " + (result.next() ? result.getLong(1) : 0));
                }
            } while (!Files.exists(Path.of(System.getProperty("until", "never"))));
            statement.execute("insert into runs values(1)");
        }
    }
}
