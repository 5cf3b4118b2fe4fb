// SPDX-License-Identifier: GPL-2.0-only

import org.bson.Document;
import org.bson.types.ObjectId;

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
        Desk.serve(words -> switch (words[0]) {
            case "insert" -> collection.insertOne(new Document("name", words[1])).getInsertedId().asObjectId().getValue();
            case "process" -> process();
            default -> collection.countDocuments();
        });
    }

    private static String process() {
        return new ObjectId().toHexString().substring(8, 18);
    }
}
