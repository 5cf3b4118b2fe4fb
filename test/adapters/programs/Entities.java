// SPDX-License-Identifier: GPL-2.0-only

import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.SequenceGenerator;

import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.Configuration;

/** Takes the URL of a database, and Hibernate's way to take ids in blocks. Its pool is HikariCP. */
public final class Entities {
    private Entities() { }

    /** It has no content. */
    @Entity(name = "item")
    public static final class Item {
        @Id
        @GeneratedValue(strategy = GenerationType.SEQUENCE, generator = "ids")
        @SequenceGenerator(name = "ids", sequenceName = "ids")
        private Long id;

        /** For Hibernate. */
        public Item() { }
    }

    public static void main(String[] args) throws Exception {
        SessionFactory factory = new Configuration().addAnnotatedClass(Item.class)
            .setProperty("hibernate.connection.url", args[0])
            .setProperty("hibernate.connection.username", "test")
            .setProperty("hibernate.connection.provider_class", "org.hibernate.hikaricp.internal.HikariCPConnectionProvider")
            .setProperty("hibernate.id.optimizer.pooled.preferred", args[1])
            .setProperty("hibernate.hbm2ddl.auto", "create")
            .buildSessionFactory();
        Desk.serve(words -> Desk.repeat(Integer.parseInt(words[0]), () -> {
            try (Session session = factory.openSession()) {
                Item item = new Item();
                session.beginTransaction();
                session.persist(item);
                session.getTransaction().commit();
                return item.id;
            }
        }));
    }
}
