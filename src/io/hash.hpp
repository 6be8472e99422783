#pragma once

#include <cstring>
#include <string_view>

#include "cogens/device/sums.hpp"

namespace cogens {

/// Tells damaged or different bytes from the right ones; it is no defence against forgery.
class ByteHash {
 public:
  explicit ByteHash(u64 start = 0) : hash_({static_cast<u32>(start >> 32), static_cast<u32>(start)}) {}

  /// Returns the last bytes, which do not fill a word and must be given again.
  std::string_view add_words(std::string_view bytes) {
    for (; bytes.size() >= sizeof(u32); bytes.remove_prefix(sizeof(u32))) {
      u32 word = 0;
      std::memcpy(&word, bytes.data(), sizeof word);
      hash_.add(word);
    }
    return bytes;
  }

  u64 finish(std::string_view last) {
    const std::string_view rest = add_words(last);
    for (const char byte : rest) hash_.add(static_cast<unsigned char>(byte));
    hash_.add(static_cast<u32>(rest.size()));
    const Wide<u32> words = hash_.finish();
    return u64{words.high} << 32 | words.low;
  }

 private:
  Hash<u32> hash_;
};

inline u64 hash_bytes(std::string_view bytes, u64 start = 0) { return ByteHash(start).finish(bytes); }

}  // namespace cogens
