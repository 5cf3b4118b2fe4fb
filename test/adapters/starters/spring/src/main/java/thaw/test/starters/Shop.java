// SPDX-License-Identifier: GPL-2.0-only

package thaw.test.starters;

import java.util.List;

import jakarta.persistence.EntityManager;

import org.bson.Document;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.data.mongodb.core.MongoTemplate;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** Writes each purchase to PostgreSQL, MongoDB and Kafka, and counts in Redis what comes back from Kafka. */
@SpringBootApplication
@RestController
public class Shop {
    private static final String PURCHASES = "purchases";

    private final EntityManager rows;
    private final MongoTemplate documents;
    private final StringRedisTemplate counts;
    private final KafkaTemplate<String, String> records;

    Shop(EntityManager rows, MongoTemplate documents, StringRedisTemplate counts, KafkaTemplate<String, String> records) {
        this.rows = rows;
        this.documents = documents;
        this.counts = counts;
        this.records = records;
    }

    public static void main(String[] args) {
        SpringApplication.run(Shop.class, args);
    }

    @Bean
    static SecurityFilterChain security(HttpSecurity http) {
        return http.csrf(csrf -> csrf.disable()).build();
    }

    @PostMapping("/purchases")
    @Transactional
    public long buy() throws Exception {
        Purchase purchase = new Purchase();
        rows.persist(purchase);
        documents.insert(new Document("purchase", purchase.id), PURCHASES);
        records.send(PURCHASES, purchase.id.toString()).get();
        return purchase.id;
    }

    @KafkaListener(topics = PURCHASES, groupId = "shop")
    public void count(String id) {
        counts.opsForSet().add(PURCHASES, id);
    }

    @GetMapping("/counts")
    public List<Long> counts() {
        long stored = rows.createQuery("select count(*) from Purchase", Long.class).getSingleResult();
        return List.of(stored, documents.getCollection(PURCHASES).countDocuments(), counts.opsForSet().size(PURCHASES));
    }
}
