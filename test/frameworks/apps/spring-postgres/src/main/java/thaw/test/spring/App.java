// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0
package thaw.test.spring;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;

/** Holds what a typical service holds at a checkpoint: pooled connections, a log file, HTTP clients. */
@SpringBootApplication
public class App {
    public static void main(String[] args) {
        SpringApplication.run(App.class, args);
        System.out.println("READY");
    }
}
