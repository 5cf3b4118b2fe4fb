// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.libraries;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

import jdk.internal.crac.CracVM;
import jdk.internal.crac.Protocol;
import jdk.internal.module.Modules;
import jdk.internal.util.StaticProperty;

/**
 * Loads the JDK's adapters and the user's. It reads their jars at once, so a copy needs none of them, and no
 * adapter opens a file while the other threads are held.
 */
public final class AdapterLoader extends ClassLoader {
    private static final String PATH_PROPERTY = "jdk.crac.adapters";
    private static final String OFF_PROPERTY = "jdk.crac.adapters.off";
    private static final String SERVICE = "META-INF/services/jdk.crac.adapter.Adapter";
    private static final String IMPLEMENTATION = "jdk.crac.adapter.AdapterSet";
    private static final List<String> EXPORTED = List.of(
        "jdk.internal.crac", "jdk.internal.crac.libraries", "jdk.internal.crac.random", "jdk.internal.misc",
        "jdk.internal.module", "jdk.internal.vm");

    private final Map<String, byte[]> classes = new HashMap<>();
    private final List<String> adapters = new ArrayList<>();

    private AdapterLoader() {
        super("crac-adapters", getPlatformClassLoader());
    }

    /** The message of an exception is for the user. */
    public static Adapters load() throws IOException {
        AdapterLoader loader = new AdapterLoader();
        loader.read(new File(StaticProperty.javaHome(), "lib/" + Protocol.ADAPTERS_JAR));
        for (String jar : System.getProperty(PATH_PROPERTY, "").split(File.pathSeparator)) {
            if (!jar.isBlank()) {
                loader.read(new File(jar));
            }
        }
        for (String name : EXPORTED) {
            Modules.addExports(Object.class.getModule(), name, loader.getUnnamedModule());
        }
        try {
            List<String> off = CracVM.items(System.getProperty(OFF_PROPERTY));
            return (Adapters) loader.loadClass(IMPLEMENTATION).getConstructor(List.class, List.class).newInstance(loader.adapters, off);
        } catch (ReflectiveOperationException e) {
            throw new IOException(e.getCause() != null ? e.getCause().getMessage() : e.toString(), e);
        }
    }

    private void read(File jar) throws IOException {
        int known = adapters.size();
        try (ZipFile zip = new ZipFile(jar)) {
            for (ZipEntry entry : Collections.list(zip.entries())) {
                if (entry.getName().endsWith(".class") || entry.getName().equals(SERVICE)) {
                    try (InputStream content = zip.getInputStream(entry)) {
                        add(entry.getName(), content.readAllBytes());
                    }
                }
            }
        } catch (IOException e) {
            throw new IOException("Cannot read the adapters in " + jar + ": " + (jar.exists() ? e.getMessage() : "there is no such file"), e);
        }
        if (adapters.size() == known) {
            throw new IOException(jar + " names no adapter in " + SERVICE);
        }
    }

    private void add(String entry, byte[] content) {
        if (!entry.equals(SERVICE)) {
            classes.putIfAbsent(entry, content);
            return;
        }
        for (String line : new String(content, StandardCharsets.UTF_8).replace("\uFEFF", "").split("\n")) {
            String name = line.split("#", 2)[0].strip();
            if (!name.isEmpty()) {
                adapters.add(name);
            }
        }
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        byte[] bytes = classes.remove(name.replace('.', '/').concat(".class"));
        if (bytes == null) {
            throw new ClassNotFoundException(name);
        }
        return defineClass(name, bytes, 0, bytes.length);
    }
}
