// SPDX-License-Identifier: GPL-2.0-only

package thaw.test.heavy;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import scala.Tuple2;

/** Answers /N with four times N. The first time, Spark shuffles that through its temporary files; then it reads those again. */
public final class Sums {
    private Sums() { }

    public static void main(String[] args) throws IOException {
        JavaSparkContext spark = new JavaSparkContext(new SparkConf().setMaster("local[1]").setAppName("sums")
            .set("spark.ui.enabled", "false").set("spark.driver.bindAddress", "127.0.0.1").set("spark.driver.host", "127.0.0.1"));
        Map<Integer, JavaPairRDD<Integer, Integer>> queries = new HashMap<>();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.getInteger("port")), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                int number = Integer.parseInt(exchange.getRequestURI().getPath().substring(1));
                int sum = queries.computeIfAbsent(number, n -> spark.parallelize(List.of(n, n, n, n), 2)
                                                                    .mapToPair(each -> new Tuple2<>(0, each))
                                                                    .reduceByKey(Integer::sum))
                                 .values().reduce(Integer::sum);
                exchange.sendResponseHeaders(200, 0);
                exchange.getResponseBody().write(Integer.toString(sum).getBytes());
            }
        });
        server.start();
    }
}
