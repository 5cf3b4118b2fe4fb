// SPDX-License-Identifier: GPL-2.0-only

import java.util.ArrayList;
import java.util.List;

import redis.clients.jedis.Jedis;
import redis.clients.jedis.JedisPool;

/** Takes the port of a Redis server. Each order borrows all that its pool has. */
@SuppressWarnings("deprecation")
public final class RedisPool {
    private static final int POOL_SIZE = 8;

    private RedisPool() { }

    public static void main(String[] args) throws Exception {
        JedisPool pool = new JedisPool("127.0.0.1", Integer.parseInt(args[0]));
        Desk.serve(_ -> {
            List<Jedis> borrowed = new ArrayList<>();
            try {
                return Desk.repeat(POOL_SIZE, () -> {
                    borrowed.add(pool.getResource());
                    return borrowed.getLast().incr("count");
                });
            } finally {
                borrowed.forEach(Jedis::close);
            }
        });
    }
}
