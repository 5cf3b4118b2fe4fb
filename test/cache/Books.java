// SPDX-License-Identifier: GPL-2.0-only

package books;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Counts its requests in a table that Flyway makes. */
@SpringBootApplication
@RestController
public class Books {
    private final JdbcClient database;

    Books(JdbcClient database) {
        this.database = database;
    }

    public static void main(String[] args) {
        SpringApplication.run(Books.class, args);
    }

    @GetMapping("/hello")
    String hello() {
        return "hello " + database.sql("UPDATE counter SET served = served + 1 RETURNING served").query(Long.class).single();
    }
}
