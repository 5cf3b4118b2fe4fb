// SPDX-License-Identifier: GPL-2.0-only

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Takes a broker, a topic with two partitions, and settings for its producer. */
public final class Producing {
    private Producing() { }

    public static void main(String[] args) throws Exception {
        Map<String, Object> settings = new HashMap<>(Map.of("bootstrap.servers", args[0], "enable.idempotence", true));
        for (int i = 2; i < args.length; i += 2) {
            settings.put(args[i], args[i + 1]);
        }
        KafkaProducer<String, String> producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
        if (settings.containsKey("transactional.id")) {
            producer.initTransactions();
        }
        producer.partitionsFor(args[1]);
        Desk.serve(words -> switch (words[0]) {
            case "send" -> {
                for (int i = 1; i < words.length; i++) {
                    producer.send(new ProducerRecord<>(args[1], i % 2, null, words[i])).get();
                }
                yield "acknowledged";
            }
            case "queue" -> producer.send(new ProducerRecord<>(args[1], words[1])).isDone();
            default -> read(args[0], List.of(new TopicPartition(args[1], 0), new TopicPartition(args[1], 1)));
        });
    }

    private static String read(String broker, List<TopicPartition> partitions) {
        Map<String, Object> settings = Map.of("bootstrap.servers", broker, "auto.offset.reset", "earliest");
        try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            consumer.assign(partitions);
            long count = consumer.endOffsets(partitions).values().stream().mapToLong(Long::longValue).sum();
            List<String> values = new ArrayList<>();
            while (values.size() < count) {
                consumer.poll(Duration.ofSeconds(1)).forEach(record -> values.add(record.value()));
            }
            return String.join(" ", values);
        }
    }
}
