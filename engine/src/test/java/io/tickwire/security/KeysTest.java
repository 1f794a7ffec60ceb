package io.tickwire.security;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tickwire.Key;
import io.tickwire.Ticket;
import io.tickwire.Token;
import io.tickwire.TokenIssuer;
import io.tickwire.internal.security.keys.TextForm;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeysTest {
    private static final Key KEY = Key.insecureFromSeed(1);
    private static final InetSocketAddress ADDRESS = InetSocketAddress.createUnresolved("eu1.example.com", 7777);
    private static final Token TOKEN = Token.of("ada", "eu1", Instant.EPOCH, ofSeconds(30));

    @TempDir
    Path directory;

    @Test
    void keysMatchTheVectorsOfRfc7748AndRfc8032() {
        HexFormat hex = HexFormat.of();
        byte[] x25519 = hex.parseHex("77076d0a7318a57d3c16c17251b26645df4c2f87ebc0992ab177fba51db92c2a");
        byte[] ed25519 = hex.parseHex("9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60");
        assertThat(Key.parse(TextForm.SERVER_SECRET.encode(x25519)).publicKey().bytes())
                .isEqualTo(hex.parseHex("8520f0098930a754748b7ddcb43ef75a0dbf3a0d26381af4eba4a98eaa9b4e6a"));
        assertThat(TokenIssuer.parse(TextForm.ISSUER_SECRET.encode(ed25519))
                        .publicKey()
                        .bytes())
                .isEqualTo(hex.parseHex("d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a"));
    }

    @Test
    void publicKeysOfTwoKindsDifferThoughTheirBytesMatch() {
        byte[] bytes = KEY.publicKey().bytes();
        Object issuer = TokenIssuer.Public.parse(TextForm.ISSUER_PUBLIC.encode(bytes));

        assertThat(Key.Public.parse(TextForm.SERVER_PUBLIC.encode(bytes)))
                .isEqualTo(KEY.publicKey())
                .isNotEqualTo(issuer);
    }

    @Test
    void aKeyFileIsMadeOnceAndOnlyItsOwnerCanReadIt() throws IOException {
        Path file = directory.resolve("new/server.key");
        Key key = Key.loadOrCreate(file);

        assertThat(Key.loadOrCreate(file).publicKey()).isEqualTo(key.publicKey());
        assertThatThrownBy(() -> KEY.save(file)).hasMessageContaining("already exists");
        assertThat(Key.load(file).publicKey()).isEqualTo(key.publicKey());
        assertThat(file.getParent().toFile().list()).containsExactly("server.key");
        assumeTrue(file.getFileSystem().supportedFileAttributeViews().contains("posix"));
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-------");
    }

    @Test
    @EnabledOnOs({OS.LINUX, OS.MAC})
    void aKeyFileIsMadeWhereItsLinkLeads() throws IOException {
        Path link = Files.createSymbolicLink(directory.resolve("link"), Path.of("real"));
        Key key = Key.loadOrCreate(link);

        assertThat(link).isSymbolicLink();
        assertThat(Key.load(directory.resolve("real")).publicKey()).isEqualTo(key.publicKey());
    }

    @Test
    void aKeyInPlaceOfItsFileNameIsRefusedAndNotShown() {
        TokenIssuer issuer = TokenIssuer.insecureFromSeed(1);
        List<Consumer<Path>> uses = List.of(
                Key::load, Key::loadOrCreate, KEY::save, TokenIssuer::load, TokenIssuer::loadOrCreate, issuer::save);
        for (String text :
                List.of(KEY.encode(), issuer.encode(), KEY.publicKey().toString())) {
            for (Consumer<Path> use : uses) {
                assertThatThrownBy(() -> use.accept(directory.resolve(text)))
                        .hasMessageStartingWith("expected the name of a file, but found a")
                        .hasMessageNotContaining(text.substring(20, 40))
                        .hasNoCause();
            }
        }
        assertThat(directory).isEmptyDirectory();
        KEY.save(directory.resolve("tw1-server-secret-eu1.key"));
    }

    @Test
    void racingCreatorsAgreeOnOneKey() {
        Path file = directory.resolve("issuer.key");
        List<CompletableFuture<TokenIssuer>> racers = Stream.generate(() -> CompletableFuture.supplyAsync(
                        () -> TokenIssuer.loadOrCreate(file), task -> new Thread(task).start()))
                .limit(8)
                .toList();
        assertThat(racers.stream()
                        .map(racer -> racer.join().publicKey())
                        .distinct()
                        .toList())
                .containsExactly(TokenIssuer.load(file).publicKey());
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void aKeyFileMayPassThroughWindows(String charset) throws IOException {
        String text = "\uFEFF# cl\u00e9\r\n\r\n  \"" + KEY.encode() + "\" \r\n";
        Path file = Files.write(directory.resolve("server.key"), text.getBytes(charset));
        assertThat(Key.load(file).publicKey()).isEqualTo(KEY.publicKey());
    }

    @Test
    void aBadFileIsNamedAndKept() throws IOException {
        Path file = Files.writeString(
                directory.resolve("server.key"), KEY.publicKey().toString());
        assertThatThrownBy(() -> Key.loadOrCreate(file))
                .hasMessageContainingAll(file.toString(), "private key", "found a server's public key");
        assertThat(file).hasContent(KEY.publicKey().toString());
        assertThatThrownBy(() -> Key.load(directory.resolve("none"))).hasMessageContaining("no such file");
        assertThatThrownBy(() -> Key.parse("tw2-server-secret-AAAA")).hasMessageContaining("later release");
    }

    @Test
    void aTypoIsAnErrorThatDoesNotQuoteTheSecret() {
        String text = KEY.encode();
        for (int i = 0; i < text.length(); i++) {
            String missing = new StringBuilder(text).deleteCharAt(i).toString();
            String changed = new StringBuilder(missing)
                    .insert(i, text.charAt(i) == 'A' ? 'Q' : 'A')
                    .toString();
            for (String bad : List.of(missing, changed)) {
                assertThatThrownBy(() -> Key.parse(bad))
                        .isInstanceOf(IllegalArgumentException.class)
                        .hasMessageNotContaining(bad.substring(20, 40));
            }
        }
        assertThat(KEY.toString()).doesNotContain("secret");
    }

    @Test
    void ticketsSurviveTheirText() {
        Ticket issued = TokenIssuer.generate().issue(ADDRESS, KEY.publicKey(), TOKEN.withData(new byte[512]));
        for (Ticket ticket : List.of(
                issued,
                issued.withAesGcm(),
                Ticket.pinned(new InetSocketAddress("::1", 65_535), KEY.publicKey()),
                Ticket.trustingAnyServer(ADDRESS),
                Ticket.plaintext(ADDRESS).withAesGcm())) {
            Ticket parsed = Ticket.parse(ticket.encode() + "\n");
            assertThat(ticket.encode()).matches("[\\w-]+");
            assertThat(parsed.address().getHostString())
                    .isEqualTo(ticket.address().getHostString());
            assertThat(parsed.address().getPort()).isEqualTo(ticket.address().getPort());
            assertThat(parsed)
                    .usingRecursiveComparison()
                    .ignoringFields("address")
                    .isEqualTo(ticket);
        }
    }

    @ParameterizedTest
    @ValueSource(bytes = {0, 1})
    void noTicketHoldsATokenWithoutAPinnedKey(byte flags) {
        String text = TextForm.TICKET.encode(new byte[] {flags, 0, 1, 'a', 0, 80, 0, 1, 42});
        assertThatThrownBy(() -> Ticket.parse(text)).hasMessageContaining("contradict");
    }

    @Test
    void aTokenOutOfBoundsIsRefusedByName() {
        assertThatThrownBy(() -> TOKEN.withData(new byte[513])).hasMessageContainingAll("data", "513", "512");
        assertThatThrownBy(() -> Token.of("", "eu1", Instant.EPOCH, ofSeconds(1)))
                .hasMessageContaining("playerId");
        assertThatThrownBy(() -> Token.of("ada", "eu1", Instant.EPOCH, Duration.ZERO))
                .hasMessageContaining("lifetime");
    }
}
