// SPDX-License-Identifier: GPL-2.0-only

import java.nio.charset.StandardCharsets;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.SecureRandom;
import java.security.Security;
import java.security.Signature;
import java.util.HexFormat;
import java.util.UUID;

import javax.crypto.Cipher;
import javax.crypto.KeyGenerator;
import javax.crypto.SecretKey;

import org.bouncycastle.crypto.digests.SHA256Digest;
import org.bouncycastle.crypto.engines.DESEngine;
import org.bouncycastle.crypto.params.KeyParameter;
import org.bouncycastle.crypto.prng.BasicEntropySourceProvider;
import org.bouncycastle.crypto.prng.SP800SecureRandomBuilder;
import org.bouncycastle.crypto.prng.X931SecureRandomBuilder;
import org.bouncycastle.jce.provider.BouncyCastleProvider;

/** Makes secrets with BouncyCastle as the first provider. */
public final class Ciphers {
    private Ciphers() { }

    public static void main(String[] args) throws Exception {
        Security.insertProviderAt(new BouncyCastleProvider(), 1);
        KeyPairGenerator pairs = KeyPairGenerator.getInstance("EC");
        pairs.initialize(256);
        KeyPair pair = pairs.generateKeyPair();
        KeyGenerator keys = KeyGenerator.getInstance("AES");
        SecretKey key = keys.generateKey();
        SecureRandom seeded = new SecureRandom("a constant".getBytes(StandardCharsets.UTF_8));
        SecureRandom nonces = SecureRandom.getInstance("NONCEANDIV");
        SecureRandom built = new SP800SecureRandomBuilder(SecureRandom.getInstance("SHA1PRNG"), false).buildHash(new SHA256Digest(), null, false);
        SecureRandom supplied = new SP800SecureRandomBuilder(new BasicEntropySourceProvider(new SecureRandom(), true))
            .buildHash(new SHA256Digest(), null, false);
        SecureRandom old = new X931SecureRandomBuilder().build(new DESEngine(), new KeyParameter(new byte[8]), false);
        HexFormat hex = HexFormat.of();
        Desk.serve(_ -> {
            Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
            cipher.init(Cipher.ENCRYPT_MODE, key);
            Signature signature = Signature.getInstance("SHA256withECDSA");
            signature.initSign(pair.getPrivate());
            return String.join(" ", UUID.randomUUID().toString(), hex.formatHex(keys.generateKey().getEncoded()), hex.formatHex(cipher.getIV()),
                hex.formatHex(signature.sign()), "" + seeded.nextLong(), "" + nonces.nextLong(), "" + built.nextLong(),
                "" + supplied.nextLong(), "" + old.nextLong(), hex.formatHex(nonces.generateSeed(8)));
        });
    }
}
