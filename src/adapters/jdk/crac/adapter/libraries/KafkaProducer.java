// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.adapter.libraries;

import java.util.List;
import java.util.Set;

import jdk.crac.adapter.Adapter;
import jdk.crac.adapter.Library;
import jdk.crac.adapter.Live;
import jdk.crac.adapter.Refusal;
import jdk.crac.adapter.Versions;

/**
 * A broker drops a record whose producer id and sequence number it has seen. So a copy forgets the id, and the
 * producer asks for a new one, and starts each sequence again.
 */
public final class KafkaProducer implements Adapter {
    private static final String SENDER = "clients.producer.internals.Sender";

    @Override
    public String name() {
        return "kafka-producer";
    }

    @Override
    public Versions versions() {
        return new Versions("kafka-clients", "2.8", "4");
    }

    @Override
    public List<String> classes() {
        return List.of(SENDER);
    }

    @Override
    public void plan(Library library) throws Exception {
        for (Live sender : library.instances(SENDER)) {
            if (!sender.get("running").isTrue()) {
                continue;
            }
            if (!sender.get("accumulator").get("incomplete").get("incomplete").as(Set.class).isEmpty()) {
                throw Refusal.notYet("a producer has records that no broker has acknowledged, which every copy would send");
            }
            if (!sender.get("transactionManager").isNull()) {
                forgetId(sender.get("transactionManager"));
            }
        }
        library.notWhileIn("clients.producer.internals.TransactionManager");
        library.notWhileIn("clients.producer.internals.RecordAccumulator");
    }

    private static void forgetId(Live manager) throws Exception {
        Live state = manager.get("currentState");
        if (!manager.get("transactionalId").isNull() && !state.is("UNINITIALIZED")) {
            throw Refusal.because("the producer with the transactional.id " + manager.get("transactionalId").value()
                + " has called initTransactions, which each copy has to do for itself. Make that producer after the restore");
        }
        if (manager.call("hasInFlightRequest").isTrue()) {
            throw Refusal.notYet("a producer is waiting for its id");
        }
        if (state.is("READY")) {
            manager.set("producerIdAndEpoch", manager.typeOf("producerIdAndEpoch").get("NONE").value());
            manager.set("currentState", manager.typeOf("currentState").get("UNINITIALIZED").value());
        }
    }
}
