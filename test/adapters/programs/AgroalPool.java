// SPDX-License-Identifier: GPL-2.0-only

import io.agroal.api.AgroalDataSource;
import io.agroal.api.configuration.supplier.AgroalDataSourceConfigurationSupplier;

/** Takes the URL of a database. */
public final class AgroalPool {
    private AgroalPool() { }

    public static void main(String[] args) throws Exception {
        JdbcPool.serve(AgroalDataSource.from(new AgroalDataSourceConfigurationSupplier().connectionPoolConfiguration(
            pool -> pool.maxSize(JdbcPool.SIZE).connectionFactoryConfiguration(factory -> factory.jdbcUrl(args[0])))));
    }
}
