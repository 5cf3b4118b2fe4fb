// SPDX-License-Identifier: GPL-2.0-only

import org.bson.Document;
import org.bson.types.ObjectId;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;

/** Takes the URL of a MongoDB server, and the name of a collection. */
public final class Documents {
    private Documents() { }

    public static void main(String[] args) throws Exception {
        MongoCollection<Document> collection = MongoClients.create(args[0]).getDatabase("test").getCollection(args[1]);
        // The compiler is to take the number of this process for a constant.
        for (int i = 0; i < 200_000; i++) {
            process();
        }
        CompletableFuture<String> first = args.length > 2 ? insertOnceRestored(collection) : null;
        Desk.serve(words -> switch (words[0]) {
            case "insert" -> collection.insertOne(new Document("name", words[1])).getInsertedId().asObjectId().getValue();
            case "first" -> first.get();
            case "process" -> process();
            default -> collection.countDocuments();
        });
    }

    /** It races with the driver's own threads. */
    private static CompletableFuture<String> insertOnceRestored(MongoCollection<Document> collection) {
        long original = ProcessHandle.current().pid();
        collection.insertOne(new Document());
        return CompletableFuture.supplyAsync(() -> {
            while (ProcessHandle.current().pid() == original) {
                LockSupport.parkNanos(100_000);
            }
            collection.insertOne(new Document());
            return "inserted";
        });
    }

    private static String process() {
        return new ObjectId().toHexString().substring(8, 18);
    }
}
