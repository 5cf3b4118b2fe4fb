// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.adapter.libraries;

import java.util.Base64;
import java.util.List;
import java.util.Map;

import jdk.crac.adapter.Adapter;
import jdk.crac.adapter.Library;
import jdk.crac.adapter.Live;
import jdk.crac.adapter.Refusal;
import jdk.crac.adapter.Versions;

/**
 * Copies would be one member of their group, and read the same records from the offsets of the image. So a copy
 * loses its partitions, as after a session that has timed out, and joins as a new member.
 */
public final class KafkaConsumer implements Adapter {
    private static final String CLASSIC = "clients.consumer.internals.ConsumerCoordinator";
    private static final String MEMBER = "clients.consumer.internals.AbstractMembershipManager";
    private static final String PREVIEW_MEMBER = "clients.consumer.internals.MembershipManagerImpl";
    private static final String COMMITTER = "clients.consumer.internals.CommitRequestManager$MemberInfo";

    @Override
    public String name() {
        return "kafka-consumer";
    }

    @Override
    public Versions versions() {
        return new Versions("kafka-clients", "2.8", "4");
    }

    @Override
    public List<String> classes() {
        return List.of(CLASSIC, MEMBER, PREVIEW_MEMBER, COMMITTER);
    }

    @Override
    public void plan(Library library) throws Exception {
        if (!library.instances(PREVIEW_MEMBER).isEmpty()) {
            throw Refusal.because("group.protocol=consumer is a preview before Kafka 4. Use the classic protocol, or a later client");
        }
        for (Live coordinator : library.instances(CLASSIC)) {
            if (coordinator.get("client").get("client").call("active").isTrue()) {
                leaveClassicGroup(coordinator);
            }
        }
        for (Live member : library.instances(MEMBER)) {
            renewMember(library, member);
        }
        library.notWhileIn("clients.consumer.internals.SubscriptionState");
        library.notWhileIn("clients.consumer.internals.AbstractCoordinator", "handle", "joinGroupIfNeeded", "sendHeartbeatRequest");
        library.notWhileIn(CLASSIC, "onJoinPrepare", "onJoinComplete", "sendOffsetCommitRequest");
        library.notWhileIn(MEMBER);
    }

    private static void leaveClassicGroup(Live coordinator) {
        if (!stopReading(coordinator.get("subscriptions"))) {
            return;
        }
        if (!coordinator.get("joinFuture").isNull()) {
            throw Refusal.notYet("a consumer is joining its group");
        }
        coordinator.set("generation", coordinator.typeOf("generation").get("NO_GENERATION").value());
        coordinator.set("state", coordinator.typeOf("state").get("UNJOINED").value());
        coordinator.set("rejoinNeeded", true);
        coordinator.set("needsJoinPrepare", true);
    }

    /** The broker fences a member that it does not know, which then gives up its partitions and joins. */
    private static void renewMember(Library library, Live member) {
        Live state = member.get("state");
        if (state.is("RECONCILING") || state.is("ACKNOWLEDGING") || member.get("reconciliationInProgress").isTrue()) {
            throw Refusal.notYet("a consumer is joining its group");
        }
        stopReading(member.get("subscriptions"));
        member.renew("memberId", () -> newMemberId(library));
        for (Live committer : library.instances(COMMITTER)) {
            if (member.get("memberId").value().equals(committer.get("memberId").value())) {
                committer.renew("memberId", () -> member.get("memberId").value());
            }
        }
    }

    private static String newMemberId(Library library) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(library.randomBytes(16));
    }

    /** Until the consumer has noticed its loss. Returns whether its partitions come from its group. */
    private static boolean stopReading(Live subscriptions) {
        Map<?, ?> partitions = subscriptions.get("assignment").get("map").as(Map.class);
        if (subscriptions.get("subscriptionType").is("USER_ASSIGNED") && !partitions.isEmpty()) {
            throw Refusal.because("a consumer with a group.id has been assigned " + partitions.keySet() + ", and each copy would read"
                + " on from here, whatever has been committed since. Use subscribe, or assign the partitions after the restore");
        }
        for (Live partition : subscriptions.get("assignment").get("map").elements()) {
            partition.set(partition.has("pendingRevocation") ? "pendingRevocation" : "paused", true);
        }
        return !subscriptions.get("subscriptionType").is("NONE");
    }
}
