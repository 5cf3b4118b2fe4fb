// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0
package thaw.test.spring;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Counts requests in the database, so the count goes on from one restored copy to the next. */
@RestController
class HelloController {
    private static final Logger LOG = LoggerFactory.getLogger(HelloController.class);

    private final JdbcClient database;

    HelloController(JdbcClient database) {
        this.database = database;
    }

    @GetMapping("/hello")
    String hello() {
        long served = database.sql("UPDATE counter SET served = served + 1 RETURNING served")
                .query(Long.class).single();
        LOG.info("hello {}", served);
        return "hello " + served;
    }
}
