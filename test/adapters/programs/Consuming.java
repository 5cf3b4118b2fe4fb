// SPDX-License-Identifier: GPL-2.0-only

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;

import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/** Takes a broker, a topic, and the protocol of its group, or "assign" to choose its partition by itself. */
public final class Consuming implements ConsumerRebalanceListener {
    private final Set<TopicPartition> partitions = ConcurrentHashMap.newKeySet();

    private Consuming() { }

    public static void main(String[] args) throws Exception {
        Map<String, Object> settings = new HashMap<>(Map.of("bootstrap.servers", args[0], "group.id", args[1], "auto.offset.reset", "earliest"));
        settings.putAll(args[2].equals("consumer") ? Map.of("group.protocol", args[2]) : Map.of("session.timeout.ms", 4000, "heartbeat.interval.ms", 300));
        KafkaConsumer<String, String> consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
        Consuming listener = new Consuming();
        if (args[2].equals("assign")) {
            consumer.assign(List.of(new TopicPartition(args[1], 0)));
        } else {
            consumer.subscribe(List.of(args[1]), listener);
        }
        BlockingQueue<String> committed = new LinkedBlockingQueue<>();
        Desk.serve(words -> {
            if (words[0].equals("partitions")) {
                return listener.partitions.size();
            }
            List<String> values = new ArrayList<>();
            committed.drainTo(values);
            return String.join(" ", values);
        });
        while (true) {
            ConsumerRecords<String, String> records = consumer.poll(Duration.ofSeconds(1));
            try {
                if (!records.isEmpty()) {
                    consumer.commitSync();
                }
            } finally {
                records.forEach(record -> committed.add(record.value()));
            }
        }
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> assigned) {
        partitions.addAll(assigned);
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> revoked) {
        partitions.removeAll(revoked);
    }
}
