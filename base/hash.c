/* The algorithm is that of the first release of rapidhash. */
#include "base/hash.h"

#include <endian.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static uint64_t read_little(const unsigned char *bytes, size_t count) {
    uint64_t value = 0;
    memcpy(&value, bytes, count);
    return le64toh(value);
}

static const uint64_t SECRETS[] = {0x2d358dccaa6c78a5, 0x8bb84b93962eacc9, 0x4b33a62ed433d4a3};

static uint64_t fold(uint64_t left, uint64_t right) {
    __uint128_t product = (__uint128_t)left * right;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static uint64_t absorb(const unsigned char *sixteen, uint64_t secret, uint64_t state) {
    return fold(read_little(sixteen, 8) ^ secret, read_little(sixteen + 8, 8) ^ state);
}

/* Takes in all but the last sixteen bytes, of more than sixteen. */
static uint64_t absorb_body(const unsigned char *bytes, size_t length, uint64_t state) {
    if (length > 48) {
        uint64_t lanes[] = {state, state, state};
        for (; length >= 48; bytes += 48, length -= 48)
            for (size_t lane = 0; lane < 3; lane++)
                lanes[lane] = absorb(bytes + 16 * lane, SECRETS[lane], lanes[lane]);
        state = lanes[0] ^ lanes[1] ^ lanes[2];
    }
    if (length > 16)
        state = absorb(bytes, SECRETS[2], state ^ SECRETS[1]);
    return length > 32 ? absorb(bytes + 16, SECRETS[2], state) : state;
}

uint64_t hash_bytes(const void *bytes, size_t length) {
    const unsigned char *start = bytes, *end = start + length;
    uint64_t state = 0xbdd89aa982704029, first = 0, second = 0;
    state ^= fold(state ^ SECRETS[0], SECRETS[1]) ^ length;
    if (length > 16) {
        state = absorb_body(start, length, state);
        first = read_little(end - 16, 8);
        second = read_little(end - 8, 8);
    } else if (length >= 4) {
        size_t inward = length >= 8 ? 4 : 0;
        first = read_little(start, 4) << 32 | read_little(end - 4, 4);
        second = read_little(start + inward, 4) << 32 | read_little(end - 4 - inward, 4);
    } else if (length) {
        first = (uint64_t)start[0] << 56 | (uint64_t)start[length / 2] << 32 | end[-1];
    }
    __uint128_t product = (__uint128_t)(first ^ SECRETS[1]) * (second ^ state);
    return fold((uint64_t)product ^ SECRETS[0] ^ length, (uint64_t)(product >> 64) ^ SECRETS[1]);
}

uint64_t hash_text(const char *text) {
    return hash_bytes(text, strlen(text));
}

uint64_t hash_pair(uint64_t first, uint64_t second) {
    const uint64_t both[] = {first, second};
    return hash_bytes(both, sizeof both);
}

uint64_t hash_contents(const char *path) {
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return 0;
    uint64_t block[1 + 8192]; /* the hash so far, and the next bytes */
    block[0] = 0;
    for (ssize_t got; (got = read(descriptor, block + 1, sizeof block - sizeof *block)) > 0;)
        block[0] = hash_bytes(block, sizeof *block + (size_t)got);
    close(descriptor);
    return block[0];
}

uint64_t hash_identity(const struct stat *status) {
    const int64_t fields[] = {status->st_size, (int64_t)status->st_ino,
                              nanoseconds_of(status->st_mtim), nanoseconds_of(status->st_ctim)};
    return hash_bytes(fields, sizeof fields);
}
