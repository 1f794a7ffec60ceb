package io.tickwire.gateway;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.tickwire.internal.security.keys.Secrets;
import java.io.ByteArrayInputStream;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.SecureRandom;
import java.security.Signature;
import java.security.cert.CertificateEncodingException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.ECGenParameterSpec;
import java.security.spec.PKCS8EncodedKeySpec;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A certificate chain and the private key of its first certificate. */
record Identity(PrivateKey key, List<X509Certificate> chain) {
    private static final Pattern PEM_KEY =
            Pattern.compile("-----BEGIN (RSA |EC |)PRIVATE KEY-----([\\sA-Za-z0-9+/=]+)-----END");
    private static final byte[] ECDSA_WITH_SHA256 = Der.sequence(HexFormat.of().parseHex("06082a8648ce3d040302"));
    private static final byte[] COMMON_NAME = HexFormat.of().parseHex("0603550403");
    private static final byte[] SUBJECT_ALT_NAME = HexFormat.of().parseHex("0603551d11");
    private static final int VERSION_TAG = 0xA0;
    private static final int EXTENSIONS_TAG = 0xA3;
    private static final int DNS_NAME_TAG = 0x82;
    private static final int IP_ADDRESS_TAG = 0x87;

    /** Reads PEM text: the chain, and a key in the form of PKCS #8, PKCS #1 or SEC 1. */
    static Identity parse(String chainPem, String keyPem) throws GeneralSecurityException {
        List<X509Certificate> chain = certificates(chainPem.getBytes(US_ASCII));
        PublicKey publicKey = chain.get(0).getPublicKey();
        Matcher pem = PEM_KEY.matcher(keyPem);
        if (!pem.find()) {
            throw new GeneralSecurityException("the key file has no PEM private key without a password");
        }
        byte[] der = Base64.getMimeDecoder().decode(pem.group(2));
        if (!pem.group(1).isEmpty()) {
            byte[] algorithm = Der.firstElement(publicKey.getEncoded());
            der = Der.sequence(Der.integer(BigInteger.ZERO), algorithm, Der.value(Der.OCTET_STRING, der));
        }
        String signing = switch (publicKey.getAlgorithm()) {
            case "EC" -> "SHA256withECDSA";
            case "RSA" -> "SHA256withRSA";
            default -> throw new GeneralSecurityException("browsers need an RSA or ECDSA certificate");
        };
        try {
            PrivateKey key =
                    KeyFactory.getInstance(publicKey.getAlgorithm()).generatePrivate(new PKCS8EncodedKeySpec(der));
            Signature check = Signature.getInstance(signing);
            check.initVerify(publicKey);
            check.update(COMMON_NAME);
            if (check.verify(sign(signing, key, COMMON_NAME))) {
                return new Identity(key, chain);
            }
        } catch (GeneralSecurityException e) {
            throw new GeneralSecurityException("the key is damaged, or is not the certificate's", e);
        }
        throw new GeneralSecurityException("the key is not the certificate's");
    }

    /** Makes what browsers accept by its hash, if it lasts two weeks at most: X.509 version 3 on the curve P-256. */
    static Identity selfSigned(Instant from, Instant until) throws GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
        generator.initialize(new ECGenParameterSpec("secp256r1"));
        KeyPair keys = generator.generateKeyPair();
        byte[] name = Der.sequence(Der.value(
                Der.SET, Der.sequence(COMMON_NAME, Der.value(Der.UTF8_STRING, "Tickwire gateway".getBytes(US_ASCII)))));
        byte[] localNames = Der.sequence(
                Der.value(DNS_NAME_TAG, "localhost".getBytes(US_ASCII)),
                Der.value(IP_ADDRESS_TAG, new byte[] {127, 0, 0, 1}));
        byte[] body = Der.sequence(
                Der.value(VERSION_TAG, Der.integer(BigInteger.TWO)),
                Der.integer(new BigInteger(120, new SecureRandom())),
                ECDSA_WITH_SHA256,
                name,
                Der.sequence(time(from), time(until)),
                name,
                keys.getPublic().getEncoded(),
                Der.value(
                        EXTENSIONS_TAG,
                        Der.sequence(Der.sequence(SUBJECT_ALT_NAME, Der.value(Der.OCTET_STRING, localNames)))));
        byte[] signature = Der.value(Der.BIT_STRING, new byte[1], sign("SHA256withECDSA", keys.getPrivate(), body));
        return new Identity(keys.getPrivate(), certificates(Der.sequence(body, ECDSA_WITH_SHA256, signature)));
    }

    /** RFC 5280 has two digits for a year before 2050. */
    private static byte[] time(Instant instant) {
        String text =
                DateTimeFormatter.ofPattern("uuuuMMddHHmmss'Z'", Locale.ROOT).format(instant.atOffset(ZoneOffset.UTC));
        return text.compareTo("2050") < 0
                ? Der.value(Der.UTC_TIME, text.substring(2).getBytes(US_ASCII))
                : Der.value(Der.GENERALIZED_TIME, text.getBytes(US_ASCII));
    }

    private static byte[] sign(String algorithm, PrivateKey key, byte[] bytes) throws GeneralSecurityException {
        Signature signature = Signature.getInstance(algorithm);
        signature.initSign(key);
        signature.update(bytes);
        return signature.sign();
    }

    private static List<X509Certificate> certificates(byte[] bytes) throws CertificateException {
        List<X509Certificate> chain;
        try {
            chain =
                    CertificateFactory.getInstance("X.509")
                            .generateCertificates(new ByteArrayInputStream(bytes))
                            .stream()
                            .map(X509Certificate.class::cast)
                            .toList();
        } catch (CertificateException e) {
            throw new CertificateException("the certificate file is not a whole PEM chain", e);
        }
        if (chain.isEmpty()) {
            throw new CertificateException("the certificate file is empty");
        }
        return chain;
    }

    String hash() {
        try {
            return HexFormat.of().formatHex(Secrets.hash(chain.get(0).getEncoded()));
        } catch (CertificateEncodingException e) {
            throw new AssertionError("it was read from its encoding", e);
        }
    }

    Instant expiry() {
        return chain.get(0).getNotAfter().toInstant();
    }
}
