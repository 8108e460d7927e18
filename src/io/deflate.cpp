#include "io/deflate.hpp"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#include <array>
#include <memory>

#include "io/bytes.hpp"

namespace glconv::io {

std::string deflate_piece(std::string_view bytes) {
  struct Work {
    isal_zstream stream;
    std::uint8_t tables[ISAL_DEF_LVL1_DEFAULT];
  };
  if (bytes.size() > INT32_MAX) fail("a row of {} bytes is too long to compress", bytes.size());
  const auto work = std::make_unique_for_overwrite<Work>();
  std::string packed(bytes.size() + bytes.size() / 1024 + 1024, '\0');
  isal_zstream& stream = work->stream;
  isal_deflate_stateless_init(&stream);
  stream.level = 1;
  stream.level_buf = work->tables;
  stream.level_buf_size = sizeof(work->tables);
  stream.flush = FULL_FLUSH;
  stream.next_in = const_cast<std::uint8_t*>(as_unsigned(bytes));
  stream.avail_in = bytes.size();
  stream.next_out = reinterpret_cast<std::uint8_t*>(packed.data());
  stream.avail_out = packed.size();
  if (const int status = isal_deflate_stateless(&stream); status != COMP_OK)
    fail("compression failed ({})", status);
  packed.resize(stream.total_out);
  return packed;
}

std::string zlib_end(std::uint32_t adler) {
  const std::string empty_last_block("\3\0", 2);
  return empty_last_block + to_bytes(adler, 4, std::endian::big);
}

std::string deflate(std::string_view bytes) {
  return std::string(zlib_start) + deflate_piece(bytes) + zlib_end(Adler::of(bytes).sum);
}

std::optional<std::string> inflate(std::string_view stream, std::size_t most_bytes) {
  const auto state = std::make_unique<inflate_state>();
  isal_inflate_init(state.get());
  state->crc_flag = ISAL_ZLIB;
  state->next_in = const_cast<std::uint8_t*>(as_unsigned(stream));
  state->avail_in = stream.size();
  std::string bytes;
  do {
    std::array<std::uint8_t, 16384> block;
    state->next_out = block.data();
    state->avail_out = block.size();
    if (isal_inflate(state.get()) != ISAL_DECOMP_OK || bytes.size() > most_bytes) return std::nullopt;
    bytes += as_text(block.data(), block.size() - state->avail_out);
  } while (state->avail_out == 0);
  return state->block_state == ISAL_BLOCK_FINISH ? std::optional(std::move(bytes)) : std::nullopt;
}

Adler Adler::of(std::string_view bytes) {
  return {isal_adler32(1, as_unsigned(bytes), bytes.size()), bytes.size()};
}

void Adler::append(Adler next) {
  // The low half is 1 plus the bytes, and the high half adds up the low half after each byte.
  constexpr std::uint64_t modulus = 65521;
  const std::uint64_t bytes_before = (sum & 0xFFFF) + modulus - 1;
  const std::uint64_t low = (bytes_before + (next.sum & 0xFFFF)) % modulus;
  const std::uint64_t high =
      ((sum >> 16) + (next.sum >> 16) + next.length % modulus * bytes_before) % modulus;
  sum = high << 16 | low;
  length += next.length;
}

std::uint32_t crc32(std::string_view bytes) { return crc32_gzip_refl(0, as_unsigned(bytes), bytes.size()); }

}  // namespace glconv::io
