// SPDX-License-Identifier: GPL-2.0-only

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;

import jdk.crac.Core;

/** Prints what OpenSSL draws after a checkpoint. */
public final class OpenSsl {
    private OpenSsl() { }

    @SuppressWarnings("restricted")
    public static void main(String[] args) throws Throwable {
        SymbolLookup library = SymbolLookup.libraryLookup("libcrypto.so.3", Arena.global());
        FunctionDescriptor signature = FunctionDescriptor.of(ValueLayout.JAVA_INT, ValueLayout.ADDRESS, ValueLayout.JAVA_INT);
        MethodHandle[] functions = {
            Linker.nativeLinker().downcallHandle(library.findOrThrow("RAND_bytes"), signature),
            Linker.nativeLinker().downcallHandle(library.findOrThrow("RAND_priv_bytes"), signature) };
        MemorySegment bytes = Arena.global().allocate(ValueLayout.JAVA_LONG);
        for (MethodHandle function : functions) {
            function.invoke(bytes, Long.BYTES);
        }
        Core.checkpointRestore();
        for (MethodHandle function : functions) {
            function.invoke(bytes, Long.BYTES);
            System.out.println("DRAWN " + ProcessHandle.current().pid() + " " + bytes.get(ValueLayout.JAVA_LONG, 0));
        }
    }
}
