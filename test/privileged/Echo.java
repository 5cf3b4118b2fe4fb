// SPDX-License-Identifier: GPL-2.0-only

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** Answers each line of one connection with its pid and whether its child lives. Exits with 7 on "quit". */
public final class Echo {
    private Echo() { }

    public static void main(String[] args) throws Exception {
        Process child = new ProcessBuilder("sleep", "1000").start();
        try (ServerSocket server = new ServerSocket(Integer.parseInt(args[0]), 1, InetAddress.getLoopbackAddress())) {
            System.out.println("READY");
            while (true) {
                try (Socket socket = server.accept()) {
                    BufferedReader in = new BufferedReader(new InputStreamReader(socket.getInputStream()));
                    for (String line; (line = in.readLine()) != null; ) {
                        if (line.equals("quit")) {
                            child.destroy();
                            System.exit(7);
                        }
                        new PrintStream(socket.getOutputStream(), true)
                            .println(line + " " + ProcessHandle.current().pid() + " " + child.isAlive());
                    }
                }
            }
        }
    }
}
